#include "commands/iceberg/commits.h"

#include <list>
#include <random>
#include <thread>

#include "base/calendar.h"
#include "catalog/iceberg/parameters.h"
#include "commands/registry_turns.h"
#include "commands/transactions.h"
#include "iceberg/new_files.h"
#include "iceberg/updates.h"
#include "plan/iceberg_access.h"
#include "plan/iceberg_definition.h"

namespace tarn {
namespace {

using namespace std::chrono_literals;
using Outcome = iceberg::CommitOutcome::Kind;

constexpr int kMostRemoteAttempts = 30;
constexpr int kMostInquiries = 3;

SqlError outcome_unknown(const CatalogObject& table, std::string_view reason) {
  return {iceberg::kCommitUnknown,
          fmt::format("The outcome of the commit to {} is unknown: {}. Its files were kept. Look at the table before "
                      "you run the statement again.",
                      table.name.sql(), reason)};
}

// The files of a managed table's next version, which nothing points at yet.
struct PreparedVersion {
  PreparedVersion(SessionState& session, ObjectId id, const ProposeCommit& propose)
      : turn(session.lake.registry_turns(), id, session.activity),
        before(open_latest(session, id)),
        files(before.table.files) {
    const iceberg::Table& table = before.table;
    iceberg::Commit commit = propose(before, files);
    const iceberg::MetadataPtr metadata =
        iceberg::apply_commit(table.metadata.get(), table.files.path_of(table.metadata_key), commit, current_ms());
    after = commit.updates.empty() ? table : write_metadata(table, *before.object->iceberg(), metadata, files);
  }

  static OpenedTable open_latest(SessionState& session, ObjectId id) {
    Catalog& catalog = session.lake.catalog();
    ObjectPtr object = latest_table(catalog, id);
    iceberg::Table table = catalog.iceberg().open(*object->iceberg(), *catalog.snapshot(), session.activity);
    return {std::move(object), std::move(table)};
  }

  // So that the next statement need not read what this one has written.
  void remember(Catalog& catalog) const {
    catalog.iceberg().with_metadata(*before.object->iceberg(), after->metadata, after->metadata_key,
                                    *catalog.snapshot());
  }

  RegistryTurns::Turn turn;
  OpenedTable before;
  iceberg::NewFiles files;
  std::optional<iceberg::Table> after;
};

class RemoteCommit {
 public:
  // `keep` is called as soon as the commit has landed, or may have.
  RemoteCommit(SessionState& session, ObjectId id, std::function<void()> keep)
      : session_(session),
        catalog_(session.lake.catalog()),
        turn_(session.lake.registry_turns(), id, session.activity),
        object_(latest_table(catalog_, id)),
        link_(*object_->iceberg()),
        client_(catalog_.iceberg().client(*link_.integration, *catalog_.snapshot())),
        keep_(std::move(keep)) {}

  OpenedTable run(const ProposeCommit& propose, const AmendTable& amend) {
    std::minstd_rand random(std::random_device{}());
    iceberg::Table table = load(session_.activity);
    for (int attempt = 1;; ++attempt) {
      iceberg::NewFiles files(table.files);
      iceberg::Commit commit = propose({object_, table}, files);
      if (commit.updates.empty()) return {store_pointer(catalog_, object_->id, table, amend), table};
      commit.require("assert-table-uuid", {{"uuid", link_.uuid}});
      session_.activity.throw_if_cancelled();
      if (send(commit, table, files)) return finish(table, amend);
      if (attempt == kMostRemoteAttempts) {
        throw SqlError(iceberg::kCommitFailed, fmt::format("The commit to {} failed, after {} attempts: {}",
                                                           object_->name.sql(), attempt, reason_));
      }
      std::this_thread::sleep_for(1ms * (random() % (10 * attempt)));
      table = load(session_.activity);
    }
  }

 private:
  iceberg::Table load(const Activity& activity) {
    const std::optional<iceberg::LoadedTable> loaded = client_->load_table(remote_name_of(link_), activity);
    if (!loaded || loaded->metadata->uuid != link_.uuid)
      throw iceberg::Conflict(fmt::format("The table {} was dropped or replaced in its catalog.", object_->name.sql()));
    return catalog_.iceberg().with_answer(link_, *loaded, *catalog_.snapshot(), activity);
  }

  // False if it has surely not landed, and never will. On success `table` is the new state.
  bool send(const iceberg::Commit& commit, iceberg::Table& table, iceberg::NewFiles& files) {
    const iceberg::CommitOutcome outcome = client_->commit(remote_name_of(link_), commit);
    reason_ = outcome.reason;
    const auto keep_all = [&] {
      files.keep_all();
      keep_();
    };
    try {
      const bool has_landed = settle(commit, outcome, table);
      if (has_landed) keep_all();
      return has_landed;
    } catch (const SqlError& error) {
      if (outcome.kind == Outcome::Conflict) throw;
      keep_all();
      throw outcome_unknown(*object_,
                            fmt::format("{}{}{}", reason_, reason_.empty() ? "" : "; and then: ", error.what()));
    }
  }

  // A request that got no answer may still be on its way. It can land only while the table's main branch has not moved,
  // so sending it again cannot double it.
  bool settle(const iceberg::Commit& commit, iceberg::CommitOutcome outcome, iceberg::Table& table) {
    const Activity uncancelled;
    const auto head = [](const iceberg::Table& state) {
      const iceberg::Snapshot* current = state.metadata->current_snapshot();
      return current != nullptr ? current->id : -1;
    };
    const bool is_in_doubt = outcome.kind == Outcome::Unknown;
    for (int inquiry = 1; outcome.kind != Outcome::Committed; ++inquiry) {
      if (!commit.new_snapshot_id && !is_in_doubt) return false;
      if (!commit.new_snapshot_id) throw SqlError(iceberg::kCommitUnknown, "the table cannot tell whether it landed");
      iceberg::Table now = load(uncancelled);
      if (now.metadata->snapshot(*commit.new_snapshot_id) != nullptr) {
        table = std::move(now);
        return true;
      }
      if (!is_in_doubt || head(now) != head(table)) return false;
      if (inquiry == kMostInquiries) throw SqlError(iceberg::kCommitUnknown, "the table does not show it yet");
      std::this_thread::sleep_for(100ms * inquiry);
      outcome = client_->commit(remote_name_of(link_), commit);
    }
    table = catalog_.iceberg().with_answer(link_, *outcome.table, *catalog_.snapshot(), uncancelled);
    return true;
  }

  OpenedTable finish(const iceberg::Table& table, const AmendTable& amend) const {
    try {
      return {store_pointer(catalog_, object_->id, table, amend), table};
    } catch (const SqlError& error) {
      throw outcome_unknown(*object_, fmt::format("the catalog took it, but then: {}", error.what()));
    }
  }

  SessionState& session_;
  Catalog& catalog_;
  RegistryTurns::Turn turn_;
  ObjectPtr object_;
  const IcebergLink& link_;
  std::shared_ptr<iceberg::RestCatalog> client_;
  std::function<void()> keep_;
  std::string reason_;
};

ProposeCommit snapshot_of(const iceberg::Change& change, const Activity& activity) {
  return [&](const OpenedTable& opened, iceberg::NewFiles& files) {
    return iceberg::prepare_snapshot(opened.table, change, files, current_ms(), activity);
  };
}

ObjectPtr surviving_table(ObjectId id, const CatalogSnapshot& snapshot) {
  ObjectPtr object = snapshot.get(id);
  if (!object || object->iceberg() == nullptr) throw iceberg::Conflict("The table was dropped or replaced meanwhile.");
  return object;
}

CatalogObject pointed_at(ObjectId id, const iceberg::Table& table, const CatalogSnapshot& snapshot) {
  CatalogObject object = *surviving_table(id, snapshot);
  point_at(object, table, snapshot);
  return object;
}

void publish_managed(SessionState& session, const plan::IcebergChanges& changes) {
  Catalog& catalog = session.lake.catalog();
  std::list<PreparedVersion> versions;
  for (const auto& [id, change] : changes) versions.emplace_back(session, id, snapshot_of(*change, session.activity));
  session.activity.throw_if_cancelled();
  CatalogTransaction transaction(catalog);
  std::vector<CatalogObject> updates;
  for (const PreparedVersion& version : versions) {
    updates.push_back(pointed_at(version.before.object->id, *version.after, transaction.snapshot()));
    version.remember(catalog);
  }
  // A commit that fails on its way to the disk may be found there after a restart.
  for (PreparedVersion& version : versions) version.files.keep_all();
  for (const auto& [id, change] : changes) change->keep_files();
  if (!session.written.empty() || !session.consumed.empty())
    return commit_with_catalog(session, transaction, std::move(updates));
  execute_in_session(session, "COMMIT");
  for (CatalogObject& object : updates) transaction.update(std::move(object));
  transaction.commit();
}

}  // namespace

std::int64_t current_ms() { return current_nanos() / 1'000'000; }

ObjectPtr latest_table(Catalog& catalog, ObjectId id) { return surviving_table(id, *catalog.snapshot()); }

void require_remote_writes(const CatalogObject& linked_database) {
  if (linked_database.as<DatabaseDefinition>().link->allows_writes) return;
  throw SqlError(iceberg::kBadChange, fmt::format("Database {} is read-only: its ALLOWED_WRITE_OPERATIONS is NONE.",
                                                  linked_database.name.sql()));
}

void require_writable(const CatalogObject& table, const SnapshotPtr& snapshot) {
  const IcebergLink& link = *table.iceberg();
  const auto require = [&](bool holds, const std::string& reason) {
    if (!holds)
      throw SqlError(iceberg::kBadChange,
                     fmt::format("Iceberg table '{}' is read-only: {}.", table.name.sql(), reason));
  };
  plan::require_storage_rights(table, snapshot);
  if (const ObjectPtr database = linked_database_of(table.parent, *snapshot)) require_remote_writes(*database);
  require(link.source <= IcebergLink::Source::Rest, "it has no catalog to commit to");
  require(link.format_version > 1, "Tarn writes only versions 2 and 3 of the format");
  if (const ObjectPtr volume = link.volume ? snapshot->get(*link.volume) : nullptr)
    require(volume->as<VolumeDefinition>().allows_writes, "its external volume has ALLOW_WRITES = FALSE");
}

iceberg::Table write_metadata(const iceberg::Table& before, const IcebergLink& link, iceberg::MetadataPtr metadata,
                              iceberg::NewFiles& files) {
  const std::optional<std::uint64_t> version = iceberg::metadata_version(before.metadata_key);
  iceberg::Table after = before;
  after.metadata = std::move(metadata);
  after.metadata_key =
      fmt::format("{}metadata/{:05}-{}.metadata.json", link.folder, version ? *version + 1 : 0, files.id());
  files.write(after.files.path_of(after.metadata_key), iceberg::print_document(*after.metadata->document));
  return after;
}

void point_at(CatalogObject& object, const iceberg::Table& table, const CatalogSnapshot& snapshot) {
  auto& definition = object.as<TableDefinition>();
  const bool is_remote = definition.iceberg->source == IcebergLink::Source::Rest;
  definition.iceberg->metadata_location = is_remote ? table.files.path_of(table.metadata_key) : table.metadata_key;
  plan::follow_metadata(definition, *table.metadata);
  if (linked_database_of(object.parent, snapshot)) object.comment = table.metadata->property("comment");
}

ObjectPtr store_pointer(Catalog& catalog, ObjectId id, const iceberg::Table& table, const AmendTable& amend) {
  ObjectPtr stored = latest_table(catalog, id);
  if (!amend && stored->iceberg()->metadata_location == table.files.path_of(table.metadata_key)) return stored;
  CatalogTransaction transaction(catalog);
  CatalogObject object = pointed_at(id, table, transaction.snapshot());
  if (amend) amend(object.as<TableDefinition>());
  transaction.update(std::move(object));
  transaction.commit();
  return transaction.snapshot().get(id);
}

OpenedTable commit_to_table(SessionState& session, ObjectId id, const ProposeCommit& propose, const AmendTable& amend) {
  Catalog& catalog = session.lake.catalog();
  if (latest_table(catalog, id)->iceberg()->source == IcebergLink::Source::Rest)
    return RemoteCommit(session, id, [] {}).run(propose, amend);
  PreparedVersion version(session, id, propose);
  if (!amend && version.after->metadata_key == version.before.table.metadata_key) return version.before;
  version.files.keep_all();
  version.remember(catalog);
  return {store_pointer(catalog, id, *version.after, amend), *version.after};
}

void commit_iceberg_changes(SessionState& session) {
  const plan::IcebergChanges changes = std::exchange(session.iceberg_changes, {});
  const auto& [first_id, first_change] = *changes.begin();
  const ObjectPtr first = latest_table(session.lake.catalog(), first_id);
  if (first->iceberg()->source == IcebergLink::Source::Managed) return publish_managed(session, changes);
  // Such a table is alone in its transaction, but for the history of its loads and the streams that it consumes.
  RemoteCommit(session, first_id, [&] {
    first_change->keep_files();
  }).run(snapshot_of(*first_change, session.activity), {});
  try {
    commit_in_engine(session);
  } catch (const SqlError& error) {
    throw outcome_unknown(*first, fmt::format("the catalog took it, but then: {}", error.what()));
  }
}

}  // namespace tarn
