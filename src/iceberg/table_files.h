// From the paths that a table's metadata records to the keys of a store. No other place is ever contacted.
#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "storage/object_store.h"

namespace tarn::iceberg {

// One spelling for each place, the one that other engines read: file:///, s3://, gs:// or abfss://.
std::string standard_url(std::string_view url);
// As Snowflake spells it.
std::string stage_url(const std::string& standard);

class TableFiles {
 public:
  // `root_url` is that of the store's empty key.
  TableFiles(std::shared_ptr<const ObjectStore> store, std::string_view root_url);

  // For a table that may have been copied: what is recorded under `location` lies in `folder`.
  void reroot(const std::string& location, const std::string& folder);
  void confine_to(std::string folder) { confined_to_ = std::move(folder); }

  // Empty if it lies outside.
  std::optional<std::string> find_key(std::string_view path) const;
  // Each of these throws SqlError.
  std::string key_of(std::string_view path) const;
  std::string read(const std::string& key) const;

  std::string path_of(const std::string& key) const { return root_url_ + key; }
  const std::shared_ptr<const ObjectStore>& store() const { return store_; }

 private:
  std::shared_ptr<const ObjectStore> store_;
  std::string root_url_;
  std::string recorded_folder_;
  std::string actual_folder_;
  std::string confined_to_;
  bool is_local_;
};

// The files of one write. They are removed when it goes, unless they are kept. Thread-safe.
class NewFiles {
 public:
  explicit NewFiles(TableFiles files);
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles();

  // A part for a file's name that no other has. Those of one write sort in the order of the calls.
  std::string next_name();
  // Its two halves. Metadata files are named as Java's library names them: some stores refuse any other name.
  const std::string& id() const { return id_; }
  std::uint32_t next_number() { return names_given_++; }
  std::unique_ptr<ObjectWriter> create(const std::string& path);
  void write(const std::string& path, std::string_view bytes);
  // One that another engine wrote for this write.
  void adopt(const std::string& key);
  void keep(const std::string& path);
  void keep_all();

  // Whether a write of this process that has not ended named the file.
  static bool is_in_flight(std::string_view key);

 private:
  TableFiles files_;
  std::string id_;
  std::atomic<std::uint32_t> names_given_ = 0;
  std::mutex mutex_;
  std::set<std::string> unkept_;
};

}  // namespace tarn::iceberg
