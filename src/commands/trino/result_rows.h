// From the rows of Trino's JSON to the types that the binder gave them.
#pragma once

#include "base/result_set.h"
#include "iceberg/json_fwd.h"

namespace tarn {

// `rows` is an array of arrays. Throws SqlError for a value that is not of its column's type.
void append_trino_rows(const iceberg::Json& rows, ResultSet& out);

}  // namespace tarn
