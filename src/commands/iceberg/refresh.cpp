#include "commands/iceberg/refresh.h"

#include "base/calendar.h"
#include "base/text.h"
#include "catalog/delta_tables.h"
#include "catalog/iceberg/parameters.h"
#include "commands/iceberg/commits.h"
#include "commands/iceberg/discovery.h"
#include "commands/registration.h"
#include "commands/registry_turns.h"
#include "commands/results.h"
#include "iceberg/errors.h"
#include "plan/iceberg_access.h"
#include "plan/iceberg_definition.h"

namespace tarn {
namespace {

void refresh_from_delta_log(Command& command, ObjectId id, bool checks_files) {
  Catalog& catalog = command.catalog();
  const RegistryTurns::Turn turn(command.session.lake.registry_turns(), id, command.session.activity);
  const ObjectPtr before = latest_table(catalog, id);
  TableDefinition table = before->as<TableDefinition>();
  const RegistryChange change = read_delta_log(command, table, *catalog.files(*catalog.snapshot(), id), checks_files);
  if (table.iceberg->delta == before->iceberg()->delta && change.added.empty() && change.removed.empty()) return;
  CatalogTransaction transaction(catalog);
  CatalogObject object = *latest_table(catalog, id);
  object.as<TableDefinition>().iceberg->delta = table.iceberg->delta;
  object.as<TableDefinition>().columns = table.columns;
  transaction.update(std::move(object));
  transaction.register_files(id, change);
  transaction.commit();
}

// False if the catalog no longer has this table.
bool refresh_from_catalog(Command& command, ObjectId id) {
  Catalog& catalog = command.catalog();
  const Activity& activity = command.session.activity;
  const RegistryTurns::Turn turn(command.session.lake.registry_turns(), id, activity);
  const ObjectPtr object = latest_table(catalog, id);
  const IcebergLink& link = *object->iceberg();
  const std::optional<iceberg::LoadedTable> loaded =
      catalog.iceberg().client(*link.integration, *catalog.snapshot())->load_table(remote_name_of(link), activity);
  if (!loaded || loaded->metadata->uuid != link.uuid) return false;
  store_pointer(catalog, id, catalog.iceberg().with_answer(link, *loaded, *catalog.snapshot(), activity));
  return true;
}

void refresh_once(Command& command, const CatalogObject& table) {
  plan::require_storage_rights(table, command.environment.snapshot);
  if (table.iceberg()->source == IcebergLink::Source::Delta) return refresh_from_delta_log(command, table.id, false);
  if (refresh_from_catalog(command, table.id)) return;
  // A lone 404 is no proof: only a listing, or another table of its name, drops it.
  if (const ObjectPtr database = linked_database_of(table.parent, command.snapshot())) {
    discover(command, database->id, table.id);
    if (!command.catalog().snapshot()->get(table.id)) return;
    if (refresh_from_catalog(command, table.id)) return;  // it was being renamed
  }
  throw SqlError(iceberg::kCatalogFailure, fmt::format("The table '{}' was dropped or replaced in its catalog.",
                                                       remote_name_of(*table.iceberg()).text()));
}

}  // namespace

std::string path_in_volume(std::string_view path, std::string_view option) {
  while (path.starts_with('/') || path.starts_with("./")) path.remove_prefix(path.find('/') + 1);
  if (has_dot_part(path) || path.contains("//") || path.contains('\0'))
    throw errors::invalid_option_value(option, path, "a path relative to the volume, with no '..' in it");
  return std::string(path);
}

void read_metadata_file(Command& command, CatalogObject& object, std::string path) {
  IcebergLink& link = *object.as<TableDefinition>().iceberg;
  IcebergTables& tables = command.catalog().iceberg();
  const iceberg::TableFiles files = tables.volume_files(link.volume, command.snapshot());
  path = path_in_volume(path, "METADATA_FILE_PATH");
  if (!path.ends_with(".json") && !path.ends_with(".gz")) {
    path = as_folder(path);
    if (("/" + path).ends_with("/metadata/")) path.resize(path.rfind("metadata/"));
    path = iceberg::newest_metadata_key(files, path, command.session.activity);
  }
  const iceberg::MetadataPtr metadata = iceberg::read_metadata(files, path);
  if (!link.uuid.empty() && metadata->uuid != link.uuid) {
    throw SqlError(iceberg::kBadTable,
                   fmt::format("The metadata file '{}' is of another table: its UUID is not {}.", path, link.uuid));
  }
  const std::size_t folder_end = ("/" + path).rfind("/metadata/");
  link.folder = folder_end != std::string::npos ? path.substr(0, folder_end) : "";
  const iceberg::Table table = tables.with_metadata(link, metadata, path, command.snapshot());
  if (const iceberg::Snapshot* current = metadata->current_snapshot()) table.manifests(*current);
  point_at(object, table, command.snapshot());
}

RegistryChange read_delta_log(Command& command, TableDefinition& table, const FileSet& registered, bool checks_files) {
  IcebergLink& link = *table.iceberg;
  const DeltaTable log(command.catalog().iceberg().volume_files(link.volume, command.snapshot()).store(), link.folder,
                       false, *command.session.connection, command.session.activity);
  const delta::TableState before = link.delta;
  RegistryChange change = log.changes(link.delta, registered);
  if (checks_files && link.delta == before) change = log.check_files(registered);
  plan::follow_delta_log(table);
  return change;
}

void refresh_iceberg_table(Command& command, ObjectId id) {
  SyncStatus status{current_nanos()};
  try {
    refresh_once(command, *latest_table(command.catalog(), id));
  } catch (const SqlError& error) {
    status.error = error;
    if (error.kind() != errors::kCancelled) command.catalog().iceberg().statuses().set(id, status);
    throw;
  }
  command.catalog().iceberg().statuses().set(id, status);
}

bool follow_catalog(Command& command, ObjectId id) {
  const ObjectPtr object = command.snapshot().get(id);
  const IcebergLink* link = object ? object->iceberg() : nullptr;
  if (link == nullptr && (!object || object->kind() != ObjectKind::Database)) return false;
  if (command.catalog().iceberg().statuses().are_polled) return true;
  try {
    if (link == nullptr) discover_unless_suspended(command, id);
    if (link != nullptr && link->auto_refresh) refresh_iceberg_table(command, id);
  } catch (const SqlError& error) {
    if (error.kind() == errors::kCancelled) throw;
    command.warnings.push_back(fmt::format("{} could not be refreshed. {}", object->name.sql(), error.what()));
  }
  return true;
}

RowSourcePtr run_iceberg_refresh(Command& command, const ast::Refresh& statement, const CatalogObject& table) {
  using enum IcebergLink::Source;
  const IcebergLink::Source source = table.iceberg()->source;
  command.rights().require(Privilege::Ownership, table);
  plan::require_storage_rights(table, command.environment.snapshot);
  const auto require = [&](bool holds, std::string_view fault) {
    if (!holds) throw SqlError(iceberg::kBadChange, fmt::format("Cannot refresh {}: {}.", table.name.sql(), fault));
  };
  require(source != Managed, "it is managed, and so always current");
  require(command.session.transaction == SessionState::Transaction::None, "a transaction is open");
  require(source != Files || !statement.path.empty(),
          "name its new metadata file, as in REFRESH 'metadata/v2.metadata.json'");
  require(source == Files || statement.path.empty(), "its catalog or its log says which file is the newest");
  if (source == Rest) refresh_iceberg_table(command, table.id);
  if (source == Delta) refresh_from_delta_log(command, table.id, true);
  if (source != Files) return executed();
  CatalogObject refreshed = table;
  read_metadata_file(command, refreshed, statement.path);
  const IcebergLink& link = *refreshed.iceberg();
  store_pointer(command.catalog(), table.id,
                command.catalog().iceberg().open(link, command.snapshot(), command.session.activity),
                [&](TableDefinition& stored) { stored.iceberg->folder = link.folder; });
  return executed();
}

}  // namespace tarn
