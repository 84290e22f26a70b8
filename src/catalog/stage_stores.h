// Where the files of stages are, and which local folders a stage may name. Thread-safe.
#pragma once

#include <list>
#include <mutex>

#include "catalog/data_directory.h"
#include "catalog/snapshot.h"
#include "catalog/storage_options.h"
#include "storage/mapped_store.h"

namespace tarn {

class BucketClient;
struct WriteOptions;

class StageStores {
 public:
  // With `allowed_folders`, a file:// URL must lie within one of them, and no link leads out of a mapped folder.
  // Throws SqlError if one of these folders is missing.
  StageStores(const DataDirectory& directory, const StorageOptions& options);

  // Of a named stage, a table or a user.
  std::shared_ptr<const ObjectStore> internal(ObjectId stage) const;
  // Contacts nothing. Throws SqlError if the operator or the stage's integration does not allow the URL.
  std::shared_ptr<const ObjectStore> external(const StageDefinition& stage, const CatalogSnapshot& snapshot) const;
  // Likewise.
  std::shared_ptr<const ObjectStore> of_volume(const VolumeLocation& location) const;
  CloudLogin login_for(const VolumeLocation& location) const;
  // Whether the stage reaches its bucket as the volume does: at the same endpoint, with the same credentials.
  bool have_same_login(const StageDefinition& stage, const VolumeLocation& location,
                       const CatalogSnapshot& snapshot) const;
  // With credentials that a catalog has vended.
  std::shared_ptr<const ObjectStore> with_login(const BucketUrl& url, const std::string& endpoint,
                                                const CloudLogin& login) const;
  // Whether a part of what lies under the URL is mapped to a folder of its own.
  bool has_mapping_within(const std::string& url) const;
  const CloudOptions& cloud_options() const { return cloud_options_; }

 private:
  struct KeptClient {
    BucketAddress address;
    CloudLogin login;
    std::shared_ptr<BucketClient> client;
  };

  std::shared_ptr<const ObjectStore> in_folder(const std::string& url) const;
  std::shared_ptr<const ObjectStore> in_cloud(const BucketUrl& url, const std::string& endpoint,
                                              const CloudLogin& login, WriteOptions writes) const;
  std::shared_ptr<BucketClient> client_for(const BucketAddress& address, const CloudLogin& login) const;

  const DataDirectory& directory_;
  CloudOptions cloud_options_;
  std::shared_ptr<const Confinement> confinement_;  // null: any folder
  std::vector<MappedFolder> mappings_;

  mutable std::mutex mutex_;
  mutable std::list<KeptClient> clients_;  // the one used last comes first
};

// With its scheme.
std::string endpoint_url(std::string written);
// What goes before a stage's keys to make them keys from its bucket's root. Empty unless the URL is a bucket's.
std::string bucket_folder_of(const std::string& stage_url);

}  // namespace tarn
