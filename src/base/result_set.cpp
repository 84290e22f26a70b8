#include "base/result_set.h"

namespace tarn {
namespace {

constexpr std::size_t kLargeBytes = std::size_t{1} << 20;

// A piece is a byte per row that says whether it is NULL, then the other rows' cells; text has its size in front.
void encode(const ColumnView& view, std::size_t rows, std::string& out) {
  const std::size_t size = cell_size(view.physical);
  const std::size_t start = out.size();
  out.resize(start + rows);
  if (view.physical != Physical::Bytes && view.selection == nullptr && view.validity == nullptr) {
    out.append(static_cast<const char*>(view.cells), rows * size);
    return;
  }
  for (std::size_t row = 0; row < rows; ++row) out[start + row] = static_cast<char>(view.is_null(row));
  for (std::size_t row = 0; row < rows; ++row) {
    if (view.is_null(row)) continue;
    const char* cell = static_cast<const char*>(view.cells) + view.cell_of(row) * size;
    if (view.physical == Physical::Bytes) {
      out.append(cell, sizeof(TextCell::size)).append(view.get<std::string_view>(row));
    } else {
      out.append(cell, size);
    }
  }
}

void decode(const char* piece, std::size_t rows, ColumnWriter& out) {
  const char* cursor = piece + rows;
  for (std::size_t row = 0; row < rows; ++row) {
    if (piece[row] != 0) {
      out.set_null(row);
      continue;
    }
    switch (out.physical()) {
      case Physical::Bool: out.set(row, take_cell<bool>(cursor)); break;
      case Physical::Int32: out.set(row, take_cell<std::int32_t>(cursor)); break;
      case Physical::Int64: out.set(row, take_cell<std::int64_t>(cursor)); break;
      case Physical::Int128: out.set(row, take_cell<Int128>(cursor)); break;
      case Physical::Double: out.set(row, take_cell<double>(cursor)); break;
      case Physical::Bytes: {
        const auto size = take_cell<std::uint32_t>(cursor);
        out.set_text(row, {cursor, size});
        cursor += size;
      }
    }
  }
}

}  // namespace

void ResultSet::append(std::span<const ColumnView> views, std::size_t rows) {
  if (rows == 0) return;
  // Growing by steps would copy a large result, and touch twice the pages.
  if (memory_.size() > kLargeBytes && memory_.capacity() < kMemoryBytes) memory_.reserve(kMemoryBytes + kLargeBytes);
  for (const ColumnView& view : views) {
    encode(view, rows, memory_);
    piece_starts_.push_back(file_bytes_ + memory_.size());
  }
  batch_rows_.push_back(static_cast<std::uint32_t>(rows));
  row_count_ += rows;
  if (memory_.size() < kMemoryBytes) return;
  if (!file_.is_open()) file_ = FileDescriptor::anonymous_in(spill_folder_);
  file_.write(memory_);
  file_bytes_ += memory_.size();
  memory_.clear();
}

void ResultSet::read(std::size_t batch, std::size_t column, ColumnWriter& out) const {
  const std::size_t piece = batch * columns().size() + column;
  const std::uint64_t start = piece_starts_[piece];
  if (start >= file_bytes_) return decode(memory_.data() + (start - file_bytes_), batch_rows(batch), out);
  std::string bytes(piece_starts_[piece + 1] - start, '\0');
  file_.read_at(start, bytes);
  decode(bytes.data(), batch_rows(batch), out);
}

}  // namespace tarn
