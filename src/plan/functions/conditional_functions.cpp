// Functions that choose among their arguments. One that is not chosen is not computed, so it cannot fail.
#include <algorithm>
#include <cmath>

#include "plan/coercion.h"
#include "plan/functions/families.h"
#include "plan/operators.h"

namespace tarn::plan {
namespace {

// As the engine compares two cells of one physical form that are not NULL: NaN equals itself and ranks highest.
std::weak_ordering compare_cells(const ColumnView& left, const ColumnView& right, std::size_t row) {
  switch (left.physical) {
    case Physical::Bool: return left.get<bool>(row) <=> right.get<bool>(row);
    case Physical::Bytes: return left.get<std::string_view>(row) <=> right.get<std::string_view>(row);
    case Physical::Double: {
      const double a = left.get<double>(row);
      const double b = right.get<double>(row);
      if (std::isnan(a) || std::isnan(b)) return std::isnan(a) <=> std::isnan(b);
      return (a > b) <=> (a < b);
    }
    default: return left.integer(row) <=> right.integer(row);
  }
}

bool are_not_distinct(const ColumnView& left, const ColumnView& right, std::size_t row) {
  if (left.is_null(row) || right.is_null(row)) return left.is_null(row) == right.is_null(row);
  return compare_cells(left, right, row) == 0;
}

void copy_cell(const ColumnView& from, std::size_t row, ColumnWriter& out) {
  if (from.is_null(row)) return out.set_null(row);
  switch (from.physical) {
    case Physical::Bool: return out.set(row, from.get<bool>(row));
    case Physical::Double: return out.set(row, from.get<double>(row));
    case Physical::Bytes: return out.set_text(row, from.get<std::string_view>(row));
    default: return out.set_integer(row, from.integer(row));
  }
}

bool may_fail(const ExprPtr& expr) {
  const auto* call = expr->as<KernelCall>();
  const auto* conversion = expr->as<Cast>();
  return (call != nullptr && call->kernel->can_fail) || (conversion != nullptr && !conversion->is_try) ||
         std::ranges::any_of(expr->args, may_fail);
}

bool is_leaf(const ExprPtr& expr) { return expr->as<Constant>() != nullptr || expr->as<ColumnRef>() != nullptr; }

ExprPtr zero() { return number_constant({0, 0}); }

ExprPtr null_if(FunctionCall& call, const ExprPtr& value, const ExprPtr& unwanted) {
  if (value->type.is(TypeId::Null)) return value;
  Exprs columns = comparable({value, unwanted}, call.settings());
  // A key that was only widened is still the value itself.
  const SqlType& key_type = columns[0]->type;
  if (key_type.id != value->type.id || key_type.scale != value->type.scale) columns.push_back(value);
  const auto body = [](std::span<const ColumnView> args, std::size_t rows, ColumnWriter& out) {
    const ColumnView& kept = args.size() == 2 ? args[0] : args[2];
    for (std::size_t row = 0; row < rows; ++row) {
      are_not_distinct(args[0], args[1], row) ? out.set_null(row) : copy_cell(kept, row, out);
    }
  };
  return call.kernel(value->type, {.body = body, .can_fail = false}, std::move(columns));
}

// `keys` are the subject and the values to search for; `results` end with the default.
ExprPtr decode_eagerly(FunctionCall& call, Exprs keys, Exprs results) {
  const auto body = [](std::span<const ColumnView> args, std::size_t rows, ColumnWriter& out) {
    const std::size_t count = args.size() / 2;
    for (std::size_t row = 0; row < rows; ++row) {
      std::size_t found = 1;
      while (found < count && !are_not_distinct(args[0], args[found], row)) ++found;
      copy_cell(args[count + found - 1], row, out);
    }
  };
  keys = comparable(std::move(keys), call.settings());
  results = unify(std::move(results), call.settings());
  keys.insert(keys.end(), results.begin(), results.end());
  return call.kernel(results[0]->type, {.body = body, .can_fail = false}, std::move(keys));
}

ExprPtr bind_decode(FunctionCall& call) {
  const ExprPtr subject = call.args[0];
  if (call.args.size() % 2 == 1) call.args.push_back(null_of({}));
  Exprs keys = {subject};
  Exprs results;
  for (std::size_t i = 1; i + 1 < call.args.size(); i += 2) {
    keys.push_back(call.args[i]);
    results.push_back(call.args[i + 1]);
  }
  results.push_back(call.args.back());
  // A CASE repeats its subject, which is slow for a computed one and wrong for a random one.
  const bool has_nothing_to_defer = std::all_of(call.args.begin() + 1, call.args.end(), is_leaf);
  if (is_volatile(subject) || (!is_leaf(subject) && has_nothing_to_defer)) return decode_eagerly(call, keys, results);

  Exprs branches;
  for (std::size_t i = 1; i < keys.size(); ++i) {
    branches.push_back(compare(Comparison::NotDistinct, subject, keys[i], call.settings()));
    branches.push_back(results[i - 1]);
  }
  branches.push_back(results.back());
  return choose(std::move(branches), call.settings());
}

enum class Nulls : std::uint8_t { Win, AreIgnored };

// `better` is how the winner compares with the others.
FunctionBinder extreme(std::weak_ordering better, Nulls nulls) {
  return [=](FunctionCall& call) {
    Exprs columns = unify(call.args, call.settings());
    const SqlType type = concrete(columns[0]->type);
    const std::size_t count = columns.size();
    if (sort_key(columns[0]) != columns[0]) {
      for (std::size_t i = 0; i < count; ++i) columns.push_back(sort_key(columns[i]));
    }
    const auto body = [=](std::span<const ColumnView> args, std::size_t rows, ColumnWriter& out) {
      const std::span<const ColumnView> keys = args.last(count);
      for (std::size_t row = 0; row < rows; ++row) {
        std::size_t best = 0;
        for (std::size_t i = 1; i < count; ++i) {
          const bool either_is_null = keys[i].is_null(row) || keys[best].is_null(row);
          const bool wins = either_is_null ? keys[i].is_null(row) == (nulls == Nulls::Win)
                                           : compare_cells(keys[i], keys[best], row) == better;
          if (wins) best = i;
        }
        copy_cell(args[best], row, out);
      }
    };
    return call.kernel(type, {.body = body, .can_fail = false}, std::move(columns));
  };
}

// BOOLAND and its kin round a number before they test it, so 0.3 is false.
Exprs truth_values(const FunctionCall& call) {
  Exprs truths;
  for (const ExprPtr& arg : call.args) {
    const ExprPtr number = arg->type.is(TypeId::Boolean) ? arg : to_numeric(arg, call.settings());
    if (!number) throw call.invalid_types();
    const ExprPtr whole = number->type.is_numeric() ? cast(number, SqlType::number(), call.settings()) : number;
    truths.push_back(to_boolean(whole, call.settings()));
  }
  return truths;
}

FunctionBinder boolean_operator(Logic::Op op) {
  return [=](FunctionCall& call) { return logic(op, truth_values(call)); };
}

ExprPtr bind_coalesce(FunctionCall& call) {
  const std::span<const ExprPtr> args = call.args;
  const std::span<const ExprPtr> tested = args.first(args.size() - 1);
  if (std::ranges::none_of(args.subspan(1), may_fail) || std::ranges::any_of(tested, is_volatile)) {
    return coalesce(call.args, call.settings());
  }
  // The engine computes an expression that a query repeats ahead of time and for every row, unless it is in a CASE.
  const Exprs values = unify(call.args, call.settings());
  Exprs branches;
  for (std::size_t i = 0; i < tested.size(); ++i) {
    branches.push_back(logic(Logic::Op::Not, {logic(Logic::Op::IsNull, {values[i]})}));
    branches.push_back(values[i]);
  }
  branches.push_back(values.back());
  return case_of(std::move(branches));
}

}  // namespace

void add_conditional_functions(FunctionRegistry& functions) {
  using enum Arg;
  functions.add({.names = {"COALESCE"}, .arguments = {Any, Any}, .variadic = true, .bind = bind_coalesce});
  functions.add({.names = {"IFNULL", "NVL"}, .arguments = {Any, Any}, .bind = bind_coalesce});
  functions.add({.names = {"IFF"}, .arguments = {Boolean, Any, Any}, .bind = [](FunctionCall& call) {
                   return choose(call.args, call.settings());
                 }});
  functions.add({.names = {"NVL2"}, .arguments = {Any, Any, Any}, .bind = [](FunctionCall& call) {
                   return choose({logic(Logic::Op::IsNull, {call.args[0]}), call.args[2], call.args[1]},
                                 call.settings());
                 }});
  functions.add({.names = {"NULLIF"}, .arguments = {Any, Any}, .bind = [](FunctionCall& call) {
                   return null_if(call, call.args[0], call.args[1]);
                 }});
  functions.add({.names = {"NULLIFZERO"}, .arguments = {Numeric}, .bind = [](FunctionCall& call) {
                   return null_if(call, call.args[0], zero());
                 }});
  functions.add({.names = {"ZEROIFNULL"}, .arguments = {Numeric}, .bind = [](FunctionCall& call) {
                   return coalesce({call.args[0], zero()}, call.settings());
                 }});
  functions.add({.names = {"DECODE"}, .arguments = {Any, Any, Any}, .variadic = true, .bind = bind_decode});
  functions.add({.names = {"EQUAL_NULL"}, .arguments = {Any, Any}, .bind = [](FunctionCall& call) {
                   return compare(Comparison::NotDistinct, call.args[0], call.args[1], call.settings());
                 }});

  const auto add_extreme = [&](std::string name, std::weak_ordering better, Nulls nulls) {
    functions.add({.names = {std::move(name)}, .arguments = {Any}, .variadic = true, .bind = extreme(better, nulls)});
  };
  add_extreme("GREATEST", std::weak_ordering::greater, Nulls::Win);
  add_extreme("LEAST", std::weak_ordering::less, Nulls::Win);
  add_extreme("GREATEST_IGNORE_NULLS", std::weak_ordering::greater, Nulls::AreIgnored);
  add_extreme("LEAST_IGNORE_NULLS", std::weak_ordering::less, Nulls::AreIgnored);

  functions.add({.names = {"BOOLAND"}, .arguments = {Any, Any}, .bind = boolean_operator(Logic::Op::And)});
  functions.add({.names = {"BOOLOR"}, .arguments = {Any, Any}, .bind = boolean_operator(Logic::Op::Or)});
  functions.add({.names = {"BOOLNOT"}, .arguments = {Any}, .bind = boolean_operator(Logic::Op::Not)});
  functions.add({.names = {"BOOLXOR"}, .arguments = {Any, Any}, .bind = [](FunctionCall& call) {
                   const Exprs truths = truth_values(call);
                   return compare(Comparison::NotEqual, truths[0], truths[1], call.settings());
                 }});
}

}  // namespace tarn::plan
