#include "sql/token_values.h"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/binary_text.h"
#include "base/error.h"
#include "base/text.h"

namespace tarn::syntax {
namespace {

constexpr std::size_t kMaxIdentifierLength = 255;

SqlError malformed(const std::string& detail) { return {errors::kSyntax, "syntax error: " + detail}; }

std::optional<char32_t> take_hex_digits(std::string_view& rest, std::size_t count) {
  if (rest.size() < count) return std::nullopt;
  std::uint32_t value = 0;
  if (std::from_chars(rest.data(), rest.data() + count, value, 16).ptr != rest.data() + count) return std::nullopt;
  rest.remove_prefix(count);
  return value;
}

char32_t take_octal_escape(std::string_view& rest) {
  std::uint32_t value = 0;
  const char* end = std::from_chars(rest.data(), rest.data() + std::min<std::size_t>(3, rest.size()), value, 8).ptr;
  rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
  return value;
}

char32_t take_hex_escape(std::string_view& rest, std::size_t digits) {
  const char letter = rest.front();
  rest.remove_prefix(1);
  if (const std::optional<char32_t> value = take_hex_digits(rest, digits)) return *value;
  throw malformed(std::string("the escape \\") + letter + " needs " + std::to_string(digits) +
                  " hex digits; a backslash is written \\\\");
}

// A character beyond U+FFFF is written as two escapes, as in UTF-16.
char32_t take_unicode_escape(std::string_view& rest) {
  const char32_t high = take_hex_escape(rest, 4);
  if (high < 0xD800 || high > 0xDFFF) return high;
  if (high < 0xDC00 && rest.starts_with("\\u")) {
    rest.remove_prefix(1);
    const char32_t low = take_hex_escape(rest, 4);
    if (low >= 0xDC00 && low <= 0xDFFF) return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
  }
  throw malformed("a \\u escape holds half of a surrogate pair");
}

char unescape_letter(char letter) {
  switch (letter) {
    case 'b': return '\b';
    case 'f': return '\f';
    case 'n': return '\n';
    case 'r': return '\r';
    case 't': return '\t';
    default: return letter;
  }
}

// `rest` starts after the backslash.
void append_escape(std::string& out, std::string_view& rest) {
  const char letter = rest.front();
  if (letter >= '0' && letter <= '7') return append_utf8(out, take_octal_escape(rest));
  if (letter == 'x') return append_utf8(out, take_hex_escape(rest, 2));
  if (letter == 'u') return append_utf8(out, take_unicode_escape(rest));
  out += unescape_letter(letter);
  rest.remove_prefix(1);
}

}  // namespace

std::string decode_string(std::string_view written) {
  if (written.starts_with("$$")) return std::string(written.substr(2, written.size() - 4));
  std::string decoded;
  std::string_view rest = written.substr(1, written.size() - 2);
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(c == '\'' ? 2 : 1);
    if (c == '\\') {
      append_escape(decoded, rest);
    } else {
      decoded += c;
    }
  }
  return decoded;
}

std::string decode_hex_string(std::string_view written) {
  std::optional<std::string> bytes = from_hex(written.substr(2, written.size() - 3));
  if (!bytes) throw malformed("a binary literal needs two hex digits for each byte");
  return std::move(*bytes);
}

std::string decode_path_key(std::string_view written) {
  if (!written.starts_with('"')) return std::string(written);
  std::string key;
  for (std::size_t i = 1; i + 1 < written.size(); i += written[i] == '"' ? 2 : 1) key += written[i];
  return key;
}

Identifier decode_identifier(std::string_view written) {
  const std::string text = decode_path_key(written);
  if (text.empty()) throw malformed("a quoted name cannot be empty");
  if (text.size() > kMaxIdentifierLength && count_characters(text) > kMaxIdentifierLength) {
    throw malformed("a name may have at most " + std::to_string(kMaxIdentifierLength) + " characters");
  }
  return written.starts_with('"') ? Identifier::written_in_quotes(text) : Identifier::unquoted(text);
}

}  // namespace tarn::syntax
