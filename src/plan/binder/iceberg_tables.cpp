#include "plan/binder/iceberg_tables.h"

#include <algorithm>

#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "engine/iceberg_scan.h"
#include "plan/bind_changes.h"
#include "plan/coercion.h"
#include "plan/iceberg_access.h"
#include "plan/operators.h"

namespace tarn::plan {
namespace {

constexpr std::string_view kRowIdColumn = "METADATA$ROW_ID";
constexpr std::string_view kSequenceColumn = "METADATA$LAST_UPDATED_SEQUENCE_NUMBER";

// A scan of records, whose fields are the table's columns.
class RecordColumns {
 public:
  RecordColumns(Binder& binder, const CatalogObject& table, FileScan scan)
      : binder_(binder), table_(table.as<TableDefinition>()), relation_{std::move(scan)} {
    record_ = from_scan(ScanColumn::Kind::Field, SqlType::variant());
    relation_.scan.source.format.replace_invalid_characters =
        inherited_value(table, "REPLACE_INVALID_CHARACTERS", *binder.environment.snapshot) == "true";
    columns_.ignores_case =
        table_.iceberg->source == IcebergLink::Source::Rest && table_.iceberg->names == IcebergLink::Names::AsStored;
  }

  ExprPtr from_scan(ScanColumn::Kind kind, const SqlType& type) {
    const NamedColumn column = binder_.new_column({}, type);
    relation_.columns.emplace_back(id_of(column), ScanColumn{kind, {.type = type}});
    return column.expr;
  }

  ExprPtr field(const std::string& name, const SqlType& type) const {
    return cast(subscript(record_, text_constant(name), binder_.settings()), type, binder_.settings());
  }

  void add(const Identifier& name, ExprPtr expr, bool hidden = false) {
    NamedColumn& column = columns_.columns.emplace_back(binder_.new_column(name, expr->type));
    column.hidden = hidden;
    relation_.computed.emplace_back(id_of(column), std::move(expr));
  }

  void add_own_columns(const std::function<std::string(const TableColumn&)>& field_name) {
    for (const TableColumn& column : table_.columns) {
      add(column.name, field(field_name(column), column.type));
      relation_.table_columns.push_back(relation_.computed.back().first);
    }
    // Snowflake's own tables have only exact names.
    if (binder_.settings().strict && table_.iceberg->source == IcebergLink::Source::Managed) return;
    for (std::size_t i = 0; i < table_.columns.size(); ++i) columns_.columns[i].alias = table_.columns[i].alias;
  }

  void add_hidden(const Identifier& name, ExprPtr expr) { columns_.columns.push_back({name, std::move(expr), true}); }

  Sources finish() { return Sources::of(std::make_shared<Relation>(std::move(relation_)), std::move(columns_)); }

 private:
  Binder& binder_;
  const TableDefinition& table_;
  ScanRelation relation_;
  ExprPtr record_;
  ScopeTable columns_;
};

RecordColumns own_columns_of(Binder& binder, const CatalogObject& table, std::shared_ptr<const iceberg::Scan> scan) {
  const iceberg::MetadataPtr metadata = scan->table().metadata;
  const std::string name = binder.environment.snapshot->full_name(table).sql();
  RecordColumns columns(binder, table,
                        IcebergScan::of(std::move(scan), name, binder.settings(), has_row_lineage(table)));
  columns.add_own_columns([&](const TableColumn& column) {
    const auto field = std::ranges::find(metadata->schema().fields, column.number, &iceberg::Field::id);
    if (field != metadata->schema().fields.end()) return field->name;
    throw SqlError(errors::kStorage, "The metadata file of " + name + " was overwritten. Refresh the table.");
  });
  return columns;
}

}  // namespace

bool has_row_lineage(const CatalogObject& table) {
  const auto& definition = table.as<TableDefinition>();
  const auto is_reserved = [](const TableColumn& column) {
    return equals_ignoring_case(column.name.text(), iceberg::row_id_field().name) ||
           equals_ignoring_case(column.name.text(), iceberg::last_updated_field().name);
  };
  if (!definition.iceberg || definition.iceberg->format_version >= 3) return definition.iceberg.has_value();
  return definition.changes && std::ranges::none_of(definition.columns, is_reserved);
}

Sources scan_iceberg_table(Binder& binder, const CatalogObject& table, std::shared_ptr<const iceberg::Scan> scan) {
  RecordColumns columns = own_columns_of(binder, table, std::move(scan));
  const bool is_standard = table.iceberg()->format_version >= 3;
  const auto add_lineage = [&](std::string_view column, const iceberg::Field& field, ScanColumn::Kind inherited) {
    const Exprs choices = {columns.field(field.name, field.sql_type), columns.from_scan(inherited, field.sql_type)};
    columns.add(Identifier::quoted(is_standard ? column : ""), coalesce(choices, binder.settings()), true);
  };
  if (has_row_lineage(table)) {
    add_lineage(kRowIdColumn, iceberg::row_id_field(),
                is_standard ? ScanColumn::Kind::InheritedRowId : ScanColumn::Kind::PlaceId);
    add_lineage(kSequenceColumn, iceberg::last_updated_field(), ScanColumn::Kind::InheritedSequence);
  }
  columns.add_hidden({}, columns.from_scan(ScanColumn::Kind::RowPlace, SqlType::number(18, 0)));
  return columns.finish();
}

Sources scan_keyed_rows(Binder& binder, const CatalogObject& table, std::shared_ptr<const iceberg::Scan> scan) {
  RecordColumns columns = own_columns_of(binder, table, std::move(scan));
  const SqlType& type = iceberg::row_id_field().sql_type;
  const ExprPtr carried = has_row_lineage(table) ? columns.field(iceberg::row_id_field().name, type) : null_of(type);
  const Exprs keys = {carried, columns.from_scan(ScanColumn::Kind::InheritedRowId, type),
                      columns.from_scan(ScanColumn::Kind::PlaceId, type)};
  columns.add({}, cast(coalesce(keys, binder.settings()), SqlType::number(), binder.settings()), true);
  columns.add({}, logic(Logic::Op::IsNull, {carried}), true);
  return columns.finish();
}

Sources scan_delta_files(Binder& binder, const CatalogObject& table, const delta::Metadata& metadata,
                         FileSetPtr files) {
  const Environment& environment = binder.environment;
  const IcebergLink& link = *table.iceberg();
  FileScan scan{environment.snapshot->full_name(table).sql(),
                {delta_store_of(table, environment), FileFormat({FileType::Parquet}), binder.settings()},
                std::move(files)};
  scan.source.settings.strict = false;
  scan.source.format.use_vectorized_scanner = true;
  scan.source.refresh_statement = "ALTER ICEBERG TABLE " + scan.name + " REFRESH";
  scan.delta_schema = std::make_shared<delta::Schema>(metadata);
  RecordColumns columns(binder, table, std::move(scan));
  const delta::Schema current(link.delta.metadata);
  columns.add_own_columns(
      [&](const TableColumn& column) { return current.fields.at(static_cast<std::size_t>(column.number)).name; });
  columns.add_hidden({}, columns.from_scan(ScanColumn::Kind::FileName, SqlType::text()));
  columns.add_hidden({}, columns.from_scan(ScanColumn::Kind::RowNumber, SqlType::number(18, 0)));
  return columns.finish();
}

Sources bind_iceberg_table(Binder& binder, const CatalogObject& table) {
  const Environment& environment = binder.environment;
  const IcebergLink& link = *table.iceberg();
  if (link.auto_refresh) environment.auto_refreshed->insert(table.id);
  if (link.source != IcebergLink::Source::Delta)
    return scan_iceberg_table(binder, table, current_scan(table, environment));
  Sources sources =
      scan_delta_files(binder, table, link.delta.metadata, environment.catalog.files(*environment.snapshot, table.id));
  ScanRelation relation = std::get<ScanRelation>(sources.relation->node);
  relation.file_table = table.id;
  sources.relation = std::make_shared<Relation>(std::move(relation));
  return sources;
}

QueryPtr bind_rewritten_rows(const CatalogObject& table, std::shared_ptr<const iceberg::Scan> scan,
                             const Environment& environment) {
  Binder binder(environment);
  const Sources rows = scan_iceberg_table(binder, table, std::move(scan));
  std::vector<NamedColumn> outputs(rows.columns.begin(),
                                   rows.columns.begin() + std::ssize(table.as<TableDefinition>().columns));
  if (has_row_lineage(table)) outputs.insert(outputs.end(), rows.columns.end() - 3, rows.columns.end() - 1);
  return std::make_shared<Query>(select_of(rows.relation, outputs));
}

QueryPtr bind_first_null(const CatalogObject& table, const TableColumn& column,
                         std::shared_ptr<const iceberg::Scan> scan, const Environment& environment) {
  Binder binder(environment);
  const Sources rows = scan_iceberg_table(binder, table, std::move(scan));
  const NamedColumn& values = *std::ranges::find(rows.columns, column.name, &NamedColumn::name);
  Query query = select_of(rows.relation, {values});
  std::get<Select>(query.body).where = logic(Logic::Op::IsNull, {values.expr});
  std::get<Select>(query.body).limit = 1;
  return std::make_shared<Query>(std::move(query));
}

}  // namespace tarn::plan
