#include "base/error.h"

#include <fmt/format.h>

namespace tarn {

std::string SqlError::describe() const { return fmt::format("{:06} ({}): {}", kind_.code, kind_.state, what()); }

namespace errors {

SqlError unsupported(std::string_view feature) {
  return {kUnsupported, fmt::format("Unsupported feature '{}'.", feature)};
}

SqlError internal(std::string_view detail) { return {kInternal, fmt::format("Internal error: {}", detail)}; }

SqlError cancelled() { return {kCancelled, "SQL execution canceled"}; }

SqlError nested_too_deeply(std::string_view what) {
  return {kLimitExceeded, fmt::format("{} is nested too deeply: the limit is {} levels.", what, kMaxNesting)};
}

SqlError value_too_large(std::string_view what, std::uint64_t most_bytes) {
  const bool is_in_gib = most_bytes >> 30 != 0;
  return {kLimitExceeded, fmt::format("{} is too large: the limit is {} {}.", what, most_bytes >> (is_in_gib ? 30 : 20),
                                      is_in_gib ? "GiB" : "MiB")};
}

SqlError does_not_exist(std::string_view kind, std::string_view name) {
  const bool is_relation = kind == "Object" || kind == "Table";
  return {{2003, is_relation ? "42S02" : "02000"},
          fmt::format("{} '{}' does not exist or not authorized.", kind, name)};
}

SqlError already_exists(std::string_view name) {
  return {{2002, "42710"}, fmt::format("Object '{}' already exists.", name)};
}

SqlError invalid_option_value(std::string_view option, std::string_view value, std::string_view expected) {
  return {kInvalidOption, fmt::format("invalid value [{}] for parameter '{}': expected {}", value, option, expected)};
}

SqlError unknown_option(std::string_view option, std::string_view owner) {
  return {{1420, "22023"}, fmt::format("invalid property '{}' for '{}'", option, owner)};
}

SqlError division_by_zero() { return {{100051, "22012"}, "Division by zero"}; }

}  // namespace errors
}  // namespace tarn
