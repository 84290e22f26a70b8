// Strings, numbers and the other literals.
#include <algorithm>
#include <charconv>
#include <limits>

#include "base/text.h"
#include "base/whole_number.h"
#include "sql/grammar/rules.h"
#include "sql/grammar/variables.h"
#include "sql/token_values.h"

namespace tarn::syntax {
namespace {

using Kind = ast::Literal::Kind;

constexpr auto kIntervalUnits =
    std::to_array<std::string_view>({"YEAR", "QUARTER", "MONTH", "WEEK", "DAY", "HOUR", "MINUTE", "SECOND",
                                     "MILLISECOND", "MICROSECOND", "NANOSECOND"});

std::size_t to_whole_number(std::string_view digits, std::string_view what, std::size_t least, std::size_t most) {
  const std::optional<std::size_t> number = whole_number<std::size_t>(digits);
  if (number && *number >= least && *number <= most) return *number;
  throw syntax_error("invalid " + std::string(what) + " " + abbreviate(digits) + ", expected a whole number from " +
                         std::to_string(least) + " to " + std::to_string(most),
                     {});
}

std::optional<ast::Literal> accept_plain_literal(TokenCursor& in) {
  if (in.at(TokenKind::Number)) return ast::Literal{Kind::Number, std::string(in.advance().text)};
  if (in.at(TokenKind::String)) return ast::Literal{Kind::String, read_string(in)};
  if (in.at(TokenKind::HexString)) {
    return ast::Literal{Kind::Binary, in.take(TokenKind::HexString, "a binary literal", decode_hex_string)};
  }
  if (in.at_any({"TRUE", "FALSE"})) return ast::Literal{Kind::Boolean, ascii_upper(in.advance().text)};
  if (in.accept("NULL")) return ast::Literal{};
  return std::nullopt;
}

bool at_interval_unit(const TokenCursor& in) {
  if (!in.at(TokenKind::Word)) return false;
  std::string unit = ascii_upper(in.token().text);
  if (unit.ends_with('S')) unit.pop_back();
  return std::ranges::contains(kIntervalUnits, unit);
}

ast::Interval read_interval(TokenCursor& in) {
  in.expect("INTERVAL");
  std::string text = read_string(in);
  // After '1 day', a word such as DAYS is an alias.
  const bool names_units = ascii_upper(text) != ascii_lower(text);
  if (names_units || !at_interval_unit(in)) return {std::move(text)};
  if (in.ahead().at_any({"TO", "("})) in.refuse("INTERVAL with a range of fields or a precision");
  return {text + " " + ascii_upper(in.advance().text)};
}

}  // namespace

std::string read_string(TokenCursor& in) {
  if (at_session_value(in)) return read_session_text(in);
  return in.take(TokenKind::String, "a string in single quotes", decode_string);
}

std::size_t read_whole_number(TokenCursor& in, std::string_view what, std::size_t least, std::size_t most) {
  return in.take(TokenKind::Number, "a whole number",
                 [&](std::string_view digits) { return to_whole_number(digits, what, least, most); });
}

std::size_t read_position(TokenCursor& in) {
  return in.take(TokenKind::Position, "a name, '*' or a position such as $1", [](std::string_view written) {
    return to_whole_number(written.substr(1), "column position", 1, std::numeric_limits<std::int32_t>::max());
  });
}

ast::ExprPtr accept_literal(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  if (std::optional<ast::Literal> literal = accept_plain_literal(in)) {
    return make_expr(std::move(*literal), in.span_from(begin));
  }
  if (in.at("INTERVAL") && in.ahead().at(TokenKind::String)) {
    ast::Interval interval = read_interval(in);
    return make_expr(std::move(interval), in.span_from(begin));
  }
  if (!at_typed_literal(in)) return nullptr;
  ast::Cast cast{.type = read_type(in)};
  in.deepen();
  cast.operand = accept_literal(in);
  return make_expr(std::move(cast), in.span_from(begin));
}

}  // namespace tarn::syntax
