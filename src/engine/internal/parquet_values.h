// The values of a Parquet file as VARIANT.
#pragma once

#include "base/variant.h"
#include "engine/internal/parquet_schema.h"

namespace tarn::engine {

// How Snowflake's two Parquet scanners and their options present a value.
struct ParquetPresentation {
  // What a cast to `type` sees.
  static ParquetPresentation of(const FileFormat& format, const SqlType& type);

  bool logical_types = false;
  bool vectorized = false;
  bool binary_as_text = true;
  bool replace_invalid_characters = false;
};

// Adds a row of a vector to `out`; NULL is Undefined. Throws SqlError for text that is not UTF-8.
void append_parquet_value(const ParquetNode& node, const duckdb::RecursiveUnifiedVectorFormat& vector, std::size_t row,
                          const ParquetPresentation& presentation, VariantBuilder& out);

}  // namespace tarn::engine
