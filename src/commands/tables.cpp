// CREATE TABLE, and changes to a table's columns.
#include "commands/tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/column_buffer.h"
#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "commands/column_template.h"
#include "commands/ddl.h"
#include "commands/iceberg/columns.h"
#include "commands/iceberg/create_table.h"
#include "commands/iceberg/options.h"
#include "commands/results.h"
#include "commands/stored_rows.h"
#include "commands/table_locks.h"
#include "commands/table_stage.h"
#include "commands/transactions.h"
#include "commands/trino/placement.h"
#include "plan/bind_changes.h"
#include "plan/coercion.h"
#include "plan/errors.h"

namespace tarn {
namespace {

// By column number. They become objects once the table has its id.
using Identities = std::map<std::int64_t, SequenceDefinition>;

SqlError invalid(const std::string& message, std::optional<SourceSpan> span = {}) {
  return {errors::kInvalidQuery, message, span};
}

bool has_column(const TableDefinition& table, const Identifier& name) {
  return std::ranges::contains(table.columns, name, &TableColumn::name);
}

void check_name_is_free(const TableDefinition& table, const Identifier& name) {
  if (has_column(table, name)) throw errors::duplicate_column(name);
}

auto require_column(TableDefinition& table, const Identifier& name) {
  if (!has_column(table, name)) throw errors::invalid_identifier(name.sql());
  return std::ranges::find(table.columns, name, &TableColumn::name);
}

TableColumn& add_column(const Command& command, CatalogObject& object, const ast::ColumnDefinition& written,
                        Identities& identities) {
  auto& table = object.as<TableDefinition>();
  try {
    check_name_is_free(table, written.name);
    if (written.expression) throw errors::unsupported("virtual columns in an ordinary table");
    if (written.type.type.is(TypeId::Null)) throw invalid(fmt::format("Column {} needs a type.", written.name.sql()));
    TableColumn column{written.name,
                       plan::bind_type(written.type, command.settings()),
                       written.not_null || written.primary_key,
                       written.primary_key,
                       written.unique,
                       written.comment,
                       written.default_source};
    column.number = table.next_column_number++;
    plan::bind_default(object, column, command.environment);
    if (const auto& identity = written.identity) {
      if (!column.type.is_numeric() || identity->step == 0 || written.default_value) {
        throw invalid("AUTOINCREMENT needs a numeric column with no DEFAULT, and a step that is not 0.");
      }
      identities[column.number] = {identity->start, identity->step};
    }
    return table.columns.emplace_back(std::move(column));
  } catch (const SqlError& error) {
    throw error.at(written.span);
  }
}

void create_identities(CatalogTransaction& transaction, CatalogObject& object, const Identities& identities) {
  for (TableColumn& column : object.as<TableDefinition>().columns) {
    if (!identities.contains(column.number)) continue;
    column.identity = transaction
                          .create({.parent = object.id,
                                   .name = Identifier::quoted(column.storage_name()),
                                   .session = object.session,
                                   .definition = identities.at(column.number)})
                          ->id;
  }
}

// For CREATE TABLE ... AS: what the list of columns leaves out comes from the query.
std::vector<ast::ColumnDefinition> columns_of_query(Command& command, const ast::CreateTable& statement) {
  const plan::QueryPtr query =
      bind_current(command, [&] { return plan::bind_query(*statement.query, command.environment); });
  std::vector<ast::ColumnDefinition> columns = statement.columns;
  if (!columns.empty() && columns.size() != query->columns.size()) {
    throw invalid(
        fmt::format("The table has {} columns, but its query has {}.", columns.size(), query->columns.size()));
  }
  columns.resize(query->columns.size(), {.span = statement.query->span});
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].name.empty()) columns[i].name = query->columns[i].name;
    if (columns[i].type.type.is(TypeId::Null)) columns[i].type.type = plan::concrete(query->columns[i].type);
  }
  return columns;
}

// A clone goes on counting where its source is; LIKE starts again.
void copy_definition(const Command& command, const CatalogObject& source, bool is_clone, TableDefinition& table,
                     Identities& identities) {
  if (!source.has_rows_in_engine()) {
    if (is_clone && source.iceberg() == nullptr) throw errors::unsupported("CLONE of a table from a share");
    if (is_clone) throw errors::unsupported("CREATE TABLE ... CLONE of an Iceberg table. Use CREATE ICEBERG TABLE");
    for (const TableColumn& column : source.as<TableDefinition>().columns) {
      table.columns.push_back({column.name, column.type, column.not_null, column.primary_key, column.unique,
                               column.comment, column.default_expression, std::nullopt, table.next_column_number++});
    }
    return;
  }
  const bool transient = table.transient;
  table = source.as<TableDefinition>();
  table.transient = transient;
  table.changes.reset();
  for (TableColumn& column : table.columns) {
    if (!column.identity) continue;
    SequenceDefinition& sequence = identities[column.number];
    sequence = command.snapshot().get(*std::exchange(column.identity, std::nullopt))->as<SequenceDefinition>();
    if (!is_clone) sequence.drawn = 0;
  }
}

std::string column_sql(const TableColumn& column) {
  return column.storage_name() + " " + engine_type_name(column.type);
}

ObjectPtr find_table_of_rows(const Command& command, const ast::Target& target) {
  ObjectPtr table = find_target(command, target, command.snapshot());
  if (table && !holds_rows(table->kind()))
    throw errors::unsupported("this statement on an external table").at(target.span);
  return table;
}

void alter_storage(CatalogTables& tables, const CatalogObject& table, const std::string& clause) {
  for (const std::string& storage : storages_of(table))
    tables.execute(fmt::format("ALTER TABLE {} {}", storage, clause));
}

RowSourcePtr alter_table(Command& command, const ast::Target& target,
                         const std::function<void(CatalogObject&, CatalogTransaction&)>& change) {
  const ObjectPtr table = find_target(command, target, command.snapshot());
  return table && table->kind() == ObjectKind::Table ? alter(command, target, change) : nullptr;
}

void fill_new_column(Command& command, const CatalogObject& object, const TableColumn& column, bool is_identity,
                     CatalogTables& tables) {
  const bool is_empty = count_in_session(command.session, table_storage_name(object.id)) == 0;
  if (is_empty && !is_logged(object)) return;
  const plan::ExprPtr bound = plan::bind_default(object, column, command.environment);
  const Value* value = plan::constant_value(*bound);
  if (is_empty && (is_identity || value == nullptr || value->is_null())) return;
  if (is_identity || value == nullptr) {
    throw errors::unsupported("adding a column whose default is not a constant to a table that has rows");
  }
  if (value->is_null() && column.not_null) {
    throw invalid(
        fmt::format("Non-nullable column '{}' cannot be added to non-empty table '{}' unless it has a non-null "
                    "default value.",
                    column.name.text(), object.name.text()));
  }
  if (value->is_null()) return;
  for (const std::string& storage : storages_of(object))
    tables.execute(fmt::format("UPDATE {} SET {} = tarn_constant(0)", storage, column.storage_name()),
                   {{column.type, *value}});
}

void change_type(SessionState& session, const CatalogObject& table, TableColumn& column, const SqlType& type,
                 CatalogTables& tables) {
  const SqlType& old = column.type;
  const auto refuse = [&](std::string_view reason) {
    return SqlError({2108, "22000"}, fmt::format("cannot change column {} from type {} to {} because {}.",
                                                 column.name.sql(), old.sql(), type.sql(), reason));
  };
  if (type.id != old.id || type.scale != old.scale || type.length < old.length || type.structure != old.structure) {
    throw refuse("only a precision can change, or a length grow");
  }
  if (type.precision < old.precision) {
    for (const std::string& storage : storages_of(table)) {
      const std::string too_large =
          fmt::format("{} WHERE abs({}) > CAST('{}' AS {})", storage, column.storage_name(),
                      format_decimal({power_of_ten(type.precision) - 1, type.scale}), engine_type_name(old));
      if (count_in_session(session, too_large) > 0)
        throw refuse(storage == table_storage_name(table.id) ? "some of its values do not fit"
                                                             : "values that a stream has yet to deliver do not fit");
    }
  }
  if (type.physical() != old.physical()) {
    alter_storage(tables, table, fmt::format("ALTER {} TYPE {}", column.storage_name(), engine_type_name(type)));
  }
  column.type = type;
}

void drop_default(TableColumn& column, CatalogTransaction& transaction) {
  if (column.identity) transaction.drop(*column.identity);
  column.identity.reset();
  column.default_expression.clear();
}

}  // namespace

SqlError null_in_column(const TableColumn& column) {
  return {{100072, "22000"}, fmt::format("NULL result in a non-nullable column: {}", column.name.sql())};
}

void check_not_null(const TableDefinition& table, const RowSource& rows) {
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    for (std::size_t batch = 0; table.columns[i].not_null && batch < rows.batch_count(); ++batch) {
      ColumnBuffer values(table.columns[i].type.physical(), rows.batch_rows(batch));
      rows.read(batch, i, values.writer());
      if (values.view().validity != nullptr) throw null_in_column(table.columns[i]);
    }
  }
}

bool apply_history_option(TableDefinition& table, const Option& option) {
  if (option.name == "DATA_RETENTION_TIME_IN_DAYS" || option.name == "MAX_DATA_EXTENSION_TIME_IN_DAYS") {
    table.properties[option.name] = std::to_string(option.as_integer(0, 90));
  } else if (option.name != "CHANGE_TRACKING") {
    return false;
  } else if (option.as_bool()) {
    table.properties[option.name] = "true";
  } else if (table.changes && table.changes->is_logged) {
    throw errors::unsupported("CHANGE_TRACKING = FALSE on a table that has streams. Drop them first").at(option.span);
  } else {
    table.properties.erase(option.name);
  }
  return true;
}

void apply_options(TableDefinition& table, const Options& options) {
  if (table.iceberg) return apply_iceberg_options(table, options);
  for (const Option& option : options) {
    if (option.name == "CLUSTER_BY") {
      table.properties[option.name] = option.as_string();
    } else if (!apply_history_option(table, option) && !is_table_stage_option(option)) {
      throw errors::unknown_option(option.name, "TABLE").at(option.span);
    }
  }
}

RowSourcePtr run(Command& command, const ast::CreateTable& statement) {
  if (statement.head.kind == ObjectKind::IcebergTable) return create_iceberg_table(command, statement);
  if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter)
    throw errors::unsupported("CREATE OR ALTER TABLE");
  CatalogObject draft = draft_of(command, statement.head, TableDefinition{statement.head.transient});
  if (RowSourcePtr skipped = skip_creation(command.snapshot(), statement.head, draft)) return skipped;
  auto& table = draft.as<TableDefinition>();
  Identities identities;
  RowSourcePtr rows;
  std::optional<ObjectId> model_id;
  if (const auto& model = statement.clone ? statement.clone : statement.like) {
    const ObjectPtr source = find_table_of_rows(command, *model);
    model_id = source->id;
    command.rights().require(Privilege::Select, *source);
    copy_definition(command, *source, statement.clone.has_value(), table, identities);
    if (statement.clone) rows = run_query(command, *plan::bind_all_rows(*source, command.environment));
  } else {
    const std::vector<ast::ColumnDefinition> columns =
        statement.query            ? columns_of_query(command, statement)
        : statement.template_query ? columns_from_template(command, statement.template_query, std::nullopt)
                                   : statement.columns;
    for (const ast::ColumnDefinition& column : columns) add_column(command, draft, column, identities);
  }
  if (table.columns.empty()) throw invalid("A table needs at least one column.");
  apply_options(table, take_comment(draft, statement.options));
  if (statement.query) {
    const auto bind = [&] { return plan::bind_rows_for(draft, *statement.query, command.environment); };
    rows = run_on_warehouse(command, *bind_current(command, bind));
    check_not_null(table, *rows);
  }

  return create(command, statement.head, draft, [&](CatalogTransaction& transaction, CatalogObject created) {
    std::vector<std::string> columns;
    columns.reserve(table.columns.size());
    for (const TableColumn& column : table.columns) columns.push_back(column_sql(column));
    const std::string storage = table_storage_name(created.id);
    transaction.tables().execute(fmt::format("CREATE TABLE {} ({})", storage, join(columns, ", ")));
    if (rows) transaction.tables().execute(fmt::format("INSERT INTO {} FROM tarn_rows(0)", storage), {}, rows);
    set_table_stage(command, transaction, created, model_id.value_or(created.id), statement.options);
    if (identities.empty()) return;
    create_identities(transaction, created, identities);
    transaction.update(std::move(created));
  });
}

RowSourcePtr add_table_columns(Command& command, const ast::AddColumns& statement) {
  if (RowSourcePtr result = alter_iceberg_table(command, statement)) return result;
  const std::scoped_lock no_commits(command.session.lake.table_locks().column_rules);
  return alter_table(command, statement.target, [&](CatalogObject& object, CatalogTransaction& transaction) {
    const auto& table = object.as<TableDefinition>();
    const std::size_t first_new = table.columns.size();
    Identities identities;
    for (const ast::ColumnDefinition& written : statement.columns) {
      if (statement.if_not_exists && has_column(table, written.name)) continue;
      alter_storage(transaction.tables(), object,
                    "ADD COLUMN " + column_sql(add_column(command, object, written, identities)));
    }
    // Afterwards, since the engine cannot alter a table that the transaction has updated.
    for (const TableColumn& column : std::span(table.columns).subspan(first_new)) {
      fill_new_column(command, object, column, identities.contains(column.number), transaction.tables());
    }
    create_identities(transaction, object, identities);
  });
}

RowSourcePtr rename_table_column(Command& command, const ast::RenameColumn& statement) {
  if (RowSourcePtr result = alter_iceberg_table(command, statement)) return result;
  return alter_table(command, statement.target, [&](CatalogObject& object, CatalogTransaction&) {
    auto& table = object.as<TableDefinition>();
    const auto column = require_column(table, statement.from);
    check_name_is_free(table, statement.to);
    column->name = statement.to;
  });
}

RowSourcePtr drop_table_columns(Command& command, const ast::DropColumns& statement) {
  if (RowSourcePtr result = alter_iceberg_table(command, statement)) return result;
  return alter_table(command, statement.target, [&](CatalogObject& object, CatalogTransaction& transaction) {
    auto& table = object.as<TableDefinition>();
    for (const Identifier& name : statement.columns) {
      if (statement.if_exists && !has_column(table, name)) continue;
      const auto column = require_column(table, name);
      if (table.columns.size() == 1) throw invalid("Cannot drop the only column of a table.");
      drop_default(*column, transaction);
      alter_storage(transaction.tables(), object, "DROP COLUMN " + column->storage_name());
      table.columns.erase(column);
    }
  });
}

RowSourcePtr run(Command& command, const ast::AlterColumns& statement) {
  if (RowSourcePtr result = alter_iceberg_table(command, statement)) return result;
  if (!find_table_of_rows(command, statement.target)) return executed();
  const std::scoped_lock no_commits(command.session.lake.table_locks().column_rules);
  return alter_table(command, statement.target, [&](CatalogObject& object, CatalogTransaction& transaction) {
    for (const ast::ColumnChange& change : statement.changes) {
      TableColumn& column = *require_column(object.as<TableDefinition>(), change.column);
      const std::string nulls =
          fmt::format("{} WHERE {} IS NULL", table_storage_name(object.id), column.storage_name());
      if (change.not_null == true && count_in_session(command.session, nulls) > 0)
        throw null_in_column(column).at(change.span);
      column.not_null = change.not_null.value_or(column.not_null);
      column.comment = change.comment.value_or(column.comment);
      if (change.drop_default) drop_default(column, transaction);
      if (change.type)
        change_type(command.session, object, column, plan::bind_type(*change.type, command.settings()),
                    transaction.tables());
    }
  });
}

RowSourcePtr run(Command& command, const ast::SwapTables& statement) {
  if (!find_table_of_rows(command, statement.target)) return executed();
  find_table_of_rows(command, statement.other);
  return alter(command, statement.target, [&](CatalogObject& object, CatalogTransaction& transaction) {
    CatalogObject other = *find_target(command, statement.other, transaction.snapshot());
    command.rights().require(Privilege::Ownership, other);
    if (other.id == object.id) return;
    if (linked_database_of(object.parent, transaction.snapshot()) ||
        linked_database_of(other.parent, transaction.snapshot()))
      throw errors::unsupported("SWAP in a catalog-linked database");
    if (other.session != object.session) throw invalid("A temporary table can be swapped only with another.");
    // Out of the way first, under a name that SQL cannot spell.
    CatalogObject aside = object;
    aside.name = {};
    transaction.update(std::move(aside));
    std::swap(object.name, other.name);
    std::swap(object.parent, other.parent);
    transaction.update(std::move(other));
  });
}

}  // namespace tarn
