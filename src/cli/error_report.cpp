#include "cli/error_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "cli/display_text.h"
#include "sql/secrets.h"

namespace tarn::cli {
namespace {

constexpr std::size_t kCharactersBefore = 60;
constexpr std::size_t kCharactersInAll = 100;

// A line, cut in two at the error.
struct Position {
  std::size_t line_number = 0;
  std::string_view before;
  std::string_view after;
};

Position locate(std::string_view script, std::size_t offset) {
  std::string_view before = script.substr(0, offset);
  const std::string_view after = script.substr(offset);
  const std::size_t line_number = 1 + std::ranges::count(before, '\n');
  if (before.starts_with("\uFEFF")) before.remove_prefix(3);
  before.remove_prefix(before.find_last_of("\r\n") + 1);
  return {line_number, before, after.substr(0, after.find_first_of("\r\n"))};
}

std::string shown(std::string_view source) {
  std::string text(source);
  std::ranges::replace(text, '\t', ' ');
  return printable(text);
}

std::string last_characters(std::string_view text, std::size_t count) {
  const std::size_t all = count_characters(text);
  return all <= count ? shown(text) : "…" + shown(text.substr(character_offset(text, all - count)));
}

std::string first_characters(std::string_view text, std::size_t count) {
  const std::size_t end = character_offset(text, count);
  return shown(text.substr(0, end)) + (end < text.size() ? "…" : "");
}

std::string quote_with_caret(const Position& position) {
  const std::size_t before_count = count_characters(position.before);
  const bool fits = before_count + count_characters(position.after) <= kCharactersInAll;
  const std::size_t shown_before = fits ? before_count : std::min(before_count, kCharactersBefore);
  const std::string start =
      fmt::format("line {}: {}", position.line_number, last_characters(position.before, shown_before));
  return fmt::format("{}{}\n{:{}}^\n", start, first_characters(position.after, kCharactersInAll - shown_before), "",
                     display_width(start));
}

}  // namespace

std::string error_message(const SqlError& error) {
  std::string message;
  for (const auto line : std::views::split(error.describe(), '\n')) {
    message += printable(std::string_view(line)) + '\n';
  }
  return message;
}

std::string line_and_column(std::string_view script, std::size_t offset) {
  const Position position = locate(script, std::min(offset, script.size()));
  return fmt::format("{}:{}", position.line_number, count_characters(position.before) + 1);
}

std::string error_excerpt(const SqlError& error, std::string_view statement, std::string_view script) {
  const std::size_t within = std::min<std::size_t>(error.span().value_or(SourceSpan()).begin, statement.size());
  const Position position = locate(script, statement.data() - script.data() + within);
  const std::string_view line(position.before.begin(), position.after.end());
  if (!may_hold_secret(statement) && !may_hold_secret(line)) return quote_with_caret(position);
  return fmt::format("line {}, column {} (not shown, as it may hold a secret)\n", position.line_number,
                     count_characters(position.before) + 1);
}

}  // namespace tarn::cli
