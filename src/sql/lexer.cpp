#include "sql/lexer.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace tarn::syntax {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;
constexpr std::string_view kByteOrderMark = "\uFEFF";
constexpr std::array<std::string_view, 3> kNoBreakSpaces{"\u00A0", "\u2007", "\u202F"};
constexpr std::array<std::string_view, 9> kLongSymbols{"->>", "->", "=>", "::", "||", "<=", ">=", "<>", "!="};

bool starts_word(char c) { return is_ascii_letter(c) || c == '_'; }
bool continues_word(char c) { return starts_word(c) || is_digit(c) || c == '$'; }
bool is_hex_digit(char c) { return is_digit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F'); }
char char_at(std::string_view text, std::size_t offset) { return offset < text.size() ? text[offset] : '\0'; }

std::size_t skip_while(std::string_view text, std::size_t offset, bool (*wanted)(char)) {
  while (offset < text.size() && wanted(text[offset])) ++offset;
  return offset;
}

std::size_t space_length(std::string_view text) {
  if (is_space(text.front())) return 1;
  if (static_cast<unsigned char>(text.front()) < 0x80) return 0;
  for (const std::string_view space : kNoBreakSpaces) {
    if (text.starts_with(space)) return space.size();
  }
  return 0;
}

std::size_t end_of_two_byte_closer(std::string_view text, std::string_view closer) {
  const std::size_t found = text.find(closer, 2);
  return found == kNotFound ? kNotFound : found + 2;
}

// An unclosed comment is not skipped: it becomes a token.
std::size_t comment_length(std::string_view text) {
  if (text.front() != '-' && text.front() != '/') return 0;
  if (text.starts_with("--") || text.starts_with("//")) return std::min(text.find_first_of("\r\n"), text.size());
  const std::size_t end = text.starts_with("/*") ? end_of_two_byte_closer(text, "*/") : kNotFound;
  return end == kNotFound ? 0 : end;
}

std::string_view skip_spaces_and_comments(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = std::max(space_length(text), comment_length(text));
    if (length == 0) break;
    text.remove_prefix(length);
  }
  return text;
}

// A doubled quote does not close, and in a string neither does an escaped one.
std::size_t end_of_quoted(std::string_view text, std::size_t opening) {
  const char quote = text[opening];
  for (std::size_t i = opening + 1; i < text.size(); ++i) {
    if (text[i] == quote && char_at(text, i + 1) != quote) return i + 1;
    if (text[i] == quote || (text[i] == '\\' && quote == '\'')) ++i;
  }
  return kNotFound;
}

std::size_t end_of_number(std::string_view text) {
  std::size_t end = skip_while(text, 0, is_digit);
  if (char_at(text, end) == '.') end = skip_while(text, end + 1, is_digit);
  if (char_at(text, end) != 'e' && char_at(text, end) != 'E') return end;
  const bool has_sign = char_at(text, end + 1) == '+' || char_at(text, end + 1) == '-';
  const std::size_t exponent = end + (has_sign ? 2 : 1);
  return is_digit(char_at(text, exponent)) ? skip_while(text, exponent, is_digit) : end;
}

bool ends_bare_path(std::string_view rest, std::string_view terminators) {
  return rest.empty() || space_length(rest) > 0 || terminators.contains(rest.front());
}

// Quotes count in the stage's name only; in its path they are ordinary characters, as are comment marks.
std::size_t end_of_stage(std::string_view text) {
  bool in_path = false;
  std::size_t end = 1;
  while (end != kNotFound && !ends_bare_path(text.substr(end), ",();")) {
    in_path = in_path || text[end] == '/';
    end = text[end] == '"' && !in_path ? end_of_quoted(text, end) : end + 1;
  }
  return end;
}

std::size_t end_of_file_url(std::string_view text) {
  std::size_t end = kFileScheme.size();
  // The Node.js driver uploads binds with no space before the stage: PUT file://1'@stage'
  while (!ends_bare_path(text.substr(end), ";") && !text.substr(end).starts_with("'@")) ++end;
  return end;
}

Token cut(TokenKind kind, std::string_view text, std::size_t end) {
  return {end == kNotFound ? TokenKind::Unclosed : kind, text.substr(0, end)};
}

Token scan_word(std::string_view text) {
  const std::size_t end = skip_while(text, 1, continues_word);
  if (char_at(text, end) == '\'' && equals_ignoring_case(text.substr(0, end), "x")) {
    return cut(TokenKind::HexString, text, end_of_quoted(text, end));
  }
  if (char_at(text, end) == ':' && equals_ignoring_case(text.substr(0, kFileScheme.size()), kFileScheme)) {
    return cut(TokenKind::FileUrl, text, end_of_file_url(text));
  }
  return cut(TokenKind::Word, text, end);
}

Token scan_number(std::string_view text) {
  if ((text.starts_with("0x") || text.starts_with("0X")) && is_hex_digit(char_at(text, 2))) {
    return cut(TokenKind::HexNumber, text, skip_while(text, 2, is_hex_digit));
  }
  return cut(TokenKind::Number, text, end_of_number(text));
}

Token scan_symbol(std::string_view text) {
  if (text.starts_with("/*")) return {TokenKind::Unclosed, text};
  for (const std::string_view symbol : kLongSymbols) {
    if (text.front() == symbol.front() && text.starts_with(symbol)) return cut(TokenKind::Symbol, text, symbol.size());
  }
  return cut(TokenKind::Symbol, text, character_offset(text, 1));
}

Token scan_dollar(std::string_view text) {
  const char second = char_at(text, 1);
  if (second == '$') return cut(TokenKind::String, text, end_of_two_byte_closer(text, "$$"));
  if (is_digit(second)) return cut(TokenKind::Position, text, skip_while(text, 1, is_digit));
  if (starts_word(second)) return cut(TokenKind::Variable, text, skip_while(text, 1, continues_word));
  return scan_symbol(text);
}

Token scan(std::string_view text) {
  text = skip_spaces_and_comments(text);
  if (text.empty()) return {TokenKind::End, text};
  const char first = text.front();
  if (starts_word(first)) return scan_word(text);
  if (is_digit(first) || (first == '.' && is_digit(char_at(text, 1)))) return scan_number(text);
  switch (first) {
    case '\'': return cut(TokenKind::String, text, end_of_quoted(text, 0));
    case '"': return cut(TokenKind::QuotedName, text, end_of_quoted(text, 0));
    case '@': return cut(TokenKind::Stage, text, end_of_stage(text));
    case '$': return scan_dollar(text);
    default: return scan_symbol(text);
  }
}

}  // namespace

Token first_token(std::string_view source) {
  return scan(source.substr(source.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
}

Token token_after(const Token& token, std::string_view source) {
  return scan(source.substr(static_cast<std::size_t>(token.text.data() - source.data()) + token.text.size()));
}

std::size_t name_length(std::string_view text) {
  if (starts_word(char_at(text, 0))) return skip_while(text, 1, continues_word);
  const std::size_t end = text.starts_with('"') ? end_of_quoted(text, 0) : kNotFound;
  return end == kNotFound ? 0 : end;
}

}  // namespace tarn::syntax
