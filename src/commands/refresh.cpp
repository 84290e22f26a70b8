// The statements that change which files are registered.
#include "commands/iceberg/refresh.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/json_text.h"
#include "base/text.h"
#include "catalog/file_diff.h"
#include "catalog/stage_stores.h"
#include "commands/ddl.h"
#include "commands/delta_registration.h"
#include "commands/registration.h"
#include "commands/results.h"
#include "plan/errors.h"
#include "plan/table_sources.h"

namespace tarn {
namespace {

struct Outcome {
  std::string key;
  std::string_view status;
  std::string_view description;
};

// `others` are about files that the statement named, and left as they were.
RowSourcePtr report(RegistryChange finished, const std::string& prefix, std::vector<Outcome> others = {}) {
  struct Report {
    RegistryChange change;
    std::vector<Outcome> outcomes;
  };
  const auto shared = std::make_shared<Report>(std::move(finished), std::move(others));
  auto& [change, outcomes] = *shared;
  std::ranges::sort(change.removed);
  outcomes.reserve(outcomes.size() + change.added.size());
  for (const FileEntry& file : change.added) {
    const registry::Status& status =
        std::ranges::binary_search(change.removed, file.object.key) ? registry::kUpdated : registry::kNew;
    outcomes.push_back({file.object.key, status.name, status.description});
  }
  for (const std::string& key : change.removed) {
    if (find_file(change.added, key) != nullptr) continue;
    outcomes.push_back({key, registry::kUnregistered.name, registry::kUnregistered.description});
  }
  for (const auto& [object, reason] : change.failed) outcomes.push_back({object.key, registry::kFailed, reason});
  change.added = {};
  change.removed = {};
  if (!std::ranges::is_sorted(outcomes, {}, &Outcome::key)) std::ranges::sort(outcomes, {}, &Outcome::key);
  return computed_rows(
      outcomes.size(),
      {{"file", SqlType::text(),
        [shared, prefix](std::size_t row) { return text(prefix + shared->outcomes[row].key); }},
       {"status", SqlType::text(), [shared](std::size_t row) { return text(shared->outcomes[row].status); }},
       {"description", SqlType::text(),
        [shared](std::size_t row) { return text(shared->outcomes[row].description); }}});
}

void require_partition_type(const CatalogObject& table, bool user_specified) {
  if (table.kind() != ObjectKind::ExternalTable) {
    throw SqlError({2203, "42809"}, fmt::format("{} is not an external table.", table.name.sql()));
  }
  if (table.as<ExternalTableDefinition>().user_specified_partitions == user_specified) return;
  throw SqlError(
      {91091, "55000"},
      user_specified
          ? fmt::format("{} does not have PARTITION_TYPE = USER_SPECIFIED. Use REFRESH.", table.name.sql())
          : fmt::format("{} has user-specified partitions. Use ADD PARTITION and DROP PARTITION.", table.name.sql()));
}

std::string relative(std::string_view path) {
  return std::string(path.substr(std::min(path.find_first_not_of('/'), path.size())));
}

plan::StageAccess stage_of(const Command& command, const CatalogObject& table) {
  return plan::stage_of(table, command.snapshot(), command.catalog().stores());
}

std::string reported_prefix(const CatalogObject& table) {
  return bucket_folder_of(table.as<ExternalTableDefinition>().stage_url);
}

ObjectPtr owner_to_change(const Command& command, const ast::Target& target) {
  ObjectPtr owner = find_target(command, target, command.snapshot());
  if (!owner) return nullptr;
  if (owner->kind() == ObjectKind::Stage) {
    plan::require_stage_use(*owner, plan::StageUse::Write, command.session.principal.user, command.rights());
    plan::require_integration_use(*owner, command.rights(), command.environment.snapshot);
  } else {
    command.rights().require(Privilege::Ownership, *owner);
  }
  return owner;
}

RegistryChange add_files(Command& command, const CatalogObject& object, const FileSet& registered,
                         const std::set<std::string>& keys, std::vector<Outcome>& others) {
  const auto& table = object.as<ExternalTableDefinition>();
  const plan::StageAccess stage = stage_of(command, object);
  RegistryChange change;
  const std::vector<ObjectInfo> found = stage.store()->find_all({keys.begin(), keys.end()}, command.session.activity);
  for (const std::string& key : keys) {
    const auto file = std::ranges::lower_bound(found, key, {}, &ObjectInfo::key);
    const FileEntry* known = registered.find(key);
    if (file == found.end() || file->key != key) {
      others.push_back({key, registry::kFailed, "File does not exist."});
    } else if (known != nullptr && known->object.etag == file->etag) {
      others.push_back({key, "REGISTER_SKIPPED", "File is already registered."});
    } else if (table.pattern && !stage.matches(key, *table.pattern)) {
      others.push_back({key, "REGISTER_SKIPPED", "File does not match the table's PATTERN."});
    } else {
      if (known != nullptr) change.removed.push_back(key);
      change.added.push_back({*file});
    }
  }
  compute_partitions(command, table, stage, change);
  return change;
}

RegistryChange remove_files(const FileSet& registered, const std::set<std::string>& keys,
                            std::vector<Outcome>& others) {
  RegistryChange change;
  for (const std::string& key : keys) {
    if (registered.find(key) != nullptr) {
      change.removed.push_back(key);
    } else {
      others.push_back({key, "UNREGISTER_FAILED", "File is not registered."});
    }
  }
  return change;
}

std::string partition_json(const ExternalTableDefinition& table, const ast::AddPartition& statement) {
  VariantBuilder values;
  values.begin_object();
  for (const auto& [name, value] : statement.values) {
    const auto column = std::ranges::find(table.columns, name, &ExternalColumn::name);
    if (column == table.columns.end() || !column->partition_index) {
      throw errors::invalid_identifier(name.sql(), ": it is not a partition column");
    }
    values.key(name.text());
    values.add_string(value);
  }
  values.end_object();
  if (statement.values.size() != table.partition_column_count()) {
    throw SqlError(errors::kInvalidQuery, "ADD PARTITION needs a value for every partition column.");
  }
  return format_json(values.view(), JsonStyle::Compact, {});
}

}  // namespace

RowSourcePtr run(Command& command, const ast::Refresh& statement) {
  if (const ObjectPtr table = find_target(command, statement.target, command.snapshot());
      table && table->iceberg() != nullptr)
    return run_iceberg_refresh(command, statement, *table);
  const ObjectPtr owner = owner_to_change(command, statement.target);
  if (!owner) return executed();
  const bool is_stage = owner->kind() == ObjectKind::Stage;
  if (!is_stage) require_partition_type(*owner, false);
  const std::string prefix =
      is_stage
          ? plan::StageAccess::unchecked(owner->id, command.snapshot(), command.catalog().stores()).refresh_prefix()
          : reported_prefix(*owner);
  const std::string path = is_stage ? statement.path : relative(statement.path);
  const auto plan = [&](CatalogObject& object, const FileSet& registered) {
    if (is_stage || !path.empty() || !object.as<ExternalTableDefinition>().delta)
      return refresh_changes(command, object, registered, path);
    // With no new commit, the user can only be asking about the files themselves.
    if (std::optional<RegistryChange> change = changes_if_any(command, object, registered)) return std::move(*change);
    return delta_file_changes(command, object.as<ExternalTableDefinition>(), stage_of(command, object), registered);
  };
  return report(*change_registry(command, owner->id, plan), prefix);
}

RowSourcePtr run(Command& command, const ast::ChangeFiles& statement) {
  const ObjectPtr table = owner_to_change(command, statement.target);
  if (!table) return executed();
  require_partition_type(*table, false);
  refuse_on_delta(table->as<ExternalTableDefinition>(), statement.add ? "ADD FILES" : "REMOVE FILES");
  std::set<std::string> keys;
  for (const std::string& path : statement.paths)
    keys.insert(table->as<ExternalTableDefinition>().path + relative(path));
  std::vector<Outcome> others;
  auto change = change_registry(command, table->id, [&](const CatalogObject& object, const FileSet& registered) {
    others.clear();
    return statement.add ? add_files(command, object, registered, keys, others)
                         : remove_files(registered, keys, others);
  });
  return report(std::move(*change), reported_prefix(*table), std::move(others));
}

RowSourcePtr run(Command& command, const ast::AddPartition& statement) {
  const ObjectPtr owner = owner_to_change(command, statement.target);
  if (!owner) return executed();
  require_partition_type(*owner, true);
  const auto plan = [&](CatalogObject& object, const FileSet& registered) {
    auto& table = object.as<ExternalTableDefinition>();
    const ExternalTableDefinition::Partition partition{as_folder(statement.location), partition_json(table, statement)};
    const std::string values = partition_from_json(command, table, partition.values);
    std::erase_if(table.partitions, [&](const auto& other) { return other.location == partition.location; });
    table.partitions.push_back(partition);

    // A file that another partition held moves to this one.
    const std::string prefix = table.path + partition.location;
    FileList held(registered.under(prefix).begin(), registered.under(prefix).end());
    for (FileEntry& file : held) {
      if (file.partition != values) file.object.etag.clear();
    }
    RegistryChange change = diff_files(FileSet(held).under(""),
                                       stage_of(command, object).list(prefix, table.pattern, command.session.activity));
    for (FileEntry& file : change.added) file.partition = values;
    return change;
  };
  return report(*change_registry(command, owner->id, plan), reported_prefix(*owner));
}

RowSourcePtr run(Command& command, const ast::DropPartition& statement) {
  const ObjectPtr owner = owner_to_change(command, statement.target);
  if (!owner) return executed();
  require_partition_type(*owner, true);
  const auto plan = [&](CatalogObject& object, const FileSet& registered) {
    auto& table = object.as<ExternalTableDefinition>();
    const std::string location = as_folder(statement.location);
    if (std::erase_if(table.partitions,
                      [&](const auto& partition) { return partition.location.starts_with(location); }) == 0) {
      throw errors::does_not_exist("A partition at", statement.location);
    }
    return diff_files(registered.under(table.path + location), {});
  };
  return report(*change_registry(command, owner->id, plan), reported_prefix(*owner));
}

}  // namespace tarn
