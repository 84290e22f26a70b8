// Rows that Tarn holds or computes itself, read a batch at a time. Immutable, so threads may share one.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/column_buffer.h"

namespace tarn {

struct ColumnInfo {
  std::string name;
  SqlType type;
};

using Row = std::vector<Value>;

class RowSource {
 public:
  explicit RowSource(std::vector<ColumnInfo> columns) : columns_(std::move(columns)) {}
  virtual ~RowSource() = default;

  const std::vector<ColumnInfo>& columns() const { return columns_; }
  virtual std::size_t row_count() const = 0;
  virtual std::size_t batch_count() const = 0;
  // From 1 to kBatchRows.
  virtual std::size_t batch_rows(std::size_t batch) const = 0;
  virtual void read(std::size_t batch, std::size_t column, ColumnWriter& out) const = 0;

  std::vector<ColumnBuffer> read_batch(std::size_t batch) const;
  void for_each_batch(const std::function<void(std::span<const ColumnView>, std::size_t rows)>& visit) const;
  std::vector<Row> rows() const;

 private:
  std::vector<ColumnInfo> columns_;
};

using RowSourcePtr = std::shared_ptr<const RowSource>;

// A cell is computed only if a query reads its column.
struct ComputedColumn {
  std::string name;
  SqlType type;
  std::function<Value(std::size_t row)> compute;
};

RowSourcePtr computed_rows(std::size_t row_count, std::vector<ComputedColumn> columns);
RowSourcePtr fixed_rows(std::vector<ColumnInfo> columns, std::vector<Row> rows);

}  // namespace tarn
