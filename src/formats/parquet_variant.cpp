#include "formats/parquet_variant.h"

#include <bit>
#include <cstring>

#include "base/calendar.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"

namespace tarn {
namespace {

class VariantDecoder {
 public:
  VariantDecoder(std::string_view metadata, std::size_t value_bytes, VariantBuilder& out)
      : values_left_(value_bytes), out_(out) {
    const std::size_t header = unsigned_at(metadata, 0, 1);
    require((header & 0x0F) == 1);
    key_width_ = (header >> 6) + 1;
    key_count_ = unsigned_at(metadata, 1, key_width_);
    key_offsets_ = slice(metadata, 1 + key_width_, (key_count_ + 1) * key_width_);
    key_bytes_ = metadata.substr(1 + key_width_ + key_offsets_.size());
  }

  // `bytes` starts with the value.
  void add(std::string_view bytes) {
    require(values_left_-- > 0);  // offsets that overlap could make a few bytes stand for very many values
    const std::size_t first = unsigned_at(bytes, 0, 1);
    const std::size_t header = first >> 2;
    bytes.remove_prefix(1);
    switch (first & 3) {
      case 0: return add_primitive(header, bytes);
      case 1: return out_.add_string(checked(slice(bytes, 0, header)));
      case 2: return add_container(bytes, (header & 16) != 0, (header >> 2 & 3) + 1, (header & 3) + 1);
      default: return add_container(bytes, (header & 4) != 0, 0, (header & 3) + 1);
    }
  }

 private:
  static void require(bool holds) {
    if (!holds) throw SqlError(errors::kInvalidArgument, "A VARIANT value is malformed.");
  }

  static std::string_view slice(std::string_view bytes, std::size_t offset, std::size_t size) {
    require(offset <= bytes.size() && size <= bytes.size() - offset);
    return bytes.substr(offset, size);
  }

  static std::size_t unsigned_at(std::string_view bytes, std::size_t offset, std::size_t width) {
    std::size_t number = 0;
    std::memcpy(&number, slice(bytes, offset, width).data(), width);  // NOLINT(*-stringview-data-usage)
    return number;
  }

  static Int128 signed_in(std::string_view bytes, std::size_t width) {
    bytes = slice(bytes, 0, width);
    Int128 number = (bytes.back() & 0x80) != 0 ? -1 : 0;
    std::memcpy(&number, bytes.data(), bytes.size());
    return number;
  }

  static std::string_view checked(std::string_view text) {
    require(!find_invalid_utf8(text));
    return text;
  }

  // An array has no keys.
  void add_container(std::string_view bytes, bool is_large, std::size_t id_width, std::size_t offset_width) {
    const std::size_t ids = is_large ? 4 : 1;
    const std::size_t count = unsigned_at(bytes, 0, ids);
    const std::size_t offsets = ids + count * id_width;
    const std::string_view values = slice(bytes, offsets + (count + 1) * offset_width,
                                          unsigned_at(bytes, offsets + count * offset_width, offset_width));
    id_width > 0 ? out_.begin_object() : out_.begin_array();
    for (std::size_t i = 0; i < count; ++i) {
      if (id_width > 0) out_.key(key(unsigned_at(bytes, ids + i * id_width, id_width)));
      const std::size_t start = unsigned_at(bytes, offsets + i * offset_width, offset_width);
      add(slice(values, start, values.size() - start));
    }
    id_width > 0 ? out_.end_object() : out_.end_array();
  }

  std::string_view key(std::size_t id) const {
    require(id < key_count_);
    const std::size_t start = unsigned_at(key_offsets_, id * key_width_, key_width_);
    return checked(slice(key_bytes_, start, unsigned_at(key_offsets_, (id + 1) * key_width_, key_width_) - start));
  }

  void add_primitive(std::size_t type, std::string_view bytes) {
    const auto sized = [&] { return slice(bytes, 4, unsigned_at(bytes, 0, 4)); };
    switch (type) {
      case 0: return out_.add_null();
      case 1:
      case 2: return out_.add_bool(type == 1);
      case 3:
      case 4:
      case 5:
      case 6: return out_.add_decimal({signed_in(bytes, std::size_t{1} << (type - 3)), 0});
      case 7: return out_.add_double(std::bit_cast<double>(unsigned_at(bytes, 0, 8)));
      case 8:
      case 9:
      case 10: return add_decimal(bytes, std::size_t{4} << (type - 8));
      case 11: return add_within(signed_in(bytes, 4), -kMaxDays, kMaxDays, TypeId::Date);
      case 12: return out_.add_temporal(signed_in(bytes, 8) * 1000, TypeId::TimestampLtz);
      case 13: return out_.add_temporal(signed_in(bytes, 8) * 1000, TypeId::TimestampNtz);
      case 14: return out_.add_double(std::bit_cast<float>(static_cast<std::uint32_t>(unsigned_at(bytes, 0, 4))));
      case 15: return out_.add_binary(sized());
      case 16: return out_.add_string(checked(sized()));
      case 17: return add_within(signed_in(bytes, 8) * 1000, 0, kNanosPerDay - 1, TypeId::Time);
      case 18: return out_.add_temporal(signed_in(bytes, 8), TypeId::TimestampLtz);
      case 19: return out_.add_temporal(signed_in(bytes, 8), TypeId::TimestampNtz);
      case 20: return out_.add_string(uuid_text(slice(bytes, 0, 16)));
      default: require(false);
    }
  }

  void add_decimal(std::string_view bytes, std::size_t width) {
    const auto scale = static_cast<int>(unsigned_at(bytes, 0, 1));
    const Int128 unscaled = signed_in(bytes.substr(1), width);
    const Int128 limit = power_of_ten(SqlType::kMaxPrecision);
    require(scale < SqlType::kMaxPrecision && unscaled < limit && unscaled > -limit);
    out_.add_decimal({unscaled, scale});
  }

  void add_within(Int128 value, Int128 least, Int128 most, TypeId type) {
    require(value >= least && value <= most);
    out_.add_temporal(value, type);
  }

  std::size_t key_width_ = 1;
  std::size_t key_count_ = 0;
  std::string_view key_offsets_;
  std::string_view key_bytes_;
  std::size_t values_left_;
  VariantBuilder& out_;
};

}  // namespace

void append_parquet_variant(std::string_view metadata, std::string_view value, VariantBuilder& out) {
  VariantDecoder(metadata, value.size(), out).add(value);
}

}  // namespace tarn
