#include "formats/inference/column_types.h"

#include <algorithm>

#include "base/calendar.h"
#include "base/cast.h"
#include "base/temporal_text.h"
#include "formats/csv/spellings.h"

namespace tarn::inference {
namespace {

// As for a literal, 0.5 has a digit before its point.
SqlType tightest_number(Decimal value) {
  return SqlType::number(std::max(count_digits(value.unscaled), value.scale + 1), value.scale);
}

// It may have more digits than a NUMBER can.
SqlType widened(const SqlType& left, const SqlType& right) {
  const int scale = std::max(left.scale, right.scale);
  return SqlType::number(std::max(left.precision - left.scale, right.precision - right.scale) + scale, scale);
}

SqlType widened_or_text(const SqlType& left, const SqlType& right) {
  const SqlType number = widened(left, right);
  return number.precision <= SqlType::kMaxPrecision ? number : SqlType::text();
}

SqlType temporal_or_text(std::string_view text, const Settings& settings) {
  // A cast would take digits as an epoch, and a code such as 1-2-3 as a day of the year 1.
  if (is_number_text(text)) return SqlType::text();
  if (parse_temporal(text, SqlType::time(), "", settings)) return SqlType::time();
  if (!csv::has_long_year(text)) return SqlType::text();
  const std::optional<Int128> nanos = parse_temporal(text, SqlType::timestamp_ntz(), "", settings);
  if (!nanos) return SqlType::text();
  return text.contains(':') || *nanos % kNanosPerDay != 0 ? SqlType::timestamp_ntz() : SqlType::date();
}

}  // namespace

SqlType type_of_csv_field(std::string_view text, const FileFormat& format, const Settings& settings) {
  const std::string plain =
      format.numbers.is_plain() ? std::string(text) : format.numbers.plain_form(text).value_or("");
  if (const std::optional<Decimal> exact = parse_exact_decimal(plain)) return tightest_number(*exact);
  if (is_number_text(plain)) {
    const bool has_exponent = plain.contains('e') || plain.contains('E');
    return has_exponent && parse_double(plain) ? SqlType::real() : SqlType::text();
  }
  for (const auto& [model, type] : {std::pair<std::string_view, SqlType>{format.date_format, SqlType::date()},
                                    {format.timestamp_format, SqlType::timestamp_ntz()}}) {
    if (!model.empty() && !settings.strict && parse_temporal(text, type, model, settings)) return type;
  }
  if (try_cast(Value::of_bytes(text), SqlType::text(), SqlType::boolean(), settings)) return SqlType::boolean();
  const SqlType type = temporal_or_text(text, settings);
  // A cast would try only the form that was named.
  const bool has_other_form = (type.is(TypeId::Date) && !format.date_format.empty()) ||
                              (type.is_timestamp() && !format.timestamp_format.empty());
  return has_other_form && !settings.strict ? SqlType::text() : type;
}

SqlType type_of_json_value(VariantView value, const Settings& settings) {
  switch (value.tag()) {
    case VariantTag::Integer:
    case VariantTag::Decimal: return tightest_number(value.decimal());
    case VariantTag::String: return temporal_or_text(value.text(), settings);
    case VariantTag::Array: return SqlType::array();
    case VariantTag::Object: return SqlType::object();
    default: return value.unwrap().type;
  }
}

SqlType merge_value_types(const SqlType& so_far, const SqlType& next) {
  if (so_far.is(TypeId::Null)) return next;
  if (next.is(TypeId::Null) || next == so_far) return so_far;
  if (so_far.is(TypeId::Number) && next.is(TypeId::Number)) return widened_or_text(so_far, next);
  if (so_far.is_numeric() && next.is_numeric()) return SqlType::real();
  return so_far.is(TypeId::Date) && next.is_timestamp() ? so_far : SqlType::text();
}

SqlType merge_file_types(const SqlType& so_far, const SqlType& next, FileType format) {
  if (so_far.is(TypeId::Null)) return next;
  if (next.is(TypeId::Null) || next == so_far) return so_far;
  if (!so_far.is(TypeId::Number) || !next.is(TypeId::Number)) {
    return format == FileType::Parquet ? SqlType::variant() : SqlType::text();
  }
  if (format == FileType::Csv || format == FileType::Json) return widened_or_text(so_far, next);
  // Every declared integer counts as 38 digits, which its values seldom have.
  const SqlType number = widened(so_far, next);
  return SqlType::number(std::min(number.precision, SqlType::kMaxPrecision), number.scale);
}

}  // namespace tarn::inference
