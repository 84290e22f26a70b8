// From the paths that a table's metadata records to the keys of a store. No other place is ever contacted.
#pragma once

#include "storage/object_store.h"

namespace tarn::iceberg {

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

}  // namespace tarn::iceberg
