// Reads a result a row at a time, holding one batch.
#pragma once

#include "base/column_buffer.h"
#include "base/row_source.h"

namespace tarn::scripting {

class RowCursor {
 public:
  explicit RowCursor(RowSourcePtr rows) : rows_(std::move(rows)) {}

  const RowSourcePtr& rows() const { return rows_; }
  bool has_more() const { return row_ < batch_rows_ || next_batch_ < rows_->batch_count(); }

  // There must be more.
  Row next() {
    if (row_ == batch_rows_) read_batch();
    Row row;
    for (const ColumnBuffer& column : batch_) row.push_back(column.view().value(row_));
    ++row_;
    return row;
  }

 private:
  void read_batch() {
    batch_.clear();
    batch_rows_ = rows_->batch_rows(next_batch_);
    for (std::size_t i = 0; i < rows_->columns().size(); ++i)
      rows_->read(next_batch_, i, batch_.emplace_back(rows_->columns()[i].type.physical(), batch_rows_).writer());
    ++next_batch_;
    row_ = 0;
  }

  RowSourcePtr rows_;
  std::vector<ColumnBuffer> batch_;
  std::size_t next_batch_ = 0;
  std::size_t batch_rows_ = 0;
  std::size_t row_ = 0;
};

}  // namespace tarn::scripting
