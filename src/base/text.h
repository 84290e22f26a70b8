// Small helpers for ASCII and UTF-8 text.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tarn {

inline constexpr std::string_view kFileScheme = "file://";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_utf8_continuation(char c) { return (static_cast<unsigned char>(c) & 0xC0) == 0x80; }

std::vector<std::string> split_at(std::string_view text, char divider);
// What follows the last slash.
inline std::string base_name(std::string_view path) { return std::string(path.substr(path.rfind('/') + 1)); }
// With no slash in front, and one at the end unless it is empty.
std::string as_folder(std::string_view path);

std::string ascii_upper(std::string_view text);
std::string ascii_lower(std::string_view text);
bool equals_ignoring_case(std::string_view left, std::string_view right);
std::string_view trim_spaces(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
// Surrounds `text` with `quote`, and doubles the quotes inside.
std::string enclose(std::string_view text, char quote);
// Cuts a user's value to a length that suits an error message.
std::string abbreviate(std::string_view text);

std::size_t count_characters(std::string_view utf8);
// The byte at which character number `characters` (from 0) starts, or the size if there are fewer.
std::size_t character_offset(std::string_view utf8, std::size_t characters);
// The offset of the first byte that is not valid UTF-8.
std::optional<std::size_t> find_invalid_utf8(std::string_view bytes);
// Puts U+FFFD for each invalid byte.
std::string replace_invalid_utf8(std::string_view bytes);
void append_utf8(std::string& out, char32_t code_point);

// SQL's LIKE: % and _ are wild, unless they follow `escape`.
bool matches_like(std::string_view text, std::string_view pattern, std::string_view escape = {});
std::size_t edit_distance(std::string_view left, std::string_view right);
// "; did you mean X?" for the candidate nearest to a misspelt name, or nothing.
std::string suggestion(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace tarn
