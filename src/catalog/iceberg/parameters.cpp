#include "catalog/iceberg/parameters.h"

#include <algorithm>

#include "base/calendar.h"

namespace tarn {
namespace {

const Properties& own_properties(const CatalogObject& object) {
  if (const auto* table = std::get_if<TableDefinition>(&object.definition)) return table->properties;
  if (const auto* schema = std::get_if<SchemaDefinition>(&object.definition)) return schema->properties;
  if (const auto* database = std::get_if<DatabaseDefinition>(&object.definition)) return database->properties;
  static const Properties none;
  return none;
}

int inherited_days(const CatalogObject& table, const std::string& name, int otherwise,
                   const CatalogSnapshot& snapshot) {
  const CatalogObject* setter = setter_of(table, name, snapshot);
  return setter != nullptr ? std::stoi(own_properties(*setter).at(name)) : otherwise;
}

}  // namespace

std::span<const InheritedParameter> inherited_parameters() {
  using enum InheritedParameter::Form;
  static const std::vector<InheritedParameter> parameters = {
      {"BASE_LOCATION_PREFIX", Text, {}, "", "The folder of new Iceberg tables that have no BASE_LOCATION", false},
      {"CATALOG", Name, {}, "", "The catalog of new Iceberg tables", false},
      {"ENABLE_DATA_COMPACTION", Switch, {}, "true", "A server compacts the small files of managed Iceberg tables"},
      {"EXTERNAL_VOLUME", Name, {}, "", "The volume of new Iceberg tables", false},
      {"ICEBERG_MERGE_ON_READ_BEHAVIOR",
       Choice,
       {"AUTO", "ENABLED", "DISABLED"},
       "AUTO",
       "Whether changes write deletes, rather than copies of files"},
      {"ICEBERG_VERSION_DEFAULT", Choice, {"2", "3"}, "2", "The format version of new Iceberg tables", false},
      {"PATH_LAYOUT", Choice, {"FLAT", "HIERARCHICAL"}, "FLAT", "Whether each partition has a folder"},
      {"PURGE_ON_DROP_TABLE", Switch, {}, "false", "DROP asks a linked catalog to delete the files too"},
      {"REPLACE_INVALID_CHARACTERS", Switch, {}, "false", "Invalid UTF-8 in an Iceberg table reads as U+FFFD"},
      {"STORAGE_SERIALIZATION_POLICY",
       Choice,
       {"OPTIMIZED", "COMPATIBLE"},
       "OPTIMIZED",
       "No effect: files are always written for other engines to read"},
      {"TARGET_FILE_SIZE", Choice, {"AUTO", "16MB", "32MB", "64MB", "128MB"}, "AUTO", "The size of new data files"},
  };
  return parameters;
}

const InheritedParameter* find_inherited_parameter(std::string_view name) {
  const auto found = std::ranges::find(inherited_parameters(), name, &InheritedParameter::name);
  return found != inherited_parameters().end() ? &*found : nullptr;
}

const CatalogObject* setter_of(const CatalogObject& object, const std::string& name, const CatalogSnapshot& snapshot) {
  const CatalogObject* level = &object;
  while (level != nullptr && !own_properties(*level).contains(name)) level = snapshot.get(level->parent).get();
  return level;
}

std::string inherited_value(const CatalogObject& object, const std::string& name, const CatalogSnapshot& snapshot) {
  if (const CatalogObject* setter = setter_of(object, name, snapshot)) return own_properties(*setter).at(name);
  const auto of_account = snapshot.account_parameters.find(name);
  return of_account != snapshot.account_parameters.end() ? of_account->second
                                                         : find_inherited_parameter(name)->default_value;
}

std::int64_t retention_nanos(const CatalogObject& table, const CatalogSnapshot& snapshot) {
  return inherited_days(table, "DATA_RETENTION_TIME_IN_DAYS", 1, snapshot) * kNanosPerDay;
}

std::int64_t extended_retention_nanos(const CatalogObject& table, const CatalogSnapshot& snapshot) {
  return std::max(retention_nanos(table, snapshot),
                  inherited_days(table, "MAX_DATA_EXTENSION_TIME_IN_DAYS", 14, snapshot) * kNanosPerDay);
}

ObjectPtr linked_database_of(ObjectId id, const CatalogSnapshot& snapshot) {
  const ObjectPtr object = snapshot.database_of(id);
  return object && object->as<DatabaseDefinition>().link ? object : nullptr;
}

}  // namespace tarn
