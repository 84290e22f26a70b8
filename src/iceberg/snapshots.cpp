// From a change to the manifests and the commit of a new snapshot.
#include <algorithm>
#include <random>

#include "base/text.h"
#include "iceberg/new_files.h"
#include "iceberg/scan.h"
#include "iceberg/updates.h"

namespace tarn::iceberg {
namespace {

// Few enough that a selective query skips most of a table, and enough that a whole one takes few requests.
constexpr std::size_t kEntriesPerManifest = 1000;
constexpr std::size_t kSmallManifestsToMerge = 100;

std::int64_t new_snapshot_id() {
  std::random_device random;
  return std::uniform_int_distribution<std::int64_t>(1, INT64_MAX)(random);
}

std::optional<Snapshot> current_of(const Metadata& metadata) {
  const Snapshot* current = metadata.current_snapshot();
  return current != nullptr ? std::optional(*current) : std::nullopt;
}

void check_rows_unchanged(const Table& table, const Change& change, const Activity& activity) {
  std::size_t unchanged = 0;
  for (const Task& task : Scan(table, current_of(*table.metadata), nullptr).plan({}, activity)) {
    const auto known = change.relied_on.find(task.file->path);
    const auto was_seen = [&](const DataFilePtr& deletes) { return known->second.contains(deletes->identity()); };
    if (known != change.relied_on.end() && task.deletes.size() == known->second.size() &&
        std::ranges::all_of(task.deletes, was_seen))
      ++unchanged;
  }
  if (unchanged < change.relied_on.size())
    throw Conflict("Another writer has changed the same data files meanwhile. Nothing of this change was kept.");
}

// Deletes go with the last data file that they apply to.
Change without_needless_deletes(const Table& table, Change change, const Activity& activity) {
  const Scan after(table, current_of(*table.metadata), std::make_shared<const Change>(change));
  const DataFiles deletes = after.delete_files(activity);
  if (deletes.empty()) return change;
  std::set<std::string> needed;
  for (const Task& task : after.plan({}, activity)) {
    for (const DataFilePtr& file : task.deletes) needed.insert(file->identity());
  }
  for (const DataFilePtr& file : deletes) {
    if (!needed.contains(file->identity())) change.remove(*file);
  }
  return change;
}

void check_no_new_rows(const Change& change, const Metadata& metadata) {
  for (const Snapshot& later : metadata.snapshots) {
    if (later.sequence <= change.written_for->last_sequence) continue;
    const auto operation = later.summary.find("operation");
    const bool adds_rows =
        operation == later.summary.end() || operation->second == "append" || operation->second == "overwrite";
    if (adds_rows && (change.rivals == Change::Rivals::All || !later.summary.contains(kQueryIdsKey)))
      throw Conflict("Another writer has added rows since the statement read the table.");
  }
}

class Summary {
 public:
  void count(const DataFile& file, bool is_added) {
    const auto add = [&](const std::string& name, std::int64_t amount) { counts_[name][is_added ? 0 : 1] += amount; };
    add("files-size", file.blob_size.value_or(file.size));
    add(file.content == Content::Data ? "data-files" : "delete-files", 1);
    add(file.content == Content::Data              ? "records"
        : file.content == Content::PositionDeletes ? "position-deletes"
                                                   : "equality-deletes",
        file.records);
  }

  Properties finish(const Change& change, const Snapshot* parent) {
    const bool takes_away = counts_["data-files"][1] > 0 || counts_["delete-files"][0] > 0;
    Properties summary = {{"operation", change.only_rearranges          ? "replace"
                                        : !takes_away                   ? "append"
                                        : counts_["data-files"][0] == 0 ? "delete"
                                                                        : "overwrite"},
                          {"engine-name", "tarn"},
                          {kQueryIdsKey, join(change.query_ids, ",")}};
    for (const std::string name :
         {"data-files", "records", "delete-files", "files-size", "position-deletes", "equality-deletes"}) {
      const auto [added, removed] = counts_[name];
      if (added > 0) summary["added-" + name] = std::to_string(added);
      if (removed > 0)
        summary[(name == "data-files" || name == "records" ? "deleted-" : "removed-") + name] = std::to_string(removed);
      const std::optional<std::int64_t> before = parent != nullptr ? parent->summary_count("total-" + name) : 0;
      if (before && *before + added >= removed) summary["total-" + name] = std::to_string(*before + added - removed);
    }
    return summary;
  }

 private:
  std::map<std::string, std::array<std::int64_t, 2>> counts_;  // added and removed
};

class SnapshotWriter {
 public:
  SnapshotWriter(const Table& table, const Change& change, NewFiles& files, std::int64_t now_ms)
      : table_(table),
        metadata_(*table.metadata),
        change_(change),
        files_(files),
        parent_(metadata_.current_snapshot()) {
    snapshot_ = {new_snapshot_id(), {}, metadata_.last_sequence + 1, std::max(now_ms, metadata_.last_updated_ms)};
    if (parent_ != nullptr) snapshot_.parent_id = parent_->id;
  }

  Commit write(const Activity& activity) {
    for (const DataFilePtr& file : change_.added) add_entry(Status::Added, file);
    Manifests kept = parent_ != nullptr ? carry_over(*table_.manifests(*parent_), activity) : Manifests();
    for (auto& [group, entries] : entries_) write_group(group, entries);
    std::ranges::move(kept, std::back_inserter(manifests_));
    const std::int64_t added_rows = metadata_.format_version >= 3 ? assign_row_ids() : 0;
    snapshot_.manifest_list =
        fmt::format("{}snap-{}-{}-{}.avro", table_.metadata_folder(), snapshot_.id, files_.next_number(), files_.id());
    files_.write(snapshot_.manifest_list, write_manifest_list(manifests_, snapshot_, metadata_));
    return commit_of(added_rows);
  }

 private:
  using Group = std::pair<int, bool>;  // a spec, and whether of deletes

  void add_entry(Status status, const DataFilePtr& file) {
    entries_[{file->spec_id, file->content != Content::Data}].push_back({status, file});
    if (status != Status::Existing) summary_.count(*file, status == Status::Added);
  }

  static bool is_small(const Manifest& manifest) {
    return manifest.live_files() < std::int64_t{kEntriesPerManifest / 4};
  }

  // Version 1 need not have recorded what a list now must.
  static bool is_complete(const Manifest& manifest) {
    const auto is_known = [](const std::optional<std::int64_t>& count) { return count.has_value(); };
    return manifest.spec_id && std::ranges::all_of(manifest.files, is_known) &&
           std::ranges::all_of(manifest.rows, is_known);
  }

  // Returns those that stay as they are; the others' files become entries.
  Manifests carry_over(const Manifests& earlier, const Activity& activity) {
    std::map<Group, std::size_t> small_counts;
    for (const Manifest& manifest : earlier)
      small_counts[{manifest.spec_id.value_or(0), manifest.has_deletes}] += is_small(manifest) ? 1 : 0;
    const auto must_go = [&](const Manifest& manifest) {
      return !is_complete(manifest) || manifest.live_files() == 0 ||
             (is_small(manifest) && small_counts[{*manifest.spec_id, manifest.has_deletes}] >= kSmallManifestsToMerge);
    };
    Manifests kept;
    std::vector<const Manifest*> opened;
    for (const Manifest& manifest : earlier) {
      if (must_go(manifest) || !change_.removed.empty()) opened.push_back(&manifest);
      if (!must_go(manifest) && change_.removed.empty()) kept.push_back(manifest);
    }
    const auto is_removed = [&](const DataFilePtr& file) { return change_.removed.contains(file->identity()); };
    const auto contents = table_.read(opened, activity);
    for (std::size_t i = 0; i < opened.size(); ++i) {
      if (!must_go(*opened[i]) && std::ranges::none_of(*contents[i], is_removed)) {
        kept.push_back(*opened[i]);
        continue;
      }
      for (const DataFilePtr& file : *contents[i])
        add_entry(is_removed(file) ? Status::Deleted : Status::Existing, file);
    }
    return kept;
  }

  void write_group(Group group, std::vector<ManifestEntry>& entries) {
    // So that each manifest's summary is narrow.
    if (const Fields type = metadata_.partition_type(metadata_.spec(group.first));
        !type.empty() && type[0].is_ordered() && !type[0].sql_type.is(TypeId::Float)) {
      std::ranges::stable_sort(entries, [&](const ManifestEntry& left, const ManifestEntry& right) {
        const Value& a = left.file->partition[0];
        const Value& b = right.file->partition[0];
        return a.is_null() ? !b.is_null() : std::is_lt(order_of(a, b, type[0].sql_type.physical()));
      });
    }
    for (std::span<const ManifestEntry> rest = entries; !rest.empty();) {
      const std::span part = rest.first(std::min(rest.size(), kEntriesPerManifest));
      rest = rest.subspan(part.size());
      Manifest manifest{
          .path = fmt::format("{}{}-m{}.avro", table_.metadata_folder(), files_.id(), files_.next_number()),
          .spec_id = group.first,
          .has_deletes = group.second,
          .sequence = snapshot_.sequence,
          .snapshot_id = snapshot_.id};
      files_.write(manifest.path, write_manifest(part, metadata_, manifest));
      manifests_.push_back(std::move(manifest));
    }
  }

  std::int64_t assign_row_ids() {
    std::int64_t next = metadata_.next_row_id;
    for (Manifest& manifest : manifests_) {
      if (manifest.has_deletes || manifest.first_row_id) continue;
      const auto& [existing, added, deleted] = manifest.rows;
      manifest.first_row_id = std::exchange(next, next + *existing + *added);
    }
    return next - metadata_.next_row_id;
  }

  Commit commit_of(std::int64_t added_rows) {
    Json json = {{"snapshot-id", snapshot_.id},
                 {"sequence-number", snapshot_.sequence},
                 {"timestamp-ms", snapshot_.timestamp_ms},
                 {"manifest-list", snapshot_.manifest_list},
                 {"schema-id", metadata_.schema().id},
                 {"summary", summary_.finish(change_, parent_)}};
    if (snapshot_.parent_id) json["parent-snapshot-id"] = *snapshot_.parent_id;
    if (metadata_.format_version >= 3)
      json.update({{"first-row-id", metadata_.next_row_id}, {"added-rows", added_rows}});
    Commit commit{.new_snapshot_id = snapshot_.id};
    commit.update("add-snapshot", {{"snapshot", std::move(json)}});
    Reference main = parent_ != nullptr ? metadata_.references.find(kMainBranch)->second : Reference();
    main.snapshot_id = snapshot_.id;
    commit.set_reference(metadata_, std::string(kMainBranch), main);
    return commit;
  }

  const Table& table_;
  const Metadata& metadata_;
  const Change& change_;
  NewFiles& files_;
  const Snapshot* parent_;
  Snapshot snapshot_;
  Summary summary_;
  std::map<Group, std::vector<ManifestEntry>> entries_;
  Manifests manifests_;
};

}  // namespace

Commit prepare_snapshot(const Table& table, const Change& change, NewFiles& files, std::int64_t now_ms,
                        const Activity& activity) {
  change.check_still_fits(*table.metadata);
  if (change.rivals != Change::Rivals::None) check_no_new_rows(change, *table.metadata);
  if (!change.relied_on.empty()) check_rows_unchanged(table, change, activity);
  const bool only_appends = change.removed.empty() && std::ranges::all_of(change.added, [](const DataFilePtr& file) {
                              return file->content == Content::Data;
                            });
  if (only_appends) return SnapshotWriter(table, change, files, now_ms).write(activity);
  return SnapshotWriter(table, without_needless_deletes(table, change, activity), files, now_ms).write(activity);
}

Commit prepare_first_snapshot(const Table& table, DataFiles content, NewFiles& files, std::int64_t now_ms,
                              const Activity& activity) {
  return SnapshotWriter(table, {.added = std::move(content)}, files, now_ms).write(activity);
}

}  // namespace tarn::iceberg
