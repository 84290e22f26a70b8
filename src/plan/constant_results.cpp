#include "plan/constant_results.h"

#include <algorithm>

namespace tarn::plan {
namespace {

std::optional<Value> compared_constants(Comparison op, const Value& left, const Value& right, Physical physical) {
  if (op == Comparison::Distinct || op == Comparison::NotDistinct) return std::nullopt;
  if (left.is_null() || right.is_null()) return Value();
  const std::partial_ordering order = order_of(left, right, physical);
  if (order == std::partial_ordering::unordered) return std::nullopt;
  switch (op) {
    case Comparison::Equal: return Value::of_bool(std::is_eq(order));
    case Comparison::NotEqual: return Value::of_bool(std::is_neq(order));
    case Comparison::Less: return Value::of_bool(std::is_lt(order));
    case Comparison::LessOrEqual: return Value::of_bool(std::is_lteq(order));
    case Comparison::Greater: return Value::of_bool(std::is_gt(order));
    default: return Value::of_bool(std::is_gteq(order));
  }
}

std::optional<Value> logic_of_constants(Logic::Op op, const std::vector<Value>& values) {
  if (op == Logic::Op::IsNull) return Value::of_bool(values[0].is_null());
  if (op == Logic::Op::Not) return values[0].is_null() ? Value() : Value::of_bool(!values[0].as_bool());
  if (op != Logic::Op::And && op != Logic::Op::Or) return std::nullopt;
  Value deciding = Value::of_bool(op == Logic::Op::Or);
  if (std::ranges::contains(values, deciding)) return deciding;
  return std::ranges::contains(values, Value()) ? Value() : Value::of_bool(op == Logic::Op::And);
}

}  // namespace

std::optional<Value> constant_result(const ExprPtr& expr) {
  if (const Value* value = constant_value(*expr)) return *value;
  const auto* comparison = expr->as<Compare>();
  const auto* logic = expr->as<Logic>();
  if (comparison == nullptr && logic == nullptr) return std::nullopt;
  std::vector<Value> values;
  for (const ExprPtr& arg : expr->args) {
    std::optional<Value> value = constant_result(arg);
    if (!value) return std::nullopt;
    values.push_back(std::move(*value));
  }
  if (logic != nullptr) return logic_of_constants(logic->op, values);
  return compared_constants(comparison->op, values[0], values[1], expr->args[0]->type.physical());
}

}  // namespace tarn::plan
