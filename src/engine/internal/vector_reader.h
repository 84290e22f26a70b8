// Readers of each file format that write to DuckDB's vectors.
#pragma once

#include <duckdb.hpp>

#include "engine/file_scan.h"

namespace tarn::engine {

using VectorReader = BasicRecordReader<duckdb::Vector*>;

// Rows whose field does not compare so with the constant are not wanted. A reader may leave them out, or not.
struct FieldBound {
  FieldRequest field;
  duckdb::ExpressionType comparison;
  duckdb::Value constant;
};
using FieldBounds = std::vector<FieldBound>;

// `bounds` outlives the reader.
std::unique_ptr<VectorReader> make_vector_reader(duckdb::ClientContext& client, const FileScan& scan,
                                                 const ScanContext& context, const FieldBounds& bounds);
std::unique_ptr<VectorReader> make_parquet_reader(duckdb::ClientContext& client, const FileScan& scan,
                                                  const ScanContext& context, const FieldBounds& bounds);

}  // namespace tarn::engine
