#include "catalog/objects.h"

#include <algorithm>

#include "base/overloaded.h"
#include "base/text.h"

namespace tarn {

std::size_t ExternalTableDefinition::partition_column_count() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(columns, [](const ExternalColumn& column) { return column.partition_index.has_value(); }));
}

ObjectKind CatalogObject::kind() const {
  return std::visit(Overloaded{
                        [](const DatabaseDefinition&) { return ObjectKind::Database; },
                        [](const SchemaDefinition&) { return ObjectKind::Schema; },
                        [](const WarehouseDefinition&) { return ObjectKind::Warehouse; },
                        [](const ViewDefinition&) { return ObjectKind::View; },
                        [](const FileFormatDefinition&) { return ObjectKind::FileFormat; },
                        [](const TableDefinition&) { return ObjectKind::Table; },
                        [](const SequenceDefinition&) { return ObjectKind::Sequence; },
                        [](const FunctionDefinition& routine) {
                          return routine.is_procedure ? ObjectKind::Procedure : ObjectKind::Function;
                        },
                        [](const AccountDefinition&) { return ObjectKind::Account; },
                        [](const UserDefinition&) { return ObjectKind::User; },
                        [](const RoleDefinition&) { return ObjectKind::Role; },
                        [](const DatabaseRoleDefinition&) { return ObjectKind::DatabaseRole; },
                        [](const IntegrationDefinition&) { return ObjectKind::Integration; },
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
  return kind == ObjectKind::View || kind == ObjectKind::ExternalTable ? ObjectKind::Table : kind;
}

}  // namespace tarn
