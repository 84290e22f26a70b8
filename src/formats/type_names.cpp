#include "formats/type_names.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"

namespace tarn {

int number_after(std::string_view name, char mark) {
  const std::size_t place = name.find(mark);
  const std::string_view digits = place == std::string_view::npos ? "" : trim_spaces(name.substr(place + 1));
  int number = -1;
  std::from_chars(digits.begin(), digits.end(), number);
  return number;
}

std::optional<SqlType> decimal_type_named(std::string_view name) {
  const int precision = number_after(name, '(');
  const int scale = number_after(name, ',');
  const bool fits = precision >= 1 && precision <= SqlType::kMaxPrecision && scale >= 0 &&
                    scale <= std::min(precision, SqlType::kMaxPrecision - 1);
  return name.starts_with("decimal(") && fits ? std::optional(SqlType::number(precision, scale)) : std::nullopt;
}

}  // namespace tarn
