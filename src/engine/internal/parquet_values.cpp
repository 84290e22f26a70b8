#include "engine/internal/parquet_values.h"

#include <duckdb/common/types/uuid.hpp>

#include "base/calendar.h"
#include "base/digest.h"
#include "base/json_text.h"
#include "base/structure.h"
#include "base/text.h"
#include "formats/parquet_variant.h"
#include "formats/text_file.h"

namespace tarn::engine {
namespace {

using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using Kind = ParquetNode::Kind;

class ValueEncoder {
 public:
  using Format = duckdb::RecursiveUnifiedVectorFormat;

  ValueEncoder(const ParquetPresentation& presentation, VariantBuilder& out) : presentation_(presentation), out_(out) {}

  void add(const ParquetNode& node, const Format& vector, std::size_t row) {
    const std::size_t cell = vector.unified.sel->get_index(row);
    if (is_null(vector, row)) return out_.add_undefined();
    switch (node.kind) {
      case Kind::Plain: return add_plain(node.type, vector, cell);
      case Kind::Text: return add_text(bytes_at(vector, cell), node.type.id() == LogicalTypeId::VARCHAR);
      case Kind::Json: return add_json(bytes_at(vector, cell));
      case Kind::Bytes:
        return presentation_.binary_as_text ? add_text(bytes_at(vector, cell), false)
                                            : out_.add_binary(bytes_at(vector, cell));
      case Kind::Uuid: return add_uuid(bytes_at(vector, cell));
      case Kind::Time:
      case Kind::Timestamp: return add_temporal(node, integer_at(node.type, vector, cell));
      case Kind::Int96: return add_int96(node, bytes_at(vector, cell));
      case Kind::Struct: return add_struct(node, vector, row);
      case Kind::List: return add_list(node, vector, at<duckdb::list_entry_t>(vector, cell));
      case Kind::Map: return add_map(node, vector, at<duckdb::list_entry_t>(vector, cell));
      case Kind::Variant: return add_variant(node, vector, row);
      case Kind::Unsupported: throw errors::unsupported("the Parquet type " + node.type.ToString());
    }
  }

 private:
  static bool is_null(const Format& vector, std::size_t row) {
    return !vector.unified.validity.RowIsValid(vector.unified.sel->get_index(row));
  }

  template <class T>
  static const T& at(const Format& vector, std::size_t cell) {
    return reinterpret_cast<const T*>(vector.unified.data)[cell];
  }

  static std::string_view bytes_at(const Format& vector, std::size_t cell) {
    const auto& text = at<duckdb::string_t>(vector, cell);
    return {text.GetData(), text.GetSize()};
  }

  static Int128 integer_at(const LogicalType& type, const Format& vector, std::size_t cell) {
    switch (type.InternalType()) {
      case duckdb::PhysicalType::INT8: return at<signed char>(vector, cell) * 1;
      case duckdb::PhysicalType::INT16: return at<std::int16_t>(vector, cell);
      case duckdb::PhysicalType::INT32: return at<std::int32_t>(vector, cell);
      case duckdb::PhysicalType::INT64: return at<std::int64_t>(vector, cell);
      case duckdb::PhysicalType::UINT8: return at<std::uint8_t>(vector, cell);
      case duckdb::PhysicalType::UINT16: return at<std::uint16_t>(vector, cell);
      case duckdb::PhysicalType::UINT32: return at<std::uint32_t>(vector, cell);
      case duckdb::PhysicalType::UINT64: return at<std::uint64_t>(vector, cell);
      case duckdb::PhysicalType::INT128: {
        const auto& wide = at<duckdb::hugeint_t>(vector, cell);
        return (Int128{wide.upper} << 64) | wide.lower;
      }
      default: throw errors::unsupported("the Parquet type " + type.ToString());
    }
  }

  void add_plain(const LogicalType& type, const Format& vector, std::size_t cell) {
    switch (type.id()) {
      case LogicalTypeId::BOOLEAN: return out_.add_bool(at<bool>(vector, cell));
      case LogicalTypeId::FLOAT: return out_.add_double(at<float>(vector, cell));
      case LogicalTypeId::DOUBLE: return out_.add_double(at<double>(vector, cell));
      case LogicalTypeId::DATE: return add_moment(integer_at(type, vector, cell), 1, TypeId::Date);
      case LogicalTypeId::UUID: return out_.add_string(duckdb::BaseUUID::ToString(at<duckdb::hugeint_t>(vector, cell)));
      case LogicalTypeId::DECIMAL:
        return out_.add_decimal({integer_at(type, vector, cell), duckdb::DecimalType::GetScale(type)});
      default: return out_.add_decimal({integer_at(type, vector, cell), 0});
    }
  }

  void add_text(std::string_view text, bool is_checked) {
    if (is_checked) return out_.add_string(text);
    std::string repaired;
    out_.add_string(valid_utf8(text, FileType::Parquet, presentation_.replace_invalid_characters, repaired));
  }

  void add_uuid(std::string_view bytes) {
    if (bytes.size() != 16) throw SqlError(errors::kInvalidArgument, "A UUID does not have 16 bytes.");
    out_.add_string(uuid_text(bytes));
  }

  void add_json(std::string_view text) {
    VariantBuilder document;
    if (const auto fault = parse_json(replace_invalid_utf8(text), {}, document)) throw SqlError(fault->error);
    out_.add(document.view());
  }

  void add_moment(Int128 value, Int128 units_per_day, TypeId type) {
    const Int128 limit = units_per_day * kMaxDays;
    if (value > limit || value < -limit) throw SqlError(errors::kNumberOutOfRange, "A date is out of range.");
    out_.add_temporal(value, type);
  }

  void add_temporal(const ParquetNode& node, Int128 stored) {
    const bool is_time = node.kind == Kind::Time;
    const bool is_known = node.nanos_per_unit > 1 && (node.has_converted_type || (!is_time && node.adjusted_to_utc));
    const bool logical_types = presentation_.logical_types || node.has_declared_zone;
    if (!logical_types && !is_known) return out_.add_decimal({stored, 0});
    // Without logical types, Snowflake has the two kinds of timestamp the other way round.
    const TypeId timestamp = node.adjusted_to_utc == logical_types ? TypeId::TimestampLtz : TypeId::TimestampNtz;
    add_moment(stored * node.nanos_per_unit, kNanosPerDay, is_time ? TypeId::Time : timestamp);
  }

  void add_int96(const ParquetNode& node, std::string_view bytes) {
    constexpr std::int64_t kJulianDayOf1970 = 2'440'588;
    std::int64_t nanos = 0;
    std::int32_t julian_day = 0;
    std::memcpy(&nanos, bytes.data(), sizeof nanos);
    std::memcpy(&julian_day, bytes.data() + sizeof nanos, sizeof julian_day);
    Int128 value = Int128{julian_day - kJulianDayOf1970} * kNanosPerDay + nanos;
    // Spark converts through 64-bit microseconds, which wrap for the farthest dates.
    const Int128 wrap = (Int128{1} << 64) * 1000;
    if (value < -wrap / 2) value += wrap;
    const bool is_in_utc = node.has_declared_zone ? node.adjusted_to_utc : presentation_.vectorized;
    add_moment(value, kNanosPerDay, is_in_utc ? TypeId::TimestampLtz : TypeId::TimestampNtz);
  }

  // Only the vectorized scanner keeps nulls.
  void add_member(const ParquetNode& node, const Format& vector, std::size_t row) {
    if (!is_null(vector, row)) return add(node, vector, row);
    presentation_.vectorized ? out_.add_null() : out_.add_undefined();
  }

  void add_struct(const ParquetNode& node, const Format& vector, std::size_t row) {
    out_.begin_object();
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      if (node.children[i].is_left_out) continue;
      out_.key(node.children[i].name);
      add_member(node.children[i], vector.children[i], row);
    }
    for (const auto& [name, value] : node.absent) {
      out_.key(name);
      value.empty() ? out_.add_null() : out_.add(VariantView(value));
    }
    out_.end_object(DuplicateKeys::KeepLast);
  }

  void add_variant(const ParquetNode& node, const Format& vector, std::size_t row) {
    const auto part = [&](std::string_view name) {
      const Format& child = vector.children[node.children[0].name == name ? 0 : 1];
      return is_null(child, row) ? std::string_view() : bytes_at(child, child.unified.sel->get_index(row));
    };
    append_parquet_variant(part("metadata"), part("value"), out_);
  }

  void add_list(const ParquetNode& node, const Format& vector, duckdb::list_entry_t list) {
    out_.begin_array();
    for (std::size_t i = list.offset; i < list.offset + list.length; ++i) {
      if (presentation_.vectorized || !is_null(vector.children[0], i))
        add_member(node.children[0], vector.children[0], i);
    }
    out_.end_array();
  }

  void add_map(const ParquetNode& node, const Format& vector, duckdb::list_entry_t entries) {
    out_.begin_object();
    if (presentation_.vectorized) {
      for (std::size_t i = entries.offset; i < entries.offset + entries.length; ++i) {
        VariantBuilder key;
        ValueEncoder(presentation_, key).add(node.children[0].children[0], vector.children[0].children[0], i);
        const VariantView view = key.view();
        out_.key(view.tag() == VariantTag::String ? std::string(view.text())
                                                  : format_json(view, JsonStyle::Compact, {}));
        add_member(node.children[0].children[1], vector.children[0].children[1], i);
      }
    } else {
      out_.key("key_value");
      add_list(node, vector, entries);
    }
    out_.end_object(DuplicateKeys::KeepLast);
  }

  const ParquetPresentation& presentation_;
  VariantBuilder& out_;
};

bool holds_binary(const SqlType& type) {
  if (type.structure == nullptr) return type.is(TypeId::Binary);
  return std::ranges::any_of(type.structure->parts, holds_binary, &Structure::Part::type);
}

}  // namespace

ParquetPresentation ParquetPresentation::of(const FileFormat& format, const SqlType& type) {
  // A structured type needs the NULL fields, and maps as objects.
  const bool vectorized = format.use_vectorized_scanner || type.structure != nullptr;
  return {
      .logical_types = vectorized || format.use_logical_type || type.is_temporal() || type.is(TypeId::Text),
      .vectorized = vectorized,
      .binary_as_text = !format.use_vectorized_scanner && format.binary_as_text && !holds_binary(type),
      .replace_invalid_characters = format.replace_invalid_characters,
  };
}

void append_parquet_value(const ParquetNode& node, const duckdb::RecursiveUnifiedVectorFormat& vector, std::size_t row,
                          const ParquetPresentation& presentation, VariantBuilder& out) {
  ValueEncoder(presentation, out).add(node, vector, row);
}

}  // namespace tarn::engine
