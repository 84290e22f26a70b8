// The metadata under which a table is lent to Trino. Both throw plan::kNotForTrino.
#pragma once

#include "iceberg/metadata.h"

namespace tarn {

// With only that snapshot, which may be null. Columns get generated names, since Trino's ignore case.
iceberg::MetadataPtr metadata_for_reading(const iceberg::Metadata& table, const iceberg::Snapshot* snapshot);
// An empty table at `location`, whose files will suit `table`.
iceberg::MetadataPtr metadata_for_writing(const iceberg::Metadata& table, const std::string& location);

}  // namespace tarn
