// A text that is all one integer.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace tarn {

// Empty if there is anything else in it, or the number does not fit.
template <class Number>
std::optional<Number> whole_number(std::string_view text) {
  Number number = 0;
  const std::from_chars_result parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ec == std::errc() && parsed.ptr == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace tarn
