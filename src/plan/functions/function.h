// A SQL function is one entry in its family's file: its names, its signature, and how a call of it is bound.
#pragma once

#include <map>

#include "plan/date_parts.h"
#include "plan/environment.h"
#include "plan/query.h"
#include "plan/row_kernel.h"

namespace tarn::plan {

// What an argument is cast to before the function sees it.
enum class Arg : std::uint8_t {
  Any,
  Boolean,
  Integer,  // NUMBER(18,0)
  Numeric,  // NUMBER or FLOAT, as `to_numeric` gives
  Float,
  Text,
  Bytes,  // BINARY stays; anything else becomes text
  Date,
  Temporal,  // DATE, TIME and timestamps stay; text and VARIANT become TIMESTAMP_NTZ
  Variant,
  Array,
  Object,
  DatePart,  // a bare or quoted name, which becomes constant text
  Stage,     // @stage or '@stage', which becomes constant text
  Lambda,    // of the elements of the first argument; it becomes two, its parameter and its body
};

enum class FunctionKind : std::uint8_t {
  Scalar,
  Aggregate,  // may have OVER
  Window,     // must have OVER, with an ORDER BY
};

class FunctionCall;
using FunctionBinder = std::function<ExprPtr(FunctionCall&)>;

struct Function {
  std::vector<std::string> names;
  std::vector<Arg> arguments;
  std::size_t optional = 0;  // how many of the last arguments may be left out
  bool variadic = false;     // the last argument may be repeated
  FunctionKind kind = FunctionKind::Scalar;
  bool takes_within_group = false;
  bool takes_null_treatment = false;  // IGNORE NULLS; FROM LAST
  // What * among the arguments stands for: the columns, or the name and value of each.
  enum class Star : std::uint8_t { Refused, Columns, NamesAndColumns } star = Star::Refused;
  FunctionBinder bind;
  bool is_repeatable = true;  // false if it reads the clock, the session, the catalog or files
};

struct BoundWindow {
  Exprs partition_by;
  std::vector<SortKey> order_by;
  std::optional<Frame> frame;
};

// One call, with its arguments bound and cast.
class FunctionCall {
 public:
  FunctionCall(std::string name, Exprs args, const Environment& environment, std::uint32_t serial);

  const Settings& settings() const { return *environment.settings; }
  const SqlType& type(std::size_t index) const { return args[index]->type; }
  bool has(std::size_t index) const { return index < args.size(); }
  // Gives an optional argument its value, if it was left out. Those before it must be there.
  void default_to(std::size_t index, ExprPtr value);

  // Each of these throws SqlError unless the argument is a constant that is not NULL.
  const Value& constant(std::size_t index) const;
  std::int64_t constant_integer(std::size_t index) const;
  const std::string& constant_text(std::size_t index) const;
  DatePart date_part(std::size_t index) const;
  SqlError invalid_types() const;

  // A kernel may capture the settings, the arguments' types and the values of constant arguments, and nothing else:
  // calls that agree in those are taken to be the same.
  ExprPtr kernel(const SqlType& result, Kernel kernel, Exprs kernel_args);
  template <class RowFunction>
  ExprPtr per_row(const SqlType& result, RowFunction function) {
    return kernel(result, row_kernel(std::move(function)), args);
  }
  template <class RowFunction>
  ExprPtr per_row(const SqlType& result, RowFunction function, Exprs kernel_args) {
    return kernel(result, row_kernel(std::move(function)), std::move(kernel_args));
  }

  // The engine's aggregate or window function `function`, with this call's DISTINCT, WITHIN GROUP, IGNORE NULLS and
  // OVER. `arguments_sql` is a template as in Native. The engine's result is cast to `result`.
  ExprPtr aggregate(const SqlType& result, std::string function, Exprs function_args,
                    std::string arguments_sql = "{*}") const;
  // An ARRAY of the values of `variant` that are not NULL, likewise.
  ExprPtr aggregate_array(const ExprPtr& variant) const;

  const std::string name;
  Exprs args;
  const Environment& environment;
  bool distinct = false;
  bool ignore_nulls = false;
  bool from_last = false;
  std::vector<SortKey> within_group;
  std::optional<BoundWindow> window;

 private:
  ExprPtr make_aggregate(const SqlType& result, Aggregate op, Exprs function_args) const;

  std::string identity_;
  std::uint32_t serial_;
  int kernels_made_ = 0;
};

// For a function of fixed result type that is a function of one row (see row_kernel.h).
template <class RowFunction>
FunctionBinder returns(const SqlType& result, RowFunction function) {
  return [=](FunctionCall& call) { return call.per_row(result, function); };
}

// For one that the engine has with the same meaning.
FunctionBinder returns_native(const SqlType& result, const std::string& sql);
// For one whose result is known once it is bound: a constant VARCHAR.
ExprPtr nullable_text(const std::optional<std::string>& text);

class FunctionRegistry {
 public:
  static const FunctionRegistry& builtin();

  void add(Function function);
  // Null if there is none.
  const Function* find(const std::string& name) const;
  std::vector<std::string> names() const;

  struct Family {
    std::string title;
    std::vector<Function> functions;
  };
  const std::vector<Family>& families() const { return families_; }

 private:
  std::vector<Family> families_;
  std::map<std::string, std::pair<std::size_t, std::size_t>> places_;
};

// Checks the number of arguments, and casts each.
Exprs cast_arguments(const Function& function, const std::string& name, Exprs args, const Settings& settings);

}  // namespace tarn::plan
