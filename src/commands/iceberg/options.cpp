#include "commands/iceberg/options.h"

#include <algorithm>

#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "commands/ddl.h"
#include "commands/integrations.h"
#include "commands/table_stage.h"
#include "commands/tables.h"
#include "plan/names.h"

namespace tarn {
namespace {

bool is_table_parameter(const std::string& name) {
  const InheritedParameter* parameter = find_inherited_parameter(name);
  return parameter != nullptr && parameter->is_for_tables;
}

void set_auto_refresh(IcebergLink& link, const Option& option) {
  link.auto_refresh = option.as_bool();
  if (!link.auto_refresh || link.source == IcebergLink::Source::Rest || link.source == IcebergLink::Source::Delta)
    return;
  throw errors::unsupported("AUTO_REFRESH on an Iceberg table that has neither a REST catalog nor a Delta log");
}

void apply_iceberg_option(TableDefinition& table, const Option& option) {
  const std::string& name = option.name;
  if (name == "STORAGE_SERIALIZATION_POLICY" && !table.iceberg->uuid.empty())
    throw errors::unsupported("changing the STORAGE_SERIALIZATION_POLICY of a table");
  if (is_table_parameter(name)) {
    table.properties[name] = read_inherited_parameter(option);
  } else if (name == "ENABLE_ICEBERG_MERGE_ON_READ") {  // its older spelling
    table.properties["ICEBERG_MERGE_ON_READ_BEHAVIOR"] = option.as_bool() ? "ENABLED" : "DISABLED";
  } else if (name == "CLUSTER_BY") {
    if (table.iceberg->partition_specs.contains("source-id"))
      throw errors::unsupported("CLUSTER BY on an Iceberg table that is, or was, partitioned");
    table.properties[name] = option.as_string();
  } else if (name == "AUTO_REFRESH") {
    set_auto_refresh(*table.iceberg, option);
  } else if (name == "TIME_TRAVEL_TIMESTAMP_SOURCE") {
    option.as_choice({"ICEBERG_METADATA"});
  } else if (name == "ENABLE_SCHEMA_EVOLUTION") {
    if (option.as_bool()) throw errors::unsupported(name + " = TRUE");
  } else if (name == "CATALOG_SYNC") {
    throw errors::unsupported("CATALOG_SYNC. Other engines can use Tarn's own REST catalog");
  } else if (!apply_history_option(table, option) && !is_table_stage_option(option)) {
    throw errors::unknown_option(name, "ICEBERG TABLE");
  }
}

}  // namespace

std::string read_inherited_parameter(const Option& option) {
  using Form = InheritedParameter::Form;
  const InheritedParameter& parameter = *find_inherited_parameter(option.name);
  if (parameter.form == Form::Name) return plan::name_in(option).sql();
  if (parameter.form == Form::Switch) return option.as_bool() ? "true" : "false";
  if (parameter.form == Form::Text) return option.as_string();
  return std::ranges::contains(parameter.choices, option.value.text) ? option.value.text
                                                                     : option.as_choice(parameter.choices);
}

void apply_iceberg_options(TableDefinition& table, const Options& options) {
  for (const Option& option : options) {
    try {
      apply_iceberg_option(table, option);
    } catch (const SqlError& error) {
      throw error.at(option.span);
    }
  }
}

bool unset_iceberg_option(TableDefinition& table, const std::string& name) {
  if (name == "AUTO_REFRESH") table.iceberg->auto_refresh = false;
  return name == "AUTO_REFRESH" || is_table_parameter(name);
}

ObjectPtr usable_object(const Command& command, ObjectKind kind, const ObjectName& name) {
  ObjectPtr object = plan::Names(command.environment).require(kind, name);
  command.rights().primary().require(Privilege::Usage, *object);
  const auto* integration = std::get_if<CatalogIntegrationDefinition>(&object->definition);
  if (integration != nullptr && !integration->enabled)
    throw SqlError(errors::kInvalidOption, "Catalog integration " + object->name.sql() + " is disabled.");
  return object;
}

int read_interval(const Command& command, const Option& option) {
  return static_cast<int>(option.as_integer(command.settings().strict ? 30 : 1, 86400));
}

}  // namespace tarn
