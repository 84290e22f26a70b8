#include "plan/iceberg_access.h"

#include <fmt/format.h>

#include "catalog/iceberg/parameters.h"

namespace tarn::plan {
namespace {

void require_owners_usage(const CatalogObject& holder, std::initializer_list<std::optional<ObjectId>> used,
                          const SnapshotPtr& snapshot) {
  const Rights rights = Rights::of_role(*holder.owner, snapshot);
  for (const std::optional<ObjectId> id : used) {
    const ObjectPtr object = id ? snapshot->get(*id) : nullptr;
    if (!object || rights.has(Privilege::Usage, *object)) continue;
    throw insufficient_privileges(
        *object, *snapshot,
        fmt::format("USAGE on it for the role {}, which owns {}", snapshot->get(*holder.owner)->name.sql(),
                    snapshot->full_name(holder).sql()));
  }
}

}  // namespace

void require_link_rights(const CatalogObject& database, const SnapshotPtr& snapshot) {
  const CatalogLink& link = *database.as<DatabaseDefinition>().link;
  require_owners_usage(database, {link.integration, link.volume}, snapshot);
}

void require_storage_rights(const CatalogObject& table, const SnapshotPtr& snapshot) {
  const ObjectPtr database = linked_database_of(table.parent, *snapshot);
  require_owners_usage(database ? *database : table, {table.iceberg()->integration, table.iceberg()->volume}, snapshot);
}

iceberg::Table open_iceberg_table(const CatalogObject& table, const Environment& environment) {
  require_storage_rights(table, environment.snapshot);
  if (table.iceberg()->source == IcebergLink::Source::Delta)
    throw errors::unsupported("this on a table over Delta files");
  return environment.catalog.iceberg().open(*table.iceberg(), *environment.snapshot, environment.activity);
}

std::shared_ptr<const ObjectStore> delta_store_of(const CatalogObject& table, const Environment& environment) {
  require_storage_rights(table, environment.snapshot);
  return environment.catalog.iceberg().volume_files(table.iceberg()->volume, *environment.snapshot).store();
}

std::shared_ptr<const iceberg::Scan> current_scan(const CatalogObject& table, const Environment& environment,
                                                  bool numbers_files) {
  iceberg::Table opened = open_iceberg_table(table, environment);
  const auto found = environment.iceberg_changes.find(table.id);
  const std::shared_ptr<const iceberg::Change> pending =
      found != environment.iceberg_changes.end() ? found->second : nullptr;
  std::optional<iceberg::Snapshot> snapshot = pending ? pending->base : std::nullopt;
  if (const iceberg::Snapshot* current = opened.metadata->current_snapshot(); !snapshot && current != nullptr)
    snapshot = *current;
  return std::make_shared<const iceberg::Scan>(std::move(opened), std::move(snapshot), pending, numbers_files);
}

}  // namespace tarn::plan
