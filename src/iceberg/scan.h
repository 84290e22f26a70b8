// Which files a query reads of one snapshot, and what its columns are in them. Thread-safe.
#pragma once

#include <unordered_map>

#include "iceberg/change.h"

namespace tarn::iceberg {

// A row's id within one statement is its file's number, shifted by this, plus its position.
inline constexpr int kPositionBits = 33;

class Scan {
 public:
  // Without a snapshot the table is empty. `pending` may be null.
  Scan(Table table, std::optional<Snapshot> snapshot, std::shared_ptr<const Change> pending,
       bool numbers_files = false);
  // Of just these.
  Scan(Table table, std::vector<Task> tasks);

  // Sorted by key. It reads only the manifests that may match. Throws SqlError.
  std::vector<Task> plan(const RangeFilter& filter, const Activity& activity) const;
  // Whether they apply to a data file or not.
  DataFiles delete_files(const Activity& activity) const;
  std::size_t file_count(const Activity& activity) const;
  // One that `plan` has given.
  Task task_numbered(std::uint32_t number) const;

  // If so, any reader of the table's metadata sees the same rows.
  bool is_whole_snapshot() const { return !pending_ && !fixed_tasks_; }
  const Table& table() const { return table_; }
  const std::optional<Snapshot>& snapshot() const { return snapshot_; }

 private:
  DataFiles files(bool deletes, const RangeFilter& filter, const Activity& activity) const;
  void give_numbers(std::vector<Task>& tasks) const;

  Table table_;
  std::optional<Snapshot> snapshot_;
  std::shared_ptr<const Change> pending_;
  std::optional<std::vector<Task>> fixed_tasks_;
  bool numbers_files_ = false;

  mutable std::mutex mutex_;
  mutable std::vector<Task> numbered_;
  mutable std::unordered_map<std::string, std::uint32_t> numbers_;
};

// The one data file that a file of position deletes is about, if it says so.
std::optional<std::string_view> only_target_of(const DataFile& deletes);
// What a file's rows have for a field that it lacks: an encoded VARIANT, or nothing for NULL.
std::string absent_value(const Field& field, const DataFile& file, const Metadata& metadata);
SqlError lacks_field_ids();

}  // namespace tarn::iceberg
