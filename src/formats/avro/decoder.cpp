#include "formats/avro/decoder.h"

#include "base/calendar.h"
#include "formats/avro/malformed.h"
#include "formats/text_file.h"

namespace tarn::avro {
namespace {

void add_text(std::string_view bytes, const Presentation& presentation, VariantBuilder& out) {
  std::string repaired;
  out.add_string(valid_utf8(bytes, FileType::Avro, presentation.replace_invalid_characters, repaired));
}

// From big-endian two's complement. Empty if it has more than 38 digits.
std::optional<Int128> unscaled_decimal(std::string_view bytes) {
  Int128 value = !bytes.empty() && static_cast<signed char>(bytes.front()) < 0 ? -1 : 0;
  for (const char byte : bytes) {
    if (value >> 119 != 0 && value >> 119 != -1) return std::nullopt;
    value = (value << 8) | static_cast<unsigned char>(byte);
  }
  return fits_precision(value, SqlType::kMaxPrecision) ? std::optional(value) : std::nullopt;
}

// A decimal that no NUMBER can hold stays as stored, so that only a cast of that very value fails.
void add_bytes(const Type& type, std::string_view bytes, const Presentation& presentation, VariantBuilder& out) {
  if (type.logical == Logical::Decimal && presentation.decimals) {
    if (const std::optional<Int128> unscaled = unscaled_decimal(bytes)) return out.add_decimal({*unscaled, type.scale});
  }
  out.add_binary(bytes);
}

void add_integer(const Type& type, std::int64_t stored, const Presentation& presentation, VariantBuilder& out) {
  if (type.logical == Logical::None || !presentation.temporal_types) return out.add_decimal({stored, 0});
  const Int128 value = Int128{stored} * type.nanos_per_unit;
  const auto add_between = [&](Int128 least, Int128 most, TypeId id) {
    if (value < least || value > most) throw malformed("a date or time is out of range");
    out.add_temporal(value, id);
  };
  constexpr Int128 kMostNanos = Int128{kMaxDays} * kNanosPerDay;
  switch (type.logical) {
    case Logical::Date: return add_between(-kMaxDays, kMaxDays, TypeId::Date);
    case Logical::Time: return add_between(0, kNanosPerDay - 1, TypeId::Time);
    case Logical::Instant: return add_between(-kMostNanos, kMostNanos, TypeId::TimestampLtz);
    default: return add_between(-kMostNanos, kMostNanos, TypeId::TimestampNtz);
  }
}

}  // namespace

void Decoder::continue_with(std::string_view bytes) {
  rest_ = bytes;
  free_values_left_ += bytes.size() * kFreeValuesPerByte;
}

void Decoder::count_free_value() {
  if (free_values_left_ == 0) throw malformed("it claims far more values than it has bytes");
  --free_values_left_;
}

std::string_view Decoder::take(std::uint64_t count) {
  if (count > rest_.size()) throw malformed("a value runs past the end of its block");
  const std::string_view taken(rest_.data(), count);
  rest_.remove_prefix(count);
  return taken;
}

std::int64_t Decoder::read_long() {
  std::uint64_t zigzag = 0;
  for (int shift = 0;; shift += 7) {
    const auto byte = static_cast<unsigned char>(take(1).front());
    if (shift == 63 && byte > 1) throw malformed("an integer has more than 64 bits");
    zigzag |= std::uint64_t{byte & 0x7Fu} << shift;
    if (byte < 0x80) return static_cast<std::int64_t>((zigzag >> 1) ^ -(zigzag & 1));
  }
}

std::int64_t Decoder::read_integer(const Type& type) {
  const std::int64_t value = read_long();
  if (type.kind == Kind::Int && value != static_cast<std::int32_t>(value)) {
    throw malformed("an int has more than 32 bits");
  }
  return value;
}

bool Decoder::read_boolean() {
  const char byte = take(1).front();
  if (byte != 0 && byte != 1) throw malformed("a boolean is neither 0 nor 1");
  return byte == 1;
}

std::string_view Decoder::read_sized() {
  const std::int64_t size = read_long();
  if (size < 0) throw malformed("a length is negative");
  return take(static_cast<std::uint64_t>(size));
}

std::string_view Decoder::read_fixed(const Type& type) {
  if (type.size == 0) count_free_value();
  return take(type.size);
}

std::size_t Decoder::read_choice(std::size_t choices) {
  const auto choice = static_cast<std::uint64_t>(read_long());
  if (choice >= choices) throw malformed("a union's branch or an enum's symbol is not in the schema");
  return choice;
}

void Decoder::skip(const Type& type, std::size_t depth) {
  if (depth > errors::kMaxNesting) throw errors::nested_too_deeply("An Avro value");
  switch (type.kind) {
    case Kind::Null: count_free_value(); break;
    case Kind::Boolean: read_boolean(); break;
    case Kind::Int:
    case Kind::Long: read_integer(type); break;
    case Kind::Float: take(sizeof(float)); break;
    case Kind::Double: take(sizeof(double)); break;
    case Kind::Bytes:
    case Kind::String: read_sized(); break;
    case Kind::Fixed: read_fixed(type); break;
    case Kind::Enum: read_choice(type.names.size()); break;
    case Kind::Union: skip(*type.children[read_choice(type.children.size())], depth); break;
    case Kind::Array:
    case Kind::Map:
      for_each_item([&] {
        if (type.kind == Kind::Map) read_sized();
        skip(*type.children.front(), depth + 1);
      });
      break;
    case Kind::Record:
      count_free_value();
      for (const Type* field : type.children) skip(*field, depth + 1);
      break;
  }
}

// The builder limits depth and size.
void Decoder::decode(const Type& type, const Presentation& presentation, VariantBuilder& out) {
  switch (type.kind) {
    case Kind::Null: count_free_value(); return out.add_null();
    case Kind::Boolean: return out.add_bool(read_boolean());
    case Kind::Int:
    case Kind::Long: return add_integer(type, read_integer(type), presentation, out);
    case Kind::Float: return out.add_double(read_real<float>());
    case Kind::Double: return out.add_double(read_real<double>());
    case Kind::Bytes: return add_bytes(type, read_sized(), presentation, out);
    case Kind::Fixed: return add_bytes(type, read_fixed(type), presentation, out);
    case Kind::String: return add_text(read_sized(), presentation, out);
    case Kind::Enum: return out.add_string(type.names[read_choice(type.names.size())]);
    case Kind::Union: return decode(*type.children[read_choice(type.children.size())], presentation, out);
    case Kind::Record: return decode_record(type, presentation, out);
    case Kind::Map: return decode_map(type, presentation, out);
    case Kind::Array:
      out.begin_array();
      for_each_item([&] {
        // The builder checks its size only after an array of one-byte values.
        if (out.bytes().size() > errors::kMaxValueBytes) throw errors::value_too_large("A VARIANT");
        decode(*type.children.front(), presentation, out);
      });
      return out.end_array();
  }
}

void Decoder::decode_record(const Type& type, const Presentation& presentation, VariantBuilder& out) {
  count_free_value();
  out.begin_object();
  for (std::size_t i = 0; i < type.children.size(); ++i) {
    out.key(type.names[i]);
    decode(*type.children[i], presentation, out);
  }
  out.end_object(DuplicateKeys::KeepLast);
}

void Decoder::decode_map(const Type& type, const Presentation& presentation, VariantBuilder& out) {
  std::string repaired;
  out.begin_object();
  for_each_item([&] {
    out.key(valid_utf8(read_sized(), FileType::Avro, presentation.replace_invalid_characters, repaired));
    decode(*type.children.front(), presentation, out);
  });
  out.end_object(DuplicateKeys::KeepLast);
}

}  // namespace tarn::avro
