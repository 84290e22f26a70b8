#include "base/text.h"

#include <simdutf.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace tarn {
namespace {

char to_upper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }
char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

std::vector<std::string_view> characters_of(std::string_view text) {
  std::vector<std::string_view> characters;
  while (!text.empty()) {
    characters.push_back(text.substr(0, character_offset(text, 1)));
    text.remove_prefix(characters.back().size());
  }
  return characters;
}

}  // namespace

std::vector<std::string> split_at(std::string_view text, char divider) {
  return text | std::views::split(divider) | std::ranges::to<std::vector<std::string>>();
}

std::string as_folder(std::string_view path) {
  while (path.starts_with('/')) path.remove_prefix(1);
  return std::string(path) + (path.empty() || path.ends_with('/') ? "" : "/");
}

std::string ascii_upper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_upper);
  return result;
}

std::string ascii_lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

bool equals_ignoring_case(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, to_upper, to_upper);
}

std::string_view trim_spaces(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) result += separator;
    result += parts[i];
  }
  return result;
}

std::string enclose(std::string_view text, char quote) {
  std::string result(1, quote);
  for (const char c : text) result.append(c == quote ? 2 : 1, c);
  return result + quote;
}

std::string abbreviate(std::string_view text) {
  const std::size_t kept = character_offset(text.substr(0, 1000), 200);
  std::string shown(text.substr(0, kept));
  std::ranges::replace(shown, '\0', '\xFF');  // a NUL would end the message
  return replace_invalid_utf8(shown) + (kept < text.size() ? "..." : "");
}

std::size_t count_characters(std::string_view utf8) {
  return utf8.size() - static_cast<std::size_t>(std::ranges::count_if(utf8, is_utf8_continuation));
}

std::size_t character_offset(std::string_view utf8, std::size_t characters) {
  std::size_t offset = 0;
  for (; offset < utf8.size() && characters > 0; --characters) {
    ++offset;
    while (offset < utf8.size() && is_utf8_continuation(utf8[offset])) ++offset;
  }
  return offset;
}

std::optional<std::size_t> find_invalid_utf8(std::string_view bytes) {
  const simdutf::result result = simdutf::validate_utf8_with_errors(bytes.data(), bytes.size());
  if (result.error == simdutf::SUCCESS) return std::nullopt;
  return result.count;
}

std::string replace_invalid_utf8(std::string_view bytes) {
  std::string result;
  while (const std::optional<std::size_t> bad = find_invalid_utf8(bytes)) {
    result += bytes.substr(0, *bad);
    append_utf8(result, U'\uFFFD');
    bytes.remove_prefix(*bad + 1);
  }
  return result += bytes;
}

void append_utf8(std::string& out, char32_t code_point) {
  char bytes[4];
  out.append(bytes, simdutf::convert_utf32_to_utf8(&code_point, 1, bytes));
}

bool matches_like(std::string_view text, std::string_view pattern, std::string_view escape) {
  // Only the latest % ever needs another try, which keeps the worst case quadratic.
  std::optional<std::pair<std::string_view, std::string_view>> retry;
  while (true) {
    const bool escaped = !escape.empty() && pattern.size() > escape.size() && pattern.starts_with(escape);
    if (escaped) pattern.remove_prefix(escape.size());
    if (!escaped && pattern.starts_with('%')) {
      pattern.remove_prefix(1);
      retry = {text, pattern};
    } else if (text.empty()) {
      return pattern.empty();
    } else if (!escaped && pattern.starts_with('_')) {
      text.remove_prefix(character_offset(text, 1));
      pattern.remove_prefix(1);
    } else if (pattern.starts_with(text.front())) {
      text.remove_prefix(1);
      pattern.remove_prefix(1);
    } else if (retry) {
      retry->first.remove_prefix(character_offset(retry->first, 1));
      std::tie(text, pattern) = *retry;
    } else {
      return false;
    }
  }
}

std::size_t edit_distance(std::string_view left, std::string_view right) {
  const std::vector<std::string_view> targets = characters_of(right);
  std::vector<std::size_t> costs(targets.size() + 1);
  std::iota(costs.begin(), costs.end(), 0);
  for (const std::string_view character : characters_of(left)) {
    std::size_t diagonal = costs[0]++;
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const std::size_t replaced = diagonal + (character == targets[i] ? 0 : 1);
      diagonal = costs[i + 1];
      costs[i + 1] = std::min({replaced, costs[i] + 1, diagonal + 1});
    }
  }
  return costs.back();
}

std::string suggestion(std::string_view name, const std::vector<std::string>& candidates) {
  std::size_t best_distance = std::min<std::size_t>(3, name.size() / 3 + 1);
  std::string best;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(ascii_upper(name), ascii_upper(candidate));
    if (distance < best_distance) std::tie(best_distance, best) = std::pair(distance, candidate);
  }
  return best.empty() ? "" : "; did you mean " + best + "?";
}

}  // namespace tarn
