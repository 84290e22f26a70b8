// The JSON parser that reads Snowflake's extensions, and says what is wrong and where.
#include <fmt/format.h>

#include <charconv>

#include "base/json_parsers.h"
#include "base/text.h"

namespace tarn {
namespace {

bool is_quote(char c) { return c == '"' || c == '\''; }

// Of a number, a keyword or a bare key.
bool is_word_character(char c) {
  const bool letter = is_ascii_letter(c) || static_cast<unsigned char>(c) >= 0x80;
  return letter || is_digit(c) || std::string_view("_$+-.").contains(c);
}

bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit < 0xDC00; }
bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; }

// The \uXXXX that `text` starts with.
std::optional<char32_t> read_code_unit(std::string_view text) {
  std::uint32_t unit = 0;
  if (text.size() < 6 || !text.starts_with("\\u")) return std::nullopt;
  if (std::from_chars(text.data() + 2, text.data() + 6, unit, 16).ptr != text.data() + 6) return std::nullopt;
  return unit;
}

// Faults are return values, since TRY_PARSE_JSON may meet one in every row. The builder's nesting limit bounds the
// recursion.
class LenientParser {
 public:
  LenientParser(std::string_view text, const JsonOptions& options, VariantBuilder& out)
      : text_(text), options_(options), out_(out) {}

  std::optional<JsonFault> parse() {
    try {
      if (more() && read_value(false) && more()) fail("garbage after valid input document");
    } catch (const SqlError& error) {
      return JsonFault{error, position_};
    }
    return fault_;
  }

 private:
  // Moves to the next token, if there is one.
  bool more() {
    while (position_ < text_.size() && is_space(text_[position_])) ++position_;
    return position_ < text_.size();
  }

  bool next_is(char c) { return more() && text_[position_] == c; }

  bool skip(char c) {
    if (!next_is(c)) return false;
    ++position_;
    return true;
  }

  bool fail(std::string_view problem) {
    fault_ = JsonFault{{errors::kBadJson, fmt::format("Error parsing JSON: {}", problem)}, position_};
    return false;
  }

  bool fail_inside(std::string_view container, std::string_view problem) {
    return more() ? fail(problem) : fail(fmt::format("incomplete {} value", container));
  }

  bool fail_at_character() {
    const char c = text_[position_];
    if (c == ',' || c == ':') return fail(c == ',' ? "misplaced comma" : "misplaced colon");
    if (c == '}' || c == ']') return fail(fmt::format("misplaced {}", c));
    return fail(fmt::format("invalid character outside of a string: {:?}", c));
  }

  // There is a next token.
  bool read_value(bool nested) {
    const char first = text_[position_];
    if (first == '{') return read_object();
    if (first == '[') return read_array();
    if (!is_quote(first)) return read_word(nested);
    if (!read_string()) return false;
    out_.add_string(string_);
    return true;
  }

  bool read_array() {
    out_.begin_array();
    ++position_;
    if (!next_is(']')) {
      do {
        if (!read_element()) return false;
      } while (skip(','));
    }
    if (!next_is(']')) return fail_inside("array", "missing comma");
    out_.end_array();
    ++position_;
    return true;
  }

  bool read_element() {
    if (more() && !next_is(',') && !next_is(']')) return read_value(true);
    out_.add_undefined();
    return true;
  }

  bool read_object() {
    out_.begin_object();
    ++position_;
    if (!next_is('}')) {
      do {
        if (!read_member()) return false;
      } while (skip(','));
    }
    if (!next_is('}')) return fail_inside("object", "missing comma");
    out_.end_object(duplicate_keys(options_));
    ++position_;
    return true;
  }

  bool read_member() {
    if (!more()) return fail("incomplete object value");
    if (!read_key()) return false;
    if (!skip(':') || !more()) return fail_inside("object", "missing colon");
    return read_value(true);
  }

  bool read_key() {
    if (is_quote(text_[position_])) {
      if (!read_string()) return false;
    } else {
      string_ = peek_word();
      if (string_.empty()) return fail_at_character();
      position_ += string_.size();
    }
    out_.key(string_);
    return true;
  }

  std::string_view peek_word() const {
    std::size_t end = position_;
    while (end < text_.size() && is_word_character(text_[end])) ++end;
    return text_.substr(position_, end - position_);
  }

  bool read_word(bool nested) {
    const std::string_view word = peek_word();
    if (word.empty()) return fail_at_character();
    if (!add_keyword(word, nested) && !add_json_number(word, options_, out_)) {
      const bool numeric = is_digit(word.front()) || word.front() == '-';
      return fail(fmt::format("{} \"{}\"", numeric ? "invalid number" : "unknown keyword", abbreviate(word)));
    }
    position_ += word.size();
    return true;
  }

  bool add_keyword(std::string_view word, bool nested) {
    if (equals_ignoring_case(word, "true") || equals_ignoring_case(word, "false")) {
      out_.add_bool(word.size() == 4);
    } else if (equals_ignoring_case(word, "null")) {
      nested&& options_.strip_null_values ? out_.add_undefined() : out_.add_null();
    } else if (equals_ignoring_case(word, "undefined")) {
      out_.add_undefined();
    } else {
      return false;
    }
    return true;
  }

  // Into string_.
  bool read_string() {
    const char quote = text_[position_++];
    string_.clear();
    while (position_ < text_.size() && text_[position_] != '\n') {
      const char c = text_[position_];
      if (c == '\\') {
        if (!read_escape()) return false;
        continue;
      }
      ++position_;
      if (c == quote) return true;
      string_ += c;
    }
    return fail("unterminated string");
  }

  bool read_escape() {
    constexpr std::string_view kWritten = "\"'\\/bfnrt";
    constexpr std::string_view kMeant = "\"'\\/\b\f\n\r\t";
    if (position_ + 1 == text_.size()) return fail("unterminated string");
    if (text_[position_ + 1] == 'u') return read_unicode_escape();
    const std::size_t index = kWritten.find(text_[position_ + 1]);
    if (index == std::string_view::npos) return fail("invalid escape sequence in a string");
    string_ += kMeant[index];
    position_ += 2;
    return true;
  }

  bool read_unicode_escape() {
    const std::optional<char32_t> unit = read_code_unit(text_.substr(position_));
    if (!unit) return fail("hex digit is expected in \\u???? escape sequence");
    position_ += 6;
    const char32_t next = read_code_unit(text_.substr(position_)).value_or(0);
    if (is_high_surrogate(*unit) && is_low_surrogate(next)) {
      position_ += 6;
      append_utf8(string_, 0x10000 + ((*unit - 0xD800) << 10) + (next - 0xDC00));
    } else {
      append_utf8(string_, is_high_surrogate(*unit) || is_low_surrogate(*unit) ? U'\uFFFD' : *unit);
    }
    return true;
  }

  std::string_view text_;
  const JsonOptions& options_;
  VariantBuilder& out_;
  std::size_t position_ = 0;
  std::string string_;
  std::optional<JsonFault> fault_;
};

}  // namespace

std::optional<JsonFault> parse_lenient_json(std::string_view text, const JsonOptions& options, VariantBuilder& out) {
  return LenientParser(text, options, out).parse();
}

}  // namespace tarn
