// A table or view as Delta Sharing hands it out: a schema and Parquet files.
#pragma once

#include "iceberg/json.h"
#include "iceberg/schema.h"
#include "storage/object_store.h"

namespace tarn {

struct SharedTable {
  struct Column {
    std::string name;
    SqlType type;
    iceberg::Field stored;  // only its type counts
    bool is_partition = false;
  };
  struct File {
    ObjectInfo object;  // without an ETag if it never changes
    std::int64_t rows = 0;
    iceberg::Json partition_values = iceberg::Json::object();
  };

  // Empty if a column has a type that Delta lacks.
  std::optional<std::string> schema_text() const;

  std::vector<Column> columns;
  std::vector<File> files;
  bool is_copy = false;          // its files were written for the request, and are not the table's own
  std::set<ObjectId> relations;  // that a copy was made from
};

}  // namespace tarn
