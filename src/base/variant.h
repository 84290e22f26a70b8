// VARIANT, OBJECT and ARRAY values in their stored form: a tag byte, then a little-endian payload.
//   Undefined, Null, False, True  nothing
//   Integer                       int64
//   Decimal                       scale byte, int128; no trailing zeros, and never a value that Integer can hold
//   Double                        8 bytes
//   String, Binary                uint32 size, bytes
//   Date; Time; timestamps        int32; int64; int128
//   Array                         uint32 size of the elements, uint32 count, elements
//   Object                        the same, each member being uint32 key size, key, value; sorted by key bytes
// So a value has one encoding, whatever the order of its keys or the spelling of its numbers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/number.h"
#include "base/value.h"

namespace tarn {

enum class VariantTag : std::uint8_t {
  Undefined = 0,  // SQL NULL inside an array
  Null = 1,       // JSON null
  False = 2,
  True = 3,
  Integer = 4,
  Decimal = 5,
  Double = 6,
  String = 7,
  Binary = 8,
  Date = 9,
  Time = 10,
  TimestampNtz = 11,
  TimestampLtz = 12,
  TimestampTz = 13,
  Array = 14,
  Object = 15,
};

// An object key or an array index.
using PathStep = std::variant<std::string, std::int64_t>;
using VariantPath = std::vector<PathStep>;

struct VariantMember;

// Borrows an encoded value. A default view is SQL NULL, as are a missing key and an Undefined element.
class VariantView {
 public:
  VariantView() = default;
  // `bytes` starts with a whole value; more may follow it.
  explicit VariantView(std::string_view bytes) : data_(bytes.data()) {}

  VariantTag tag() const { return data_ != nullptr ? static_cast<VariantTag>(*data_) : VariantTag::Undefined; }
  bool is_sql_null() const { return tag() == VariantTag::Undefined; }
  // The encoding of this value alone.
  std::string_view bytes() const;

  Decimal decimal() const;        // Integer, Decimal
  double real() const;            // Double
  std::string_view text() const;  // String, Binary
  // The value as its own SQL type, such as NUMBER(38,2), DATE or ARRAY. Both nulls give an untyped NULL.
  TypedValue unwrap() const;

  std::size_t size() const;  // Array, Object
  // SQL NULL unless this is an object with that key, or an array with that index.
  VariantView get(std::string_view key) const;
  VariantView at(std::int64_t index) const;
  VariantView follow(const VariantPath& path) const;
  // Empty unless this is an array; an object.
  std::vector<VariantView> elements() const;
  std::vector<VariantMember> members() const;

 private:
  const char* data_ = nullptr;
};

struct VariantMember {
  std::string_view key;
  VariantView value;
};

enum class DuplicateKeys : std::uint8_t { Refuse, KeepLast };

// Encodes one value. Inside an object, each value follows a call of `key`.
// Throws SqlError if the value nests too deeply or grows too large. Reusable after `clear`.
class VariantBuilder {
 public:
  void add_undefined();
  void add_null();
  void add_bool(bool value);
  void add_decimal(Decimal value);
  void add_double(double value);
  void add_string(std::string_view value);
  void add_binary(std::string_view value);
  // `type` is DATE, TIME or a timestamp.
  void add_temporal(Int128 value, TypeId type);
  void add(VariantView value);
  // SQL NULL becomes Undefined.
  void add_value(const Value& value, const SqlType& type);

  void begin_array();
  void end_array();
  void begin_object();
  void key(std::string_view key);
  // Members whose value is Undefined are dropped.
  void end_object(DuplicateKeys duplicates = DuplicateKeys::Refuse);

  const std::string& bytes() const { return bytes_; }
  VariantView view() const { return bytes_.empty() ? VariantView() : VariantView(bytes_); }
  void clear();

 private:
  void append_tag(VariantTag tag) { bytes_ += static_cast<char>(tag); }
  template <class T>
  void append_tagged(VariantTag tag, T payload);
  void append_sized(std::string_view bytes);
  void check_room(std::size_t more_bytes) const;
  void begin_container(VariantTag tag);
  void end_container(std::size_t count);
  std::size_t first_child() const;
  std::size_t sort_members(DuplicateKeys duplicates);

  std::string bytes_;
  std::vector<std::size_t> open_containers_;  // where each starts in bytes_
  std::vector<VariantMember> members_;        // scratch space of sort_members
  std::string unsorted_;                      // likewise
};

// Empty unless it is a whole number of 64 bits.
inline std::optional<std::int64_t> integer_in(VariantView value) {
  if (value.tag() != VariantTag::Integer) return std::nullopt;
  return static_cast<std::int64_t>(value.decimal().unscaled);
}
// Bytes that compare as the values do: numbers by value whatever their kind, TIMESTAMP_TZ by instant.
std::string variant_sort_key(VariantView value);
// As TYPEOF says it: INTEGER, DECIMAL, DOUBLE, VARCHAR, NULL_VALUE ...
std::string_view variant_type_name(VariantView value);

}  // namespace tarn
