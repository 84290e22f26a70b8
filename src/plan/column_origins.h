// An external table, or an Iceberg table over Delta files, as an engine that reads the files by itself must see it.
#pragma once

#include "plan/environment.h"
#include "plan/query.h"

namespace tarn::plan {

struct FileTableColumn {
  enum class Origin : std::uint8_t { Field, Path, Expression };

  Identifier name;
  SqlType type;
  Origin origin = Origin::Expression;
  std::string field;  // the top-level field that it is a plain cast of
  bool ignores_case = false;
};

struct FileTable {
  FileScan scan;
  std::vector<FileTableColumn> columns;
};

// Both throw SqlError. Neither checks a right to read the table.
FileTable bind_file_table(const CatalogObject& table, const Environment& environment);
// Gives an ARRAY for each file: the values of the columns that its path decides, in their order.
QueryPtr bind_path_values(const CatalogObject& table, const FileTable& bound, const FileList& files,
                          const Environment& environment);

}  // namespace tarn::plan
