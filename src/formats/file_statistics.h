// What scans have learned of one table's files: the range of each column that they read, by the file's key and ETag.
// It is only a cache, so a failure to load or save it is ignored, and damage is dropped. Thread-safe.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "formats/scan.h"

namespace tarn {

class FileStatistics {
 public:
  // Stands for a field and the way that it is read.
  using ColumnKey = std::array<char, 8>;
  using Ranges = std::map<ColumnKey, ColumnRange>;

  static ColumnKey key_of(std::string_view way_of_reading, const FieldRequest& field);
  // Under this key, both bounds are the number of rows.
  static ColumnKey key_of_row_count(std::string_view way_of_reading);

  // With an empty path it is kept in memory alone.
  explicit FileStatistics(std::filesystem::path path) : path_(std::move(path)) {}

  bool is_empty();
  std::optional<ColumnRange> range_of(const ObjectInfo& file, ColumnKey column);
  void learn(const ObjectInfo& file, const Ranges& ranges);
  // Appends what was learned to its file.
  void save();
  void stop_saving();
  // Forgets files that are gone, once there are many more than the table's `file_count`.
  void tidy(std::size_t file_count, const std::function<bool(std::string_view key)>& is_registered);

 private:
  struct Entry {
    std::string etag;
    std::string columns;  // packed
  };

  void load();
  void read_records();
  void put(const std::string& key, Entry entry);
  void rewrite();

  std::filesystem::path path_;
  std::once_flag is_loaded_;
  std::shared_mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::size_t bytes_ = 0;
  std::string unsaved_;
};

}  // namespace tarn
