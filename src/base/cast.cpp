// The cast matrix, one value at a time.
#include "base/cast.h"

#include <cmath>

#include "base/binary_text.h"
#include "base/cast_scalar.h"
#include "base/cast_structured.h"
#include "base/json_text.h"
#include "base/temporal_text.h"
#include "base/temporal_value.h"

namespace tarn {
namespace {

using Result = std::optional<Value>;

Result number_result(std::optional<Int128> unscaled, const SqlType& to) {
  return within_precision(unscaled, to).transform(Value::of_integer);
}

Result text_result(std::string_view text, const SqlType& to) {
  return fits_length(text, to) ? Result(Value::of_bytes(text)) : std::nullopt;
}

Result binary_result(std::string_view bytes, const SqlType& to) {
  return bytes.size() <= to.length ? Result(Value::of_bytes(bytes)) : std::nullopt;
}

// `to` is VARIANT, or an ARRAY of this one element.
Value wrap(const Value& value, const SqlType& from, const SqlType& to) {
  VariantBuilder builder;
  if (to.is(TypeId::Array)) builder.begin_array();
  builder.add_value(value, from);
  if (to.is(TypeId::Array)) builder.end_array();
  return Value::of_bytes(builder.bytes());
}

Result structured_result(VariantView value, const SqlType& from, const SqlType& to, const Settings& settings) {
  std::expected<Value, SqlError> result = cast_to_structured(value, from, to, settings);
  return result ? Result(std::move(*result)) : std::nullopt;
}

Result cast_boolean(bool value, const SqlType& to) {
  switch (to.id) {
    case TypeId::Boolean: return Value::of_bool(value);
    case TypeId::Number: return number_result(rescale({value ? 1 : 0, 0}, to.scale), to);
    case TypeId::Float: return Value::of_double(value ? 1 : 0);
    default: return std::nullopt;
  }
}

Result epoch_result(std::optional<Int128> utc_nanos, const SqlType& to, const Settings& settings) {
  return utc_nanos ? from_epoch_nanos(*utc_nanos, to, settings).transform(Value::of_integer) : std::nullopt;
}

Result cast_number(Decimal value, const SqlType& to, const Settings& settings) {
  if (to.is_timestamp()) return epoch_result(rescale(value, 9), to, settings);
  switch (to.id) {
    case TypeId::Boolean: return Value::of_bool(value.unscaled != 0);
    case TypeId::Number: return number_result(rescale(value, to.scale), to);
    case TypeId::Float: return Value::of_double(to_double(value));
    default: return std::nullopt;
  }
}

Result cast_float(double value, const SqlType& to) {
  switch (to.id) {
    case TypeId::Boolean: return std::isfinite(value) ? Result(Value::of_bool(value != 0)) : std::nullopt;
    case TypeId::Number: return number_result(from_double(value, to.scale), to);
    case TypeId::Float: return Value::of_double(value);
    default: return std::nullopt;
  }
}

Result cast_temporal(Int128 value, const SqlType& from, const SqlType& to, const Settings& settings) {
  if (!to.is_temporal() || !can_cast(from, to)) return std::nullopt;
  const ZonedInstant moment = to_zoned(value, from, settings);
  if (from.has_zone()) return Value::of_integer(from_zoned(moment, to));
  return Value::of_integer(from_wall_time(moment.wall_nanos(), std::nullopt, to, settings));
}

std::optional<Int128> variant_epoch_nanos(VariantView number) {
  if (number.tag() == VariantTag::Double) return from_double(number.real(), 9);
  const Decimal value = number.decimal();
  return value.scale == 0 ? guess_epoch_nanos(value.unscaled) : rescale(value, 9);
}

// Unlike a bare number, one inside a VARIANT gives the session's wall clock even for TIMESTAMP_NTZ.
Result cast_variant_epoch(VariantView number, const SqlType& to, const Settings& settings) {
  const Result instant = epoch_result(variant_epoch_nanos(number), SqlType::timestamp_ltz(), settings);
  return instant ? cast_temporal(instant->as_integer(), SqlType::timestamp_ltz(), to, settings) : std::nullopt;
}

Result cast_variant_content(VariantView value, const SqlType& to, const Settings& settings) {
  const auto [from, content] = value.unwrap();
  if (from.is_numeric() && to.is_timestamp()) return cast_variant_epoch(value, to, settings);
  // Snowflake does not turn one kind of temporal value inside a VARIANT into another.
  const bool changes_kind = from.id != to.id && !(from.is_timestamp() && to.is_timestamp());
  if (settings.strict && from.is_temporal() && to.is_temporal() && changes_kind) return std::nullopt;
  return try_cast(content, from, to, settings);
}

}  // namespace

bool can_cast(const SqlType& from, const SqlType& to) {
  using enum TypeId;
  if (from.is(Null)) return true;
  if (to.structure != nullptr) return can_cast_to_structured(from, to);
  if (from.id == to.id) return true;
  if (to.is(Null)) return false;
  if (from.is(Variant) || to.is(Variant) || to.is(Array) || to.is(Text)) return true;
  if (from.is(Text)) return !to.is(Object);
  if (from.is(Boolean)) return to.is(Number);
  if (from.is_numeric()) return to.is_numeric() || to.is(Boolean) || (from.is(Number) && to.is_timestamp());
  if (from.is(Date)) return to.is_timestamp();
  return from.is_timestamp() && to.is_temporal();
}

std::optional<bool> parse_boolean(std::string_view text) {
  static constexpr std::pair<std::string_view, bool> kSpellings[] = {
      {"true", true}, {"false", false}, {"1", true}, {"0", false}, {"t", true},  {"f", false},
      {"yes", true},  {"no", false},    {"y", true}, {"n", false}, {"on", true}, {"off", false}};
  text = trim_spaces(text);
  for (const auto& [spelling, truth] : kSpellings) {
    if (text.size() == spelling.size() && equals_ignoring_case(text, spelling)) return truth;
  }
  return std::nullopt;
}

std::optional<std::string> to_text(const Value& value, const SqlType& type, const Settings& settings) {
  if (type.is_temporal()) return format_temporal(value.as_integer(), type, output_format(type, settings), settings);
  switch (type.id) {
    case TypeId::Boolean: return value.as_bool() ? "true" : "false";
    case TypeId::Number: return format_decimal({value.as_integer(), type.scale});
    case TypeId::Float: return format_double(value.as_double());
    case TypeId::Text: return value.as_bytes();
    case TypeId::Binary: return format_binary(value.as_bytes(), settings.binary_output_format);
    default: return format_json(VariantView(value.as_bytes()), JsonStyle::Compact, settings);
  }
}

Result try_cast_text(std::string_view text, const SqlType& to, const Settings& settings) {
  std::optional<std::string> plain;
  if (to.is_numeric() && !settings.number_input.is_plain()) {
    plain = settings.number_input.plain_form(text);
    if (!plain) return std::nullopt;
    text = *plain;
  }
  if (to.is_temporal())
    return parse_temporal(text, to, input_format(to, settings), settings).transform(Value::of_integer);
  switch (to.id) {
    case TypeId::Boolean: return parse_boolean(text).transform(Value::of_bool);
    case TypeId::Number: return number_result(parse_decimal(text, to.scale), to);
    case TypeId::Float: return parse_double(text).transform(Value::of_double);
    case TypeId::Text: return text_result(text, to);
    case TypeId::Binary: {
      const std::optional<std::string> bytes = parse_binary(text, settings.binary_input_format);
      return bytes ? binary_result(*bytes, to) : std::nullopt;
    }
    case TypeId::Variant:
    case TypeId::Array: return wrap(Value::of_bytes(text), SqlType::text(), to);
    default: return std::nullopt;
  }
}

Result try_cast_variant(VariantView value, const SqlType& to, const Settings& settings) {
  const VariantTag tag = value.tag();
  if (tag == VariantTag::Undefined || (tag == VariantTag::Null && !to.is(TypeId::Variant))) return Value();
  if (to.is(TypeId::Variant)) return Value::of_bytes(value.bytes());
  if (to.structure != nullptr) return structured_result(value, SqlType::variant(), to, settings);
  if (tag == VariantTag::String) return try_cast_text(value.text(), to, settings);
  return cast_variant_content(value, to, settings);
}

Result try_cast(const Value& value, const SqlType& from, const SqlType& to, const Settings& settings) {
  if (value.is_null()) return Value();
  if (from.is(TypeId::Variant)) return try_cast_variant(VariantView(value.as_bytes()), to, settings);
  if (to.structure != nullptr) {
    return from.id == to.id ? structured_result(VariantView(value.as_bytes()), from, to, settings) : std::nullopt;
  }
  if (from.is(TypeId::Text)) return try_cast_text(value.as_bytes(), to, settings);
  if (from.is_semi_structured() && (from.id == to.id || to.is(TypeId::Variant))) return value;
  if (to.is(TypeId::Variant) || to.is(TypeId::Array)) return wrap(value, from, to);
  if (to.is(TypeId::Text)) {
    const std::optional<std::string> text = to_text(value, from, settings);
    return text ? text_result(*text, to) : std::nullopt;
  }
  if (from.is_temporal()) return cast_temporal(value.as_integer(), from, to, settings);
  switch (from.id) {
    case TypeId::Boolean: return cast_boolean(value.as_bool(), to);
    case TypeId::Number: return cast_number({value.as_integer(), from.scale}, to, settings);
    case TypeId::Float: return cast_float(value.as_double(), to);
    case TypeId::Binary: return to.is(TypeId::Binary) ? binary_result(value.as_bytes(), to) : std::nullopt;
    default: return std::nullopt;
  }
}

Value cast_value(const Value& value, const SqlType& from, const SqlType& to, const Settings& settings) {
  Result result = try_cast(value, from, to, settings);
  if (!result) throw cast_error(value, from, to, settings);
  return std::move(*result);
}

}  // namespace tarn
