#include "catalog/task_schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "base/whole_number.h"

namespace tarn {
namespace {

constexpr std::int64_t kLongestInterval = 8 * kNanosPerDay;
constexpr int kDaysInCalendarCycle = 28 * 366;

struct CronField {
  std::string_view name;
  int least;
  int most;
  std::string_view words;  // three letters for each value
};

constexpr CronField kMinuteField{"minute", 0, 59};
constexpr CronField kHourField{"hour", 0, 23};
constexpr CronField kDayField{"day of the month", 1, 31};
constexpr CronField kMonthField{"month", 1, 12, "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC"};
constexpr CronField kWeekdayField{"day of the week", 0, 6, "SUNMONTUEWEDTHUFRISAT"};

SqlError invalid_schedule(std::string_view reason) {
  return {{91053, "42601"}, fmt::format("Invalid schedule was specified: {}.", reason)};
}

int cron_value(std::string_view text, const CronField& field) {
  const std::size_t place = text.size() == 3 ? field.words.find(text) : std::string_view::npos;
  if (place != std::string_view::npos && place % 3 == 0) return field.least + static_cast<int>(place / 3);
  const std::optional<int> number = whole_number<int>(text);
  if (number && *number >= field.least && *number <= field.most) return *number;
  throw invalid_schedule(
      fmt::format("the {} is from {} to {}, not '{}'", field.name, field.least, field.most, abbreviate(text)));
}

// *, a or a-b, perhaps with /step.
std::bitset<60> cron_range(std::string_view text, const CronField& field) {
  const std::size_t slash = text.find('/');
  const bool has_step = slash != std::string_view::npos;
  const std::int64_t step = has_step ? whole_number<int>(text.substr(slash + 1)).value_or(0) : 1;
  if (step < 1) throw invalid_schedule(fmt::format("'{}' has no step of 1 or more", abbreviate(text)));
  const std::string_view range = text.substr(0, slash);
  const std::size_t dash = range.find('-');
  const int first = range == "*" ? field.least : cron_value(range.substr(0, dash), field);
  const int last = dash != std::string_view::npos ? cron_value(range.substr(dash + 1), field)
                   : range == "*" || has_step     ? field.most
                                                  : first;
  if (last < first) throw invalid_schedule(fmt::format("the range '{}' runs backwards", range));
  std::bitset<60> chosen;
  for (std::int64_t value = first; value <= last; value += step) chosen.set(static_cast<std::size_t>(value));
  return chosen;
}

std::bitset<60> cron_list(std::string_view text, const CronField& field) {
  std::bitset<60> chosen;
  for (const std::string& item : split_at(ascii_upper(text), ',')) chosen |= cron_range(item, field);
  return chosen;
}

std::int64_t unit_nanos(std::string word) {
  if (word.size() > 1 && word.ends_with('S')) word.pop_back();
  if (word == "S" || word == "SECOND") return kNanosPerSecond;
  if (word == "M" || word == "MINUTE") return kNanosPerMinute;
  return word == "H" || word == "HOUR" ? kNanosPerHour : 0;
}

}  // namespace

TaskSchedule::TaskSchedule(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace_if(spaced, is_space, ' ');
  std::vector<std::string> words = split_at(spaced, ' ');
  std::erase(words, "");
  if (words.size() > 1 && equals_ignoring_case(words[0], "USING") && equals_ignoring_case(words[1], "CRON")) {
    read_cron(std::span(words).subspan(2));
    return;
  }
  const std::int64_t count = words.size() == 2 ? whole_number<int>(words[0]).value_or(0) : 0;
  const std::int64_t unit = count > 0 ? unit_nanos(ascii_upper(words[1])) : 0;
  if (unit == 0) throw invalid_schedule("it is 'n SECONDS', 'n MINUTES', 'n HOURS' or 'USING CRON ...'");
  if (count > kLongestInterval / unit) throw invalid_schedule("an interval is at most 8 days");
  interval_nanos_ = count * unit;
}

void TaskSchedule::read_cron(std::span<const std::string> fields) {
  if (fields.size() != 6)
    throw invalid_schedule("CRON takes a minute, an hour, a day, a month, a weekday and a time zone");
  minutes_ = cron_list(fields[0], kMinuteField);
  hours_ = cron_list(fields[1], kHourField);
  for (const std::string& item : split_at(ascii_upper(fields[2]), ',')) {
    if (item == "L") {
      takes_last_day_ = true;
    } else {
      days_ |= cron_range(item, kDayField);
    }
  }
  months_ = cron_list(fields[3], kMonthField);
  for (const std::string& item : split_at(ascii_upper(fields[4]), ',')) {
    if (item == "L") {
      weekdays_.set(kWeekdayField.most);
    } else if (item.ends_with('L')) {
      last_weekdays_.set(cron_value(item.substr(0, item.size() - 1), kWeekdayField));
    } else {
      weekdays_ |= cron_range(item, kWeekdayField);
    }
  }
  takes_either_day_ = fields[2] != "*" && fields[4] != "*";
  zone_ = TimeZone::find(fields[5]);
  if (!zone_) throw invalid_schedule(fmt::format("'{}' is no time zone", abbreviate(fields[5])));
  if (!next_after(0, 0)) throw invalid_schedule("no month has that day");
}

bool TaskSchedule::takes_day(std::int32_t days) const {
  const CivilDate date = civil_from_days(days);
  const int days_left = days_in_month(date.year, date.month) - date.day;
  const int weekday = iso_weekday(days) % 7;
  const bool by_day = days_[date.day] || (takes_last_day_ && days_left == 0);
  const bool by_weekday = weekdays_[weekday] || (last_weekdays_[weekday] && days_left < 7);
  return months_[date.month] && (takes_either_day_ ? by_day || by_weekday : by_day && by_weekday);
}

// As in Snowflake, a time that the clocks skip is not due, and one that they repeat is due twice.
std::optional<std::int64_t> TaskSchedule::next_after(std::int64_t nanos, std::int64_t start_nanos) const {
  if (interval_nanos_)
    return start_nanos + (std::max<std::int64_t>(nanos - start_nanos, 0) / *interval_nanos_ + 1) * *interval_nanos_;
  const std::int64_t end = nanos + kDaysInCalendarCycle * kNanosPerDay;
  for (std::int64_t time = (nanos / kNanosPerMinute + 1) * kNanosPerMinute; time < end;) {
    const DayAndTime wall = split_nanos(zone_->at_instant(time).wall_nanos());
    const std::int64_t into_hour = wall.nanos % kNanosPerHour;
    if (!takes_day(wall.days)) {
      // Clocks may jump before midnight, so the last hours are taken one at a time.
      time += std::max(kNanosPerDay - 3 * kNanosPerHour - wall.nanos, kNanosPerHour - into_hour);
    } else if (!hours_[wall.nanos / kNanosPerHour]) {
      time += kNanosPerHour - into_hour;
    } else if (!minutes_[into_hour / kNanosPerMinute]) {
      time += kNanosPerMinute;
    } else {
      return time;
    }
  }
  return std::nullopt;
}

}  // namespace tarn
