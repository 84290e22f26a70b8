#include "commands/iceberg/dropped_tables.h"

#include <fmt/format.h>

#include "catalog/iceberg/tables.h"
#include "commands/ddl.h"
#include "commands/results.h"
#include "plan/names.h"

namespace tarn {
namespace {

// False if its volume is gone, or has moved on to another location.
bool is_within_reach(const DroppedTableDefinition& dropped, const CatalogSnapshot& snapshot) {
  const std::optional<ObjectId> id = dropped.table.iceberg->volume;
  if (!id) return true;
  const ObjectPtr volume = snapshot.get(*id);
  return volume && !volume->as<VolumeDefinition>().active.empty() &&
         volume->as<VolumeDefinition>().active_location().url == dropped.volume_url;
}

void purge(Command& command, ObjectId id, const DroppedTableDefinition& dropped, const CatalogSnapshot& snapshot) {
  const IcebergLink& link = *dropped.table.iceberg;
  if (is_within_reach(dropped, snapshot) &&
      (!link.volume || snapshot.get(*link.volume)->as<VolumeDefinition>().allows_writes)) {
    const std::shared_ptr<const ObjectStore> store =
        command.catalog().iceberg().volume_files(link.volume, snapshot).store();
    std::vector<std::string> keys;
    for (ObjectInfo& file : store->list(link.folder, command.session.activity)) keys.push_back(std::move(file.key));
    store->remove_all(keys, command.session.activity);
  }
  CatalogTransaction transaction(command.catalog());
  transaction.drop(id);
  transaction.commit();
}

// Null if there is none. It is the one dropped last.
ObjectPtr restorable_table(ObjectId schema, const Identifier& name, const CatalogSnapshot& snapshot) {
  ObjectPtr latest;
  for (const ObjectPtr& object : snapshot.children(kAccountId)) {
    const auto* dropped = std::get_if<DroppedTableDefinition>(&object->definition);
    // With a margin, since no purge may begin while it is being restored.
    if (dropped == nullptr || dropped->schema != schema || dropped->name != name ||
        dropped->kept_until_nanos < current_nanos() + kNanosPerMinute)
      continue;
    if (!latest || latest->as<DroppedTableDefinition>().dropped_nanos < dropped->dropped_nanos) latest = object;
  }
  return latest;
}

}  // namespace

void purge_dropped_tables(Command& command) {
  const SnapshotPtr snapshot = command.catalog().snapshot();
  for (const ObjectPtr& object : snapshot->children(kAccountId)) {
    const auto* dropped = std::get_if<DroppedTableDefinition>(&object->definition);
    try {
      if (dropped != nullptr && dropped->kept_until_nanos <= current_nanos())
        purge(command, object->id, *dropped, *snapshot);
    } catch (const SqlError& error) {
      const bool is_ours = command.rights().includes(dropped->owner);
      if (is_ours)
        command.warnings.push_back(
            fmt::format("The files of the dropped table {} remain. {}", dropped->name.sql(), error.what()));
    }
  }
}

void purge_after_drop(Command& command, ObjectKind kind) {
  if (holds_rows(kind) || kind == ObjectKind::ExternalTable || kind == ObjectKind::Schema ||
      kind == ObjectKind::Database)
    purge_dropped_tables(command);
}

RowSourcePtr run(Command& command, const ast::Undrop& statement) {
  const ObjectName& name = statement.target.name;
  CatalogTransaction transaction(command.catalog());
  const CatalogSnapshot& snapshot = transaction.snapshot();
  const ObjectId schema = plan::Names(command.environment, snapshot).parent_of(ObjectKind::Table, name);
  const ObjectPtr object = restorable_table(schema, name.last(), snapshot);
  const auto* dropped = object ? &object->as<DroppedTableDefinition>() : nullptr;
  const ObjectId owner = dropped != nullptr && snapshot.get(dropped->owner) ? dropped->owner : kAccountAdminId;
  if (dropped == nullptr || !command.rights().includes(owner)) {
    throw SqlError(
        {2003, "02000"},
        fmt::format("Table {} did not exist or was purged. Only a managed Iceberg table can be undropped, by its "
                    "owner, within its DATA_RETENTION_TIME_IN_DAYS.",
                    name.sql()));
  }
  CatalogObject table{object->id, schema,         dropped->name, object->created_nanos, object->comment,
                      {},         dropped->table, owner,         dropped->grants};
  require_right_to_create(command, table, snapshot);
  if (!is_within_reach(*dropped, snapshot))
    throw errors::does_not_exist("The external volume, or its storage location, of", name.sql());
  std::erase_if(table.grants, [&](const Grant& grant) { return !snapshot.get(grant.grantee); });
  transaction.update(std::move(table));
  transaction.commit();
  return status(fmt::format("Table {} successfully restored.", name.last().text()));
}

}  // namespace tarn
