// The proleptic Gregorian calendar, and the physical forms of timestamps:
//   TIMESTAMP_NTZ  nanoseconds from 1970-01-01 00:00 on a wall clock
//   TIMESTAMP_LTZ  nanoseconds from 1970-01-01 00:00 UTC
//   TIMESTAMP_TZ   that UTC count, shifted left by 12 bits, plus (offset in minutes + 1440)
#pragma once

#include <cstdint>

#include "base/sql_type.h"

namespace tarn {

inline constexpr std::int64_t kNanosPerMillisecond = 1'000'000;
inline constexpr std::int64_t kNanosPerSecond = 1'000'000'000;
inline constexpr std::int64_t kNanosPerMinute = 60 * kNanosPerSecond;
inline constexpr std::int64_t kNanosPerHour = 60 * kNanosPerMinute;
inline constexpr std::int64_t kNanosPerDay = 24 * kNanosPerHour;
// Dates and timestamps stay within about a million years of 1970, so that no arithmetic on them overflows.
inline constexpr std::int32_t kMaxDays = 365'000'000;

struct CivilDate {
  int year = 1970;
  int month = 1;  // from 1
  int day = 1;    // from 1
  bool operator==(const CivilDate&) const = default;
};

struct DayAndTime {
  std::int32_t days = 0;
  std::int64_t nanos = 0;  // within the day, never negative
};

struct ZonedInstant {
  Int128 utc_nanos = 0;
  int offset_minutes = 0;

  Int128 wall_nanos() const { return utc_nanos + Int128{offset_minutes} * kNanosPerMinute; }
  Int128 pack() const { return utc_nanos * 4096 + offset_minutes + 1440; }
  static ZonedInstant unpack(Int128 packed) { return {packed >> 12, static_cast<int>(packed & 4095) - 1440}; }
};

inline int days_in_month(int year, int month) {
  static constexpr std::uint8_t kDays[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  if (month == 2 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)) return 29;
  return kDays[month - 1];
}

inline bool is_valid_date(CivilDate date) {
  if (date.month < 1 || date.month > 12 || date.day < 1) return false;
  return date.day <= 28 || date.day <= days_in_month(date.year, date.month);
}

// Years that start in March, so that a leap day comes last, counted from so long ago that none is negative.
namespace march_years {

inline constexpr int kYearZero = 6'000'000;  // a whole number of 400-year cycles
inline constexpr std::uint16_t kMonthStarts[] = {306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245, 275};
constexpr std::int64_t first_day(std::uint32_t year) {
  return std::int64_t{year} * 365 + year / 4 - year / 100 + year / 400;
}
inline constexpr std::int64_t kUnixEpoch = first_day(kYearZero + 1969) + kMonthStarts[0];

}  // namespace march_years

// The date must be valid.
inline std::int32_t days_from_civil(CivilDate date) {
  using namespace march_years;
  const std::int64_t year_start = first_day(kYearZero + date.year - (date.month < 3 ? 1 : 0));
  return static_cast<std::int32_t>(year_start + kMonthStarts[date.month - 1] + date.day - 1 - kUnixEpoch);
}

CivilDate civil_from_days(std::int32_t days);
// 1 for Monday to 7 for Sunday.
int iso_weekday(std::int32_t days);

inline DayAndTime split_nanos(Int128 nanos) {
  // A day is a multiple of 2^16 nanoseconds, and without those bits every timestamp fits 64.
  constexpr std::int64_t kTicksPerDay = kNanosPerDay >> 16;
  const auto ticks = static_cast<std::int64_t>(nanos >> 16);
  const std::int64_t days = ticks / kTicksPerDay - (ticks % kTicksPerDay < 0 ? 1 : 0);
  return {static_cast<std::int32_t>(days), static_cast<std::int64_t>(nanos - Int128{days} * kNanosPerDay)};
}

inline Int128 join_nanos(std::int32_t days, std::int64_t nanos) { return Int128{days} * kNanosPerDay + nanos; }
// Drops the digits beyond `scale`, towards the past.
Int128 truncate_nanos(Int128 nanos, int scale);
// Now, in nanoseconds since 1970 UTC.
std::int64_t current_nanos();

}  // namespace tarn
