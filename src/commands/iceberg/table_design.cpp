#include "commands/iceberg/table_design.h"

#include <algorithm>

#include "catalog/iceberg/parameters.h"
#include "commands/column_template.h"
#include "commands/ddl.h"
#include "commands/iceberg/fields.h"
#include "iceberg/row_shredder.h"
#include "plan/bind_changes.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/iceberg_access.h"
#include "plan/iceberg_definition.h"

namespace tarn {
namespace {

struct Layout {
  std::vector<ast::ColumnDefinition> columns;
  iceberg::Fields types;  // of each
  std::vector<ast::PartitionTerm> partition_by;
  std::optional<int> version;
};

Layout layout_of_model(const Command& command, const CatalogObject& model) {
  Layout layout;
  const iceberg::MetadataPtr metadata =
      model.iceberg() != nullptr && model.iceberg()->source != IcebergLink::Source::Delta
          ? plan::open_iceberg_table(model, command.environment).metadata
          : nullptr;
  const std::vector<TableColumn>& columns = model.as<TableDefinition>().columns;
  for (const TableColumn& column : columns) {
    layout.types.push_back(metadata ? metadata->schema().fields.at(layout.types.size())
                                    : field_of_sql_type(column.type, column.name.text()));
    layout.types.back().initial_default = layout.types.back().write_default = "";
    layout.columns.push_back({.name = Identifier::quoted(column.name.text()),
                              .not_null = column.not_null,
                              .primary_key = column.primary_key,
                              .unique = column.unique,
                              .comment = column.comment,
                              .default_source = column.default_expression});
  }
  if (!metadata) return layout;
  layout.version = std::max(metadata->format_version, 2);
  for (const iceberg::PartitionField& field : metadata->spec(metadata->default_spec_id).fields) {
    const auto source = std::ranges::find(columns, field.source_id, &TableColumn::number);
    if (source != columns.end() && field.transform.name != iceberg::Transform::Name::Void)
      layout.partition_by.push_back({source->name, field.transform.text});
  }
  return layout;
}

// What the list of columns leaves out comes from the query.
Layout declared_layout(Command& command, const ast::CreateTable& statement) {
  Layout layout{statement.template_query ? columns_from_template(command, statement.template_query, std::nullopt)
                                         : statement.columns};
  std::vector<ast::ColumnDefinition>& columns = layout.columns;
  const plan::QueryPtr query = statement.query ? bind_current(command, *statement.query) : nullptr;
  if (query && !columns.empty() && columns.size() != query->columns.size()) {
    throw SqlError(errors::kInvalidQuery, fmt::format("The table has {} columns, but its query has {}.", columns.size(),
                                                      query->columns.size()));
  }
  if (query) columns.resize(query->columns.size(), {.span = statement.query->span});
  for (std::size_t i = 0; i < columns.size(); ++i) {
    ast::ColumnDefinition& column = columns[i];
    if (column.name.empty()) column.name = Identifier::quoted(query->columns[i].name.text());
    try {
      layout.types.push_back(
          !column.type_source.empty()
              ? field_of_declared_type(column.type_source)
              : field_of_sql_type(query ? query->columns[i].type : column.type.type, column.name.text()));
    } catch (const SqlError& error) {
      throw error.at(column.span);
    }
  }
  return layout;
}

iceberg::Schema schema_of(const Command& command, const CatalogObject& draft, const Layout& layout) {
  iceberg::Schema schema;
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    const ast::ColumnDefinition& column = layout.columns[i];
    iceberg::Field field = field_for(column, layout.types[i], lowers_names(draft, command.snapshot()));
    if (iceberg::field_named(schema.fields, field.name) != nullptr)
      throw errors::duplicate_column(column.name, column.span);
    const std::string constant = constant_default(command, draft, field, column.default_source);
    if (layout.version >= 3) field.write_default = constant;
    schema.fields.push_back(std::move(field));
  }
  int last_id = 0;
  iceberg::assign_ids(schema.fields, last_id);
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    if (layout.columns[i].primary_key) schema.identifier_ids.push_back(schema.fields[i].id);
  }
  schema.check(*layout.version);
  const iceberg::RowShredder can_be_written(schema.fields);
  return schema;
}

}  // namespace

TableDesign design_table(Command& command, const ast::CreateTable& statement, CatalogObject& draft,
                         std::optional<int> version) {
  const std::optional<ast::Target>& named_model = statement.clone ? statement.clone : statement.like;
  const ObjectPtr model = named_model ? find_target(command, *named_model, command.snapshot()) : nullptr;
  if (model && !holds_rows(model->kind()))
    throw errors::unsupported("LIKE or CLONE of an external table").at(named_model->span);
  if (model) command.rights().require(Privilege::Select, *model);
  Layout layout = model ? layout_of_model(command, *model) : declared_layout(command, statement);
  if (layout.columns.empty()) throw SqlError(errors::kInvalidQuery, "A table needs at least one column.");
  if (!statement.partition_by.empty()) layout.partition_by = statement.partition_by;
  layout.version = version.value_or(
      layout.version.value_or(std::stoi(inherited_value(draft, "ICEBERG_VERSION_DEFAULT", command.snapshot()))));

  const iceberg::Schema schema = schema_of(command, draft, layout);
  auto& table = draft.as<TableDefinition>();
  plan::follow_schema(table, schema);
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    table.columns[i].unique = layout.columns[i].unique;
    if (!table.columns[i].has_iceberg_default) table.columns[i].default_expression = layout.columns[i].default_source;
  }
  iceberg::PartitionSpec spec;
  for (const ast::PartitionTerm& term : layout.partition_by) {
    spec.fields.push_back(partition_field_for(term, table, schema));
    spec.fields.back().id = iceberg::PartitionSpec::kBeforeFirstFieldId + static_cast<int>(spec.fields.size());
  }
  if (!spec.fields.empty() && table.properties.contains("CLUSTER_BY"))
    throw errors::unsupported("CLUSTER BY on an Iceberg table that is partitioned");
  iceberg::Properties properties = {{"format-version", std::to_string(*layout.version)}};
  if (!draft.comment.empty()) properties["comment"] = draft.comment;

  TableDesign design{{{"schema", schema.json()}, {"partition-spec", spec.json()}, {"properties", properties}}};
  if (statement.clone) design.rows = plan::bind_all_rows(*model, command.environment);
  if (statement.query) design.rows = plan::bind_rows_for(draft, *statement.query, command.environment);
  design.is_ordered = statement.query && !statement.query->order_by.empty();
  return design;
}

}  // namespace tarn
