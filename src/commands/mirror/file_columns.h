// The columns that a table's Parquet files have between them, under the files' own names.
#pragma once

#include "formats/delta/schema.h"
#include "iceberg/json_fwd.h"
#include "iceberg/schema.h"

namespace tarn {

inline constexpr ErrorKind kNotIceberg{91390, "0A000"};

// Whatever keeps a column from being served throws kNotIceberg, with a clause as its text.
class FileColumns {
 public:
  // As Connection::read_parquet_footers gives them.
  void add_file(const iceberg::Fields& columns);
  // Each adds the column if no file has it yet.
  void expect(const std::string& name, bool ignores_case, const SqlType& type);
  void expect(const delta::Field& column, bool matches_by_id);
  // After all of those. It keeps the ids that the files have, since readers prefer them to a name mapping.
  void assign_ids();

  // With its name in the files.
  iceberg::Field served(const std::string& name, bool ignores_case) const;
  iceberg::Field served(const delta::Field& column) const;
  int next_id() { return ++last_id_; }
  std::size_t count() const { return columns_.size(); }
  iceberg::Json name_mapping() const;

 private:
  iceberg::Fields columns_;
  int last_id_ = 0;
};

// For a column whose values are in no file. Throws kNotIceberg.
iceberg::Field field_for_values_of(const SqlType& type);

}  // namespace tarn
