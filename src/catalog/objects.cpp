#include "catalog/objects.h"

#include <algorithm>

#include "base/overloaded.h"
#include "base/text.h"

namespace tarn {

std::size_t ExternalTableDefinition::partition_column_count() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(columns, [](const ExternalColumn& column) { return column.partition_index.has_value(); }));
}

const VolumeLocation& VolumeDefinition::active_location() const {
  const auto found = std::ranges::find(locations, active, &VolumeLocation::name);
  return found != locations.end() ? *found : locations.front();
}

const TableColumn* TableDefinition::find_column(const Identifier& name) const {
  auto found = std::ranges::find(columns, name, &TableColumn::name);
  if (found == columns.end() && !name.empty()) found = std::ranges::find(columns, name, &TableColumn::alias);
  return found != columns.end() ? &*found : nullptr;
}

const ViewContents* Materialization::find(const std::string& digest) const {
  const auto found = std::ranges::find(contents, digest, &ViewContents::digest);
  return found != contents.end() ? &*found : nullptr;
}

const IcebergLink* CatalogObject::iceberg() const {
  const auto* table = std::get_if<TableDefinition>(&definition);
  return table != nullptr && table->iceberg ? &*table->iceberg : nullptr;
}

bool CatalogObject::has_rows_in_engine() const {
  return kind() == ObjectKind::Table && !as<TableDefinition>().is_received;
}

ObjectKind CatalogObject::kind() const {
  return std::visit(
      Overloaded{
          [](const DatabaseDefinition&) { return ObjectKind::Database; },
          [](const SchemaDefinition&) { return ObjectKind::Schema; },
          [](const WarehouseDefinition&) { return ObjectKind::Warehouse; },
          [](const ViewDefinition& view) {
            return view.materialized ? ObjectKind::MaterializedView : ObjectKind::View;
          },
          [](const FileFormatDefinition&) { return ObjectKind::FileFormat; },
          [](const TableDefinition& table) { return table.iceberg ? ObjectKind::IcebergTable : ObjectKind::Table; },
          [](const VolumeDefinition&) { return ObjectKind::ExternalVolume; },
          [](const CatalogIntegrationDefinition&) { return ObjectKind::CatalogIntegration; },
          [](const DroppedTableDefinition&) { return ObjectKind::DroppedTable; },
          [](const SequenceDefinition&) { return ObjectKind::Sequence; },
          [](const FunctionDefinition& routine) {
            return routine.is_procedure ? ObjectKind::Procedure : ObjectKind::Function;
          },
          [](const AccountDefinition&) { return ObjectKind::Account; },
          [](const UserDefinition&) { return ObjectKind::User; },
          [](const RoleDefinition&) { return ObjectKind::Role; },
          [](const DatabaseRoleDefinition&) { return ObjectKind::DatabaseRole; },
          [](const IntegrationDefinition&) { return ObjectKind::Integration; },
          [](const StreamDefinition&) { return ObjectKind::Stream; },
          [](const TaskDefinition&) { return ObjectKind::Task; },
          [](const PipeDefinition&) { return ObjectKind::Pipe; },
          [](const ShareDefinition&) { return ObjectKind::Share; },
          [](const RecipientDefinition&) { return ObjectKind::Recipient; },
          [](const ProviderDefinition&) { return ObjectKind::Provider; },
          [](const MirrorDefinition&) { return ObjectKind::IcebergMirror; },
          [](const StageDefinition&) { return ObjectKind::Stage; },
          [](const ExternalTableDefinition&) { return ObjectKind::ExternalTable; },
      },
      definition);
}

std::string CatalogObject::signature() const {
  const auto* function = std::get_if<FunctionDefinition>(&definition);
  if (function == nullptr) return "";
  std::vector<std::string> types;
  types.reserve(function->parameters.size());
  for (const FunctionDefinition::Parameter& parameter : function->parameters) types.push_back(parameter.type.name());
  return "(" + join(types, ", ") + ")";
}

ObjectKind name_space_of(ObjectKind kind) {
  if (kind == ObjectKind::CatalogIntegration) return ObjectKind::Integration;
  if (kind == ObjectKind::Stream) return ObjectKind::Table;
  return is_view(kind) || kind == ObjectKind::ExternalTable || holds_rows(kind) ? ObjectKind::Table : kind;
}

}  // namespace tarn
