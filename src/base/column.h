// Reading and writing a batch of one column, in the memory layout of the engine's vectors.
// Scanners and function kernels work on these, and so need no engine headers.
#pragma once

#include <array>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "base/value.h"

namespace tarn {

// From packed bytes, and moves past it.
template <class T>
T take_cell(const char*& cursor) {
  T value;
  std::memcpy(&value, cursor, sizeof value);
  cursor += sizeof value;
  return value;
}

inline constexpr std::size_t kBatchRows = 2048;

// Up to 12 bytes inline and zero-padded; longer text keeps its first four bytes and a pointer.
struct TextCell {
  static constexpr std::size_t kInlineBytes = 12;

  std::uint32_t size = 0;
  char bytes[kInlineBytes] = {};

  static TextCell pointing_to(std::string_view text) {
    TextCell cell{static_cast<std::uint32_t>(text.size())};
    const char* data = text.data();
    if (text.size() > kInlineBytes) {
      std::memcpy(cell.bytes, data, 4);
      std::memcpy(cell.bytes + 4, static_cast<const void*>(&data), sizeof data);
    } else if (!text.empty()) {
      std::memcpy(cell.bytes, data, text.size());
    }
    return cell;
  }

  std::string_view view() const {
    const char* data = bytes;
    if (size > kInlineBytes) std::memcpy(static_cast<void*>(&data), bytes + 4, sizeof data);
    return {data, size};
  }
};

std::size_t cell_size(Physical physical);

// Borrows its cells: valid for as long as they are.
struct ColumnView {
  Physical physical = Physical::Bytes;
  const void* cells = nullptr;
  const std::uint32_t* selection = nullptr;  // row to cell; null: the same number
  const std::uint64_t* validity = nullptr;   // a bit per cell, clear for NULL; null: no NULLs

  std::size_t cell_of(std::size_t row) const { return selection != nullptr ? selection[row] : row; }

  bool is_null(std::size_t row) const {
    if (validity == nullptr) return false;
    const std::size_t cell = cell_of(row);
    return ((validity[cell / 64] >> (cell % 64)) & 1) == 0;
  }

  // T must be the physical type: bool, int32_t, int64_t, Int128, double or string_view.
  template <class T>
  T get(std::size_t row) const {
    if constexpr (std::is_same_v<T, std::string_view>) {
      return static_cast<const TextCell*>(cells)[cell_of(row)].view();
    } else {
      T value;  // 128-bit cells are only 8-byte aligned
      std::memcpy(&value, static_cast<const char*>(cells) + cell_of(row) * sizeof(T), sizeof(T));
      return value;
    }
  }

  // Any integral form, widened.
  Int128 integer(std::size_t row) const {
    if (physical == Physical::Int64) return get<std::int64_t>(row);
    return physical == Physical::Int128 ? get<Int128>(row) : get<std::int32_t>(row);
  }

  Value value(std::size_t row) const;
};

// Memory for text that lives as long as the batch.
class TextArena {
 public:
  virtual ~TextArena() = default;
  virtual char* allocate(std::size_t size) = 0;
};

// Fills at most kBatchRows cells. Each row is written once.
class ColumnWriter {
 public:
  ColumnWriter(Physical physical, void* cells, TextArena& arena) : physical_(physical), cells_(cells), arena_(&arena) {
    validity_.fill(~std::uint64_t{0});
  }

  Physical physical() const { return physical_; }

  // T must be the physical type: bool, int32_t, int64_t, Int128 or double.
  template <class T>
  void set(std::size_t row, T value) {
    std::memcpy(static_cast<char*>(cells_) + row * sizeof(T), &value, sizeof(T));
  }

  // Any integral form; the value must fit it.
  void set_integer(std::size_t row, Int128 value) {
    if (physical_ == Physical::Int64) {
      set(row, static_cast<std::int64_t>(value));
    } else if (physical_ == Physical::Int128) {
      set(row, value);
    } else {
      set(row, static_cast<std::int32_t>(value));
    }
  }

  void set_text(std::size_t row, std::string_view text);
  // Without a copy: the caller keeps `text` alive for as long as the batch.
  void borrow_text(std::size_t row, std::string_view text) { set(row, TextCell::pointing_to(text)); }
  void set_value(std::size_t row, const Value& value);
  // Copies `rows` cells of a column of the same physical form.
  void copy(const ColumnView& source, std::size_t rows);

  void set_null(std::size_t row) {
    validity_[row / 64] &= ~(std::uint64_t{1} << (row % 64));
    has_nulls_ = true;
  }

  ColumnView view() const { return {physical_, cells_, nullptr, has_nulls_ ? validity_.data() : nullptr}; }

 private:
  Physical physical_;
  void* cells_;
  TextArena* arena_;
  bool has_nulls_ = false;
  std::array<std::uint64_t, kBatchRows / 64> validity_;
};

}  // namespace tarn
