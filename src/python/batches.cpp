#include "python/batches.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/cast.h"
#include "base/json_text.h"
#include "base/temporal_text.h"
#include "base/text.h"

namespace tarn::python {
namespace {

constexpr std::size_t kBufferAlignment = 8;
constexpr std::int64_t kNanosPerMicrosecond = 1000;
constexpr int kMostOffsetMinutes = 24 * 60;

bool has_extra_buffer(const SqlType& type) { return type.has_zone() || type.physical() == Physical::Bytes; }

template <class T>
void append_cell(std::string& buffer, T value) {
  buffer.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <class T>
T cell_in(std::string_view buffer, std::size_t index) {
  if (index >= buffer.size() / sizeof(T)) throw malformed_frame();
  T value;
  std::memcpy(&value, buffer.data() + index * sizeof(T), sizeof value);
  return value;
}

void append_bit(std::string& bits, std::size_t index, bool is_set) {
  if (index % 8 == 0) bits += '\0';
  if (is_set) bits.back() = static_cast<char>(bits.back() | 1 << index % 8);
}

bool bit_in(std::string_view bits, std::size_t index) {
  return (cell_in<std::uint8_t>(bits, index / 8) >> index % 8 & 1) != 0;
}

std::size_t padded(std::size_t size) { return (size + kBufferAlignment - 1) / kBufferAlignment * kBufferAlignment; }

std::string number_buffer(const std::vector<Int128>& numbers) {
  if (!std::ranges::all_of(numbers, fits_int64))
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Int128)};
  const std::vector<std::int64_t> narrow(numbers.begin(), numbers.end());
  return {reinterpret_cast<const char*>(narrow.data()), narrow.size() * sizeof(std::int64_t)};
}

}  // namespace

SqlError malformed_frame() { return {kPythonError, "The Python worker sent a message that Tarn cannot read."}; }

std::size_t size_in(VariantView number, std::size_t most) {
  const Int128 size = number.tag() == VariantTag::Integer ? number.decimal().unscaled : -1;
  if (size < 0 || size > most) throw malformed_frame();
  return static_cast<std::size_t>(size);
}

std::string describe_columns(const std::vector<ColumnInfo>& columns) {
  std::string json = "[";
  for (const auto& [name, type] : columns) {
    const std::string word = type.is(TypeId::Text) || type.is(TypeId::Null) ? "TEXT" : SqlType{type.id}.name();
    json += fmt::format(R"({}{{"type":"{}","precision":{},"scale":{},"length":{},"nullable":true,"name":)",
                        json.size() > 1 ? "," : "", word, type.precision, type.scale, type.length);
    append_json_string(json, name);
    json += '}';
  }
  return json + "]";
}

BatchWriter::BatchWriter(const std::vector<ColumnInfo>& columns, const Settings& settings) : settings_(settings) {
  for (const ColumnInfo& column : columns) {
    Column& added = columns_.emplace_back(column.type);
    if (column.type.physical() == Physical::Bytes) append_cell(added.values, std::int32_t{0});
  }
}

void BatchWriter::append(std::span<const ColumnView> columns, std::size_t rows) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    for (std::size_t row = 0; row < rows; ++row) add(columns_[i], rows_ + row, columns[i].value(row));
  }
  rows_ += rows;
}

void BatchWriter::append(const Row& row) {
  for (std::size_t i = 0; i < columns_.size(); ++i) add(columns_[i], rows_, row[i]);
  ++rows_;
}

void BatchWriter::add(Column& column, std::size_t row, const Value& value) const {
  const bool is_null = value.is_null();
  append_bit(column.validity, row, !is_null);
  column.has_nulls |= is_null;
  const auto integer = [&] { return is_null ? 0 : value.as_integer(); };
  switch (column.type.id) {
    case TypeId::Number: return column.numbers.push_back(integer());
    case TypeId::Float: return append_cell(column.values, is_null ? 0 : value.as_double());
    case TypeId::Boolean: return append_bit(column.values, row, !is_null && value.as_bool());
    case TypeId::Date: return append_cell(column.values, static_cast<std::int32_t>(integer()));
    case TypeId::Time: return append_cell(column.values, static_cast<std::int64_t>(integer()));
    default: return column.type.is_timestamp() ? add_timestamp(column, value) : add_text(column, value);
  }
}

void BatchWriter::add_timestamp(Column& column, const Value& value) const {
  const ZonedInstant moment = value.is_null() ? ZonedInstant() : to_zoned(value.as_integer(), column.type, settings_);
  const Int128 micros = truncate_nanos(moment.utc_nanos, 6) / kNanosPerMicrosecond;
  if (!fits_int64(micros))
    throw SqlError(errors::kNumberOutOfRange, "A timestamp is beyond the years that Python has.");
  append_cell(column.values, static_cast<std::int64_t>(micros));
  append_cell(column.extra, static_cast<std::int16_t>(moment.offset_minutes));
}

void BatchWriter::add_text(Column& column, const Value& value) const {
  if (!value.is_null() && column.type.is_semi_structured()) {
    column.extra += format_json(VariantView(value.as_bytes()), JsonStyle::Compact, settings_);
  } else if (!value.is_null()) {
    column.extra += value.as_bytes();
  }
  if (column.extra.size() > INT32_MAX) throw errors::value_too_large("A batch for Python", std::uint64_t{1} << 30);
  append_cell(column.values, static_cast<std::int32_t>(column.extra.size()));
}

Frame BatchWriter::finish(std::string_view members) const {
  Frame frame;
  std::vector<std::size_t> lengths;
  const auto add_buffer = [&](std::string_view bytes) {
    lengths.push_back(bytes.size());
    frame.body += bytes;
    frame.body.resize(padded(frame.body.size()));
  };
  for (const Column& column : columns_) {
    add_buffer(column.has_nulls ? column.validity : std::string_view());
    column.type.is(TypeId::Number) ? add_buffer(number_buffer(column.numbers)) : add_buffer(column.values);
    if (has_extra_buffer(column.type)) add_buffer(column.extra);
  }
  frame.json = fmt::format(R"({{{},"rows":{},"buffers":[{}]}})", members, rows_, fmt::join(lengths, ","));
  return frame;
}

BatchReader::BatchReader(VariantView header, std::string_view body, const std::vector<ColumnInfo>& columns,
                         const Settings& settings)
    : settings_(settings), rows_(size_in(header.get("rows"), body.size() * 8)) {
  const std::vector<VariantView> lengths = header.get("buffers").elements();
  auto length = lengths.begin();
  const auto next_buffer = [&] {
    if (length == lengths.end()) throw malformed_frame();
    const std::string_view buffer = body.substr(0, size_in(*length++, body.size()));
    body.remove_prefix(std::min(body.size(), padded(buffer.size())));
    return buffer;
  };
  for (const ColumnInfo& column : columns) {
    Column& added = columns_.emplace_back(column.type);
    added.validity = next_buffer();
    added.values = next_buffer();
    if (has_extra_buffer(column.type)) added.extra = next_buffer();
  }
}

Value BatchReader::value(std::size_t index, std::size_t row) const {
  const Column& column = columns_[index];
  const SqlType& type = column.type;
  if (!column.validity.empty() && !bit_in(column.validity, row)) return {};
  if (type.is(TypeId::Number)) return number(column, row);
  if (type.is(TypeId::Float)) return Value::of_double(cell_in<double>(column.values, row));
  if (type.is(TypeId::Boolean)) return Value::of_bool(bit_in(column.values, row));
  if (!type.is_temporal()) return text(column, row);
  const Int128 count =
      type.is(TypeId::Date) ? cell_in<std::int32_t>(column.values, row) : cell_in<std::int64_t>(column.values, row);
  const int offset = type.has_zone() ? cell_in<std::int16_t>(column.extra, row) : 0;
  if ((type.is(TypeId::Date) && (count < -kMaxDays || count > kMaxDays)) ||
      (type.is(TypeId::Time) && (count < 0 || count >= kNanosPerDay)) || std::abs(offset) > kMostOffsetMinutes)
    throw malformed_frame();
  if (type.is(TypeId::Date)) return Value::of_integer(count);
  const Int128 nanos = truncate_nanos(type.is(TypeId::Time) ? count : count * kNanosPerMicrosecond, type.scale);
  return Value::of_integer(type.is(TypeId::TimestampTz) ? ZonedInstant{nanos, offset}.pack() : nanos);
}

Value BatchReader::number(const Column& column, std::size_t row) const {
  const bool is_wide = column.values.size() == rows_ * sizeof(Int128);
  const Int128 unscaled = is_wide ? cell_in<Int128>(column.values, row) : cell_in<std::int64_t>(column.values, row);
  if (fits_precision(unscaled, column.type.precision)) return Value::of_integer(unscaled);
  throw SqlError(errors::kNumberOutOfRange,
                 fmt::format("Python returned a number that is out of range for {}.", column.type.sql()));
}

Value BatchReader::text(const Column& column, std::size_t row) const {
  const auto begin = cell_in<std::uint32_t>(column.values, row);
  const auto end = cell_in<std::uint32_t>(column.values, row + 1);
  if (begin > end || end > column.extra.size()) throw malformed_frame();
  const std::string_view bytes = column.extra.substr(begin, end - begin);
  if (bytes.size() > errors::kMaxValueBytes) throw errors::value_too_large("A value from Python");
  if (!column.type.is(TypeId::Binary) && find_invalid_utf8(bytes)) throw malformed_frame();
  if (!column.type.is_semi_structured()) return Value::of_bytes(bytes);
  VariantBuilder parsed;
  if (const std::optional<JsonFault> fault = parse_json(bytes, {.allow_duplicate = true}, parsed)) throw fault->error;
  if (parsed.view().is_sql_null()) return {};
  return cast_value(Value::of_bytes(parsed.bytes()), SqlType::variant(), column.type, settings_);
}

}  // namespace tarn::python
