// Drops the files that filters rule out by their names, partition values and statistics. The filters still run on the
// rows.
#pragma once

#include <duckdb.hpp>
#include <duckdb/planner/operator/logical_get.hpp>

#include "engine/file_scan.h"
#include "engine/internal/vector_reader.h"

namespace tarn::engine {

// Writes one row of a column that is known per file.
void write_file_value(const FileScan& scan, const FileEntry& file, const ScanColumn& column, ColumnWriter& out,
                      std::size_t row);

// `kept` holds positions in the scan's list of files.
void prune(duckdb::ClientContext& context, const FileScan& scan, const duckdb::LogicalGet& get,
           const duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& filters, std::vector<std::uint32_t>& kept);

// Adds the filters that compare a field with a constant, for readers that can skip rows by them.
void collect_bounds(const FileScan& scan, const duckdb::LogicalGet& get,
                    const duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& filters, FieldBounds& bounds);

}  // namespace tarn::engine
