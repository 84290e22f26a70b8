// A folder in a bucket as an object store. Keys are relative to that folder.
// When the service cannot be reached or refuses, the error's kind is errors::kStorageAccess.
#pragma once

#include "storage/bucket_url.h"

namespace tarn {

class BucketClient;

class CloudStore final : public ObjectStore {
 public:
  // `writes.if_exists` is ignored.
  CloudStore(std::shared_ptr<BucketClient> client, BucketUrl url, WriteOptions writes = {});

  std::vector<ObjectInfo> list(std::string_view prefix, Activity& activity) const override;
  std::optional<ObjectInfo> find(const std::string& key) const override;
  std::vector<ObjectInfo> find_all(const std::vector<std::string>& keys, const Activity& activity) const override;
  std::unique_ptr<ObjectReader> open(const ObjectInfo& object) const override;
  std::unique_ptr<ReadPlan> plan_reads(std::vector<const ObjectInfo*> files, ReadOrder order,
                                       const Activity& activity) const override;
  std::unique_ptr<ObjectWriter> create(const std::string& key, IfExists if_exists) const override;
  void remove(const std::string& key) const override;
  void remove_all(const std::vector<std::string>& keys, const Activity& activity) const override;
  std::string url(std::string_view key) const override;
  std::optional<std::string> signed_url(const std::string& key, std::chrono::seconds lifetime) const override;

 private:
  std::shared_ptr<BucketClient> client_;
  BucketUrl url_;
  WriteOptions writes_;
};

}  // namespace tarn
