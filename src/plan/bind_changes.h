// Statements that change rows, as queries that compute the change. Whatever can fail is in the query, so that
// applying its result cannot, and a failed statement leaves an open transaction as it was.
#pragma once

#include "plan/bind.h"
#include "sql/ast_dml.h"

namespace tarn::iceberg {
class Scan;
}

namespace tarn::plan {

// Throws SqlError unless it is an ordinary table, or an Iceberg table that has a catalog to commit to.
ObjectPtr writable_table(const ObjectName& name, SourceSpan span, const Environment& environment);
ObjectPtr writable_table(const ast::TableRef& table, const Environment& environment);

// Each of these gives whole rows of the table.
QueryPtr bind_insert(const ast::Insert& insert, const Environment& environment);
QueryPtr bind_rows_for(const CatalogObject& table, const ast::Query& query, const Environment& environment);
// Also of a view, or of an external table: without VALUE, unless it has no other column.
QueryPtr bind_all_rows(const CatalogObject& table, const Environment& environment);
// With the two columns of row lineage, if the table has them.
QueryPtr bind_rewritten_rows(const CatalogObject& table, std::shared_ptr<const iceberg::Scan> scan,
                             const Environment& environment);
// It has a row only if the column holds a NULL.
QueryPtr bind_first_null(const CatalogObject& table, const TableColumn& column,
                         std::shared_ptr<const iceberg::Scan> scan, const Environment& environment);

// What a column gets when no value is given. `table` need not be stored yet, unless the column is an identity.
ExprPtr bind_default(const CatalogObject& table, const TableColumn& column, const Environment& environment);

// The query has a row for each row that is changed or added: these columns, then one for each of the table's, and
// those of row lineage if it has them.
struct BoundChange {
  static constexpr std::size_t kAction = 0;     // an ast::MergeClause::Action
  static constexpr std::size_t kRowId = 1;      // NULL for an insert
  static constexpr std::size_t kAmbiguous = 2;  // whether several source rows met this row, and not all to delete it
  static constexpr std::size_t kFirstValue = 3;

  QueryPtr query;
  std::vector<bool> is_updated;               // by column; the values of the others count only in inserts
  std::shared_ptr<const iceberg::Scan> scan;  // of an Iceberg table: it knows the files by their numbers in row ids
};

BoundChange bind_change(const ast::Update& update, const Environment& environment);
BoundChange bind_change(const ast::Delete& removal, const Environment& environment);
BoundChange bind_change(const ast::Merge& merge, const Environment& environment);

}  // namespace tarn::plan
