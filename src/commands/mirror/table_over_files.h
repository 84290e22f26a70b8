// A Parquet or Delta table in Iceberg's terms, for readers that open its files themselves.
#pragma once

#include "commands/command.h"
#include "commands/mirror/file_columns.h"
#include "formats/delta/deletion_vector.h"
#include "iceberg/partitioning.h"
#include "plan/column_origins.h"

namespace tarn {

struct TableOverFiles {
  struct File {
    ObjectInfo object;
    std::int64_t rows = 0;
    iceberg::Partition partition;
    std::optional<delta::DeletionVector> deleted;
  };

  iceberg::Schema schema;       // the table's own columns, in their order
  iceberg::PartitionSpec spec;  // those whose values are in no file
  std::string name_mapping;
  std::vector<File> files;
  // No file has another column than the table's, or another name for one but for its case.
  bool has_plain_files = true;
};

// An external table, or an Iceberg table over Delta files.
bool lies_over_files(const CatalogObject& table);
// As a session with default settings sees it.
plan::FileTable bind_over_files(const Command& command, const CatalogObject& table);
// Both throw kNotIceberg, with a clause as its text, if such a reader would not get the table's values. The first
// looks only at the definition; the second also reads the footers that it has not seen yet.
void require_parquet_columns(const plan::FileTable& bound);
TableOverFiles describe_over_files(Command& command, const CatalogObject& table, const plan::FileTable& bound);

}  // namespace tarn
