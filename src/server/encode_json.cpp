#include "base/binary_text.h"
#include "base/column_buffer.h"
#include "base/json_text.h"
#include "base/temporal_text.h"
#include "server/encoding.h"

namespace tarn::server {
namespace {

std::string seconds_text(Int128 nanos, int scale) {
  return format_decimal({nanos / power_of_ten(kNanosScale - scale), scale});
}

std::string temporal_text(Int128 value, const SqlType& type, const Settings& settings, const JsonDialect& dialect) {
  if (const auto format = dialect.temporal_formats.find(type.id); format != dialect.temporal_formats.end()) {
    return format_temporal(value, type, format->second, settings);
  }
  if (type.is(TypeId::Date)) return format_decimal({value, 0});
  if (!type.is(TypeId::TimestampTz)) return seconds_text(value, type.scale);
  const ZonedInstant instant = ZonedInstant::unpack(value);
  return seconds_text(instant.utc_nanos, type.scale) + " " + std::to_string(instant.offset_minutes + kZoneBias);
}

std::string cell_text(const ColumnView& view, std::size_t row, const SqlType& type, const Settings& settings,
                      const JsonDialect& dialect) {
  if (type.is_temporal()) return temporal_text(view.integer(row), type, settings, dialect);
  switch (type.id) {
    case TypeId::Boolean:
      if (dialect.booleans_as_words) return view.get<bool>(row) ? "true" : "false";
      return view.get<bool>(row) ? "1" : "0";
    case TypeId::Number: return format_decimal({view.integer(row), type.scale});
    case TypeId::Float: return format_double(view.get<double>(row));
    case TypeId::Binary: return *format_binary(view.get<std::string_view>(row), BinaryFormat::Hex);
    default: return format_json(VariantView(view.get<std::string_view>(row)), JsonStyle::Indented, settings);
  }
}

void append_cell(std::string& out, const ColumnView& view, std::size_t row, const SqlType& type,
                 const Settings& settings, const JsonDialect& dialect) {
  if (view.is_null(row)) {
    out += dialect.null_as_text ? "\"null\"" : "null";
  } else if (type.is(TypeId::Text)) {
    append_json_string(out, view.get<std::string_view>(row));
  } else {
    append_json_string(out, cell_text(view, row, type, settings, dialect));
  }
}

}  // namespace

std::string encode_json(const RowSource& rows, const Settings& settings, const Chunk& chunk,
                        const JsonDialect& dialect) {
  std::string out;
  out.reserve(chunk.bytes);
  for (std::size_t batch = chunk.first_batch; batch < chunk.end_batch; ++batch) {
    const std::vector<ColumnBuffer> buffers = rows.read_batch(batch);
    for (std::size_t row = 0; row < rows.batch_rows(batch); ++row) {
      out += out.empty() ? "[" : ",[";
      for (std::size_t column = 0; column < buffers.size(); ++column) {
        if (column > 0) out += ',';
        append_cell(out, buffers[column].view(), row, rows.columns()[column].type, settings, dialect);
      }
      out += ']';
    }
  }
  return out;
}

}  // namespace tarn::server
