// Text is cast only where it has a form that both engines read alike. Any other stops the query as a refusal.
#include <fmt/format.h>

#include "base/temporal_text.h"
#include "plan/trino/calls.h"

namespace tarn::plan::trino {
namespace {

[[noreturn]] void refuse_cast(const Call& call) {
  throw not_for_trino(fmt::format("a cast from {} to {}", call.type(0).name(), call.expr.type.name()));
}

// Trino would round. `sql` is a time or a timestamp.
std::string cut_to_scale(const std::string& sql, int scale, const SqlType& to) {
  if (scale <= to.scale) return cast_to(sql, to);
  if (to.scale == 0 || to.scale == 3)
    return cast_to(fmt::format("date_trunc('{}', {})", to.scale == 0 ? "second" : "millisecond", sql), to);
  const SqlType wall{to.is(TypeId::Time) ? TypeId::Time : TypeId::TimestampNtz, 0, 9};
  const std::string text =
      fmt::format(R"(regexp_replace(CAST({} AS VARCHAR), '\d{{{}}}\z'))", cast_to(sql, wall), 9 - to.scale);
  return cast_to(cast_to(text, wall), to);
}

std::string temporal_from_text(const Call& call) {
  const SqlType& to = call.expr.type;
  require_utc(to, call.settings);
  if (!input_format(to, call.settings).empty())
    throw not_for_trino(fmt::format("text as {} under an input format", to.name()));
  if (to.is(TypeId::Date)) return call.fill("CAST({0} AS DATE)");
  return cut_to_scale(
      call.fill(to.is(TypeId::Time) ? "CAST({0} AS TIME(9))" : "CAST(replace({0}, 'T', ' ') AS TIMESTAMP(9))"), 9, to);
}

std::string from_text(const Call& call, bool is_try) {
  const SqlType& to = call.expr.type;
  const std::string date = R"([1-9][0-9]{3}-[0-9][0-9]-[0-9][0-9])";
  const std::string time = R"(([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9](\.[0-9]{1,9})?)";
  std::string form;
  std::string junk = "[^0-9]*";  // what surely is no such value
  std::string converted = cast_to(call.args[0], to);
  if (to.is(TypeId::Number)) {
    form = R"(-?[0-9]{1,19}(\.[0-9]{1,19})?)";
  } else if (to.is(TypeId::Float)) {
    form = R"(-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,2})?)";
    junk = "[^0-9nN]*";
  } else if (to.is(TypeId::Boolean)) {
    form = "true|false|TRUE|FALSE|1|0";
    junk = "";
  } else if (to.is_temporal()) {
    form = to.is(TypeId::Date) ? date : to.is(TypeId::Time) ? time : fmt::format("{}([ T]{})?", date, time);
    converted = temporal_from_text(call);
  } else {
    refuse_cast(call);
  }
  const auto matches = [&](const std::string& pattern) {
    return fmt::format(R"(regexp_like({}, '\A(?:{})\z'))", call.args[0], pattern);
  };
  const std::string stop =
      call.raise(not_for_trino(fmt::format("a cast to {} of text that is not in the plainest form", to.name())));
  if (!is_try) return fmt::format("IF(NOT {}, {}, {})", matches(form), stop, converted);
  return fmt::format("CASE WHEN {} THEN TRY({}) WHEN NOT {} THEN {} END", matches(form), converted, matches(junk),
                     stop);
}

std::string within_length(const Call& call, const std::string& sql, bool is_try) {
  const SqlType& to = call.expr.type;
  if (to.length >= (to.is(TypeId::Text) ? SqlType::kDefaultTextLength : SqlType::kDefaultBinaryLength)) return sql;
  const SqlError too_long({100078, "22000"},
                          fmt::format("A value is too long for {} and would be truncated", to.sql()));
  return fmt::format("IF(length({0}) > {1}, {2}, {0})", sql, to.length, is_try ? "NULL" : call.raise(too_long));
}

std::string as_text(const Call& call) {
  const SqlType& from = call.type(0);
  if (from.is(TypeId::Text)) return call.args[0];
  if (from.is_temporal()) return formatted(call, output_format(from, call.settings));
  if (!from.is(TypeId::Number) && !from.is(TypeId::Boolean)) refuse_cast(call);
  return cast_to(cast_to(call.args[0], from), call.expr.type);
}

std::string between_temporals(const Call& call) {
  const SqlType& from = call.type(0);
  const SqlType& to = call.expr.type;
  if (from.id != to.id) {
    require_utc(from, call.settings);
    require_utc(to, call.settings);
  }
  if (to.is(TypeId::Date)) return cast_to(call.args[0], to);
  // Trino's own cast is a second off before 1970.
  if (from.is_timestamp() && to.is(TypeId::Time))
    return cut_to_scale(call.fill("CAST(split_part(CAST({0} AS VARCHAR), ' ', 2) AS TIME(9))"), from.scale, to);
  return cut_to_scale(from.id == to.id ? call.args[0] : cast_to(call.args[0], {to.id, 0, from.scale}), from.scale, to);
}

}  // namespace

std::string cast_sql(const Call& call, bool is_try) {
  const SqlType& from = call.type(0);
  const SqlType& to = call.expr.type;
  if (from.is(TypeId::Null)) return literal(to, {});
  if (only_widens(from, to)) return call.args[0];
  if (to.is(TypeId::Text)) return within_length(call, as_text(call), is_try);
  if (from.is(TypeId::Text)) return from_text(call, is_try);
  if (from.is(TypeId::Binary) && to.is(TypeId::Binary)) return within_length(call, call.args[0], is_try);
  if (from.is_temporal() && to.is_temporal()) return between_temporals(call);
  if (from.is(TypeId::Number) && to.is(TypeId::Boolean)) return call.fill("({0} <> 0)");
  if (!to.is_numeric() || (!from.is_numeric() && !from.is(TypeId::Boolean))) refuse_cast(call);
  return is_try ? fmt::format("TRY({})", cast_to(call.args[0], to)) : cast_to(call.args[0], to);
}

}  // namespace tarn::plan::trino
