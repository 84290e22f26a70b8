// The functions that Tarn adds to DuckDB; program.h says what each does.
#pragma once

#include <duckdb.hpp>
#include <duckdb/main/extension/extension_loader.hpp>
#include <duckdb/planner/operator/logical_get.hpp>

#include "engine/engine.h"

namespace tarn::engine {

void register_scalar_functions(duckdb::ExtensionLoader& loader);
void register_file_scan(duckdb::ExtensionLoader& loader);
void register_row_scan(duckdb::ExtensionLoader& loader);
void register_sink(duckdb::ExtensionLoader& loader);

// Runs the program, which must be the connection's running one.
void copy_into(RowSink& sink, const Program& program, duckdb::Connection& connection);
// The binder's types are the truth; reading cells as another type would give nonsense. Throws SqlError.
void check_types(const duckdb::vector<duckdb::LogicalType>& computed, const std::vector<ColumnInfo>& columns);

// Kernels that can fail say so only after the optimiser has run, since it will not move such filters down to a scan.
void mark_fallible_kernels(duckdb::LogicalOperator& plan);
// Also after the optimiser: tells scans of files if only the first rows by one of their columns are wanted.
void choose_leading_keys(duckdb::LogicalOperator& plan);

std::vector<FileColumn> read_parquet_columns(duckdb::ClientContext& client, const ScanSource& source,
                                             const ObjectInfo& file);

void read_parquet_footers(duckdb::ClientContext& client, const ScanSource& source, std::span<const ObjectInfo> files,
                          const Activity& activity, const VisitFooter& visit);
// Its writers may throw DuckDB's exceptions, so they are for use inside a RowSink.
std::unique_ptr<FileWriterFactory> make_parquet_writers(duckdb::ClientContext& client, const ParquetLayout& layout);

// If `get` is a scan of files, what is left of them after pruning.
std::optional<PlanStep::Files> files_of(const duckdb::LogicalGet& get);

}  // namespace tarn::engine
