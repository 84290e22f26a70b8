// Snowflake's data types, and the physical form of each.
#pragma once

#include <cstdint>
#include <string>

namespace tarn {

using Int128 = __int128;

enum class TypeId : std::uint8_t {
  Null,  // an untyped NULL literal
  Boolean,
  Number,
  Float,
  Text,
  Binary,
  Date,
  Time,
  TimestampNtz,
  TimestampLtz,
  TimestampTz,
  Variant,
  Object,
  Array,
};

// These forms are part of the stored format.
//   Bool    BOOLEAN
//   Int32   DATE: days since 1970
//   Int64   NUMBER up to 18 digits, unscaled; TIME: nanoseconds since midnight
//   Int128  wider NUMBER, unscaled; timestamps of any scale (see calendar.h)
//   Double  FLOAT
//   Bytes   VARCHAR (valid UTF-8), BINARY; VARIANT, OBJECT and ARRAY (see variant.h)
enum class Physical : std::uint8_t { Bool, Int32, Int64, Int128, Double, Bytes };

struct Structure;

struct SqlType {
  static constexpr int kMaxPrecision = 38;
  static constexpr int kMaxNarrowPrecision = 18;
  static constexpr std::uint32_t kDefaultTextLength = 16777216;
  static constexpr std::uint32_t kMaxTextLength = 134217728;
  static constexpr std::uint32_t kDefaultBinaryLength = 8388608;
  static constexpr std::uint32_t kMaxBinaryLength = 67108864;

  TypeId id = TypeId::Null;
  int precision = 0;         // NUMBER
  int scale = 0;             // NUMBER, TIME and timestamps
  std::uint32_t length = 0;  // VARCHAR in characters, BINARY in bytes
  // Set for a structured ARRAY or OBJECT, and for a MAP, which is a kind of OBJECT. Equal ones share an address.
  const Structure* structure = nullptr;

  static constexpr SqlType boolean() { return {TypeId::Boolean}; }
  static constexpr SqlType number(int precision = kMaxPrecision, int scale = 0) {
    return {TypeId::Number, precision, scale};
  }
  static constexpr SqlType real() { return {TypeId::Float}; }
  static constexpr SqlType text(std::uint32_t length = kDefaultTextLength) { return {TypeId::Text, 0, 0, length}; }
  static constexpr SqlType binary(std::uint32_t length = kDefaultBinaryLength) {
    return {TypeId::Binary, 0, 0, length};
  }
  static constexpr SqlType date() { return {TypeId::Date}; }
  static constexpr SqlType time(int scale = 9) { return {TypeId::Time, 0, scale}; }
  static constexpr SqlType timestamp_ntz(int scale = 9) { return {TypeId::TimestampNtz, 0, scale}; }
  static constexpr SqlType timestamp_ltz(int scale = 9) { return {TypeId::TimestampLtz, 0, scale}; }
  static constexpr SqlType timestamp_tz(int scale = 9) { return {TypeId::TimestampTz, 0, scale}; }
  static constexpr SqlType variant() { return {TypeId::Variant}; }
  static constexpr SqlType object() { return {TypeId::Object}; }
  static constexpr SqlType array() { return {TypeId::Array}; }

  constexpr bool is(TypeId other) const { return id == other; }
  constexpr bool is_numeric() const { return id == TypeId::Number || id == TypeId::Float; }
  constexpr bool is_timestamp() const { return id >= TypeId::TimestampNtz && id <= TypeId::TimestampTz; }
  constexpr bool has_zone() const { return id == TypeId::TimestampLtz || id == TypeId::TimestampTz; }
  constexpr bool is_temporal() const { return id >= TypeId::Date && id <= TypeId::TimestampTz; }
  constexpr bool is_semi_structured() const { return id >= TypeId::Variant; }

  Physical physical() const;
  // As DESCRIBE shows it: NUMBER(38,0), VARCHAR(256), TIMESTAMP_NTZ(9).
  std::string sql() const;
  // Without parameters: NUMBER, VARCHAR, TIMESTAMP_NTZ.
  std::string name() const;
  bool operator==(const SqlType&) const = default;
};

}  // namespace tarn
