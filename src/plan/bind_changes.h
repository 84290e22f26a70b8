// Statements that change rows, as queries that compute the change. Whatever can fail is in the query, so that
// applying its result cannot, and a failed statement leaves an open transaction as it was.
#pragma once

#include "plan/bind.h"
#include "sql/ast_dml.h"

namespace tarn::plan {

// Throws SqlError unless it is an ordinary table.
ObjectPtr writable_table(const ObjectName& name, SourceSpan span, const Environment& environment);
ObjectPtr writable_table(const ast::TableRef& table, const Environment& environment);

// Each of these gives whole rows of the table.
QueryPtr bind_insert(const ast::Insert& insert, const Environment& environment);
QueryPtr bind_rows_for(const CatalogObject& table, const ast::Query& query, const Environment& environment);
QueryPtr bind_all_rows(const CatalogObject& table, const Environment& environment);

// What a column gets when no value is given. `table` need not be stored yet, unless the column is an identity.
ExprPtr bind_default(const CatalogObject& table, const TableColumn& column, const Environment& environment);

// The query has a row for each row that is changed or added: these columns, then one for each of the table's.
struct BoundChange {
  static constexpr std::size_t kAction = 0;     // an ast::MergeClause::Action
  static constexpr std::size_t kRowId = 1;      // NULL for an insert
  static constexpr std::size_t kAmbiguous = 2;  // whether several source rows met this row, and not all to delete it
  static constexpr std::size_t kFirstValue = 3;

  QueryPtr query;
  std::vector<bool> is_updated;  // by column; the values of the others count only in inserts
};

BoundChange bind_change(const ast::Update& update, const Environment& environment);
BoundChange bind_change(const ast::Delete& removal, const Environment& environment);
BoundChange bind_change(const ast::Merge& merge, const Environment& environment);

}  // namespace tarn::plan
