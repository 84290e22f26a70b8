#include "commands/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/path_pattern.h"

namespace tarn {

SqlError missing_option(std::string_view name) { return {{2029, "42601"}, fmt::format("Missing option(s): {}", name)}; }

const Option* option_named(const Options& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found != options.end() ? &*found : nullptr;
}

const Option& required_option(const Options& options, std::string_view name) {
  if (const Option* option = option_named(options, name)) return *option;
  throw missing_option(name);
}

std::optional<Option> take_option(Options& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  if (found == options.end()) return std::nullopt;
  Option option = std::move(*found);
  options.erase(found);
  return option;
}

Option take_required_option(Options& options, std::string_view name) {
  if (std::optional<Option> option = take_option(options, name)) return std::move(*option);
  throw missing_option(name);
}

const std::string& text_of_shape(const Option& option, std::string_view shape, std::string_view example) {
  if (PathPattern(std::string(shape)).matches(option.as_string())) return option.as_string();
  // What was written may hold a token.
  throw errors::invalid_option_value(option.name, "...", fmt::format("a value like '{}'", example)).at(option.span);
}

const Option* format_name_in(const Option& file_format) {
  const OptionValue::Kind kind = file_format.value.kind;
  if (kind != OptionValue::Kind::Group && kind != OptionValue::Kind::List) return &file_format;
  const Options& group = file_format.as_group();
  const Option* name = option_named(group, "FORMAT_NAME");
  if (name != nullptr && group.size() > 1)
    throw file_format.invalid("either FORMAT_NAME alone, or TYPE and its options");
  return name;
}

std::vector<std::string> read_file_names(const Option& option) {
  constexpr std::size_t kMostNamedFiles = 1000;
  std::vector<std::string> names = option.as_strings();
  if (names.size() > kMostNamedFiles) throw option.invalid("at most 1000 names");
  return names;
}

}  // namespace tarn
