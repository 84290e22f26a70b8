// Rows on their way to and from a worker, as Arrow's buffers. A frame's JSON gives their lengths, in place of Arrow's
// own envelope, so that a worker needs no library to read them.
#pragma once

#include "base/error.h"
#include "base/row_source.h"
#include "base/settings.h"
#include "base/variant.h"

namespace tarn::python {

// A message in either direction. Nothing in one from a worker is trusted.
struct Frame {
  std::string json;
  std::string body;
};

inline constexpr ErrorKind kPythonError{100357, "P0000"};

SqlError malformed_frame();
// Throws that error unless it is a whole number from 0 to `most`.
std::size_t size_in(VariantView number, std::size_t most = SIZE_MAX);
// A JSON array.
std::string describe_columns(const std::vector<ColumnInfo>& columns);

class BatchWriter {
 public:
  BatchWriter(const std::vector<ColumnInfo>& columns, const Settings& settings);

  void append(std::span<const ColumnView> columns, std::size_t rows);
  void append(const Row& row);
  std::size_t rows() const { return rows_; }
  // `members` are the frame's others, as in "do":"call".
  Frame finish(std::string_view members) const;

 private:
  struct Column {
    SqlType type;
    std::string validity;
    bool has_nulls = false;
    std::vector<Int128> numbers;
    std::string values;  // or where each text ends
    std::string extra;   // the texts, or the offsets from UTC
  };

  void add(Column& column, std::size_t row, const Value& value) const;
  void add_timestamp(Column& column, const Value& value) const;
  void add_text(Column& column, const Value& value) const;

  const Settings& settings_;
  std::vector<Column> columns_;
  std::size_t rows_ = 0;
};

// It borrows the body. Whatever does not fit its type throws SqlError.
class BatchReader {
 public:
  BatchReader(VariantView header, std::string_view body, const std::vector<ColumnInfo>& columns,
              const Settings& settings);

  std::size_t rows() const { return rows_; }
  Value value(std::size_t column, std::size_t row) const;

 private:
  struct Column {
    SqlType type;
    std::string_view validity;
    std::string_view values;
    std::string_view extra;
  };

  Value number(const Column& column, std::size_t row) const;
  Value text(const Column& column, std::size_t row) const;

  const Settings& settings_;
  std::vector<Column> columns_;
  std::size_t rows_ = 0;
};

}  // namespace tarn::python
