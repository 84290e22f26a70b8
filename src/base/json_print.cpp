#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/binary_text.h"
#include "base/json_text.h"
#include "base/temporal_text.h"
#include "base/variant_layout.h"

namespace tarn {
namespace {

using variant_layout::Children;

bool needs_escape(char c) { return static_cast<unsigned char>(c) < 0x20 || c == '"' || c == '\\'; }

void append_escape(std::string& out, char c) {
  constexpr std::string_view kMeant = "\"\\\b\f\n\r\t";
  constexpr std::string_view kWritten = "\"\\bfnrt";
  const std::size_t index = kMeant.find(c);
  out += '\\';
  if (index != std::string_view::npos) return out.push_back(kWritten[index]);
  fmt::format_to(std::back_inserter(out), "u{:04X}", static_cast<int>(c));
}

class JsonPrinter {
 public:
  JsonPrinter(JsonStyle style, const Settings& settings) : style_(style), settings_(settings) {}

  std::string take_text() { return std::move(text_); }

  void print(VariantView value) {
    switch (value.tag()) {
      using enum VariantTag;
      case Undefined: return print_raw(is_standard() ? "null" : "undefined");
      case Null: return print_raw("null");
      case False: return print_raw("false");
      case True: return print_raw("true");
      case Integer:
      case Decimal: return print_raw(format_decimal(value.decimal()));
      case Double: return print_double(value.real());
      case String: return append_json_string(text_, value.text());
      case Binary: return print_binary(value.text());
      case Date:
      case Time:
      case TimestampNtz:
      case TimestampLtz:
      case TimestampTz: return print_temporal(value.unwrap());
      case Array: return print_container(value, '[', ']');
      case Object: return print_container(value, '{', '}');
    }
  }

 private:
  bool is_standard() const { return style_ == JsonStyle::Standard; }
  void print_raw(std::string_view text) { text_ += text; }

  void print_double(double value) {
    if (std::isfinite(value)) return print_raw(is_standard() ? format_double(value) : fmt::format("{:.15e}", value));
    const std::string_view name = std::isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
    is_standard() ? append_json_string(text_, name) : print_raw(name);
  }

  // Printing must not fail, so bytes that are no text fall back to hex.
  void print_binary(std::string_view bytes) {
    std::optional<std::string> text = format_binary(bytes, settings_.binary_output_format);
    if (!text) text = format_binary(bytes, BinaryFormat::Hex);
    append_json_string(text_, *text);
  }

  void print_temporal(const TypedValue& temporal) {
    const auto& [type, value] = temporal;
    if (is_standard()) return append_json_string(text_, format_iso(value.as_integer(), type, settings_));
    append_json_string(text_, format_temporal(value.as_integer(), type, output_format(type, settings_), settings_));
  }

  void print_container(VariantView container, char open, char close) {
    text_ += open;
    ++depth_;
    for (Children children = Children::of(container); !children.done();) {
      break_line();
      container.tag() == VariantTag::Array ? print(children.next_element()) : print_member(children.next_member());
      if (!children.done()) text_ += ',';
    }
    --depth_;
    if (container.size() > 0) break_line();
    text_ += close;
  }

  void print_member(const VariantMember& member) {
    append_json_string(text_, member.key);
    print_raw(style_ == JsonStyle::Indented ? ": " : ":");
    print(member.value);
  }

  void break_line() {
    if (style_ != JsonStyle::Indented) return;
    // Deep indentation can multiply the size of a value by two thousand.
    if (text_.size() > 8 * errors::kMaxValueBytes)
      throw errors::value_too_large("The text of a VARIANT", 8 * errors::kMaxValueBytes);
    text_.append(1, '\n').append(2 * depth_, ' ');
  }

  JsonStyle style_;
  const Settings& settings_;
  std::size_t depth_ = 0;
  std::string text_;
};

}  // namespace

std::string format_json(VariantView value, JsonStyle style, const Settings& settings) {
  JsonPrinter printer(style, settings);
  printer.print(value);
  return printer.take_text();
}

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  while (true) {
    const std::string_view plain(text.begin(), std::ranges::find_if(text, needs_escape));
    out += plain;
    if (plain.size() == text.size()) break;
    append_escape(out, text[plain.size()]);
    text.remove_prefix(plain.size() + 1);
  }
  out += '"';
}

}  // namespace tarn
