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
namespace {

ExprPtr next_value(Binder& binder, const CatalogObject& sequence) {
  const auto body = [definition = sequence.as<SequenceDefinition>(),
                     counter = binder.environment.catalog.sequence_counter(sequence)](
                        std::span<const ColumnView>, std::size_t rows, ColumnWriter& out) {
    const Int128 drawn = counter->fetch_add(static_cast<std::int64_t>(rows));
    for (std::size_t row = 0; row < rows; ++row) {
      const Int128 value = definition.start + (drawn + row) * definition.step;
      if (!fits_int64(value)) throw SqlError(errors::kNumberOutOfRange, "The sequence has run out of 64-bit values.");
      out.set_integer(row, value);
    }
  };
  return kernel_call(SqlType::number(), fmt::format("next value {}", binder.next_serial++),
                     {.body = body, .is_volatile = true}, {});
}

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

ExprPtr bind_next_value(Binder& binder, const ObjectName& name) {
  if (name.parts.size() < 2 || name.last().text() != "NEXTVAL") return nullptr;
  const ObjectName sequence_name{{name.parts.begin(), name.parts.end() - 1}};
  const ObjectPtr sequence = Names(binder.environment).find(ObjectKind::Sequence, sequence_name);
  if (!sequence) return nullptr;
  binder.environment.rights->require(Privilege::Usage, *sequence);
  return next_value(binder, *sequence);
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
      throw SqlError({2025, "42S21"}, fmt::format("duplicate column name '{}'", name.text()), span);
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

QueryPtr bind_all_rows(const CatalogObject& table, const Environment& environment) {
  Binder binder(environment);
  environment.rights->require(Privilege::Select, table);
  const Sources rows = bind_table_or_view(binder, table);
  std::vector<NamedColumn> columns = Scope{&rows}.star({});
  if (table.kind() == ObjectKind::ExternalTable && columns.size() > 1) columns.erase(columns.begin());
  return std::make_shared<Query>(select_of(rows.relation, columns));
}

}  // namespace tarn::plan
