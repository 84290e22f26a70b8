// Arithmetic and the numeric functions.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "plan/trino/calls.h"

namespace tarn::plan::trino {
namespace {

constexpr int kMostDigits = SqlType::kMaxPrecision;

// Trino's integers would overflow sooner, and divide without a fraction.
std::string operand(const Call& call, std::size_t index) { return cast_to(call.args[index], call.type(index)); }

std::string decimal_power(int exponent) {
  return fmt::format("DECIMAL '{}'",
                     format_decimal(exponent < 0 ? Decimal{1, -exponent} : Decimal{power_of_ten(exponent), 0}));
}

// Trino rounds a quotient to the larger scale of its operands, so both are brought to the scale of the result.
std::string exact_quotient(const Call& call) {
  const int scale = call.expr.type.scale;
  const int shift = std::max(call.type(1).scale - scale, 0);
  const auto scaled = [&](std::size_t index) {
    const SqlType& type = call.type(index);
    const std::string shifted = shift == 0 ? call.args[index] : operand(call, index) + " * " + decimal_power(shift);
    return cast_to(shifted, SqlType::number(std::min(type.precision - type.scale + shift + scale, kMostDigits), scale));
  };
  return cast_to(fmt::format("{} / {}", scaled(0), shift == 0 ? operand(call, 1) : scaled(1)), call.expr.type);
}

std::string arithmetic_sql(const Call& call) {
  const std::string& op = call.name();
  if (call.expr.type.is(TypeId::Float)) {
    std::string plain = fmt::format("({} {} {})", call.args[0], op, call.args[1]);
    if (op != "/" && op != "%") return plain;
    return fmt::format("IF({}, {}, {})", call.fill("{1} = 0 AND {0} IS NOT NULL"),
                       call.raise(errors::division_by_zero()), plain);
  }
  if (op == "/") return exact_quotient(call);
  if (op == "*" && call.type(0).scale + call.type(1).scale > kMostDigits)
    throw not_for_trino("a product with over 38 decimals");
  return cast_to(fmt::format("{} {} {}", operand(call, 0), op, operand(call, 1)), call.expr.type);
}

std::string division_or_zero(const Call& call) {
  const std::string zero = cast_to("0", call.expr.type);
  const std::string quotient = call.expr.type.is(TypeId::Float) ? call.fill("{0} / {1}") : exact_quotient(call);
  const std::string gives_zero =
      call.fill(call.name() == "DIV0" ? "{1} = 0 AND {0} IS NOT NULL" : "coalesce({1}, 0) = 0");
  return fmt::format("IF({}, {}, {})", gives_zero, zero, quotient);
}

Translation of_operand(std::string_view function) {
  return [function](const Call& call) {
    return cast_to(fmt::format("{}({})", function, operand(call, 0)), call.expr.type);
  };
}

std::string rounded_float(const Call& call, std::string_view function, int digits) {
  // Beyond this there is no fraction left to drop.
  const std::string text = digits == 0  ? "IF(abs({0}) < 4503599627370496E0, {1}({0}), {0})"
                           : digits > 0 ? "IF(abs({0} * {2}) < 4503599627370496E0, {1}({0} * {2}) / {2}, {0})"
                                        : "IF(abs({0} / {2}) < 4503599627370496E0, {1}({0} / {2}) * {2}, {0})";
  return fill_template(text, {call.args[0], std::string(function), fmt::format("1E{}", std::abs(digits))});
}

Translation rounding_by(std::string_view function) {
  return [function](const Call& call) {
    if (call.type(0).is_temporal()) return (*find_translation("DATE_TRUNC"))(call);
    constexpr int kMostShift = 18;
    if (call.written(1) == nullptr || call.written(1)->as_integer() > kMostShift ||
        call.written(1)->as_integer() < -kMostShift)
      call.refuse(" to a scale that is not a small constant");
    if (call.written(2) != nullptr && !equals_ignoring_case(call.written(2)->as_bytes(), "HALF_AWAY_FROM_ZERO"))
      call.refuse(" with HALF_TO_EVEN");
    const auto digits = static_cast<int>(call.written(1)->as_integer());
    if (call.type(0).is(TypeId::Float)) return rounded_float(call, function, digits);
    if (function == "round" && digits >= 0) return cast_to(operand(call, 0), call.expr.type);
    if (call.type(0).scale - digits > kMostDigits) call.refuse(" by so many digits");
    return cast_to(
        fmt::format("{}({} * {}) * {}", function, operand(call, 0), decimal_power(digits), decimal_power(-digits)),
        call.expr.type);
  };
}

// Trino would give NaN or an infinity there.
Translation within_domain(std::string_view text, std::string_view is_outside) {
  return [=](const Call& call) {
    const SqlError error(errors::kInvalidArgument, "Invalid floating point operation: " + call.name());
    return fmt::format("IF({}, {}, {})", call.fill(is_outside), call.raise(error), call.fill(text));
  };
}

}  // namespace

void add_numbers(Translations& table) {
  add(table, {"+", "-", "*", "/", "%"}, arithmetic_sql);
  add(table, {"DIV0", "DIV0NULL"}, division_or_zero);
  add(table, {"negate"}, of_operand("-"));
  add(table, {"ABS"}, of_operand("abs"));
  add(table, {"SIGN"}, of_operand("sign"));
  // These only check that the value fits.
  add(table, {"SUM", "AVG", "RATIO_TO_REPORT", "saturate"},
      [](const Call& call) { return cast_to(call.args[0], call.expr.type); });
  add(table, {"ROUND"}, rounding_by("round"));
  add(table, {"CEIL"}, rounding_by("ceil"));
  add(table, {"FLOOR"}, rounding_by("floor"));
  add(table, {"TRUNC", "TRUNCATE"}, rounding_by("truncate"));
  add(table, {"SQUARE"}, as_template("({0} * {0})"));
  add(table, {"CBRT", "EXP", "SIN", "COS", "TAN", "ATAN", "ATAN2", "SINH", "COSH", "TANH", "DEGREES", "RADIANS"},
      [](const Call& call) { return call.name() + call.fill("({*})"); });
  add(table, {"SQRT"}, within_domain("sqrt({0})", "{0} < 0"));
  add(table, {"LN"}, within_domain("ln({0})", "{0} <= 0"));
  add(table, {"LOG"}, within_domain("(ln({1}) / ln({0}))", "least({0}, {1}) <= 0 OR {0} = 1 AND {1} IS NOT NULL"));
  add(table, {"POWER", "POW"},
      within_domain("IF({0} = 1 AND {1} IS NOT NULL, 1E0, power({0}, {1}))",
                    "is_finite({0}) AND {0} < 0 AND is_finite({1}) AND {1} <> floor({1})"));
  add(table, {"ASIN"}, within_domain("asin({0})", "abs({0}) > 1"));
  add(table, {"ACOS"}, within_domain("acos({0})", "abs({0}) > 1"));
}

}  // namespace tarn::plan::trino
