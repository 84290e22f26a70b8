// Avro's binary encoding of values. No length or count is trusted: bad bytes throw SqlError.
#pragma once

#include <cstring>

#include "base/variant.h"
#include "formats/avro/schema.h"

namespace tarn::avro {

// How values look as VARIANT. By default a logical type is the integer or the bytes that store it, as in Snowflake.
struct Presentation {
  bool temporal_types = false;
  bool decimals = false;
  bool replace_invalid_characters = false;
};

class Decoder {
 public:
  Decoder() = default;
  explicit Decoder(std::string_view bytes) { continue_with(bytes); }

  // Moves on to the next block of the same file.
  void continue_with(std::string_view bytes);
  std::string_view rest() const { return rest_; }

  std::string_view take(std::uint64_t count);
  std::int64_t read_long();
  std::string_view read_sized();
  std::size_t read_choice(std::size_t choices);

  template <class Real>
  Real read_real() {
    Real value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }

  // Of an array or a map. For a false count to end soon, each item must use up bytes or something that is rationed.
  template <class ReadItem>
  void for_each_item(const ReadItem& read_item) {
    while (const std::int64_t count = read_long()) {
      // A negative count is followed by the size of its items.
      if (count < 0) read_long();
      const auto bits = static_cast<std::uint64_t>(count);
      for (std::uint64_t left = count < 0 ? -bits : bits; left > 0; --left) read_item();
    }
  }
  // Checks the value's structure, but not its text.
  void skip(const Type& type) { skip(type, 0); }
  // A union gives the value of its branch, an enum its symbol, a map an object, and null a JSON null.
  void decode(const Type& type, const Presentation& presentation, VariantBuilder& out);
  // Counts a value that takes no bytes. Few bytes can claim any number of those, so they are rationed.
  void count_free_value();

 private:
  static constexpr std::uint64_t kFreeValues = 1 << 24;
  static constexpr std::uint64_t kFreeValuesPerByte = 64;

  void skip(const Type& type, std::size_t depth);
  void decode_record(const Type& type, const Presentation& presentation, VariantBuilder& out);
  void decode_map(const Type& type, const Presentation& presentation, VariantBuilder& out);
  bool read_boolean();
  std::int64_t read_integer(const Type& type);
  std::string_view read_fixed(const Type& type);

  std::string_view rest_;
  std::uint64_t free_values_left_ = kFreeValues;
};

}  // namespace tarn::avro
