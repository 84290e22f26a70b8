#include "base/temporal_reader.h"

#include "base/number.h"
#include "base/temporal_format.h"
#include "base/text.h"

namespace tarn {

bool TemporalReader::skip(char expected) {
  const bool found = is_ascii_letter(expected) ? (peek() | 0x20) == (expected | 0x20) : !at_end() && peek() == expected;
  if (found) ++position_;
  return found;
}

bool TemporalReader::skip_spaces() {
  const std::size_t start = position_;
  while (is_space(peek())) ++position_;
  return position_ > start;
}

bool TemporalReader::skip_word(std::string_view word) {
  const bool found = equals_ignoring_case(text_.substr(position_, word.size()), word);
  if (found) position_ += word.size();
  return found;
}

int TemporalReader::read_number(int max_digits, int& value) {
  int digits = 0;
  for (value = 0; digits < max_digits && is_digit(peek()); ++digits) value = value * 10 + (text_[position_++] - '0');
  return digits;
}

int TemporalReader::read_name(std::span<const std::string_view> names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!skip_word(names[i].substr(0, 3))) continue;
    skip_word(names[i].substr(3));
    return static_cast<int>(i) + 1;
  }
  return 0;
}

bool TemporalReader::read_month_name() {
  fields.date.month = read_name(kMonthNames);
  return fields.date.month != 0;
}

bool TemporalReader::read_weekday_name() { return read_name(kWeekdayNames) != 0; }

bool TemporalReader::read_fraction(int max_digits) {
  const int digits = read_number(max_digits, fields.nanos);
  fields.nanos *= static_cast<int>(power_of_ten(9 - digits));
  return digits > 0;
}

bool TemporalReader::read_meridiem(int letters) {
  const bool after_noon = skip_word(letters == 1 ? "P" : "PM");
  if (!after_noon && !skip_word(letters == 1 ? "A" : "AM")) return false;
  fields.after_noon = after_noon;
  return true;
}

bool TemporalReader::read_offset_hours() {
  fields.offset_sign = 1;
  if (skip('Z')) return true;
  if (skip('-')) {
    fields.offset_sign = -1;
  } else if (!skip('+') && follows_digit()) {
    return false;
  }
  return read_number(2, fields.offset_hours) > 0;
}

bool TemporalReader::read_offset() {
  if (!read_offset_hours()) return false;
  if (!follows_digit()) return true;
  const bool has_colon = skip(':');
  return read_number(2, fields.offset_minutes) > 0 || !has_colon;
}

bool TemporalReader::read_zone_name() {
  static constexpr std::pair<std::string_view, int> kHoursAhead[] = {
      {"EST", -5}, {"EDT", -4},  {"CST", -6},  {"CDT", -5},  {"MST", -7}, {"MDT", -6},  {"PST", -8},
      {"PDT", -7}, {"AKST", -9}, {"AKDT", -8}, {"HST", -10}, {"WET", 0},  {"WEST", 1},  {"BST", 1},
      {"CET", 1},  {"CEST", 2},  {"EET", 2},   {"EEST", 3},  {"JST", 9},  {"AEST", 10}, {"AEDT", 11}};
  if (skip_word("UTC") || skip_word("GMT") || skip('Z')) {
    fields.offset_sign = 1;
    return (peek() != '+' && peek() != '-') || read_offset();
  }
  for (const auto& [name, hours] : kHoursAhead) {
    if (!skip_word(name)) continue;
    fields.offset_sign = hours < 0 ? -1 : 1;
    fields.offset_hours = hours * fields.offset_sign;
    return true;
  }
  return false;
}

}  // namespace tarn
