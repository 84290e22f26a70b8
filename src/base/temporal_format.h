// A format model such as YYYY-MM-DD, split into its elements. Private to base.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace tarn {

enum class FormatElement : std::uint8_t {
  Literal,
  Year,
  SignedYear,
  YearOfCentury,
  Month,
  MonthAbbreviation,
  MonthName,
  Day,
  Weekday,
  Hour24,
  Hour12,
  Meridiem,
  Minute,
  Second,
  Fraction,
  Offset,
  OffsetWithColon,
  OffsetHours,
  OffsetMinutes,
  ZoneName,
};

struct FormatItem {
  FormatElement element = FormatElement::Literal;
  int width = 0;     // of a number, a fraction or a meridiem, when printed
  char literal = 0;  // one byte
};

inline constexpr std::array<std::string_view, 12> kMonthNames = {"January",   "February", "March",    "April",
                                                                 "May",       "June",     "July",     "August",
                                                                 "September", "October",  "November", "December"};
inline constexpr std::array<std::string_view, 7> kWeekdayNames = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                                  "Friday", "Saturday", "Sunday"};

bool is_auto_format(std::string_view format);
// Cached: valid until this thread's next call.
const std::vector<FormatItem>& format_items(std::string_view format);

}  // namespace tarn
