#include "iceberg/values.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/binary_text.h"
#include "base/calendar.h"
#include "base/cast.h"
#include "base/digest.h"
#include "base/temporal_text.h"
#include "base/text.h"
#include "iceberg/json.h"

namespace tarn::iceberg {
namespace {

constexpr std::size_t kUuidBytes = 16;

const Settings& utc_settings() {
  static const Settings settings;
  return settings;
}

template <class Number>
std::string little_endian(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

template <class Number>
Number from_little_endian(std::string_view bytes) {
  Number number;
  std::memcpy(&number, bytes.data(), bytes.size());
  return number;
}

void add_default(const Json& json, const Field& field, VariantBuilder& out);

Value default_value(const Json& json, const Field& field) {
  if (json.is_null()) return {};
  if (field.is_nested()) {
    VariantBuilder out;
    add_default(json, field, out);
    return Value::of_bytes(out.bytes());
  }
  const std::string text = json.is_string() ? json.get<std::string>() : print_document(json);
  const Value value = cast_value(Value::of_bytes(text), SqlType::text(), field.sql_type, utc_settings());
  return field.is_ordered() ? to_sql(to_stored(value, field), field) : value;
}

void add_default(const Json& json, const Field& field, VariantBuilder& out) {
  if (json.is_null()) return out.add_null();
  if (!field.is_nested()) return out.add_value(default_value(json, field), field.sql_type);
  if (field.kind == Kind::List) {
    out.begin_array();
    for (const Json& element : json) add_default(element, field.children[0], out);
    return out.end_array();
  }
  out.begin_object();
  const Json& keys = list_in(json, "keys");
  const Json& values = list_in(json, "values");
  for (std::size_t i = 0; field.kind == Kind::Map && i < std::min(keys.size(), values.size()); ++i) {
    out.key(keys[i].is_string() ? keys[i].get<std::string>() : print_document(keys[i]));
    add_default(values[i], field.children[1], out);
  }
  for (const Field& child : field.kind == Kind::Struct ? std::span(field.children) : std::span<const Field>()) {
    const Json& given = member(json, std::to_string(child.id));
    out.key(child.name);
    add_default(given.is_null() && !child.initial_default.empty() ? parse_document(child.initial_default) : given,
                child, out);
  }
  out.end_object(DuplicateKeys::KeepLast);
}

}  // namespace

std::optional<std::string> uuid_bytes(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '-');
  const std::optional<std::string> bytes = from_hex(digits);
  const bool is_uuid = bytes && bytes->size() == kUuidBytes && equals_ignoring_case(uuid_text(*bytes), text);
  return is_uuid ? bytes : std::nullopt;
}

SqlError does_not_fit(const Value& sql, const Field& field) {
  const std::string text = cast_value(sql, field.sql_type, SqlType::text(), utc_settings()).as_bytes();
  return {field.sql_type.physical() == Physical::Bytes ? errors::kInvalidArgument : errors::kNumberOutOfRange,
          fmt::format("The value '{}' is out of range for the column '{}', whose Iceberg type is {}.", abbreviate(text),
                      field.name, field.type)};
}

Value to_stored(const Value& sql, const Field& field) {
  const auto require = [&](bool holds) {
    if (!holds) throw does_not_fit(sql, field);
  };
  if (sql.is_null()) return sql;
  if (field.kind == Kind::Float) {
    const auto narrow = static_cast<float>(sql.as_double());
    require(std::isinf(narrow) == std::isinf(sql.as_double()));
    return Value::of_double(narrow);
  }
  if (field.kind == Kind::Uuid) {
    const std::optional<std::string> bytes = uuid_bytes(sql.as_bytes());
    require(bytes.has_value());
    return Value::of_bytes(*bytes);
  }
  if (field.kind == Kind::Fixed) require(sql.as_bytes().size() == field.sql_type.length);
  if (field.kind == Kind::Int) require(sql.as_integer() == static_cast<std::int32_t>(sql.as_integer()));
  if (field.kind != Kind::Long && field.kind != Kind::Time && !field.is_timestamp()) return sql;
  const Int128 count = truncate_nanos(sql.as_integer(), field.nanos_per_unit() == 1 ? 9 : 6) / field.nanos_per_unit();
  require(fits_int64(count));
  return Value::of_integer(count);
}

Value to_sql(const Value& stored, const Field& field) {
  if (stored.is_null() || !stored.has_form(field.sql_type.physical())) return {};
  if (field.kind == Kind::Uuid)
    return stored.as_bytes().size() == kUuidBytes ? Value::of_bytes(uuid_text(stored.as_bytes())) : Value();
  if (field.kind == Kind::Date && (stored.as_integer() > kMaxDays || stored.as_integer() < -kMaxDays)) return {};
  return field.nanos_per_unit() == 1 ? stored : Value::of_integer(stored.as_integer() * field.nanos_per_unit());
}

std::string to_big_endian(Int128 value, std::size_t width) {
  const auto fits = [&] { return value >> (8 * width - 1) == 0 || value >> (8 * width - 1) == -1; };
  if (width == 0) {
    for (width = 1; !fits();) ++width;
  }
  const std::string bytes = little_endian(value);
  return {bytes.rend() - static_cast<std::ptrdiff_t>(width), bytes.rend()};
}

Int128 from_big_endian(std::string_view bytes) {
  Int128 value = static_cast<signed char>(bytes.front()) < 0 ? -1 : 0;
  for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

std::size_t decimal_width(int precision) { return to_big_endian(power_of_ten(precision) - 1).size(); }

std::string encode_bound(const Value& stored, const Field& field) {
  switch (field.kind) {
    case Kind::Boolean: return little_endian(stored.as_bool());
    case Kind::Int:
    case Kind::Date: return little_endian(static_cast<std::int32_t>(stored.as_integer()));
    case Kind::Float: return little_endian(static_cast<float>(stored.as_double()));
    case Kind::Double: return little_endian(stored.as_double());
    case Kind::Decimal: return to_big_endian(stored.as_integer());
    default:
      if (field.sql_type.physical() == Physical::Bytes) return stored.as_bytes();
      return little_endian(static_cast<std::int64_t>(stored.as_integer()));
  }
}

Value decode_bound(std::string_view bytes, const Field& field) {
  if (field.sql_type.physical() == Physical::Bytes) return Value::of_bytes(bytes);
  if (field.kind == Kind::Boolean) return bytes.size() == 1 ? Value::of_bool(bytes[0] != 0) : Value();
  if (field.kind == Kind::Decimal)
    return bytes.empty() || bytes.size() > sizeof(Int128) ? Value() : Value::of_integer(from_big_endian(bytes));
  if (bytes.size() != 4 && bytes.size() != 8) return {};
  if (field.sql_type.is(TypeId::Float))
    return Value::of_double(bytes.size() == 4 ? from_little_endian<float>(bytes) : from_little_endian<double>(bytes));
  if (bytes.size() == 8) return Value::of_integer(from_little_endian<std::int64_t>(bytes));
  const Int128 narrow = from_little_endian<std::int32_t>(bytes);
  return Value::of_integer(field.is_timestamp() ? narrow * (kNanosPerDay / field.nanos_per_unit()) : narrow);
}

Value parse_default(const std::string& json, const Field& field) {
  try {
    return json.empty() ? Value() : default_value(parse_document(json), field);
  } catch (const SqlError& error) {
    throw SqlError(kBadTable, fmt::format("In the default of the column '{}': {}", field.name, error.what()));
  }
}

std::string print_default(const Value& sql, const Field& field) {
  if (sql.is_null()) return "";
  const Value value = to_sql(to_stored(sql, field), field);
  const SqlType& type = field.sql_type;
  if (!field.is_ordered() || (type.is(TypeId::Float) && !std::isfinite(value.as_double())))
    throw errors::unsupported(fmt::format("this DEFAULT for the Iceberg type {}", field.type));
  if (type.is(TypeId::Binary)) return print_document(to_hex(value.as_bytes()));
  if (type.is(TypeId::Float)) return print_document(value.as_double());
  if (type.is_temporal()) {
    const SqlType wall = type.is_timestamp() ? SqlType::timestamp_ntz(type.scale) : type;
    return print_document(format_iso(value.as_integer(), wall, utc_settings()) +
                          (type.is(TypeId::TimestampLtz) ? "+00:00" : ""));
  }
  const std::string text = cast_value(value, type, SqlType::text(), utc_settings()).as_bytes();
  return field.kind < Kind::Float ? text : print_document(text);
}

std::string as_variant(const Value& sql, const Field& field) {
  VariantBuilder out;
  if (!sql.is_null()) out.add_value(sql, field.sql_type);
  return out.bytes();
}

}  // namespace tarn::iceberg
