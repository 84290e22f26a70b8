#include "plan/trino/types.h"

#include <fmt/format.h>

#include <cmath>

#include "base/binary_text.h"
#include "base/temporal_text.h"
#include "base/text.h"

namespace tarn::plan::trino {
namespace {

std::string float_literal(double value) {
  if (std::isnan(value)) return "nan()";
  if (std::isinf(value)) return value > 0 ? "infinity()" : "(-infinity())";
  return fmt::format("DOUBLE '{}'", format_double(value));
}

std::string temporal_literal(const SqlType& type, Int128 value) {
  const Settings in_utc;
  if (!type.is(TypeId::Time)) {
    const int year = civil_from_days(split_nanos(to_zoned(value, type, in_utc).wall_nanos()).days).year;
    if (year < 1 || year > 9999) throw not_for_trino("a date outside the years 1 to 9999");
  }
  if (type.is(TypeId::Date)) return fmt::format("DATE '{}'", format_temporal(value, type, "YYYY-MM-DD", in_utc));
  // Iceberg's columns have six digits, and a filter with more would not reach its files.
  const std::string clock = value % 1000 == 0 ? "HH24:MI:SS.FF6" : "HH24:MI:SS.FF9";
  if (type.is(TypeId::Time)) return fmt::format("TIME '{}'", format_temporal(value, type, clock, in_utc));
  return fmt::format("TIMESTAMP '{}{}'", format_temporal(value, type, "YYYY-MM-DD " + clock, in_utc),
                     type.is(TypeId::TimestampLtz) ? " UTC" : "");
}

}  // namespace

bool has_type(const SqlType& type) { return !type.is(TypeId::TimestampTz) && !type.is_semi_structured(); }

void require_type(const SqlType& type) {
  if (!has_type(type)) throw not_for_trino("the type " + type.name());
}

std::string type_sql(const SqlType& type) {
  require_type(type);
  switch (type.id) {
    case TypeId::Boolean: return "BOOLEAN";
    case TypeId::Number: return fmt::format("DECIMAL({}, {})", type.precision, type.scale);
    case TypeId::Float: return "DOUBLE";
    case TypeId::Binary: return "VARBINARY";
    case TypeId::Date: return "DATE";
    case TypeId::Time: return fmt::format("TIME({})", type.scale);
    case TypeId::TimestampNtz: return fmt::format("TIMESTAMP({})", type.scale);
    case TypeId::TimestampLtz: return fmt::format("TIMESTAMP({}) WITH TIME ZONE", type.scale);
    default: return "VARCHAR";
  }
}

std::string type_sql(const iceberg::Field& field) {
  switch (field.kind) {
    case iceberg::Kind::Int: return "INTEGER";
    case iceberg::Kind::Long: return "BIGINT";
    case iceberg::Kind::Float: return "REAL";
    case iceberg::Kind::Uuid: return "UUID";
    case iceberg::Kind::Fixed: throw not_for_trino("writing the Iceberg type " + field.type);
    default: return type_sql(field.sql_type);
  }
}

std::string cast_to(const std::string& sql, const SqlType& type) {
  return fmt::format("CAST({} AS {})", sql, type_sql(type));
}

std::string as_bigint(const std::string& sql) { return fmt::format("CAST({} AS BIGINT)", sql); }

// Never a bare integer, which GROUP BY would take for a position.
std::string literal(const SqlType& type, const Value& value) {
  require_type(type);
  if (value.is_null()) return cast_to("NULL", type);
  switch (type.id) {
    case TypeId::Boolean: return value.as_bool() ? "TRUE" : "FALSE";
    case TypeId::Number:
      return fmt::format("{} '{}'", type.scale == 0 && fits_int64(value.as_integer()) ? "BIGINT" : "DECIMAL",
                         format_decimal({value.as_integer(), type.scale}));
    case TypeId::Float: return float_literal(value.as_double());
    case TypeId::Text: return "VARCHAR " + enclose(value.as_bytes(), '\'');
    case TypeId::Binary: return fmt::format("X'{}'", to_hex(value.as_bytes()));
    default: return temporal_literal(type, value.as_integer());
  }
}

void require_utc(const SqlType& type, const Settings& settings) {
  if (type.is(TypeId::TimestampLtz) && settings.zone->name() != "UTC")
    throw not_for_trino("the date or clock of a TIMESTAMP_LTZ, in a session whose TIMEZONE is not UTC");
}

}  // namespace tarn::plan::trino
