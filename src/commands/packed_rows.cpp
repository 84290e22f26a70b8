#include "commands/packed_rows.h"

#include <algorithm>
#include <utility>

#include "base/column_buffer.h"

namespace tarn {
namespace {

void pack_cell(const ColumnView& column, std::size_t row, std::string& out) {
  out += static_cast<char>(column.is_null(row));
  if (column.is_null(row)) return;
  if (column.physical == Physical::Bytes) {
    const auto text = column.get<std::string_view>(row);
    const auto size = static_cast<std::uint32_t>(text.size());
    out.append(reinterpret_cast<const char*>(&size), sizeof size).append(text);
  } else {
    const std::size_t size = cell_size(column.physical);
    out.append(static_cast<const char*>(column.cells) + column.cell_of(row) * size, size);
  }
}

void unpack_cell(const char*& in, ColumnWriter& out, std::size_t row) {
  if (take_cell<bool>(in)) return out.set_null(row);
  switch (out.physical()) {
    case Physical::Bool: return out.set(row, take_cell<bool>(in));
    case Physical::Int32: return out.set(row, take_cell<std::int32_t>(in));
    case Physical::Int64: return out.set(row, take_cell<std::int64_t>(in));
    case Physical::Int128: return out.set(row, take_cell<Int128>(in));
    case Physical::Double: return out.set(row, take_cell<double>(in));
    case Physical::Bytes: {
      const auto size = take_cell<std::uint32_t>(in);
      out.borrow_text(row, {in, size});
      in += size;
    }
  }
}

}  // namespace

void PackedRows::append(std::span<const ColumnView> columns, RowNumbers rows) {
  for (std::size_t i = forms_.size(); i < columns.size(); ++i) forms_.push_back(columns[i].physical);
  for (const std::uint32_t row : rows) {
    for (const ColumnView& column : columns) pack_cell(column, row, bytes_);
  }
  rows_ += rows.size();
}

void PackedRows::drain(const std::function<void(std::span<const ColumnView>, std::size_t rows)>& take) {
  std::string bytes;
  bytes.swap(bytes_);
  const char* in = bytes.data();
  while (rows_ > 0) {
    const std::size_t rows = std::min(rows_, kBatchRows);
    std::vector<ColumnBuffer> buffers;
    buffers.reserve(forms_.size());
    for (const Physical form : forms_) buffers.emplace_back(form, rows);
    for (std::size_t row = 0; row < rows; ++row) {
      for (ColumnBuffer& buffer : buffers) unpack_cell(in, buffer.writer(), row);
    }
    std::vector<ColumnView> views(buffers.size());
    std::ranges::transform(buffers, views.begin(), &ColumnBuffer::view);
    rows_ -= rows;
    take(views, rows);
  }
}

}  // namespace tarn
