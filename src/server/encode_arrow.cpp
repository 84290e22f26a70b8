#include <limits>

#include "base/column_buffer.h"
#include "base/floor_divide.h"
#include "base/json_text.h"
#include "base/text.h"
#include "server/arrow_stream.h"
#include "server/column_types.h"
#include "server/encoding.h"

namespace tarn::server {
namespace {

// Up to these scales drivers expect one count of units, and beyond them seconds and nanoseconds.
constexpr int kMostCountedScale = 7;
constexpr int kMostCountedZonedScale = 3;
constexpr int kDecimalWidth = 16;

int width_for(IntegerRange range) {
  for (const int width : {1, 2, 4, 8}) {
    const Int128 bound = Int128{1} << (8 * width - 1);
    if (range.least >= -bound && range.most < bound) return width;
  }
  return kDecimalWidth;
}

Int128 nanos_per_unit(const SqlType& type) { return power_of_ten(kNanosScale - type.scale); }

ArrowColumn integer_field(std::string name, int width) {
  return {.name = std::move(name), .width = width, .metadata = {{"logicalType", "FIXED"}, {"scale", "0"}}};
}

ArrowColumn timestamp_field(const SqlType& type, IntegerRange range) {
  const bool has_zone = type.is(TypeId::TimestampTz);
  const bool is_counted = has_zone
                              ? type.scale <= kMostCountedZonedScale
                              : type.scale <= kMostCountedScale && fits_int64(range.least / nanos_per_unit(type)) &&
                                    fits_int64(range.most / nanos_per_unit(type));
  if (is_counted && !has_zone) return {.width = 8};
  ArrowColumn field{.type = ArrowType::Struct, .width = is_counted ? 8 : 16, .children = {integer_field("epoch", 8)}};
  if (!is_counted) field.children.push_back(integer_field("fraction", 4));
  if (has_zone) field.children.push_back(integer_field("timezone", 4));
  return field;
}

ArrowColumn bare_field(const SqlType& type, IntegerRange range) {
  if (type.is_timestamp()) return timestamp_field(type, range);
  switch (type.id) {
    case TypeId::Number: {
      const int width = width_for(range);
      return {
          .type = width == kDecimalWidth ? ArrowType::Decimal : ArrowType::Int, .width = width, .scale = type.scale};
    }
    case TypeId::Boolean: return {.type = ArrowType::Bool, .width = 1};
    case TypeId::Float: return {.type = ArrowType::Double, .width = 8};
    case TypeId::Date: return {.type = ArrowType::Date, .width = 4};
    case TypeId::Time: return {.width = 8};
    case TypeId::Binary: return {.type = ArrowType::Binary};
    default: return {.type = ArrowType::Utf8};
  }
}

ArrowColumn field_for(const ColumnInfo& column, IntegerRange range) {
  const SqlType& type = column.type;
  ArrowColumn field = bare_field(type, range);
  field.name = column.name;
  field.metadata = {{"logicalType", ascii_upper(wire_name(type))},
                    {"precision", std::to_string(type.precision)},
                    {"scale", std::to_string(type.scale)},
                    {"charLength", std::to_string(type.length)},
                    {"byteLength", std::to_string(field.width != 0 ? field.width : byte_length(type))}};
  return field;
}

// One batch of one column, on its way into a chunk.
struct Piece {
  ColumnView view;
  std::size_t rows = 0;
  std::size_t first_row = 0;  // in the chunk
};

template <class T>
void append_cells(std::string& out, const Piece& piece, const auto& cell_of_row) {
  const std::size_t start = out.size();
  out.resize(start + piece.rows * sizeof(T));
  char* cells = out.data() + start;
  for (std::size_t row = 0; row < piece.rows; ++row) {
    if (piece.view.is_null(row)) continue;
    const auto cell = static_cast<T>(cell_of_row(row));
    std::memcpy(cells + row * sizeof(T), &cell, sizeof(T));
  }
}

void append_bits(std::string& out, const Piece& piece, const auto& is_set) {
  out.resize((piece.first_row + piece.rows + 7) / 8);
  for (std::size_t row = 0; row < piece.rows; ++row) {
    const std::size_t bit = piece.first_row + row;
    out[bit / 8] = static_cast<char>(out[bit / 8] | (is_set(row) ? 1 << (bit % 8) : 0));
  }
}

void append_integers(ArrowColumn& out, const Piece& piece, const auto& integer_of_row) {
  switch (out.width) {
    case 1: return append_cells<std::int8_t>(out.values, piece, integer_of_row);
    case 2: return append_cells<std::int16_t>(out.values, piece, integer_of_row);
    case 4: return append_cells<std::int32_t>(out.values, piece, integer_of_row);
    case 8: return append_cells<std::int64_t>(out.values, piece, integer_of_row);
    default: return append_cells<Int128>(out.values, piece, integer_of_row);
  }
}

// Rounds towards the past. The narrow division is many times as fast.
Int128 count_of(Int128 nanos, std::int64_t unit) {
  return fits_int64(nanos) ? floor_divide(static_cast<std::int64_t>(nanos), unit) : floor_divide<Int128>(nanos, unit);
}

void append_times(ArrowColumn& out, const Piece& piece, const SqlType& type) {
  const bool has_zone = type.is(TypeId::TimestampTz);
  const auto zoned = [&](std::size_t row) { return ZonedInstant::unpack(piece.view.integer(row)); };
  const auto nanos = [&](std::size_t row) { return has_zone ? zoned(row).utc_nanos : piece.view.integer(row); };
  const bool has_fraction = out.width > 8;
  const auto unit = static_cast<std::int64_t>(has_fraction ? kNanosPerSecond : nanos_per_unit(type));
  append_cells<std::int64_t>(out.children.empty() ? out.values : out.children[0].values, piece,
                             [&](std::size_t row) { return count_of(nanos(row), unit); });
  if (has_fraction) {
    append_cells<std::int32_t>(out.children[1].values, piece,
                               [&](std::size_t row) { return nanos(row) - count_of(nanos(row), unit) * unit; });
  }
  if (has_zone) {
    append_cells<std::int32_t>(out.children.back().values, piece,
                               [&](std::size_t row) { return zoned(row).offset_minutes + kZoneBias; });
  }
}

void append_texts(ArrowColumn& out, const Piece& piece, const SqlType& type, const Settings& settings) {
  out.offsets.resize((piece.first_row + piece.rows + 1) * sizeof(std::int32_t));
  for (std::size_t row = 0; row < piece.rows; ++row) {
    if (!piece.view.is_null(row)) {
      const auto cell = piece.view.get<std::string_view>(row);
      if (type.is_semi_structured()) {
        out.values += format_json(VariantView(cell), JsonStyle::Indented, settings);
      } else {
        out.values += cell;
      }
    }
    if (out.values.size() > std::numeric_limits<std::int32_t>::max()) {
      throw SqlError(errors::kLimitExceeded, "Neighbouring values of a column exceed the 2 GiB of an Arrow chunk.");
    }
    const auto end = static_cast<std::int32_t>(out.values.size());
    std::memcpy(out.offsets.data() + (piece.first_row + row + 1) * sizeof end, &end, sizeof end);
  }
}

void append_values(ArrowColumn& out, const Piece& piece, const SqlType& type, const Settings& settings) {
  const ColumnView& view = piece.view;
  if (type.is(TypeId::Time) || type.is_timestamp()) return append_times(out, piece, type);
  switch (out.type) {
    case ArrowType::Bool:
      return append_bits(out.values, piece, [&](std::size_t row) { return !view.is_null(row) && view.get<bool>(row); });
    case ArrowType::Double:
      return append_cells<double>(out.values, piece, [&](std::size_t row) { return view.get<double>(row); });
    case ArrowType::Binary:
    case ArrowType::Utf8: return append_texts(out, piece, type, settings);
    default: return append_integers(out, piece, [&](std::size_t row) { return view.integer(row); });
  }
}

void append_validity(ArrowColumn& out, const Piece& piece) {
  append_bits(out.validity, piece, [&](std::size_t row) {
    out.null_count += piece.view.is_null(row) ? 1 : 0;
    return !piece.view.is_null(row);
  });
}

void conclude_validity(ArrowColumn& out) {
  if (out.null_count == 0) out.validity.clear();
  // JDBC asks a timestamp's first child whether it is NULL.
  for (ArrowColumn& child : out.children) {
    child.validity = out.validity;
    child.null_count = out.null_count;
  }
}

}  // namespace

std::string encode_arrow(const RowSource& rows, const Settings& settings, const ResultLayout& layout,
                         const Chunk& chunk) {
  std::vector<ArrowColumn> columns;
  for (std::size_t column = 0; column < rows.columns().size(); ++column) {
    const SqlType& type = rows.columns()[column].type;
    ArrowColumn& out = columns.emplace_back(field_for(rows.columns()[column], layout.ranges[column]));
    out.values.reserve(out.children.empty() ? chunk.rows * out.width : 0);
    std::size_t first_row = 0;
    for (std::size_t batch = chunk.first_batch; batch < chunk.end_batch; ++batch) {
      ColumnBuffer buffer(type.physical(), rows.batch_rows(batch));
      rows.read(batch, column, buffer.writer());
      const Piece piece{buffer.view(), rows.batch_rows(batch), first_row};
      append_validity(out, piece);
      append_values(out, piece, type, settings);
      first_row += piece.rows;
    }
    conclude_validity(out);
  }
  return arrow_stream(columns, chunk.rows);
}

}  // namespace tarn::server
