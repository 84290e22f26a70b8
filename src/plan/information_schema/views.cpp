#include "plan/information_schema/views.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/catalog_tables.h"
#include "plan/catalog_contents.h"
#include "plan/information_schema/view_layouts.h"
#include "plan/names.h"

namespace tarn::plan {
namespace {

using information_schema::DescribedColumn;
using information_schema::Subject;
using information_schema::view_layouts;
using information_schema::ViewColumn;

constexpr std::string_view kSchemaName = "INFORMATION_SCHEMA";

// INFORMATION_SCHEMA lists itself and its views.
std::vector<Subject> builtin_objects(ObjectId database, ObjectKind kind, const SnapshotPtr& snapshot) {
  const auto schema = std::make_shared<CatalogObject>(
      CatalogObject{.parent = database, .name = Identifier::quoted(kSchemaName), .definition = SchemaDefinition()});
  if (kind == ObjectKind::Schema) return {{snapshot, schema, snapshot->full_name(*schema), true}};
  if (kind != ObjectKind::View) return {};
  const auto view = std::make_shared<CatalogObject>(CatalogObject{.definition = ViewDefinition()});
  std::vector<Subject> views;
  for (const auto& [name, layout] : view_layouts()) {
    views.push_back({snapshot, view, snapshot->full_name(*schema), true});
    views.back().full_name.parts.push_back(Identifier::quoted(name));
  }
  return views;
}

std::vector<ObjectId> parents_of(ObjectKind kind, ObjectId database, const Environment& environment) {
  if (kind == ObjectKind::Database) return {kAccountId};
  if (kind == ObjectKind::Schema) return {database};
  std::vector<ObjectId> schemas;
  for (const ObjectPtr& schema : visible_children(database, ObjectKind::Schema, environment)) {
    schemas.push_back(schema->id);
  }
  return schemas;
}

std::vector<Subject> objects_of(const std::vector<ObjectKind>& kinds, ObjectId database,
                                const Environment& environment) {
  const SnapshotPtr& snapshot = environment.snapshot;
  std::vector<Subject> subjects;
  for (const ObjectKind kind : kinds) {
    std::ranges::move(builtin_objects(database, kind, snapshot), std::back_inserter(subjects));
    for (const ObjectId parent : parents_of(kind, database, environment)) {
      for (const ObjectPtr& object : visible_children(parent, kind, environment)) {
        subjects.push_back(
            {snapshot, without_hidden_text(object, *environment.session_rights), snapshot->full_name(*object)});
      }
    }
  }
  return subjects;
}

// On the session's connection, so that its open transaction counts.
Value count_rows(ObjectId table, const Environment& environment) {
  const Program program{.sql = "SELECT CAST(count(*) AS DECIMAL(18)) FROM " + table_storage_name(table),
                        .columns = {{"", kCounterType}}};
  ScanLog log;
  return environment.connection.run(program, log, environment.activity)->rows().at(0).at(0);
}

std::vector<DescribedColumn> columns_of(const Subject& relation, const Environment& environment) {
  const CatalogObject& object = *relation.object;
  std::vector<DescribedColumn> columns;
  if (relation.is_builtin) {
    for (const ViewColumn& column : view_layouts().at(relation.full_name.last().text()).columns) {
      columns.push_back({Identifier::quoted(column.name), column.type});
    }
  } else if (const auto* table = std::get_if<TableDefinition>(&object.definition)) {
    for (const TableColumn& column : table->columns) {
      columns.push_back({column.name, column.type, column.not_null, column.comment, column.default_expression});
      if (column.identity) columns.back().identity = relation.snapshot->get(*column.identity)->as<SequenceDefinition>();
    }
  } else if (const auto* external = std::get_if<ExternalTableDefinition>(&object.definition)) {
    columns.push_back({Identifier::quoted("VALUE"), SqlType::variant(), false, "The value of this row"});
    for (const ExternalColumn& column : external->columns) {
      columns.push_back({.name = column.name,
                         .type = column.type,
                         .not_null = column.not_null,
                         .comment = column.comment,
                         .expression = column.expression,
                         .kind = column.partition_index ? "PARTITION_COLUMN" : "VIRTUAL_COLUMN"});
    }
  } else if (is_view(object.kind())) {
    const std::vector<ViewDefinition::Column>& declared = object.as<ViewDefinition>().columns;
    for (const OutputColumn& column : view_columns(object, environment)) {
      columns.push_back({column.name, column.type, false, declared.empty() ? "" : declared[columns.size()].comment});
    }
  }
  return columns;
}

std::vector<Subject> one_per_column(const std::vector<Subject>& relations, const Environment& environment) {
  std::vector<Subject> subjects;
  for (const Subject& relation : relations) {
    std::size_t position = 0;
    for (DescribedColumn& column : columns_of(relation, environment)) {
      column.position = ++position;
      subjects.emplace_back(relation).column = std::move(column);
    }
  }
  return subjects;
}

std::vector<Subject> subjects_of(const std::string& view, ObjectId database, const Environment& environment) {
  if (only_types_are_wanted()) return {};
  std::vector<Subject> subjects = objects_of(view_layouts().at(view).kinds, database, environment);
  if (view == "COLUMNS") return one_per_column(subjects, environment);
  for (Subject& subject : subjects) {
    if (subject.object->has_rows_in_engine()) subject.row_count = count_rows(subject.object->id, environment);
    if (const IcebergLink* link = subject.object->iceberg(); link != nullptr && link->row_count)
      subject.row_count = Value::of_integer(*link->row_count);
  }
  return subjects;
}

}  // namespace

std::vector<DescribedColumn> described_columns(const ObjectPtr& relation, const Environment& environment) {
  return columns_of({environment.snapshot, relation}, environment);
}

RowSourcePtr information_schema_view(const ObjectName& name, const Environment& environment) {
  if (name.parts.size() < 2) return nullptr;
  const ObjectName schema{{name.parts.begin(), name.parts.end() - 1}};
  if (schema.last().text() != kSchemaName) return nullptr;
  const ObjectId database = Names(environment).parent_of(ObjectKind::Schema, schema);
  const auto layout = view_layouts().find(name.last().text());
  if (layout == view_layouts().end()) {
    throw errors::unsupported(fmt::format("the view {}.{}", kSchemaName, name.last().sql()));
  }
  const auto subjects = std::make_shared<const std::vector<Subject>>(subjects_of(layout->first, database, environment));
  std::vector<ComputedColumn> columns;
  for (const ViewColumn& column : layout->second.columns) {
    columns.push_back(
        {column.name, column.type, [subjects, &column](std::size_t row) { return column.value((*subjects)[row]); }});
  }
  return computed_rows(subjects->size(), std::move(columns));
}

}  // namespace tarn::plan
