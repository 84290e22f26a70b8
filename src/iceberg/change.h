// What one transaction does to a table's files, before it is a snapshot.
#pragma once

#include <set>

#include "iceberg/new_files.h"
#include "iceberg/table.h"

namespace tarn::iceberg {

struct Commit;

// A data file, with the deletes that apply to it.
struct Task {
  DataFilePtr file;
  DataFiles deletes;
  std::string key;
  std::uint32_t number = 0;                                        // if the scan numbers its files
  std::shared_ptr<const std::vector<std::uint64_t>> also_deleted;  // by the running statement; may be null
};

struct Change {
  // For a change of some of the file's rows, which another commit must not have changed too.
  void rely_on(const Task& task);
  void remove(const DataFile& file);
  bool is_empty() const { return added.empty() && removed.empty(); }
  // Throws Conflict if its files do not suit the table any more.
  void check_still_fits(const Metadata& now) const;
  // From now on, the files that it adds are not removed with it.
  void keep_files() const;

  MetadataPtr written_for;
  std::optional<Snapshot> base;  // set once it has read rows to change them
  DataFiles added;
  std::set<std::string> removed;                           // by identity
  std::map<std::string, std::set<std::string>> relied_on;  // each data file's deletes
  bool only_rearranges = false;
  // Whose new rows would make it wrong, as they would a MERGE that inserts what it did not find.
  enum class Rivals : std::uint8_t { None, OtherEngines, All } rivals = Rivals::None;
  std::vector<std::string> query_ids;
  std::vector<std::shared_ptr<NewFiles>> owners;
};

// In snapshots.cpp. Writes the manifests that put the change on top of the table as it is now, or throws Conflict.
Commit prepare_snapshot(const Table& table, const Change& change, NewFiles& files, std::int64_t now_ms,
                        const Activity& activity);
// For a table that has no snapshot yet. Only the new files need to lie within the table's reach.
Commit prepare_first_snapshot(const Table& table, DataFiles content, NewFiles& files, std::int64_t now_ms,
                              const Activity& activity);

}  // namespace tarn::iceberg
