#include "plan/errors.h"

#include <fmt/format.h>

#include "base/text.h"

namespace tarn::errors {

SqlError invalid_identifier(std::string_view name, std::string_view advice) {
  return {{904, "42000"}, fmt::format("invalid identifier '{}'{}", name, advice)};
}

SqlError ambiguous_column(std::string_view name) {
  return {{2028, "42601"}, fmt::format("ambiguous column name '{}'", name)};
}

SqlError not_grouped(std::string_view name) {
  return {{979, "42601"},
          fmt::format("[{}] is not a valid group by expression: it is neither an aggregate nor in the "
                      "GROUP BY clause",
                      name)};
}

SqlError invalid_argument_types(std::string_view function, const plan::Exprs& args) {
  std::vector<std::string> types;
  for (const plan::ExprPtr& arg : args) types.push_back(arg->type.sql());
  return {{1044, "42P13"}, fmt::format("Invalid argument types for function '{}': ({})", function, join(types, ", "))};
}

SqlError incompatible_types(const SqlType& left, const SqlType& right) {
  return {{1790, "42601"}, fmt::format("incompatible types: [{}] and [{}]", left.sql(), right.sql())};
}

SqlError not_constant(std::string_view what) { return {{1015, "22023"}, fmt::format("{} needs to be constant", what)}; }

SqlError misplaced(std::string_view what, std::string_view place) {
  return {{2035, "42601"}, fmt::format("Invalid {} in {}", what, place)};
}

SqlError number_out_of_range(const SqlType& type) {
  return {kNumberOutOfRange, fmt::format("Number out of representable range: type {}", type.sql())};
}

SqlError duplicate_column(const Identifier& name, std::optional<SourceSpan> span) {
  return {{2025, "42S21"}, fmt::format("duplicate column name '{}'", name.text()), span};
}

SqlError several_rows() { return {{90150, "22000"}, "Single-row subquery returns more than one row."}; }

SqlError duplicate_field_key(std::string_view key) {
  return {{100103, "22000"}, fmt::format("Duplicate field key '{}'", abbreviate(key))};
}

}  // namespace tarn::errors
