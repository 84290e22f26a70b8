#include "commands/iceberg/maintenance.h"

#include <algorithm>
#include <ranges>

#include "base/cast.h"
#include "catalog/iceberg/parameters.h"
#include "catalog/streams.h"
#include "commands/iceberg/columns.h"
#include "commands/iceberg/commits.h"
#include "commands/iceberg/table_write.h"
#include "commands/registry_turns.h"
#include "commands/results.h"
#include "commands/transactions.h"
#include "iceberg/differences.h"
#include "iceberg/expiry.h"
#include "iceberg/new_files.h"
#include "iceberg/updates.h"
#include "plan/iceberg_access.h"

namespace tarn {
namespace {

// Other engines' writes that are under way cannot be told from orphans.
constexpr std::int64_t kOrphanAgeNanos = 3 * kNanosPerDay;
// Unasked, a snapshot stays at least this long, for the queries that are reading it.
constexpr std::int64_t kReadingNanos = kNanosPerHour;

// A partition's small files and those with deletes, if they and their delete files are at least `least_files`.
std::vector<iceberg::Task> worth_compacting(const TableWrite& write, std::size_t least_files,
                                            const Activity& activity) {
  std::map<std::string, std::vector<iceberg::Task>> partitions;
  for (iceberg::Task& task : write.scan().plan({}, activity)) {
    if (task.deletes.empty() && task.file->size >= write.target_file_bytes() / 2) continue;
    partitions[iceberg::partition_key(task.file->spec_id, task.file->partition)].push_back(std::move(task));
  }
  std::vector<iceberg::Task> chosen;
  for (auto& [key, tasks] : partitions) {
    std::size_t files = tasks.size();
    for (const iceberg::Task& task : tasks) files += task.deletes.size();
    if (files >= least_files) std::ranges::move(tasks, std::back_inserter(chosen));
  }
  return chosen;
}

std::size_t compact(Command& command, ObjectId id, std::size_t least_files) {
  std::size_t rewritten = 0;
  const auto find_table = [&] {
    ObjectPtr table = command.snapshot().get(id);
    if (!table || table->iceberg() == nullptr) throw errors::does_not_exist("The table", "to compact");
    return table;
  };
  write_iceberg_table(command, find_table, true, [&] {
    TableWrite write(command, *find_table());
    write.change().only_rearranges = true;
    std::vector<iceberg::Task> tasks = worth_compacting(write, least_files, command.session.activity);
    rewritten = tasks.size();
    change_rows(
        command.session, nullptr, [&] { write.rewrite(std::move(tasks), TableWrite::Lanes::One); },
        [&] { write.stage(); });
  });
  return rewritten;
}

// Deletes those of the keys that the table does not need, while no commit can come to need one.
std::size_t remove_unneeded(Command& command, ObjectId id, std::vector<std::string> keys) {
  if (keys.empty()) return 0;
  Catalog& catalog = command.catalog();
  const Activity& activity = command.session.activity;
  const RegistryTurns::Turn turn(command.session.lake.registry_turns(), id, activity);
  const iceberg::Table table =
      catalog.iceberg().open(*latest_table(catalog, id)->iceberg(), *catalog.snapshot(), activity);
  const std::set<std::string> needed = iceberg::needed_keys(table, activity);
  std::erase_if(keys,
                [&](const std::string& key) { return needed.contains(key) || iceberg::NewFiles::is_in_flight(key); });
  table.files.store()->remove_all(keys, activity);
  return keys.size();
}

// Of the snapshots that streams need, unless changes have waited in them for too long.
std::int64_t oldest_streamed_ms(const OpenedTable& opened, const CatalogSnapshot& catalog) {
  const iceberg::Metadata& metadata = *opened.table.metadata;
  const std::int64_t earliest_ms = current_ms() - extended_retention_nanos(*opened.object, catalog) / 1'000'000;
  std::int64_t oldest_ms = INT64_MAX;
  for (const ObjectPtr& stream : streams_on(opened.object->id, catalog)) {
    const std::int64_t offset = stream->as<StreamDefinition>().offset;
    const auto waiting = iceberg::snapshots_between(metadata, offset, opened.object->iceberg()->snapshot_id);
    if (!waiting || waiting->empty() || waiting->back()->timestamp_ms < earliest_ms) continue;
    const iceberg::Snapshot* start = metadata.snapshot(offset);
    oldest_ms = std::min(oldest_ms, (start != nullptr ? start : waiting->back())->timestamp_ms);
  }
  return oldest_ms;
}

// The snapshot that was current at that time is needed to read the table as of then.
std::int64_t oldest_retained_ms(const iceberg::Metadata& metadata, std::int64_t retained_from_ms) {
  for (const auto& [timestamp_ms, id] : std::views::reverse(metadata.snapshot_log)) {
    const iceberg::Snapshot* snapshot = metadata.snapshot(id);
    if (timestamp_ms <= retained_from_ms && snapshot != nullptr) return std::min(snapshot->timestamp_ms, timestamp_ms);
  }
  return retained_from_ms;
}

std::pair<std::size_t, std::size_t> expire_snapshots(Command& command, ObjectId id, std::int64_t time_nanos,
                                                     bool is_retention) {
  std::size_t expired = 0;
  std::set<std::string> needed_before;
  commit_to_table(command.session, id, [&](const OpenedTable& opened, iceberg::NewFiles&) {
    const iceberg::Metadata& metadata = *opened.table.metadata;
    const std::int64_t time_ms = time_nanos / 1'000'000;
    const iceberg::Expiry expiry = iceberg::plan_expiry(
        metadata,
        is_retention
            ? std::min(oldest_retained_ms(metadata, time_ms), oldest_streamed_ms(opened, *command.catalog().snapshot()))
            : time_ms,
        current_ms());
    iceberg::Commit commit;
    for (const std::string& name : expiry.references) commit.set_reference(metadata, name, std::nullopt);
    expired = expiry.snapshots.size();
    if (expired > 0) commit.update("remove-snapshots", {{"snapshot-ids", expiry.snapshots}});
    if (expired > 0) needed_before = iceberg::needed_keys(opened.table, command.session.activity);
    return commit;
  });
  return {expired, remove_unneeded(command, id, {needed_before.begin(), needed_before.end()})};
}

std::size_t remove_orphans(Command& command, const CatalogObject& table, std::int64_t older_than_nanos) {
  const IcebergLink& link = *table.iceberg();
  std::vector<std::string> keys;
  const iceberg::TableFiles files = command.catalog().iceberg().volume_files(link.volume, command.snapshot());
  for (ObjectInfo& file : files.store()->list(link.folder, command.session.activity)) {
    if (file.modified_nanos < older_than_nanos) keys.push_back(std::move(file.key));
  }
  return remove_unneeded(command, table.id, std::move(keys));
}

std::int64_t instant_in(const Command& command, const ast::Expr& written) {
  const plan::ExprPtr bound = plan::bind_expression(written, command.environment);
  const Value instant =
      cast_value(command.environment.evaluate(bound), bound->type, SqlType::timestamp_ltz(), command.settings());
  if (instant.is_null()) throw SqlError(errors::kInvalidArgument, "OLDER_THAN is NULL.", written.span);
  return static_cast<std::int64_t>(std::clamp<Int128>(instant.as_integer(), 0, INT64_MAX));
}

}  // namespace

void maintain_table(Command& command, const CatalogObject& table) {
  constexpr std::size_t kFilesWorthCompacting = 8;
  plan::require_storage_rights(table, command.environment.snapshot);
  const std::int64_t retention = std::max(retention_nanos(table, command.snapshot()), kReadingNanos);
  if (inherited_value(table, "ENABLE_DATA_COMPACTION", command.snapshot()) == "true")
    compact(command, table.id, kFilesWorthCompacting);
  expire_snapshots(command, table.id, current_nanos() - retention, true);
  remove_orphans(command, table, current_nanos() - kOrphanAgeNanos);
}

RowSourcePtr run(Command& command, const ast::MaintainIcebergTable& statement) {
  using Work = ast::MaintainIcebergTable::Work;
  const ObjectPtr table = iceberg_table_to_alter(command, statement.target);
  if (!table) return executed();
  if (statement.work == Work::Optimize)
    return status(fmt::format("{} data files were rewritten.", compact(command, table->id, 2)));
  if (table->iceberg()->source != IcebergLink::Source::Managed)
    throw errors::unsupported("deleting the files of a table that Tarn does not manage");
  const std::int64_t usual_age =
      statement.work == Work::RemoveOrphans ? kOrphanAgeNanos : retention_nanos(*table, command.snapshot());
  const std::int64_t time =
      statement.older_than ? instant_in(command, *statement.older_than) : current_nanos() - usual_age;
  if (statement.work == Work::RemoveOrphans)
    return status(fmt::format("{} files were deleted.", remove_orphans(command, *table, time)));
  const auto [snapshots, files] = expire_snapshots(command, table->id, time, !statement.older_than);
  return status(fmt::format("{} snapshots expired, and {} files were deleted.", snapshots, files));
}

}  // namespace tarn
