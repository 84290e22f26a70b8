// Environment variables, and lists such as PATH. Private to sandbox.
#pragma once

#include <cstdlib>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::sandbox {

inline std::vector<std::string> parts_of(std::string_view text, char divider) {
  return text | std::views::split(divider) | std::ranges::to<std::vector<std::string>>();
}

// Empty if it is not set.
inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace tarn::sandbox
