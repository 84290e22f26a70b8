#include "commands/background_refresh.h"

#include <algorithm>

#include "base/path_pattern.h"
#include "catalog/auto_refresher.h"
#include "catalog/file_diff.h"
#include "catalog/pipes.h"
#include "commands/current_objects.h"
#include "commands/internal_session.h"
#include "commands/registration.h"
#include "formats/delta/log_files.h"
#include "plan/table_sources.h"
#include "storage/bucket_url.h"

namespace tarn {
namespace {

// A request checks one file and a page lists a thousand, but pages are slower and mostly come one after another.
constexpr std::size_t kFilesListedPerCheck = 8;
constexpr std::size_t kChecksAlwaysWorthwhile = 100;
constexpr std::size_t kMostPrefixes = 32;

// The files that a directory table, an external table or a pipe is about.
struct FileScope {
  plan::StageAccess stage;
  std::string path;
  std::optional<std::string> pattern;
};

FileScope file_scope_of(const Command& command, const CatalogObject& owner) {
  const StageStores& stores = command.catalog().stores();
  const auto* table = std::get_if<ExternalTableDefinition>(&owner.definition);
  if (table != nullptr) return {plan::stage_of(owner, command.snapshot(), stores), table->path, table->pattern};
  const auto* pipe = std::get_if<PipeDefinition>(&owner.definition);
  if (const auto stop = pipe != nullptr ? stop_of(*pipe, command.snapshot()) : std::nullopt)
    throw SqlError(errors::kStorage, stop->reason);
  const ObjectPtr stage = command.snapshot().get(pipe != nullptr ? pipe->stage : owner.id);
  if (pipe != nullptr) plan::require_stage_use(*stage, plan::StageUse::Read, *owner.owner, command.rights());
  plan::require_integration_use(*stage, command.rights(), command.environment.snapshot);
  return {plan::StageAccess::unchecked(stage, command.snapshot(), stores), pipe != nullptr ? pipe->folder() : ""};
}

RegistryChange run_as_owner(Lake& lake, ObjectId owner, const std::stop_token& stop,
                            const std::function<RegistryChange(Command&)>& work) {
  const ObjectPtr object = lake.catalog().snapshot()->get(owner);
  if (!object || auto_refresh_of(*object) == false) return {};
  InternalSession session(lake, InternalSession::of_role(*object->owner), stop, object->session.value_or(0));
  try {
    Command command = session.command();
    return work(command);
  } catch (const SqlError&) {
    if (lake.catalog().snapshot()->get(owner)) throw;
    return {};
  }
}

// Of a set that is not empty.
std::string common_prefix(const std::set<std::string>& texts) {
  const std::string& first = *texts.begin();
  const std::string shared(first.begin(), std::ranges::mismatch(first, *texts.rbegin()).in1);
  return shared.substr(0, shared.rfind('/') + 1);  // or it might end within a character
}

// The cheapest way to cover them, with nothing covered twice.
Suspects condensed(Suspects suspects, const FileScope& scope, const FileSet& registered) {
  if (scope.pattern) {
    const PathPattern matcher(*scope.pattern);
    const std::string hidden_part = scope.stage.refresh_prefix();
    std::erase_if(suspects.keys, [&](const std::string& key) { return !matcher.matches(hidden_part + key); });
  }
  // Only a listing shows these.
  for (const std::string& key : suspects.keys) {
    if (has_dot_part(key)) suspects.prefixes.insert(key);
  }
  if (!scope.stage.store()->local_folder() && suspects.keys.size() > kChecksAlwaysWorthwhile) {
    std::string prefix = common_prefix(suspects.keys);
    if (registered.under(prefix).size() < suspects.keys.size() * kFilesListedPerCheck)
      suspects.prefixes.insert(std::move(prefix));
  }
  if (suspects.prefixes.size() > kMostPrefixes) suspects.prefixes = {common_prefix(suspects.prefixes)};
  for (auto prefix = suspects.prefixes.begin(); prefix != suspects.prefixes.end(); ++prefix) {
    for (std::set<std::string>* texts : {&suspects.keys, &suspects.prefixes}) {
      auto covered = texts == &suspects.keys ? texts->lower_bound(*prefix) : std::next(prefix);
      while (covered != texts->end() && covered->starts_with(*prefix)) covered = texts->erase(covered);
    }
  }
  return suspects;
}

RegistryChange differences(const Suspects& suspects, const FileScope& scope, const FileSet& registered,
                           Activity& activity) {
  FileList known;
  for (const std::string& key : suspects.keys) {
    if (const FileEntry* file = registered.find(key)) known.push_back(*file);
  }
  const std::vector<std::string> keys(suspects.keys.begin(), suspects.keys.end());
  RegistryChange change = diff_files(FileSet(known).under(""), scope.stage.store()->find_all(keys, activity));
  for (const std::string& prefix : suspects.prefixes) {
    RegistryChange part = diff_files(registered.under(prefix), scope.stage.list(prefix, scope.pattern, activity));
    std::ranges::move(part.added, std::back_inserter(change.added));
    std::ranges::move(part.removed, std::back_inserter(change.removed));
  }
  std::ranges::sort(change.added, {}, [](const FileEntry& file) -> const std::string& { return file.object.key; });
  std::ranges::sort(change.removed);
  return change;
}

}  // namespace

RegistryChange check_suspects(Lake& lake, ObjectId owner, const Suspects& suspects,
                              const std::function<void(RegistryChange&)>& amend, const std::stop_token& stop) {
  return run_as_owner(lake, owner, stop, [&](Command& command) {
    const auto plan = [&](CatalogObject& object, const FileSet& registered) -> std::optional<RegistryChange> {
      if (auto_refresh_of(object) == false) return std::nullopt;
      if (follows_delta_log(object)) return changes_if_any(command, object, registered);
      const FileScope scope = file_scope_of(command, object);
      RegistryChange change =
          differences(condensed(suspects, scope, registered), scope, registered, command.session.activity);
      if (const auto* table = std::get_if<ExternalTableDefinition>(&object.definition)) {
        const plan::Inside within(command.environment, object);
        compute_partitions(command, *table, scope.stage, change);
      } else if (object.kind() == ObjectKind::Stage) {
        compute_digests(command, scope.stage, registered, change);
      }
      amend(change);
      if (change.empty()) return std::nullopt;
      return change;
    };
    return change_registry(command, owner, plan, RefreshKind::Automatic).value_or(RegistryChange());
  });
}

RegistryChange survey_files(Lake& lake, ObjectId owner, const std::stop_token& stop) {
  return run_as_owner(lake, owner, stop, [&](Command& command) {
    const ObjectPtr object = command.snapshot().get(owner);
    if (!object) return RegistryChange();
    const FileScope scope = file_scope_of(command, *object);
    if (follows_delta_log(*object)) {
      CatalogObject copy = *object;
      const bool is_behind =
          changes_if_any(command, copy, *lake.catalog().files(command.snapshot(), owner)).has_value();
      return is_behind ? RegistryChange{.removed = {scope.path + std::string(delta::kLogFolder)}} : RegistryChange();
    }
    std::vector<ObjectInfo> listed = scope.stage.list(scope.path, scope.pattern, command.session.activity);
    return diff_files(lake.catalog().files(*lake.catalog().snapshot(), owner)->under(""), std::move(listed));
  });
}

bool may_refresh(const Identity& asker, ObjectId owner, const SnapshotPtr& snapshot) {
  const ObjectPtr object = snapshot->get(owner);
  if (!object) return false;
  try {
    const plan::Rights rights = rights_of(asker, snapshot);
    if (object->kind() == ObjectKind::Pipe) return rights.has(Privilege::Operate, *object);
    plan::require_stage_use(*object, plan::StageUse::Write, asker.user, rights);
    plan::require_integration_use(*object, rights, snapshot);
    return true;
  } catch (const SqlError&) {
    return false;
  }
}

}  // namespace tarn
