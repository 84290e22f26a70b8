// SHOW COLUMNS, and the keys that columns make up.
#include <fmt/format.h>

#include <algorithm>

#include "commands/ddl.h"
#include "commands/results.h"
#include "commands/show.h"
#include "plan/information_schema/views.h"
#include "plan/names.h"

namespace tarn {
namespace {

using Which = ast::ShowColumns::Which;

std::vector<ObjectPtr> relations_of(const Command& command, const ast::ShowColumns& statement) {
  if (!statement.table) {
    return listed_objects(command, kRelationKinds,
                          {.scope = statement.filter.scope, .scope_name = statement.filter.scope_name});
  }
  const ObjectPtr relation = plan::Names(command.environment).find(ObjectKind::Table, statement.table->name);
  return {relation ? relation : find_target(command, *statement.table, command.snapshot())};
}

// Written by hand, because Snowflake's members are not in the order of their keys.
std::string type_json(const SqlType& type, bool nullable) {
  const std::string name = type.is(TypeId::Number)  ? "FIXED"
                           : type.is(TypeId::Float) ? "REAL"
                           : type.is(TypeId::Text)  ? "TEXT"
                                                    : type.name();
  if (type.is(TypeId::Text) || type.is(TypeId::Binary)) {
    const std::uint32_t bytes = type.is(TypeId::Binary)
                                    ? type.length
                                    : std::min(type.length * 4, std::max(type.length, SqlType::kDefaultTextLength));
    return fmt::format(R"({{"type":"{}","length":{},"byteLength":{},"nullable":{},"fixed":{}}})", name, type.length,
                       bytes, nullable, type.is(TypeId::Binary));
  }
  if (type.is(TypeId::Number) || type.is(TypeId::Time) || type.is_timestamp()) {
    return fmt::format(R"({{"type":"{}","precision":{},"scale":{},"nullable":{}}})", name, type.precision, type.scale,
                       nullable);
  }
  return fmt::format(R"({{"type":"{}","nullable":{}}})", name, nullable);
}

RowSourcePtr show_columns(const Command& command, const std::vector<ObjectPtr>& relations,
                          const ast::ShowFilter& filter) {
  std::vector<Row> rows;
  for (const ObjectPtr& relation : relations) {
    const std::vector<Identifier> name = command.snapshot().full_name(*relation).parts;
    for (const auto& column : plan::described_columns(relation, command.environment)) {
      if (!name_passes(filter, column.name.text())) continue;
      rows.push_back({text(name[2].text()), text(name[1].text()), text(column.name.text()),
                      text(type_json(column.type, !column.not_null)), true_or_false(!column.not_null),
                      text(column.default_expression), text(column.expression.empty() ? "COLUMN" : "VIRTUAL_COLUMN"),
                      text(column.expression), text(column.comment), text(name[0].text()),
                      text(column.identity ? identity_text(*column.identity) : ""), Value()});
    }
  }
  return fixed_rows(
      text_columns({"table_name", "schema_name", "column_name", "data_type", "null?", "default", "kind", "expression",
                    "comment", "database_name", "autoincrement", "schema_evolution_record"}),
      std::move(rows));
}

std::vector<Identifier> key_columns(const CatalogObject& relation, bool primary) {
  std::vector<Identifier> names;
  const auto collect = [&](const auto& columns) {
    for (const auto& column : columns) {
      if (primary ? column.primary_key : column.unique) names.push_back(column.name);
    }
  };
  if (const auto* table = std::get_if<TableDefinition>(&relation.definition)) collect(table->columns);
  if (const auto* table = std::get_if<ExternalTableDefinition>(&relation.definition)) collect(table->columns);
  return names;
}

// All are text but two.
std::vector<ColumnInfo> key_headings(std::initializer_list<std::string_view> names) {
  std::vector<ColumnInfo> headings = text_columns(names);
  std::ranges::find(headings, "created_on", &ColumnInfo::name)->type = kShownTime;
  std::ranges::find(headings, "key_sequence", &ColumnInfo::name)->type = SqlType::number();
  return headings;
}

// Clients gather a key's columns by the constraint's name, so each key has its own.
RowSourcePtr show_keys(const Command& command, const std::vector<ObjectPtr>& relations, bool primary) {
  std::vector<Row> rows;
  for (const ObjectPtr& relation : relations) {
    const std::vector<Identifier> name = command.snapshot().full_name(*relation).parts;
    int position = 0;
    for (const Identifier& column : key_columns(*relation, primary)) {
      ++position;
      rows.push_back({shown_time(relation->created_nanos), text(name[0].text()), text(name[1].text()),
                      text(name[2].text()), text(column.text()), integer(primary ? position : 1),
                      text(fmt::format("SYS_CONSTRAINT_{}_{}", relation->id, primary ? 0 : position)),
                      true_or_false(false), Value()});
    }
  }
  return fixed_rows(key_headings({"created_on", "database_name", "schema_name", "table_name", "column_name",
                                  "key_sequence", "constraint_name", "rely", "comment"}),
                    std::move(rows));
}

// The catalog keeps none.
RowSourcePtr show_foreign_keys() {
  return fixed_rows(
      key_headings({"created_on", "pk_database_name", "pk_schema_name", "pk_table_name", "pk_column_name",
                    "fk_database_name", "fk_schema_name", "fk_table_name", "fk_column_name", "key_sequence",
                    "update_rule", "delete_rule", "fk_name", "pk_name", "deferrability", "rely", "comment"}),
      {});
}

}  // namespace

std::string identity_text(const SequenceDefinition& identity) {
  return fmt::format("IDENTITY START {} INCREMENT {} NOORDER", identity.start, identity.step);
}

RowSourcePtr run(Command& command, const ast::ShowColumns& statement) {
  const std::vector<ObjectPtr> relations = relations_of(command, statement);
  if (statement.which == Which::All) return show_columns(command, relations, statement.filter);
  if (statement.which == Which::ImportedKeys) return show_foreign_keys();
  return show_keys(command, relations, statement.which == Which::PrimaryKeys);
}

}  // namespace tarn
