// Where the files of stages are, and which local folders a stage may name. Thread-safe.
#pragma once

#include "catalog/data_directory.h"
#include "catalog/storage_options.h"
#include "storage/confinement.h"
#include "storage/object_store.h"

namespace tarn {

class StageStores {
 public:
  // With `allowed_folders`, a file:// URL must lie within one of them. Throws SqlError if one is missing.
  StageStores(const DataDirectory& directory, const StorageOptions& options);

  // Of a named stage, a table or a user.
  std::shared_ptr<const ObjectStore> internal(ObjectId stage) const;
  // Throws SqlError if the URL is not allowed.
  std::shared_ptr<const ObjectStore> external(const std::string& url) const;
  const CloudOptions& cloud_options() const { return cloud_options_; }

 private:
  const DataDirectory& directory_;
  CloudOptions cloud_options_;
  std::shared_ptr<const Confinement> confinement_;  // null: any folder
};

}  // namespace tarn
