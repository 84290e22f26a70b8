#include "formats/orc/values.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "formats/text_file.h"
#include "formats/typed_reader.h"

namespace tarn::orc {
namespace {

class ValueEncoder {
 public:
  ValueEncoder(bool replace_invalid_characters, VariantBuilder& out)
      : replace_invalid_characters_(replace_invalid_characters), out_(out) {}

  void add(const Type& type, const Column& column, std::uint64_t row) {
    if (row >= column.size) throw malformed("a value refers past the end of its column");
    if (column.present != nullptr && column.present[row] == 0) return out_.add_null();
    switch (type.kind) {
      case Kind::Boolean: return out_.add_bool(column.integers[row] != 0);
      case Kind::Integer: return out_.add_decimal({column.integers[row], 0});
      case Kind::Real: return out_.add_double(column.reals[row]);
      case Kind::Decimal: return add_decimal({column.unscaled[row], type.scale});
      case Kind::Text: return add_text(bytes_at(column, row));
      case Kind::Binary: return out_.add_binary(bytes_at(column, row));
      case Kind::Date: return add_moment(column.integers[row], 1, TypeId::Date);
      case Kind::Timestamp: return add_moment(nanos_at(column, row), kNanosPerDay, TypeId::TimestampNtz);
      case Kind::Instant: return add_moment(nanos_at(column, row), kNanosPerDay, TypeId::TimestampLtz);
      case Kind::List:
      case Kind::Map: return add_items(type, column, row);
      case Kind::Struct: return add_struct(type, column, row);
      case Kind::Union: return add_union(type, column, row);
    }
  }

 private:
  static std::string_view bytes_at(const Column& column, std::uint64_t row) {
    const auto size = static_cast<std::uint64_t>(column.integers[row]);
    if (size > errors::kMaxValueBytes) throw errors::value_too_large("An ORC string");
    return {column.bytes[row], size};
  }

  static Int128 nanos_at(const Column& column, std::uint64_t row) {
    return Int128{column.integers[row]} * kNanosPerSecond + column.nanos[row];
  }

  void add_decimal(Decimal value) {
    if (!fits_precision(value.unscaled, SqlType::kMaxPrecision)) throw malformed("a decimal has more than 38 digits");
    out_.add_decimal(value);
  }

  void add_text(std::string_view text) {
    std::string repaired;
    out_.add_string(valid_utf8(text, FileType::Orc, replace_invalid_characters_, repaired));
  }

  void add_moment(Int128 value, Int128 units_per_day, TypeId type) {
    const Int128 limit = units_per_day * kMaxDays;
    if (value > limit || value < -limit) throw malformed("a date is out of range");
    out_.add_temporal(value, type);
  }

  void add_items(const Type& type, const Column& column, std::uint64_t row) {
    if (column.offsets[row] > column.offsets[row + 1]) throw malformed("a length is negative");
    out_.begin_array();
    for (std::int64_t item = column.offsets[row]; item < column.offsets[row + 1]; ++item) {
      if (type.kind == Kind::List) {
        add(type.children[0], column.children[0], item);
      } else {
        add_map_entry(type, column, item);
      }
    }
    out_.end_array();
  }

  void add_map_entry(const Type& type, const Column& column, std::uint64_t entry) {
    out_.begin_object();
    out_.key("key");
    add(type.children[0], column.children[0], entry);
    out_.key("value");
    add(type.children[1], column.children[1], entry);
    out_.end_object();
  }

  void add_struct(const Type& type, const Column& column, std::uint64_t row) {
    out_.begin_object();
    for (std::size_t i = 0; i < type.children.size(); ++i) {
      out_.key(type.names[i]);
      add(type.children[i], column.children[i], row);
    }
    out_.end_object(DuplicateKeys::KeepLast);
  }

  void add_union(const Type& type, const Column& column, std::uint64_t row) {
    const std::size_t tag = column.tags[row];
    if (tag >= column.children.size()) throw malformed("a union's tag is not in the schema");
    out_.begin_object();
    out_.key("tag");
    out_.add_decimal({tag, 0});
    out_.key("value");
    add(type.children[tag], column.children[tag], column.positions[row]);
    out_.end_object();
  }

  bool replace_invalid_characters_;
  VariantBuilder& out_;
};

}  // namespace

SqlError malformed(std::string_view problem) {
  return {kMalformedFile, fmt::format("Cannot read it as ORC: {}.", problem)};
}

void append_value(const Type& type, const Column& column, std::uint64_t row, bool replace_invalid_characters,
                  VariantBuilder& out) {
  ValueEncoder(replace_invalid_characters, out).add(type, column, row);
}

}  // namespace tarn::orc
