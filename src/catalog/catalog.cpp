#include "catalog/catalog.h"

#include <algorithm>

#include "base/calendar.h"
#include "catalog/first_objects.h"
#include "catalog/iceberg/parameters.h"
#include "catalog/iceberg/tables.h"
#include "catalog/pipes.h"
#include "catalog/refresh_usage.h"
#include "catalog/stage_stores.h"
#include "catalog/stored_form.h"
#include "catalog/streams.h"
#include "catalog/task_runs.h"
#include "formats/file_statistics.h"

namespace tarn {
namespace {

constexpr const char* kCreateJournal =
    "CREATE TABLE IF NOT EXISTS object_journal (id DECIMAL(18), stored_form VARCHAR)";

void forget_loads(CatalogTables& tables, ObjectId table) {
  for (const std::string history : {"load_history", "load_jobs", "load_errors"}) {
    tables.execute("DELETE FROM " + history + " WHERE table_id = tarn_constant(0)", {counter(table)});
  }
}

void drop_storage(CatalogTables& tables, ObjectId table) {
  forget_loads(tables, table);
  tables.execute("DROP TABLE " + table_storage_name(table));
  tables.execute("DROP TABLE IF EXISTS " + change_log::name_of(table));
}

// Or what one role wrote would go on running with the rights of the role that dropped it.
void stop_running(CatalogObject& object) {
  if (auto* task = std::get_if<TaskDefinition>(&object.definition)) task->is_resumed = false;
  if (auto* pipe = std::get_if<PipeDefinition>(&object.definition)) pipe->is_paused = true;
  if (object.kind() == ObjectKind::Task || object.kind() == ObjectKind::Pipe) object.grants.clear();
}

}  // namespace

Catalog::Catalog(DataDirectory& directory, const StageStores& stores, Engine& engine)
    : directory_(directory),
      stores_(stores),
      engine_(engine),
      iceberg_(std::make_unique<IcebergTables>(directory, stores)),
      pipe_faults_(std::make_unique<PipeFaults>()),
      snapshot_(std::make_shared<CatalogSnapshot>()),
      writer_(engine),
      reader_(engine) {
  directory.is_new() ? create() : load();
  refresh_usage::create_table_if_missing(writer_);
  task_runs::create_table_if_missing(writer_);
  if (std::ranges::none_of(snapshot_->objects(),
                           [](const auto& entry) { return entry.second->kind() == ObjectKind::Task; }))
    return;
  CatalogTransaction transaction(*this);
  task_runs::fail_unfinished(transaction.tables());
  transaction.commit();
}

Catalog::~Catalog() = default;

// A session's transaction cannot update `objects`, which may have changed since it began. It adds to this table,
// which the next writer empties first.
void Catalog::fold_journal() {
  writer_.execute(
      "UPDATE objects SET stored_form = later.stored_form FROM object_journal AS later WHERE objects.id = later.id");
  writer_.execute("DELETE FROM object_journal");
}

void Catalog::create() {
  CatalogTransaction transaction(*this);
  writer_.execute("CREATE TABLE objects (id DECIMAL(18), stored_form VARCHAR)");
  writer_.execute("CREATE TABLE account_parameters (name VARCHAR, value VARCHAR)");
  writer_.execute("CREATE TABLE next_id AS SELECT CAST(0 AS DECIMAL(18)) AS id");
  writer_.execute(kCreateJournal);
  registry::create_tables(writer_);
  writer_.execute(R"(
      CREATE TABLE load_history (
        table_id DECIMAL(18), location VARCHAR, path VARCHAR, etag VARCHAR, md5 VARCHAR, size DECIMAL(18), loaded HUGEINT,
        status VARCHAR, rows_parsed DECIMAL(18), rows_loaded DECIMAL(18), error_limit DECIMAL(18),
        errors_seen DECIMAL(18), first_error VARCHAR, first_error_line DECIMAL(18),
        first_error_character DECIMAL(18), first_error_column VARCHAR, received HUGEINT))");
  writer_.execute("CREATE TABLE load_jobs (table_id DECIMAL(18), job_id VARCHAR, transforms BOOLEAN)");
  writer_.execute(R"(
      CREATE TABLE load_errors (
        table_id DECIMAL(18), job_id VARCHAR, error VARCHAR, file VARCHAR, line DECIMAL(18), in_line DECIMAL(18),
        byte_offset DECIMAL(18), category VARCHAR, code DECIMAL(18), sql_state VARCHAR, column_name VARCHAR,
        row_number DECIMAL(18), row_start_line DECIMAL(18), rejected_record VARCHAR))");
  create_first_objects(transaction);
  transaction.commit();
  directory_.finish_creation();
}

void Catalog::load() {
  writer_.execute(kCreateJournal);
  if (reader_.query("SELECT id FROM object_journal", {{"id", kCounterType}})->row_count() > 0) fold_journal();
  CatalogSnapshot loaded;
  for (const Row& row : reader_.query("SELECT stored_form FROM objects", {{"", SqlType::text()}})->rows()) {
    loaded.put(std::make_shared<CatalogObject>(from_stored_form(row[0].as_bytes())));
  }
  for (const Row& row :
       reader_.query("FROM account_parameters", {{"name", SqlType::text()}, {"value", SqlType::text()}})->rows()) {
    loaded.account_parameters[row[0].as_bytes()] = row[1].as_bytes();
  }
  loaded.next_id = counter_in(reader_.query("FROM next_id", {{"id", kCounterType}})->rows().at(0)[0]);
  loaded.registry_versions = registry::load_versions(reader_);
  snapshot_ = std::make_shared<CatalogSnapshot>(loaded);

  // A crash leaves behind what belonged to temporary objects.
  const auto is_gone = [&](ObjectId id) { return !loaded.get(id); };
  directory_.remove_stage_folders(is_gone);
  drop_orphan_tables();
  for (const auto& [owner, version] : loaded.registry_versions) {
    if (!is_gone(owner)) continue;
    CatalogTransaction transaction(*this);
    transaction.forget_files(owner);
    transaction.commit();
  }
}

void Catalog::drop_orphan_tables() {
  const RowSourcePtr ids = reader_.query(
      "SELECT CAST(table_name[7:] AS DECIMAL(18)) FROM duckdb_tables() WHERE starts_with(table_name, 'table_')",
      {{"id", kCounterType}});
  for (const Row& row : ids->rows()) {
    if (!snapshot_->get(counter_in(row[0]))) drop_storage(writer_, counter_in(row[0]));
  }
}

std::shared_ptr<std::atomic<std::int64_t>> Catalog::sequence_counter(const CatalogObject& sequence) {
  const std::scoped_lock lock(sequence_mutex_);
  auto& counter = sequence_counters_[sequence.id];
  if (!counter) counter = std::make_shared<std::atomic<std::int64_t>>(sequence.as<SequenceDefinition>().drawn);
  return counter;
}

void Catalog::store_sequences() {
  std::unique_lock lock(sequence_mutex_);
  const auto counters = sequence_counters_;
  lock.unlock();
  const SnapshotPtr stored = snapshot();
  for (const auto& [id, counter] : counters) {
    const ObjectPtr known = stored->get(id);
    if (!known || known->as<SequenceDefinition>().drawn >= *counter) continue;
    CatalogTransaction transaction(*this);
    if (!transaction.snapshot().get(id)) continue;
    CatalogObject sequence = *transaction.snapshot().get(id);
    sequence.as<SequenceDefinition>().drawn = *counter;
    transaction.update(std::move(sequence));
    transaction.commit();
  }
}

SnapshotPtr Catalog::snapshot() const {
  const std::scoped_lock lock(snapshot_mutex_);
  return snapshot_;
}

FileSetPtr Catalog::files(const CatalogSnapshot& snapshot, ObjectId owner) {
  const std::int64_t version = snapshot.registry_version(owner).number;
  if (version == 0) return std::make_shared<FileSet>();
  const std::scoped_lock lock(reader_mutex_);
  auto& [loaded_version, files] = loaded_files_[owner];
  if (loaded_version != version) {
    const bool is_older = files && loaded_version < version;
    files = std::make_shared<FileSet>(
        is_older ? files->changed(registry::load_removed_files(reader_, owner, loaded_version, version),
                                  registry::load_files(reader_, owner, version, loaded_version))
                 : FileSet(registry::load_files(reader_, owner, version)));
    loaded_version = version;
  }
  return files;
}

std::shared_ptr<FileStatistics> Catalog::statistics(ObjectId table, const FileSet& files) {
  std::unique_lock lock(statistics_mutex_);
  std::shared_ptr<FileStatistics>& known = statistics_[table];
  if (!known) known = std::make_shared<FileStatistics>(directory_.statistics_file(table));
  std::shared_ptr<FileStatistics> statistics = known;
  lock.unlock();
  statistics->tidy(files.size(), [&](std::string_view key) { return files.find(key) != nullptr; });
  return statistics;
}

void Catalog::forget_statistics(ObjectId table) {
  const std::scoped_lock lock(statistics_mutex_);
  if (auto entry = statistics_.extract(table)) entry.mapped()->stop_saving();
  std::error_code ignored;
  std::filesystem::remove(directory_.statistics_file(table), ignored);
}

RowSourcePtr Catalog::read_committed(std::string sql, std::vector<ColumnInfo> columns) {
  return CatalogTables(engine_).query(std::move(sql), std::move(columns));
}

FileList Catalog::added_files(ObjectId owner, std::int64_t from, std::int64_t to) {
  const std::scoped_lock lock(reader_mutex_);
  return from < to ? registry::load_files(reader_, owner, to, from) : FileList();
}

FileList Catalog::removed_files(ObjectId owner, std::int64_t from, std::int64_t to) {
  const std::scoped_lock lock(reader_mutex_);
  return from < to ? registry::load_removed_files(reader_, owner, from, to) : FileList();
}

RowSourcePtr Catalog::registration_history(const CatalogSnapshot& snapshot, ObjectId owner, Int128 since_nanos) {
  const ObjectPtr object = snapshot.get(owner);
  const std::string folder =
      bucket_folder_of(object->kind() == ObjectKind::Stage ? object->as<StageDefinition>().url
                                                           : object->as<ExternalTableDefinition>().stage_url);
  const std::scoped_lock lock(reader_mutex_);
  return registry::load_history(reader_, owner, snapshot.registry_version(owner).number, since_nanos, folder);
}

CatalogTransaction::CatalogTransaction(Catalog& catalog)
    : catalog_(catalog), lock_(catalog.writer_mutex_), tables_(catalog.writer_), draft_(*catalog.snapshot()) {
  if (catalog.has_journal_) catalog.fold_journal();
  catalog.has_journal_ = false;
  tables_.execute("BEGIN");
}

CatalogTransaction::~CatalogTransaction() {
  try {
    if (is_open_) tables_.execute("ROLLBACK");
  } catch (const SqlError&) {  // NOLINT(bugprone-empty-catch): the engine has already undone a failed transaction
  }
}

void CatalogTransaction::store(const ObjectPtr& object) {
  const ObjectPtr holder =
      draft_.find(object->parent, object->kind(), object->name, object->session, object->signature());
  if (holder && holder->id != object->id && holder->session == object->session) {
    throw errors::already_exists(draft_.full_name(*holder).sql());
  }
  if (!object->session) {
    const std::vector<TypedValue> values = {counter(object->id), text_value(to_stored_form(*object))};
    tables_.execute(draft_.get(object->id)
                        ? "UPDATE objects SET stored_form = tarn_constant(1) WHERE id = tarn_constant(0)"
                        : "INSERT INTO objects SELECT tarn_constant(0), tarn_constant(1)",
                    values);
  }
  draft_.put(object);
}

ObjectPtr CatalogTransaction::create(CatalogObject object) {
  object.id = draft_.next_id++;
  object.created_nanos = current_nanos();
  ObjectPtr created = std::make_shared<CatalogObject>(std::move(object));
  store(created);
  return created;
}

void CatalogTransaction::update(CatalogObject object) { store(std::make_shared<CatalogObject>(std::move(object))); }

void CatalogTransaction::set_aside(CatalogObject table) {
  const std::int64_t now = current_nanos();
  const std::int64_t kept_until = now + retention_nanos(table, draft_);
  const ObjectPtr volume = table.iceberg()->volume ? draft_.get(*table.iceberg()->volume) : nullptr;
  const std::string volume_url = volume ? volume->as<VolumeDefinition>().active_location().url : "";
  update({.id = table.id,
          .name = Identifier::quoted(std::to_string(table.id)),
          .created_nanos = table.created_nanos,
          .comment = table.comment,
          .definition = DroppedTableDefinition{table.as<TableDefinition>(), table.parent, table.name, *table.owner,
                                               table.grants, now, kept_until, volume_url}});
}

// As a dropped table that nobody can restore, so that its files are deleted as theirs are.
void CatalogTransaction::discard_mirror(const CatalogObject& object) {
  const auto& mirror = object.as<MirrorDefinition>();
  const TableDefinition files{.iceberg = IcebergLink{.volume = mirror.volume, .folder = mirror.folder}};
  update({.id = object.id,
          .name = Identifier::quoted(std::to_string(object.id)),
          .definition = DroppedTableDefinition{.table = files, .volume_url = mirror.volume_url}});
}

void CatalogTransaction::drop(ObjectId id, ObjectId heir) {
  const ObjectPtr object = draft_.get(id);
  const IcebergLink* link = object ? object->iceberg() : nullptr;
  if (link != nullptr && link->source == IcebergLink::Source::Managed) return set_aside(*object);
  if (object && object->kind() == ObjectKind::IcebergMirror) return discard_mirror(*object);
  for (const ObjectPtr& child : draft_.children(id)) drop(child->id, heir);
  forget_files(id);
  if (link != nullptr || (object && (object->kind() == ObjectKind::DroppedTable || object->kind() == ObjectKind::Pipe)))
    forget_loads(tables_, id);
  if (object && object->has_rows_in_engine()) drop_storage(tables_, id);
  if (object && object->kind() == ObjectKind::MaterializedView) {
    for (const ViewContents& contents : object->as<ViewDefinition>().materialized->contents)
      tables_.execute("DROP TABLE " + contents.storage_name(id));
  }
  tables_.execute("DELETE FROM objects WHERE id = tarn_constant(0)", {counter(id)});
  draft_.erase(id);
  dropped_.push_back(id);
  constexpr std::array kGrantees{ObjectKind::User, ObjectKind::Role, ObjectKind::DatabaseRole, ObjectKind::Share,
                                 ObjectKind::Recipient};
  if (object && std::ranges::contains(kGrantees, object->kind())) forget_grantee(id, heir);
}

void CatalogTransaction::forget_grantee(ObjectId grantee, ObjectId heir) {
  const std::map<ObjectId, ObjectPtr> objects = draft_.objects();
  for (const auto& [id, stored] : objects) {
    // Procedures trust a temporary object by its owner, who must therefore be who made it.
    if (stored->session && stored->owner == grantee && draft_.get(id)) drop(id, heir);
    if (!draft_.get(id)) continue;
    CatalogObject object = *stored;
    std::size_t changes = std::erase_if(object.grants, [&](const Grant& grant) { return grant.grantee == grantee; });
    changes +=
        std::erase_if(object.future_grants, [&](const FutureGrant& future) { return future.grant.grantee == grantee; });
    const auto pass_on = [&](std::optional<ObjectId>& role) {
      if (role != grantee) return;
      role = heir;
      ++changes;
    };
    if (object.owner == grantee) stop_running(object);
    pass_on(object.owner);
    for (Grant& grant : object.grants) pass_on(grant.granted_by);
    for (FutureGrant& future : object.future_grants) pass_on(future.grant.granted_by);
    if (changes > 0) update(std::move(object));
  }
}

void CatalogTransaction::register_files(ObjectId owner, const RegistryChange& change) {
  const FileSetPtr before = change.removed.empty() ? std::make_shared<FileSet>() : catalog_.files(draft_, owner);
  RegistryVersion& version = draft_.registry_versions[owner];
  ++version.number;
  version.refreshed_nanos = current_nanos();
  if (!change.added.empty()) version.last_addition = version.number;
  if (!change.added.empty() || !change.removed.empty()) version.last_change = version.number;
  registry::record(tables_, owner, version, change, *before);
}

void CatalogTransaction::forget_files(ObjectId owner) {
  if (draft_.registry_versions.erase(owner) == 0) return;
  registry::forget(tables_, owner);
  forgotten_.push_back(owner);
  for (const ObjectPtr& stream : streams_on(owner, draft_)) {
    CatalogObject stale = *stream;
    stale.as<StreamDefinition>().has_lost_history = true;
    update(std::move(stale));
  }
}

void CatalogTransaction::set_account_parameter(const std::string& name, const std::optional<std::string>& value) {
  tables_.execute("DELETE FROM account_parameters WHERE name = tarn_constant(0)", {text_value(name)});
  draft_.account_parameters.erase(name);
  if (!value) return;
  tables_.execute("INSERT INTO account_parameters SELECT tarn_constant(0), tarn_constant(1)",
                  {text_value(name), text_value(*value)});
  draft_.account_parameters[name] = *value;
}

void CatalogTransaction::commit() {
  if (draft_.next_id != catalog_.snapshot()->next_id) {
    tables_.execute("UPDATE next_id SET id = tarn_constant(0)", {counter(draft_.next_id)});
  }
  tables_.execute("COMMIT");
  is_open_ = false;
  publish();
}

void CatalogTransaction::commit_updates_with(
    const std::vector<CatalogObject>& updates,
    const std::function<void(const std::string& sql, RowSourcePtr rows)>& commit_other) {
  std::vector<Row> rows;
  for (const CatalogObject& object : updates) {
    rows.push_back({Value::of_integer(object.id), Value::of_bytes(to_stored_form(object))});
    draft_.put(std::make_shared<CatalogObject>(object));
  }
  catalog_.has_journal_ = true;
  commit_other("INSERT INTO object_journal FROM tarn_rows(0)",
               fixed_rows({{"", kCounterType}, {"", SqlType::text()}}, std::move(rows)));
  publish();
}

void CatalogTransaction::publish() {
  {
    const std::scoped_lock lock(catalog_.snapshot_mutex_, catalog_.reader_mutex_);
    catalog_.snapshot_ = std::make_shared<CatalogSnapshot>(draft_);
    for (const ObjectId owner : forgotten_) catalog_.loaded_files_.erase(owner);
  }
  catalog_.commits_.signal();
  for (const ObjectId owner : forgotten_) catalog_.forget_statistics(owner);
  if (dropped_.empty()) return;
  catalog_.directory_.remove_stage_folders([&](ObjectId id) { return std::ranges::contains(dropped_, id); });
}

}  // namespace tarn
