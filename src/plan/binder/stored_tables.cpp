#include "plan/binder/stored_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/cast.h"
#include "plan/binder/iceberg_tables.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/names.h"
#include "sql/parser.h"

namespace tarn::plan {

Sources bind_stored_table(Binder& binder, const CatalogObject& table) {
  if (table.iceberg() != nullptr) return bind_iceberg_table(binder, table);
  if (table.as<TableDefinition>().is_received) return bind_received_table(binder, table);
  TableRelation relation{table_storage_name(table.id)};
  ScopeTable visible;
  for (const TableColumn& column : table.as<TableDefinition>().columns) {
    visible.columns.push_back(binder.new_column(column.name, column.type));
    relation.columns.emplace_back(id_of(visible.columns.back()), column.storage_name());
    relation.types.push_back(column.type);
  }
  visible.columns.push_back(binder.new_column({}, SqlType::number(18, 0)));
  visible.columns.back().hidden = true;
  relation.row_id = id_of(visible.columns.back());
  return Sources::of(std::make_shared<Relation>(std::move(relation)), std::move(visible));
}

ExprPtr assignable(const ExprPtr& value, const TableColumn& column, const Settings& settings) {
  // A cast would store the text as a string, where JSON was surely meant.
  const bool is_json_text = column.type.is_semi_structured() && value->type.is(TypeId::Text);
  if (is_json_text || !can_cast(value->type, column.type)) {
    throw SqlError(
        {2023, "22000"},
        fmt::format("Expression type does not match column data type, expecting {} but got {} for column {}.{}",
                    column.type.sql(), value->type.sql(), column.name.sql(),
                    is_json_text ? " Use PARSE_JSON or TO_VARIANT." : ""));
  }
  return cast(value, column.type, settings);
}

ExprPtr bind_default(Binder& binder, const CatalogObject& table, const TableColumn& column) {
  const Settings& settings = binder.settings();
  if (column.identity)
    return cast(next_value(binder, *binder.environment.snapshot->get(*column.identity)), column.type, settings);
  if (column.default_expression.empty()) return null_of(column.type);
  const Inside within(binder.environment, table);
  try {
    const ExprPtr value = bind_plain(binder, *parse_expression(column.default_expression), {}, "a DEFAULT");
    if (value->has_column) throw errors::misplaced("subquery", "a DEFAULT");
    return assignable(value, column, settings);
  } catch (const SqlError& error) {
    throw SqlError(error.kind(), fmt::format("In the DEFAULT of column '{}': {}", column.name.sql(), error.what()));
  }
}

ExprPtr bind_default(const CatalogObject& table, const TableColumn& column, const Environment& environment) {
  Binder binder(environment);
  return bind_default(binder, table, column);
}

ExprPtr bind_value(Binder& binder, const CatalogObject& table, const TableColumn& column, const ast::ExprPtr& written,
                   const Scope& scope) {
  if (!written) return bind_default(binder, table, column);
  const ExprPtr value = bind_plain(binder, *written, scope, "a column's value");
  return at(written->span, [&] { return assignable(value, column, binder.settings()); });
}

std::vector<std::size_t> positions_of(const CatalogObject& table, const std::vector<ast::ColumnName>& names) {
  const std::vector<TableColumn>& columns = table.as<TableDefinition>().columns;
  std::vector<std::size_t> positions(names.empty() ? columns.size() : 0);
  std::iota(positions.begin(), positions.end(), 0);
  for (const auto& [name, span] : names) {
    const TableColumn* column = table.as<TableDefinition>().find_column(name);
    if (column == nullptr) throw errors::invalid_identifier(name.sql()).at(span);
    const auto position = static_cast<std::size_t>(column - columns.data());
    if (std::ranges::contains(positions, position)) {
      throw errors::duplicate_column(name, span);
    }
    positions.push_back(position);
  }
  return positions;
}

void check_value_count(std::size_t columns, std::size_t values) {
  if (columns == values) return;
  throw SqlError({2020, "21S01"},
                 fmt::format("Insert value list does not match column list expecting {} but got {}", columns, values));
}

ObjectPtr writable_table(const ObjectName& name, SourceSpan span, const Environment& environment) {
  ObjectPtr table = at(span, [&] { return Names(environment).require_relation(name); });
  const IcebergLink* link = table->iceberg();
  if (link != nullptr ? link->source <= IcebergLink::Source::Rest : table->has_rows_in_engine()) return table;
  throw SqlError(errors::kUnsupported,
                 fmt::format("{} '{}' is read-only.", kind_name(table->kind()), table->name.sql()), span);
}

ObjectPtr writable_table(const ast::TableRef& table, const Environment& environment) {
  return writable_table(std::get<ast::NamedTable>(table.node).name, table.span, environment);
}

QueryPtr bind_all_rows(const CatalogObject& table, const Environment& environment) {
  Binder binder(environment);
  environment.rights->require(Privilege::Select, table);
  const Sources rows = bind_table_or_view(binder, table);
  std::vector<NamedColumn> columns = Scope{&rows}.star({});
  if (table.kind() == ObjectKind::ExternalTable && columns.size() > 1) columns.erase(columns.begin());
  return std::make_shared<Query>(select_of(rows.relation, columns));
}

}  // namespace tarn::plan
