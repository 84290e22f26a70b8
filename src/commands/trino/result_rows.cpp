#include "commands/trino/result_rows.h"

#include <fmt/format.h>

#include "base/binary_text.h"
#include "base/column_buffer.h"
#include "base/number.h"
#include "base/temporal_text.h"
#include "base/text.h"
#include "iceberg/json.h"
#include "plan/trino_emitter.h"

namespace tarn {
namespace {

std::optional<Value> trino_text_as(std::string_view text, const SqlType& type) {
  static const Settings in_utc;
  constexpr std::string_view kZone = " UTC";
  if (type.is(TypeId::Number)) return parse_decimal(text, type.scale).transform(Value::of_integer);
  if (type.is(TypeId::Float)) return parse_double(text).transform(Value::of_double);
  if (type.is(TypeId::Binary)) return from_base64(text).transform(Value::of_bytes);
  if (!type.is_temporal()) return std::nullopt;
  if (text.ends_with(kZone)) text.remove_suffix(kZone.size());
  return parse_temporal(text, type, "", in_utc).transform(Value::of_integer);
}

void write_trino_cell(const iceberg::Json& cell, const SqlType& type, ColumnWriter& out, std::size_t row) {
  if (cell.is_null()) return out.set_null(row);
  if (cell.is_string() && type.is(TypeId::Text)) return out.set_text(row, cell.get_ref<const std::string&>());
  if (cell.is_boolean() && type.is(TypeId::Boolean)) return out.set(row, cell.get<bool>());
  if (cell.is_number() && type.is(TypeId::Float)) return out.set(row, cell.get<double>());
  if (cell.is_number_integer() && type.is(TypeId::Number) && type.scale == 0 && type.physical() == Physical::Int128)
    return out.set_integer(row, cell.get<std::int64_t>());
  const std::string text = cell.is_string() ? cell.get<std::string>() : iceberg::print_document(cell);
  const std::optional<Value> value = trino_text_as(text, type);
  if (!value || (type.is(TypeId::Number) && !fits_precision(value->as_integer(), type.precision)))
    throw plan::not_for_trino(fmt::format("the value '{}' as {}", abbreviate(text), type.sql()));
  out.set_value(row, *value);
}

}  // namespace

void append_trino_rows(const iceberg::Json& rows, ResultSet& out) {
  for (std::size_t first = 0; first < rows.size(); first += kBatchRows) {
    const std::size_t count = std::min(kBatchRows, rows.size() - first);
    std::vector<ColumnBuffer> buffers;
    std::vector<ColumnView> views;
    buffers.reserve(out.columns().size());
    for (const ColumnInfo& column : out.columns()) {
      ColumnBuffer& buffer = buffers.emplace_back(column.type.physical(), count);
      for (std::size_t row = 0; row < count; ++row)
        write_trino_cell(rows[first + row].at(views.size()), column.type, buffer.writer(), row);
      views.push_back(buffer.view());
    }
    out.append(views, count);
  }
}

}  // namespace tarn
