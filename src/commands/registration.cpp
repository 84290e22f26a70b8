#include "commands/registration.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "catalog/auto_refresher.h"
#include "catalog/file_diff.h"
#include "catalog/refresh_usage.h"
#include "catalog/stored_form.h"
#include "commands/delta_registration.h"
#include "commands/registry_turns.h"
#include "commands/results.h"
#include "plan/bind.h"
#include "plan/table_sources.h"

namespace tarn {
namespace {

// Finding why a file failed takes a query of its own.
constexpr std::size_t kMostExplained = 100;

RowSourcePtr partition_values(Command& command, const ExternalTableDefinition& table, std::size_t count,
                              const std::function<Value(std::size_t)>& file_name, const std::string& json,
                              plan::OnFailure on_failure) {
  std::vector<ComputedColumn> inputs = {{"METADATA$FILENAME", SqlType::text(), file_name}};
  if (table.user_specified_partitions) {
    inputs.push_back({"METADATA$EXTERNAL_TABLE_PARTITION", SqlType::text(), [&](std::size_t) { return text(json); }});
  }
  const plan::QueryPtr query =
      plan::bind_partition_values(table, computed_rows(count, std::move(inputs)), on_failure, command.environment);
  return run_plan(command.session, *query, command.settings());
}

std::string failure_reason(Command& command, const ExternalTableDefinition& table, const std::string& file_name) {
  try {
    partition_values(command, table, 1, [&](std::size_t) { return text(file_name); }, "", plan::OnFailure::Throw);
  } catch (const SqlError& error) {
    if (error.kind() == errors::kCancelled) throw;
    return std::string(": ") + error.what();
  }
  return ".";
}

}  // namespace

RegistryChange directory_changes(Command& command, const plan::StageAccess& stage, const FileSet& registered,
                                 const std::string& subpath) {
  RegistryChange change =
      diff_files(registered.under(subpath), stage.list(subpath, std::nullopt, command.session.activity));
  compute_digests(command, stage, registered, change);
  return change;
}

void compute_digests(Command& command, const plan::StageAccess& stage, const FileSet& registered,
                     RegistryChange& change) {
  Activity& activity = command.session.activity;
  for (const FileEntry& file : change.added) activity.expect_bytes(file.object.size);
  // Keys to leave as they are: still being written, or only touched in a way that changed nothing of the file's.
  std::vector<std::string> unchanged;
  for (FileEntry& file : change.added) {
    const std::optional<std::string> md5 = content_md5(*stage.store(), file.object, activity);
    const FileEntry* known = registered.find(file.object.key);
    if (!md5 ||
        (known != nullptr && known->object.md5 == *md5 && known->object.modified_nanos == file.object.modified_nanos)) {
      unchanged.push_back(file.object.key);
    }
    file.object.md5 = md5.value_or("");
  }
  std::erase_if(change.added,
                [&](const FileEntry& file) { return std::ranges::binary_search(unchanged, file.object.key); });
  std::erase_if(change.removed, [&](const std::string& key) { return std::ranges::binary_search(unchanged, key); });
}

RegistryChange table_changes(Command& command, const ExternalTableDefinition& table, const plan::StageAccess& stage,
                             const FileSet& registered, const std::string& subpath) {
  const std::string prefix = table.path + subpath;
  RegistryChange change =
      diff_files(registered.under(prefix), stage.list(prefix, table.pattern, command.session.activity));
  compute_partitions(command, table, stage, change);
  return change;
}

void compute_partitions(Command& command, const ExternalTableDefinition& table, const plan::StageAccess& stage,
                        RegistryChange& change) {
  if (table.partition_column_count() == 0 || change.added.empty()) return;
  const std::string prefix = stage.file_name_prefix();
  const auto file_name = [&](std::size_t row) { return text(prefix + change.added[row].object.key); };
  const RowSourcePtr values =
      partition_values(command, table, change.added.size(), file_name, "", plan::OnFailure::Null);
  auto file = change.added.begin();
  values->for_each_batch([&](std::span<const ColumnView> columns, std::size_t rows) {
    for (std::size_t row = 0; row < rows; ++row, ++file) {
      if (!columns[0].is_null(row)) {
        file->partition = columns[0].get<std::string_view>(row);
        continue;
      }
      const bool explained = change.failed.size() < kMostExplained;
      change.failed.push_back(
          {file->object, "Its partition values cannot be computed" +
                             (explained ? failure_reason(command, table, prefix + file->object.key) : ".")});
    }
  });
  std::erase_if(change.added, [](const FileEntry& entry) { return entry.partition.empty(); });
}

std::string partition_from_json(Command& command, const ExternalTableDefinition& table, const std::string& json) {
  const auto no_name = [](std::size_t) { return Value(); };
  return partition_values(command, table, 1, no_name, json, plan::OnFailure::Throw)->rows().at(0).at(0).as_bytes();
}

std::optional<RegistryChange> change_registry(Command& command, ObjectId owner, const PlanChange& plan,
                                              RefreshKind kind) {
  const RegistryTurns::Turn turn(command.session.lake.registry_turns(), owner, command.session.activity);
  while (true) {
    command.session.activity.throw_if_cancelled();
    const SnapshotPtr before = command.environment.snapshot = command.catalog().snapshot();
    const ObjectPtr original = before->get(owner);
    if (!original) throw SqlError({2003, "02000"}, "The object was dropped while its files were being listed.");
    CatalogObject object = *original;
    std::optional<RegistryChange> change = plan(object, *command.catalog().files(*before, owner));
    if (!change) return change;

    CatalogTransaction transaction(command.catalog());
    const CatalogSnapshot& now = transaction.snapshot();
    if (now.get(owner) != original || now.registry_version(owner).number != before->registry_version(owner).number)
      continue;
    if (to_stored_form(object) != to_stored_form(*original)) transaction.update(std::move(object));
    transaction.register_files(owner, *change);
    if (kind == RefreshKind::Automatic && original->kind() != ObjectKind::Pipe)
      refresh_usage::record(transaction, *original, *change);
    transaction.commit();
    return change;
  }
}

RegistryChange refresh_changes(Command& command, CatalogObject& owner, const FileSet& registered,
                               const std::string& subpath) {
  const StageStores& stores = command.catalog().stores();
  if (owner.kind() == ObjectKind::Stage) {
    plan::require_directory(owner);
    return directory_changes(command, plan::StageAccess::unchecked(owner.id, command.snapshot(), stores), registered,
                             subpath);
  }
  auto& table = owner.as<ExternalTableDefinition>();
  const plan::StageAccess stage = plan::stage_of(owner, command.snapshot(), stores);
  if (!subpath.empty()) refuse_on_delta(table, "REFRESH of a path");
  if (table.delta) return delta_changes(command, table, stage, registered);
  const plan::Inside within(command.environment, owner);
  return table_changes(command, table, stage, registered, subpath);
}

std::optional<RegistryChange> changes_if_any(Command& command, CatalogObject& owner, const FileSet& registered) {
  const auto delta_state = [&] {
    const auto* table = std::get_if<ExternalTableDefinition>(&owner.definition);
    return table != nullptr && table->delta ? table->delta->state : delta::TableState();
  };
  const delta::TableState before = delta_state();
  RegistryChange change = refresh_changes(command, owner, registered, "");
  if (change.added.empty() && change.removed.empty() && delta_state() == before) return std::nullopt;
  return change;
}

void refresh_automatically(Command& command, ObjectId owner) {
  AutoRefresher* refresher = command.catalog().auto_refresher();
  if (refresher != nullptr && refresher->catch_up(owner, command.session.activity)) return;
  change_registry(command, owner, std::bind_front(changes_if_any, std::ref(command)), RefreshKind::Automatic);
}

bool folder_is_missing(Command& command, const std::string& stage_url) {
  std::error_code error;
  if (!stage_url.starts_with(kFileScheme) || std::filesystem::exists(stage_url.substr(kFileScheme.size()), error) ||
      error) {
    return false;
  }
  command.warnings.push_back(fmt::format("{} does not exist yet, so no files were registered.", stage_url));
  return true;
}

}  // namespace tarn
