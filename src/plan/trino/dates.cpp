// The date and time functions.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "plan/date_parts.h"
#include "plan/trino/calls.h"

namespace tarn::plan::trino {
namespace {

std::string_view unit_name(DatePart unit) {
  constexpr std::array<std::string_view, 9> kUnits = {"year", "quarter", "month",  "week",       "day",
                                                      "hour", "minute",  "second", "millisecond"};
  if (unit > DatePart::Millisecond) throw not_for_trino("dates and times by microseconds or nanoseconds");
  return kUnits[static_cast<std::size_t>(unit)];
}

void require_iso_weeks(const Call& call) {
  if (call.settings.week_start > 1 || call.settings.week_of_year_policy != 0)
    throw not_for_trino("weeks under another WEEK_START or WEEK_OF_YEAR_POLICY than the default");
}

DatePart written_part(const Call& call, std::size_t index) { return *find_date_part(call.written(index)->as_bytes()); }

std::string truncated(const Call& call, DatePart unit, std::size_t index) {
  require_utc(call.type(index), call.settings);
  if (unit == DatePart::Week) require_iso_weeks(call);
  return fmt::format("date_trunc('{}', {})", unit_name(unit), call.args[index]);
}

std::string moved_by(DatePart unit, const Call& call) {
  if (unit < DatePart::Hour) require_utc(call.type(0), call.settings);
  return fmt::format("date_add('{}', {}, {})", unit_name(unit), as_bigint(call.args[1]), call.args[0]);
}

// It counts boundaries, where Trino counts whole units.
std::string boundaries_between(const Call& call) {
  const DatePart unit = written_part(call, 0);
  if (unit < DatePart::Hour || !call.type(0).is(TypeId::Date))
    return fmt::format("date_diff('{}', {}, {})", unit_name(unit), truncated(call, unit, 0), truncated(call, unit, 1));
  return fmt::format("date_diff('{}', {})", unit_name(unit),
                     call.fill("CAST({0} AS TIMESTAMP), CAST({1} AS TIMESTAMP)"));
}

std::string part_of(const Call& call, DatePart part) {
  using enum DatePart;
  require_utc(call.type(0), call.settings);
  const std::string clock = call.fill(call.type(0).is(TypeId::Date) ? "CAST({0} AS TIMESTAMP)" : "{0}");
  if (part == Week || part == YearOfWeek || part == DayOfWeek) require_iso_weeks(call);
  switch (part) {
    case Year:
    case Quarter:
    case Month:
    case Day: return fmt::format("{}({})", unit_name(part), call.args[0]);
    case Hour:
    case Minute:
    case Second: return fmt::format("{}({})", unit_name(part), clock);
    case Week:
    case WeekIso: return call.fill("week({0})");
    case YearOfWeek:
    case YearOfWeekIso: return call.fill("year_of_week({0})");
    case DayOfWeek: return call.fill(call.settings.week_start == 0 ? "(day_of_week({0}) % 7)" : "day_of_week({0})");
    case DayOfWeekIso: return call.fill("day_of_week({0})");
    case DayOfYear: return call.fill("day_of_year({0})");
    case EpochSecond:
    case EpochMillisecond:
      return fmt::format(
          "date_diff('{0}', TIMESTAMP '1970-01-01 00:00:00', date_trunc('{0}', CAST({1} AS TIMESTAMP(9))))",
          part == EpochSecond ? "second" : "millisecond", call.args[0]);
    default: call.refuse(" for that part");
  }
}

std::string last_day_in(const Call& call) {
  const DatePart period = call.written(1) != nullptr ? written_part(call, 1) : DatePart::Month;
  return fmt::format("date_add('day', -1, date_add('{}', 1, {}))", unit_name(period), truncated(call, period, 0));
}

std::string formatted_by_argument(const Call& call) {
  if (call.written(1) == nullptr || !call.type(0).is_temporal())
    call.refuse(" with a format, other than a constant one for a date");
  return formatted(call, call.written(1)->as_bytes());
}

}  // namespace

std::string formatted(const Call& call, std::string_view format) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kElements = {{{"YYYY", "yyyy"},
                                                                                       {"MMMM", ""},
                                                                                       {"MM", "MM"},
                                                                                       {"DD", "dd"},
                                                                                       {"HH24", "HH"},
                                                                                       {"MI", "mm"},
                                                                                       {"SS", "ss"},
                                                                                       {"FF3", "SSS"}}};
  require_utc(call.type(0), call.settings);
  std::string pattern;
  const std::string upper = ascii_upper(format);
  for (std::string_view rest = upper; !rest.empty();) {
    const auto* element =
        std::ranges::find_if(kElements, [&](const auto& known) { return rest.starts_with(known.first); });
    const bool is_mark = std::string_view(" -/:.,").contains(rest[0]);
    // Two elements of one letter would run together.
    if (!is_mark && (element == kElements.end() || element->second.empty() || pattern.ends_with(element->second[0])))
      throw not_for_trino(fmt::format("the date format '{}'", abbreviate(format)));
    pattern += is_mark ? rest.substr(0, 1) : element->second;
    rest.remove_prefix(is_mark ? 1 : element->first.size());
  }
  if (pattern.empty() || call.type(0).is(TypeId::Time)) throw not_for_trino("this " + call.type(0).name() + " as text");
  return fmt::format("format_datetime(date_trunc('millisecond', CAST({} AS TIMESTAMP(9))), '{}')", call.args[0],
                     pattern);
}

void add_dates(Translations& table) {
  for (int unit = 0; is_unit(static_cast<DatePart>(unit)); ++unit)
    add(table, {fmt::format("add {}", unit)}, std::bind_front(moved_by, static_cast<DatePart>(unit)));
  add(table, {"days between"}, as_template("date_diff('day', {1}, {0})"));
  add(table, {"day of TIMESTAMP_NTZ", "day of TIMESTAMP_LTZ"}, [](const Call& call) {
    require_utc(call.type(0), call.settings);
    return call.fill("CAST({0} AS DATE)");
  });
  add(table, {"DATEDIFF", "TIMEDIFF", "TIMESTAMPDIFF"}, boundaries_between);
  add(table, {"DATE_TRUNC"}, [](const Call& call) { return truncated(call, written_part(call, 0), 0); });
  add(table, {"DATE_PART", "EXTRACT"}, [](const Call& call) { return part_of(call, written_part(call, 0)); });
  add(table,
      {"YEAR", "QUARTER", "MONTH", "WEEK", "WEEKOFYEAR", "WEEKISO", "YEAROFWEEK", "YEAROFWEEKISO", "DAY", "DAYOFMONTH",
       "DAYOFWEEK", "DAYOFWEEKISO", "DAYOFYEAR", "HOUR", "MINUTE", "SECOND"},
      [](const Call& call) { return part_of(call, *find_date_part(call.name())); });
  add(table, {"LAST_DAY"}, last_day_in);
  add(table, {"DAYNAME"}, as_template("substr('MonTueWedThuFriSatSun', day_of_week({0}) * 3 - 2, 3)"));
  add(table, {"MONTHNAME"}, as_template("substr('JanFebMarAprMayJunJulAugSepOctNovDec', month({0}) * 3 - 2, 3)"));
  add(table, {"DATE_FROM_PARTS", "DATEFROMPARTS"},
      as_template("date_add('day', CAST({2} AS BIGINT) - 1, date_add('month', "
                  "(CAST({0} AS BIGINT) - 1970) * 12 + CAST({1} AS BIGINT) - 1, DATE '1970-01-01'))"));
  add(table, {"TO_CHAR", "TO_VARCHAR"}, formatted_by_argument);
}

}  // namespace tarn::plan::trino
