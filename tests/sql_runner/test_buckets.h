// Real buckets in place of the scratch folder's subfolders, if the environment names some:
//   TARN_TEST_BUCKETS      FOLDER=URL ..., each URL of an empty bucket that the environment's identity may write
//   TARN_TEST_INTEGRATION  the statement that creates the storage integration TEST_BUCKETS
#pragma once

#include <map>

#include "sql_runner/records.h"
#include "storage/object_store.h"

namespace tarn::sql_runner {

class TestBuckets {
 public:
  TestBuckets();

  bool empty() const { return stores_.empty(); }
  const std::string& integration() const { return integration_; }
  // With the buckets' URLs for file://{dir}/FOLDER, except after PUT and GET, and the integration on each stage.
  Record moved_to_buckets(Record record) const;
  // Each does nothing unless `path` is in one of the folders.
  void write(const std::string& path, std::string_view bytes) const;
  void remove(const std::string& path) const;

 private:
  std::map<std::string, std::shared_ptr<const ObjectStore>> stores_;  // by folder, with its slash
  std::string integration_;
};

}  // namespace tarn::sql_runner
