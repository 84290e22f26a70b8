// Comparisons, and the functions that choose among their arguments.
#include <fmt/format.h>

#include <cmath>

#include "base/text.h"
#include "plan/errors.h"
#include "plan/trino/calls.h"

namespace tarn::plan::trino {
namespace {

bool may_be_nan(const Expr& expr) {
  const Value* value = constant_value(expr);
  return expr.type.is(TypeId::Float) && (value == nullptr || value->is_null() || std::isnan(value->as_double()));
}

std::string null_if_same(const Call& call) {
  return fmt::format("IF({} IS NOT DISTINCT FROM {}, NULL, {})", call.args[0], call.args[1],
                     call.args[call.args.size() == 2 ? 0 : 2]);
}

// The subject, the values to search for, their results, and the default.
std::string decoded(const Call& call) {
  const std::size_t count = call.args.size() / 2;
  std::vector<std::string> branches;
  for (std::size_t i = 1; i < count; ++i) {
    branches.push_back(fmt::format("({} IS NOT DISTINCT FROM {})", call.args[0], call.args[i]));
    branches.push_back(call.args[count + i - 1]);
  }
  branches.push_back(call.args.back());
  return logic_sql(Logic::Op::Case, branches);
}

Translation extreme_of(std::string_view text) {
  return [text](const Call& call) {
    if (call.type(0).is(TypeId::Float)) call.refuse(" of a FLOAT");
    return call.fill(text);
  };
}

}  // namespace

// In Snowflake NaN equals itself and is the greatest. In Trino it is in no order, other than for DISTINCT.
std::string compared(Comparison op, const Call& call) {
  const bool left = may_be_nan(*call.expr.args[0]);
  const bool right = may_be_nan(*call.expr.args[1]);
  const bool is_about_order = op >= Comparison::Less && op <= Comparison::GreaterOrEqual;
  std::string plain = fmt::format("({} {} {})", call.args[0], comparison_sql(op), call.args[1]);
  if (op >= Comparison::Distinct || !(is_about_order ? left || right : left && right)) return plain;
  if (!left || !right) {
    const bool wants_greater = (op >= Comparison::Greater) == left;
    return wants_greater ? fmt::format("({} OR is_nan({}))", plain, call.args[left ? 0 : 1]) : plain;
  }
  return fmt::format("IF(is_nan({0}) OR is_nan({1}), is_nan({0}) {2} is_nan({1}), {3})", call.args[0], call.args[1],
                     comparison_sql(op), plain);
}

void add_conditions(Translations& table) {
  add(table, {"NULLIF", "NULLIFZERO"}, null_if_same);
  add(table, {"DECODE"}, decoded);
  add(table, {"single row"}, [](const Call& call) {
    return fmt::format("IF({} > 1, {}, TRUE)", call.args[0], call.raise(errors::several_rows()));
  });
  add(table, {"GREATEST"}, extreme_of("greatest({*})"));
  add(table, {"LEAST"}, extreme_of("least({*})"));
  add(table, {"GREATEST_IGNORE_NULLS"}, extreme_of("array_max(filter(ARRAY[{*}], x -> x IS NOT NULL))"));
  add(table, {"LEAST_IGNORE_NULLS"}, extreme_of("array_min(filter(ARRAY[{*}], x -> x IS NOT NULL))"));
}

}  // namespace tarn::plan::trino
