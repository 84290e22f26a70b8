#include "plan/date_parts.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/temporal_text.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/row_kernel.h"

namespace tarn::plan {
namespace {

constexpr std::array<std::pair<DatePart, std::string_view>, 23> kNames = {{
    {DatePart::Year, "year y yy yyy yyyy yr years yrs"},
    {DatePart::Quarter, "quarter q qtr qtrs quarters"},
    {DatePart::Month, "month mm mon mons months"},
    {DatePart::Week, "week w wk weekofyear woy wy weeks"},
    {DatePart::Day, "day d dd days dayofmonth"},
    {DatePart::Hour, "hour h hh hr hours hrs"},
    {DatePart::Minute, "minute m mi min minutes mins"},
    {DatePart::Second, "second s sec seconds secs"},
    {DatePart::Millisecond, "millisecond ms msec milliseconds"},
    {DatePart::Microsecond, "microsecond us usec microseconds"},
    {DatePart::Nanosecond, "nanosecond ns nsec nanosec nsecond nanoseconds nanosecs nseconds"},
    {DatePart::DayOfWeek, "dayofweek weekday dow dw"},
    {DatePart::DayOfWeekIso, "dayofweekiso weekday_iso dow_iso dw_iso dayofweek_iso"},
    {DatePart::DayOfYear, "dayofyear yearday doy dy"},
    {DatePart::WeekIso, "weekiso week_iso weekofyeariso weekofyear_iso"},
    {DatePart::YearOfWeek, "yearofweek"},
    {DatePart::YearOfWeekIso, "yearofweekiso"},
    {DatePart::EpochSecond, "epoch_second epoch epoch_seconds"},
    {DatePart::EpochMillisecond, "epoch_millisecond epoch_milliseconds"},
    {DatePart::EpochMicrosecond, "epoch_microsecond epoch_microseconds"},
    {DatePart::EpochNanosecond, "epoch_nanosecond epoch_nanoseconds"},
    {DatePart::TimezoneHour, "timezone_hour tzh"},
    {DatePart::TimezoneMinute, "timezone_minute tzm"},
}};

SqlError out_of_range() { return {errors::kNumberOutOfRange, "The resulting date or timestamp is out of range."}; }

Int128 checked(Int128 nanos) {
  constexpr Int128 kLimit = Int128{kMaxDays} * kNanosPerDay;
  if (nanos > kLimit || nanos < -kLimit) throw out_of_range();
  return nanos;
}

Int128 add_units(Int128 value, const SqlType& type, DatePart unit, Int128 amount, const Settings& settings) {
  if (type.is(TypeId::Time)) return ((value + amount * nanos_in(unit)) % kNanosPerDay + kNanosPerDay) % kNanosPerDay;
  // Hours and less are elapsed time; days and more follow the wall clock across a change of offset.
  if (type.is(TypeId::TimestampLtz) && unit >= DatePart::Hour) return checked(value + amount * nanos_in(unit));
  const ZonedInstant moment = to_zoned(value, type, settings);
  const Int128 wall = unit <= DatePart::Month ? add_months(moment.wall_nanos(), amount * months_in(unit))
                                              : moment.wall_nanos() + amount * nanos_in(unit);
  return from_wall_clock(wall, moment.offset_minutes, type, settings);
}

}  // namespace

std::optional<DatePart> find_date_part(std::string_view name) {
  const std::string wanted = ascii_lower(name);
  for (const auto& [part, names] : kNames) {
    for (const auto word : names | std::views::split(' ')) {
      if (std::string_view(word) == wanted) return part;
    }
  }
  return std::nullopt;
}

std::int64_t nanos_in(DatePart unit) {
  constexpr std::array<std::int64_t, 8> kNanos = {7 * kNanosPerDay, kNanosPerDay, kNanosPerHour, kNanosPerMinute,
                                                  kNanosPerSecond,  1'000'000,    1'000,         1};
  return kNanos.at(static_cast<std::size_t>(unit) - static_cast<std::size_t>(DatePart::Week));
}

Int128 from_wall_clock(Int128 wall_nanos, int offset_minutes, const SqlType& type, const Settings& settings) {
  checked(wall_nanos);
  switch (type.id) {
    case TypeId::Date: return split_nanos(wall_nanos).days;
    case TypeId::Time: return split_nanos(wall_nanos).nanos;
    case TypeId::TimestampLtz: return settings.zone->at_wall_time(wall_nanos).utc_nanos;
    case TypeId::TimestampTz:
      return ZonedInstant{wall_nanos - Int128{offset_minutes} * kNanosPerMinute, offset_minutes}.pack();
    default: return wall_nanos;
  }
}

Int128 add_months(Int128 wall_nanos, Int128 months) {
  constexpr int kMostMonths = kMaxDays / 31;
  if (months > kMostMonths || months < -kMostMonths) throw out_of_range();
  const DayAndTime moment = split_nanos(wall_nanos);
  CivilDate date = civil_from_days(moment.days);
  const int total = date.year * 12 + date.month - 1 + static_cast<int>(months);
  date.month = (total % 12 + 12) % 12 + 1;
  date.year = (total - date.month + 1) / 12;
  date.day = std::min(date.day, days_in_month(date.year, date.month));
  return join_nanos(days_from_civil(date), moment.nanos);
}

ExprPtr add_to_temporal(const ExprPtr& moment, DatePart unit, const ExprPtr& amount, const Settings& settings) {
  SqlType type = moment->type;
  if (!is_unit(unit) || (type.is(TypeId::Time) && unit < DatePart::Hour)) {
    throw SqlError(errors::kInvalidArgument, fmt::format("That date or time part cannot be added to {}.", type.name()));
  }
  if (type.is(TypeId::Date) && unit >= DatePart::Hour) type = SqlType::timestamp_ntz();
  if (unit > DatePart::Second) type.scale = 9;
  const auto body = [=](Int128 value, Int128 count) { return add_units(value, type, unit, count, settings); };
  return kernel_call(type, fmt::format("add {}", static_cast<int>(unit)), row_kernel(body),
                     {cast(moment, type, settings), cast(amount, SqlType::number(20, 0), settings)});
}

std::vector<IntervalTerm> parse_interval(std::string_view text) {
  std::vector<IntervalTerm> terms;
  for (const auto piece : text | std::views::split(',')) {
    std::string_view term = trim_spaces(std::string_view(piece));
    if (term.starts_with('+')) term.remove_prefix(1);
    std::int64_t amount = 0;
    const std::from_chars_result number = std::from_chars(term.data(), term.data() + term.size(), amount);
    const std::string_view name = trim_spaces({number.ptr, term.data() + term.size()});
    const std::optional<DatePart> unit = name.empty() ? DatePart::Second : find_date_part(name);
    if (number.ec != std::errc() || !unit || !is_unit(*unit)) {
      terms.clear();
      break;
    }
    terms.push_back({amount, *unit});
  }
  if (terms.empty()) {
    throw SqlError(errors::kSyntax,
                   fmt::format("INTERVAL '{}' is not recognized: write it as '1 day, 2 hours'", abbreviate(text)));
  }
  return terms;
}

}  // namespace tarn::plan
