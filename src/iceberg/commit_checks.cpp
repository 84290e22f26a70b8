#include "iceberg/commit_checks.h"

#include <algorithm>
#include <set>

#include "iceberg/errors.h"

namespace tarn::iceberg {
namespace {

void check_specs_kept(const Metadata& before, const Table& after) {
  for (const PartitionSpec& spec : before.specs) {
    if (std::ranges::contains(after.metadata->specs, spec.id, &PartitionSpec::id)) continue;
    for (const Snapshot& snapshot : after.metadata->snapshots) {
      if (std::ranges::contains(*after.manifests(snapshot), spec.id, &Manifest::spec_id))
        throw SqlError(kBadChange, fmt::format("The partition spec {} is still in use.", spec.id));
    }
  }
}

}  // namespace

void check_foreign_commit(const Table* before, const Table& after, const Activity& activity) {
  if (before != nullptr && before->metadata->location != after.metadata->location)
    throw errors::unsupported("changing a table's location");
  for (const std::string& folder : {after.data_folder(), after.metadata_folder()}) after.files.key_of(folder);
  if (before != nullptr) check_specs_kept(*before->metadata, after);
  std::set<std::string> known;
  const Snapshot* current = before != nullptr ? before->metadata->current_snapshot() : nullptr;
  if (const auto manifests = current != nullptr ? before->manifests(*current) : nullptr) {
    for (const Manifest& manifest : *manifests) known.insert(manifest.path);
  }
  std::set<std::string> keys;
  for (const Snapshot& snapshot : after.metadata->snapshots) {
    if (before != nullptr && before->metadata->snapshot(snapshot.id) != nullptr) continue;
    const std::shared_ptr<const Manifests> manifests = after.manifests(snapshot);
    std::vector<const Manifest*> fresh;
    for (const Manifest& manifest : *manifests) {
      if (known.insert(manifest.path).second) fresh.push_back(&manifest);
    }
    keys.insert(after.files.key_of(snapshot.manifest_list));
    for (const Manifest* manifest : fresh) keys.insert(after.files.key_of(manifest->path));
    for (const auto& files : after.read(fresh, activity)) {
      for (const DataFilePtr& file : *files) keys.insert(after.files.key_of(file->path));
    }
  }
  for (const ObjectInfo& file : after.files.store()->find_all({keys.begin(), keys.end()}, activity))
    keys.erase(file.key);
  if (!keys.empty())
    throw SqlError(kBadChange,
                   fmt::format("The new snapshot names the file '{}', which does not exist.", *keys.begin()));
}

}  // namespace tarn::iceberg
