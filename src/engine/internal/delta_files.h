// What a Delta table changes about reading one of its Parquet files.
#pragma once

#include "engine/file_scan.h"
#include "engine/internal/parquet_schema.h"

namespace tarn::engine {

// Gives a file's columns, at any depth, the table's names for them, and marks those that the table lacks.
void apply_delta_schema(std::vector<ParquetNode>& columns, const delta::Schema& schema);

// The top-level column of a Delta table that a request starts at. Null if there is none, or for any other table.
const delta::Field* delta_column_of(const FileScan& scan, const FieldRequest& field);

// The rows of a file's deletion vector.
class DeletedRows final : public duckdb::DeleteFilter {
 public:
  explicit DeletedRows(std::vector<std::uint64_t> rows) : rows_(std::move(rows)) {}

  duckdb::idx_t Filter(duckdb::row_t first, duckdb::idx_t count, duckdb::SelectionVector& kept) override;
  // Fills `out` with the numbers of the rows that are left, from `first` on.
  void number_kept_rows(std::uint64_t first, std::span<std::uint64_t> out) const;

 private:
  std::vector<std::uint64_t> rows_;
};

}  // namespace tarn::engine
