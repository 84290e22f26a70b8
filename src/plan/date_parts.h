// The parts of dates and times, and adding them.
#pragma once

#include "base/settings.h"
#include "plan/expr.h"

namespace tarn::plan {

enum class DatePart : std::uint8_t {
  // Units, from large to small
  Year,
  Quarter,
  Month,
  Week,
  Day,
  Hour,
  Minute,
  Second,
  Millisecond,
  Microsecond,
  Nanosecond,
  // These can only be extracted
  DayOfWeek,
  DayOfWeekIso,
  DayOfYear,
  WeekIso,
  YearOfWeek,
  YearOfWeekIso,
  EpochSecond,
  EpochMillisecond,
  EpochMicrosecond,
  EpochNanosecond,
  TimezoneHour,
  TimezoneMinute,
};

constexpr bool is_unit(DatePart part) { return part <= DatePart::Nanosecond; }
// By any of its names, in any case.
std::optional<DatePart> find_date_part(std::string_view name);
// For Week and smaller units; a day counts as 24 hours.
std::int64_t nanos_in(DatePart unit);
// For Month and larger units.
constexpr int months_in(DatePart unit) { return unit == DatePart::Year ? 12 : unit == DatePart::Quarter ? 3 : 1; }

// The value of `type` that shows this wall clock. `offset_minutes` is what a TIMESTAMP_TZ keeps.
// Throws SqlError if it is out of range.
Int128 from_wall_clock(Int128 wall_nanos, int offset_minutes, const SqlType& type, const Settings& settings);
// A day that the new month lacks becomes its last.
Int128 add_months(Int128 wall_nanos, Int128 months);

// DATEADD: `moment` is a DATE, TIME or timestamp, and `amount` a number.
ExprPtr add_to_temporal(const ExprPtr& moment, DatePart unit, const ExprPtr& amount, const Settings& settings);

struct IntervalTerm {
  std::int64_t amount = 0;
  DatePart unit = DatePart::Second;
};
// '1 year, -2 days'. Throws SqlError.
std::vector<IntervalTerm> parse_interval(std::string_view text);

}  // namespace tarn::plan
