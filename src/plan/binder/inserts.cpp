// INSERT and CREATE TABLE AS, as queries that give whole rows of the table.
#include <algorithm>

#include "plan/binder/stored_tables.h"

namespace tarn::plan {
namespace {

// Gives `rows`, whose columns go to these positions, the table's other columns and its types.
QueryPtr as_whole_rows(Binder& binder, const CatalogObject& table, const QueryPtr& rows,
                       const std::vector<std::size_t>& positions) {
  check_value_count(positions.size(), rows->columns.size());
  return project(binder, rows, [&](const std::vector<NamedColumn>& given) {
    std::vector<NamedColumn> whole;
    for (const TableColumn& column : table.as<TableDefinition>().columns) {
      const auto source = std::ranges::find(positions, whole.size());
      whole.push_back({column.name, source == positions.end() ? bind_default(binder, table, column)
                                                              : assignable(given[source - positions.begin()].expr,
                                                                           column, binder.settings())});
    }
    return whole;
  });
}

// Each value goes straight to its column's type, not first to a type that the rows have in common.
QueryPtr bind_value_rows(Binder& binder, const CatalogObject& table, const std::vector<ast::Exprs>& rows,
                         const std::vector<std::size_t>& positions) {
  const std::vector<TableColumn>& columns = table.as<TableDefinition>().columns;
  Values values;
  for (const ast::Exprs& written : rows) {
    check_value_count(positions.size(), written.size());
    Exprs& row = values.rows.emplace_back();
    for (std::size_t i = 0; i < written.size(); ++i)
      row.push_back(bind_value(binder, table, columns[positions[i]], written[i], {}));
  }
  Query query{.body = std::move(values)};
  for (const std::size_t position : positions)
    query.columns.push_back({columns[position].name, columns[position].type});
  return std::make_shared<Query>(std::move(query));
}

}  // namespace

QueryPtr bind_insert(const ast::Insert& insert, const Environment& environment) {
  Binder binder(environment);
  const ObjectPtr table = writable_table(*insert.table, environment);
  environment.rights->require(Privilege::Insert, *table);
  if (insert.overwrite) environment.rights->require(Privilege::Delete, *table);
  const std::vector<std::size_t> positions = positions_of(*table, insert.columns);
  const QueryPtr rows =
      insert.query ? bind(binder, *insert.query, nullptr) : bind_value_rows(binder, *table, insert.rows, positions);
  return as_whole_rows(binder, *table, rows, positions);
}

QueryPtr bind_rows_for(const CatalogObject& table, const ast::Query& query, const Environment& environment) {
  Binder binder(environment);
  return as_whole_rows(binder, table, bind(binder, query, nullptr), positions_of(table, {}));
}

}  // namespace tarn::plan
