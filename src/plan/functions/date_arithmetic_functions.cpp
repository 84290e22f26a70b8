// Moving along the calendar, and measuring distances on it.
#include <fmt/format.h>

#include "base/temporal_text.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/functions/calendar_periods.h"
#include "plan/functions/date_functions.h"

namespace tarn::plan {
namespace {

// How far a wall clock is into its hour, or into a smaller unit.
std::int64_t nanos_into(std::int64_t unit_nanos, Int128 wall_nanos) {
  return split_nanos(wall_nanos).nanos % unit_nanos;
}

bool is_month_end(CivilDate date) { return date.day == days_in_month(date.year, date.month); }

ExprPtr bind_date_add(FunctionCall& call) {
  const DatePart unit = call.date_part(0);
  if (!is_unit(unit) || (call.type(2).is(TypeId::Time) && is_period(unit)))
    throw unsuitable_part(call, 0, call.type(2));
  return add_to_temporal(call.args[2], unit, call.args[1], call.settings());
}

ExprPtr bind_add_months(FunctionCall& call) {
  const SqlType type = call.type(0);
  if (type.is(TypeId::Time)) throw call.invalid_types();
  return call.per_row(type, [type, settings = call.settings()](Int128 value, std::int64_t months) {
    const ZonedInstant moment = to_zoned(value, type, settings);
    DayAndTime moved = split_nanos(add_months(moment.wall_nanos(), months));
    if (is_month_end(civil_from_days(split_nanos(moment.wall_nanos()).days))) {
      moved.days = last_day_of(DatePart::Month, moved.days, {});
    }
    return from_wall_clock(join_nanos(moved.days, moved.nanos), moment.offset_minutes, type, settings);
  });
}

// The two arguments from `first` on, as one type. Text is read as the other's kind of time or timestamp.
Exprs two_moments(const FunctionCall& call, std::size_t first) {
  const SqlType& left = call.type(first);
  const SqlType& right = call.type(first + 1);
  const auto settle = [&](const SqlType& own, const SqlType& other) -> SqlType {
    if (own.is_temporal()) return own;
    if (!own.is(TypeId::Text) && !own.is(TypeId::Variant) && !own.is(TypeId::Null)) throw call.invalid_types();
    return other.is_temporal() && !other.is(TypeId::Date) ? SqlType{other.id, 0, 9} : SqlType::timestamp_ntz();
  };
  const SqlType left_type = settle(left, right);
  const SqlType right_type = settle(right, left);
  if (left_type.is(TypeId::Time) != right_type.is(TypeId::Time)) throw call.invalid_types();
  const SqlType type = common_type(left_type, right_type);
  const auto convert = [&](const ExprPtr& moment) {
    // The scale does not change the physical form.
    return moment->type.id == type.id ? moment : cast(moment, type, call.settings());
  };
  return {convert(call.args[first]), convert(call.args[first + 1])};
}

// Counts the boundaries that lie between the two, not the time that passed.
ExprPtr bind_date_diff(FunctionCall& call) {
  const DatePart unit = call.date_part(0);
  const Exprs ends = two_moments(call, 1);
  const SqlType type = ends[0]->type;
  if (!is_unit(unit) || (type.is(TypeId::Time) && is_period(unit))) throw unsuitable_part(call, 0, type);
  if (is_period(unit)) {
    const auto count = [unit, weeks = WeekRules::of(call.settings())](int from, int to) noexcept {
      return unit == DatePart::Day ? to - from : period_number(unit, to, weeks) - period_number(unit, from, weeks);
    };
    return call.per_row(SqlType::number(9, 0), count, {day_of(call, ends[0]), day_of(call, ends[1])});
  }
  const auto count = [type, unit_nanos = nanos_in(unit), settings = call.settings()](Int128 from, Int128 to) noexcept {
    const auto unit_start = [&](Int128 value) {
      const ZonedInstant moment = to_zoned(value, type, settings);
      return moment.utc_nanos - nanos_into(unit_nanos, moment.wall_nanos());
    };
    const Int128 nanos = unit_start(to) - unit_start(from);
    return fits_int64(nanos) ? static_cast<std::int64_t>(nanos) / unit_nanos : nanos / unit_nanos;
  };
  return call.per_row(unit <= DatePart::Millisecond ? SqlType::number(18, 0) : SqlType::number(), count, ends);
}

ExprPtr bind_months_between(FunctionCall& call) {
  constexpr SqlType kResult = SqlType::number(27, 6);
  constexpr Int128 kMonth = Int128{31} * kNanosPerDay;
  const Exprs ends = two_moments(call, 0);
  if (ends[0]->type.is(TypeId::Time)) throw call.invalid_types();
  const auto count = [=, type = ends[0]->type, settings = call.settings()](Int128 to, Int128 from) noexcept {
    const DayAndTime end = split_nanos(to_zoned(to, type, settings).wall_nanos());
    const DayAndTime start = split_nanos(to_zoned(from, type, settings).wall_nanos());
    const CivilDate end_date = civil_from_days(end.days);
    const CivilDate start_date = civil_from_days(start.days);
    Int128 nanos = ((end_date.year - start_date.year) * 12 + end_date.month - start_date.month) * kMonth;
    if (end_date.day != start_date.day && !(is_month_end(end_date) && is_month_end(start_date))) {
      nanos += join_nanos(end_date.day - start_date.day, end.nanos - start.nanos);
    }
    return divide({nanos, 0}, {kMonth, 0}, kResult.scale);
  };
  return call.per_row(kResult, count, ends);
}

ExprPtr truncate_to_period(FunctionCall& call, DatePart period, const ExprPtr& moment) {
  const SqlType type = moment->type;
  const WeekRules weeks = WeekRules::of(call.settings());
  if (type.is(TypeId::Date)) {
    return call.per_row(type, [=](int day) noexcept { return first_day_of(period, day, weeks); }, {moment});
  }
  const auto truncate_wall_clock = [=](Int128 nanos) noexcept {
    return join_nanos(first_day_of(period, split_nanos(nanos).days, weeks), 0);
  };
  if (type.is(TypeId::TimestampNtz)) return call.per_row(type, truncate_wall_clock, {moment});
  const auto truncate = [=, settings = call.settings()](Int128 value) {
    const ZonedInstant zoned = to_zoned(value, type, settings);
    return from_wall_clock(truncate_wall_clock(zoned.wall_nanos()), zoned.offset_minutes, type, settings);
  };
  return call.per_row(type, truncate, {moment});
}

ExprPtr truncate_clock(FunctionCall& call, DatePart unit, const ExprPtr& moment) {
  const SqlType type = moment->type;
  const std::int64_t unit_nanos = nanos_in(unit);
  if (type.is(TypeId::Date)) return moment;
  if (type.is(TypeId::Time) || type.is(TypeId::TimestampNtz)) {
    return call.per_row(type, [=](Int128 nanos) noexcept { return nanos - nanos_into(unit_nanos, nanos); }, {moment});
  }
  // Stepping back from the instant keeps apart the two hours that share a wall clock in autumn.
  const auto truncate = [=, settings = call.settings()](Int128 value) noexcept {
    ZonedInstant zoned = to_zoned(value, type, settings);
    zoned.utc_nanos -= nanos_into(unit_nanos, zoned.wall_nanos());
    return type.is(TypeId::TimestampTz) ? zoned.pack() : zoned.utc_nanos;
  };
  return call.per_row(type, truncate, {moment});
}

ExprPtr bind_date_trunc(FunctionCall& call) {
  const DatePart part = call.date_part(0);
  if (is_period(part) ? call.type(1).is(TypeId::Time) : !is_unit(part)) throw unsuitable_part(call, 0, call.type(1));
  return is_period(part) ? truncate_to_period(call, part, call.args[1]) : truncate_clock(call, part, call.args[1]);
}

ExprPtr bind_last_day(FunctionCall& call) {
  const DatePart period = call.has(1) ? call.date_part(1) : DatePart::Month;
  if (!is_period(period)) throw unsuitable_part(call, 1, call.type(0));
  const auto last_day = [period, weeks = WeekRules::of(call.settings())](int day) noexcept {
    return last_day_of(period, day, weeks);
  };
  return call.per_row(SqlType::date(), last_day, {day_of(call, call.args[0])});
}

// 1 for Monday to 7 for Sunday. Only the first two letters count.
int weekday_named(std::string_view name) {
  constexpr std::string_view kWeekdays[] = {"mo", "tu", "we", "th", "fr", "sa", "su"};
  for (int weekday = 1; weekday <= 7; ++weekday) {
    if (equals_ignoring_case(trim_spaces(name).substr(0, 2), kWeekdays[weekday - 1])) return weekday;
  }
  throw SqlError(errors::kInvalidArgument, fmt::format("'{}' is not a day of the week.", abbreviate(name)));
}

// `direction` is 1 for the future and -1 for the past.
FunctionBinder nearest_weekday(int direction) {
  return [direction](FunctionCall& call) {
    const auto find = [direction](int day, std::string_view name) {
      return day + direction * ((direction * (weekday_named(name) - iso_weekday(day)) + 6) % 7 + 1);
    };
    return call.per_row(SqlType::date(), find, {day_of(call, call.args[0]), call.args[1]});
  };
}

// Slices are counted from 1970-01-01, or from the start of its week. The end of one is the start of the next.
Int128 slice_bound(Int128 wall_nanos, Int128 length, DatePart unit, bool wants_end, WeekRules weeks) {
  if (length < 1) throw SqlError(errors::kInvalidArgument, "The slice length of TIME_SLICE must be at least 1.");
  const auto bound = [&](Int128 position, Int128 width) {
    return (floor_divide(position, width) + (wants_end ? 1 : 0)) * width;
  };
  if (unit <= DatePart::Month) {
    const int months = months_in(unit);
    return add_months(0, bound(period_number(DatePart::Month, split_nanos(wall_nanos).days, weeks), length * months));
  }
  const Int128 origin = join_nanos(unit == DatePart::Week ? weeks.week_start(0) : 0, 0);
  return origin + bound(wall_nanos - origin, length * nanos_in(unit));
}

ExprPtr bind_time_slice(FunctionCall& call) {
  const SqlType type = call.type(0);
  if (!type.is(TypeId::Date) && !type.is(TypeId::TimestampNtz)) throw call.invalid_types();
  const DatePart unit = call.date_part(2);
  if (unit > (type.is(TypeId::Date) ? DatePart::Day : DatePart::Second)) throw unsuitable_part(call, 2, type);
  const bool wants_end = call.has(3) && equals_ignoring_case(call.constant_text(3), "END");
  if (call.has(3) && !wants_end && !equals_ignoring_case(call.constant_text(3), "START")) {
    throw SqlError(errors::kInvalidArgument, "The last argument of TIME_SLICE must be 'START' or 'END'.");
  }
  const auto slice = [=, settings = call.settings()](Int128 value, std::int64_t length) {
    const Int128 wall_nanos = to_zoned(value, type, settings).wall_nanos();
    return from_wall_clock(slice_bound(wall_nanos, length, unit, wants_end, WeekRules::of(settings)), 0, type,
                           settings);
  };
  return call.per_row(type, slice, {call.args[0], call.args[1]});
}

}  // namespace

void add_date_arithmetic_functions(FunctionRegistry& functions) {
  using enum Arg;
  functions.add({.names = {"DATEADD", "TIMEADD", "TIMESTAMPADD"},
                 .arguments = {DatePart, Numeric, Temporal},
                 .bind = bind_date_add});
  functions.add(
      {.names = {"DATEDIFF", "TIMEDIFF", "TIMESTAMPDIFF"}, .arguments = {DatePart, Any, Any}, .bind = bind_date_diff});
  functions.add({.names = {"ADD_MONTHS"}, .arguments = {Temporal, Integer}, .bind = bind_add_months});
  functions.add({.names = {"MONTHS_BETWEEN"}, .arguments = {Any, Any}, .bind = bind_months_between});
  functions.add({.names = {"DATE_TRUNC"}, .arguments = {DatePart, Temporal}, .bind = bind_date_trunc});
  functions.add({.names = {"LAST_DAY"}, .arguments = {Temporal, DatePart}, .optional = 1, .bind = bind_last_day});
  functions.add({.names = {"NEXT_DAY"}, .arguments = {Temporal, Text}, .bind = nearest_weekday(1)});
  functions.add({.names = {"PREVIOUS_DAY"}, .arguments = {Temporal, Text}, .bind = nearest_weekday(-1)});
  functions.add({.names = {"TIME_SLICE"},
                 .arguments = {Temporal, Integer, DatePart, Text},
                 .optional = 1,
                 .bind = bind_time_slice});
}

}  // namespace tarn::plan
