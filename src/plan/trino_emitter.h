// A bound query as SQL for Trino, with Snowflake's meaning or not at all.
#pragma once

#include "iceberg/schema.h"
#include "plan/query.h"

namespace tarn::plan {

inline constexpr ErrorKind kNotForTrino{90230, "0A000"};
// Of a table that Trino cannot reach, this many rows are sent along with the query.
inline constexpr std::size_t kMostRowsSentToTrino = 5000;

// `what` as in "the type VARIANT".
SqlError not_for_trino(std::string_view what);

// How Trino gets at the tables of one statement. Both throw SqlError.
class TrinoTables {
 public:
  struct Table {
    std::string name;        // as Trino's SQL spells it
    iceberg::Fields fields;  // one for each of the relation's `table_columns`; their names need no quotes
  };

  virtual ~TrinoTables() = default;
  virtual Table offer(const ScanRelation& relation) = 0;
  // Computes it locally.
  virtual RowSourcePtr rows_of(const Query& query) = 0;
};

struct TrinoQuery {
  // The error that the query raised by this message, if it is one of its own.
  std::optional<SqlError> failure_for(std::string_view message) const;

  std::string sql;
  std::vector<SqlError> failures;
};

// False if it reads only constants and Tarn's own listings.
bool needs_warehouse(const Query& query);
// With `target`, the query's columns get the types that those fields have in Trino. Throws kNotForTrino.
TrinoQuery emit_for_trino(const Query& query, const Settings& settings, TrinoTables& tables,
                          const iceberg::Fields* target = nullptr);

}  // namespace tarn::plan
