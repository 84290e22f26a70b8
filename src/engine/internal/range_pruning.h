// Drops the files of a Delta table whose statistics rule a filter out.
#pragma once

#include <duckdb.hpp>
#include <duckdb/planner/operator/logical_get.hpp>

#include "engine/file_scan.h"

namespace tarn::engine {

// `kept` holds positions in the scan's list of files.
void prune_by_ranges(const FileScan& scan, const duckdb::LogicalGet& get, const duckdb::Expression& filter,
                     std::vector<std::uint32_t>& kept);

}  // namespace tarn::engine
