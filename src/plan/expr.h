// Bound expressions: every name is resolved and every node has a type. Immutable, and freely shared.
#pragma once

#include <memory>
#include <optional>
#include <variant>
#include <vector>

#include "base/variant.h"
#include "engine/kernel.h"

namespace tarn::plan {

struct Expr;
struct Query;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;
using QueryPtr = std::shared_ptr<const Query>;

// Unique within a statement.
using ColumnId = std::uint32_t;

struct Constant {
  Value value;
  bool operator==(const Constant&) const = default;
};

struct ColumnRef {
  ColumnId id = 0;
  bool operator==(const ColumnRef&) const = default;
};

struct Cast {
  bool is_try = false;
  bool makes_staged_field = false;  // $n of a staged CSV file, which is text
  bool operator==(const Cast&) const = default;
};

// One constant step into a VARIANT.
struct Path {
  PathStep step;
  bool operator==(const Path&) const = default;
};

// A function that the engine has. In `sql`, {0}, {1} ... stand for the arguments, and {*} for all of them.
struct Native {
  std::string sql;
  bool operator==(const Native&) const = default;
};

// AND, OR, NOT, IS NULL, IN (the first argument among the others) and CASE (conditions and results in turn, then the
// ELSE).
struct Logic {
  enum class Op : std::uint8_t { And, Or, Not, IsNull, In, Case };
  Op op = Op::And;
  bool operator==(const Logic&) const = default;
};

enum class Comparison : std::uint8_t {
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Distinct,
  NotDistinct
};

// Of two arguments of one physical form, which compare as the engine compares them.
struct Compare {
  Comparison op = Comparison::Equal;
  bool operator==(const Compare&) const = default;
};

// A function that Tarn computes. Two with the same identity, type and argument types do the same thing.
struct KernelCall {
  std::string identity;
  std::shared_ptr<const Kernel> kernel;
  // For an engine that cannot call the kernel: the SQL function or the step that it is a part of, and that function's
  // arguments where they are constants.
  std::string function;
  Exprs constants;
  bool operator==(const KernelCall& other) const { return identity == other.identity; }
};

// For Any and All, the arguments are compared with the query's columns.
struct Subquery {
  enum class Kind : std::uint8_t { Scalar, Exists, Any, All };
  Kind kind = Kind::Scalar;
  QueryPtr query;
  Comparison op = Comparison::Equal;
  bool operator==(const Subquery&) const = default;
};

struct SortOrder {
  bool descending = false;
  bool nulls_first = false;
  bool operator==(const SortOrder&) const = default;
};

struct FrameBound {
  enum class Kind : std::uint8_t { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
  Kind kind = Kind::CurrentRow;
  Decimal offset;  // in rows, or in the physical units of the sort key
  bool operator==(const FrameBound&) const = default;
};

struct Frame {
  bool is_range = false;
  FrameBound start;
  FrameBound end;
  bool operator==(const Frame&) const = default;
};

// An aggregate or window function of the engine's. The node's arguments are the function's own, then the keys of
// `order`, then those of the window's partition, then those of the window's order.
struct Aggregate {
  struct Window {
    std::size_t partition_count = 0;
    std::vector<SortOrder> order;
    std::optional<Frame> frame;
    bool operator==(const Window&) const = default;
  };

  std::string function;
  std::string arguments_sql;  // a template, as in Native
  std::size_t argument_count = 0;
  bool distinct = false;
  bool ignore_nulls = false;
  bool gives_list = false;  // of VARIANTs, which becomes an ARRAY
  std::vector<SortOrder> order;
  std::optional<Window> window;
  bool operator==(const Aggregate&) const = default;
};

// Its argument is one of the query's GROUP BY expressions, and is to be left whole.
struct GroupKey {
  bool operator==(const GroupKey&) const = default;
};

// Its argument, or NULL where that fails.
struct Try {
  bool operator==(const Try&) const = default;
};

struct Expr {
  using Op = std::variant<Constant, ColumnRef, Cast, Path, Native, Logic, Compare, KernelCall, Subquery, Aggregate,
                          GroupKey, Try>;

  SqlType type;
  Op op;
  Exprs args;
  // Of the whole tree, not looking into subqueries.
  std::size_t hash = 0;
  std::size_t size = 1;
  bool has_aggregate = false;
  bool has_window = false;
  bool has_column = false;  // or a subquery

  template <class T>
  const T* as() const {
    return std::get_if<T>(&op);
  }
};

// Throws SqlError if aliases that are used again and again have made the tree enormous.
ExprPtr make_expr(const SqlType& type, Expr::Op op, Exprs args = {});
bool same(const Expr& left, const Expr& right);
// It does not look into subqueries.
bool any_node(const Expr& expr, const std::function<bool(const Expr&)>& test);
bool has_subquery(const ExprPtr& expr);
bool is_volatile(const ExprPtr& expr);
// Of the first that is the same, or else the size of `exprs`.
std::size_t position_among(const Exprs& exprs, const Expr& expr);
// Likewise, but it adds one that is not there.
std::size_t place_among(Exprs& exprs, const ExprPtr& expr);

ExprPtr constant(const SqlType& type, Value value);
ExprPtr null_of(const SqlType& type);
ExprPtr boolean_constant(bool value);
// With the smallest type that holds it, as a literal has.
ExprPtr number_constant(Decimal value);
// A NUMBER(18,0), whatever its value.
ExprPtr integer_constant(Int128 value);
ExprPtr text_constant(std::string_view text);
// Null unless the expression is a constant.
const Value* constant_value(const Expr& expr);

ExprPtr column_ref(ColumnId id, const SqlType& type);
ExprPtr native(const SqlType& type, std::string sql, Exprs args);
ExprPtr logic(Logic::Op op, Exprs args);
// `args` are conditions and results in turn, then the ELSE; the results have one type.
ExprPtr case_of(Exprs args);
// `expr`, or NULL where that fails.
ExprPtr attempt(const ExprPtr& expr);
ExprPtr fails(const ExprPtr& expr);
// Where it fails, why, in the form of `pack_error`. It may be slow, so ask only there.
ExprPtr failure_of(const ExprPtr& expr);
inline constexpr std::string_view kFailureOf = "tarn_failure({0})";
// Computes the answer at once if the arguments are constants and the kernel succeeds.
ExprPtr kernel_call(const SqlType& type, std::string identity, Kernel kernel, Exprs args);
ExprPtr kernel_call(const SqlType& type, KernelCall call, Exprs args);

}  // namespace tarn::plan
