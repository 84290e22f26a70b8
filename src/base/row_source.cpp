#include "base/row_source.h"

#include <algorithm>

#include "base/column_buffer.h"

namespace tarn {
namespace {

std::vector<ColumnInfo> describe(const std::vector<ComputedColumn>& columns) {
  std::vector<ColumnInfo> described;
  described.reserve(columns.size());
  for (const ComputedColumn& column : columns) described.push_back({column.name, column.type});
  return described;
}

class ComputedRows final : public RowSource {
 public:
  ComputedRows(std::size_t row_count, std::vector<ComputedColumn> columns)
      : RowSource(describe(columns)), row_count_(row_count), computed_(std::move(columns)) {}

  std::size_t row_count() const override { return row_count_; }
  std::size_t batch_count() const override { return (row_count_ + kBatchRows - 1) / kBatchRows; }
  std::size_t batch_rows(std::size_t batch) const override {
    return std::min(kBatchRows, row_count_ - batch * kBatchRows);
  }
  void read(std::size_t batch, std::size_t column, ColumnWriter& out) const override {
    for (std::size_t row = 0; row < batch_rows(batch); ++row) {
      out.set_value(row, computed_[column].compute(batch * kBatchRows + row));
    }
  }

 private:
  std::size_t row_count_;
  std::vector<ComputedColumn> computed_;
};

}  // namespace

std::vector<ColumnBuffer> RowSource::read_batch(std::size_t batch) const {
  std::vector<ColumnBuffer> buffers;
  buffers.reserve(columns().size());
  for (std::size_t column = 0; column < columns().size(); ++column) {
    ColumnBuffer& buffer = buffers.emplace_back(columns()[column].type.physical(), batch_rows(batch));
    read(batch, column, buffer.writer());
  }
  return buffers;
}

void RowSource::for_each_batch(const std::function<void(std::span<const ColumnView>, std::size_t)>& visit) const {
  for (std::size_t batch = 0; batch < batch_count(); ++batch) {
    const std::vector<ColumnBuffer> buffers = read_batch(batch);
    std::vector<ColumnView> views;
    views.reserve(buffers.size());
    for (const ColumnBuffer& buffer : buffers) views.push_back(buffer.view());
    visit(views, batch_rows(batch));
  }
}

std::vector<Row> RowSource::rows() const {
  std::vector<Row> result;
  for_each_batch([&](std::span<const ColumnView> views, std::size_t count) {
    for (std::size_t row = 0; row < count; ++row) {
      Row& values = result.emplace_back();
      for (const ColumnView& view : views) values.push_back(view.value(row));
    }
  });
  return result;
}

RowSourcePtr computed_rows(std::size_t row_count, std::vector<ComputedColumn> columns) {
  return std::make_shared<ComputedRows>(row_count, std::move(columns));
}

RowSourcePtr fixed_rows(std::vector<ColumnInfo> columns, std::vector<Row> rows) {
  const auto shared = std::make_shared<const std::vector<Row>>(std::move(rows));
  std::vector<ComputedColumn> computed;
  computed.reserve(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    computed.push_back({columns[i].name, columns[i].type, [shared, i](std::size_t row) { return (*shared)[row][i]; }});
  }
  return computed_rows(shared->size(), std::move(computed));
}

}  // namespace tarn
