#include "javascript/values.h"

#include <fmt/format.h>

#include <cmath>

#include "base/binary_text.h"
#include "base/cast.h"
#include "base/json_text.h"

namespace tarn::javascript {
namespace {

// A date, or a time on a wall clock, is taken to be in the session's zone.
void append_instant(std::string& json, const Value& value, const SqlType& type, const Settings& settings) {
  const ZonedInstant instant =
      ZonedInstant::unpack(cast_value(value, type, SqlType::timestamp_tz(), settings).as_integer());
  const Int128 whole = truncate_nanos(instant.utc_nanos, 0);
  json += fmt::format(R"(["t",{},{},{},{},)", whole / kNanosPerSecond, instant.utc_nanos - whole, type.scale,
                      type.is(TypeId::TimestampTz) ? instant.offset_minutes : 0);
  append_json_string(json, cast_value(value, type, SqlType::text(), settings).as_bytes());
  json += ']';
}

void append_variant(std::string& json, VariantView value, const Settings& settings) {
  if (value.tag() == VariantTag::Null) {
    json += "null";
  } else if (value.tag() == VariantTag::Array || value.tag() == VariantTag::Object) {
    json += value.tag() == VariantTag::Array ? R"(["a")" : R"(["o")";
    for (const VariantView element : value.elements()) append_variant(json += ',', element, settings);
    for (const auto& [key, member] : value.members()) {
      append_json_string(json += ',', key);
      append_variant(json += ',', member, settings);
    }
    json += ']';
  } else {
    const TypedValue plain = value.unwrap();
    append_tagged(json, plain.value, plain.type, settings);
  }
}

Int128 whole_number_within(VariantView number, Int128 limit) {
  if (number.tag() != VariantTag::Integer) throw malformed_message();
  const Int128 value = number.decimal().unscaled;
  if (value > limit || value < -limit) throw malformed_message();
  return value;
}

std::string_view text_part(VariantView part) {
  if (part.tag() != VariantTag::String) throw malformed_message();
  return part.text();
}

void add_untagged(VariantView tagged, VariantBuilder& out) {
  if (tagged.tag() != VariantTag::Array) return out.add(tagged);
  const std::string_view tag = text_part(tagged.at(0));
  const std::vector<VariantView> parts = tagged.elements();
  if (tag == "a") {
    out.begin_array();
    for (std::size_t i = 1; i < parts.size(); ++i) add_untagged(parts[i], out);
    out.end_array();
  } else if (tag == "o") {
    out.begin_object();
    for (std::size_t i = 1; i + 1 < parts.size(); i += 2) {
      out.key(text_part(parts[i]));
      add_untagged(parts[i + 1], out);
    }
    out.end_object(DuplicateKeys::KeepLast);
  } else if (tag == "n") {
    const std::string_view text = text_part(tagged.at(1));
    if (text == "NaN" || text.ends_with("Infinity"))
      return out.add_double(text == "NaN" ? NAN : text[0] == '-' ? -INFINITY : INFINITY);
    out.add_value(cast_value(Value::of_bytes(text), SqlType::text(), SqlType::number(), {}), SqlType::number());
  } else if (tag == "b") {
    out.add_binary(from_hex(text_part(tagged.at(1))).value_or(""));
  } else if (tag == "t") {
    const Int128 seconds = whole_number_within(tagged.at(1), Int128{kMaxDays} * (kNanosPerDay / kNanosPerSecond));
    out.add_temporal(seconds * kNanosPerSecond + whole_number_within(tagged.at(2), kNanosPerSecond),
                     TypeId::TimestampLtz);
  } else {
    out.add_undefined();
  }
}

}  // namespace

void append_tagged(std::string& json, const Value& value, const SqlType& type, const Settings& settings) {
  if (value.is_null()) {
    json += R"(["u"])";
  } else if (type.is_semi_structured()) {
    append_variant(json, VariantView(value.as_bytes()), settings);
  } else if (type.is(TypeId::Boolean)) {
    json += value.as_bool() ? "true" : "false";
  } else if (type.is(TypeId::Number)) {
    json += fmt::format(R"(["n","{}"])", format_decimal({value.as_integer(), type.scale}));
  } else if (type.is(TypeId::Float)) {
    const double number = value.as_double();
    json += std::isfinite(number) ? fmt::to_string(number)
                                  : fmt::format(R"(["n","{}"])", std::isnan(number) ? "NaN"
                                                                 : number < 0       ? "-Infinity"
                                                                                    : "Infinity");
  } else if (type.is(TypeId::Binary)) {
    json += fmt::format(R"(["b","{}"])", to_hex(value.as_bytes()));
  } else if (type.is(TypeId::Text)) {
    append_json_string(json, value.as_bytes());
  } else if (type.is(TypeId::Time)) {
    append_json_string(json, cast_value(value, type, SqlType::text(), settings).as_bytes());
  } else {
    append_instant(json, value, type, settings);
  }
}

Value untagged(VariantView tagged) {
  if (tagged.is_sql_null()) return {};
  VariantBuilder value;
  add_untagged(tagged, value);
  return value.view().is_sql_null() ? Value() : Value::of_bytes(value.bytes());
}

SqlError malformed_message() { return {{100132, "P0000"}, "JavaScript gave a value that cannot be read."}; }

}  // namespace tarn::javascript
