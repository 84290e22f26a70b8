#include "sql_runner/test_buckets.h"

#include <cstdlib>
#include <sstream>

#include "storage/bucket_client.h"
#include "storage/cloud_store.h"

namespace tarn::sql_runner {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string first_folder(const std::string& path) { return path.substr(0, path.find('/') + 1); }

}  // namespace

TestBuckets::TestBuckets() : integration_(variable("TARN_TEST_INTEGRATION")) {
  std::istringstream pairs(variable("TARN_TEST_BUCKETS"));
  for (std::string pair; pairs >> pair;) {
    const BucketUrl url = BucketUrl::parse(pair.substr(pair.find('=') + 1)).value();
    const auto client = std::make_shared<BucketClient>(url.address, CloudLogin{.as_server = true}, CloudOptions());
    stores_[pair.substr(0, pair.find('=')) + '/'] = std::make_shared<CloudStore>(client, url);
  }
}

Record TestBuckets::moved_to_buckets(Record record) const {
  if (empty()) return record;
  constexpr std::string_view kStageUrl = "URL = 'file://{dir}/";
  for (std::string& line : record.body) {
    if (line.starts_with("PUT ") || line.starts_with("GET ")) continue;
    if (const std::size_t url = line.find(kStageUrl); url != std::string::npos)
      line.insert(url, "STORAGE_INTEGRATION = test_buckets ");
    for (const auto& [folder, store] : stores_) {
      const std::string local = "file://{dir}/" + folder.substr(0, folder.size() - 1);
      const std::string root = store->url("");
      replace_all(line, local + "/", root);
      replace_all(line, local + "'", root.substr(0, root.size() - 1) + "'");
    }
  }
  return record;
}

void TestBuckets::write(const std::string& path, std::string_view bytes) const {
  const auto store = stores_.find(first_folder(path));
  if (store == stores_.end()) return;
  const std::unique_ptr<ObjectWriter> writer =
      store->second->create(path.substr(store->first.size()), IfExists::Replace);
  writer->write(bytes);
  writer->commit();
}

void TestBuckets::remove(const std::string& path) const {
  const auto store = stores_.find(first_folder(path));
  if (store != stores_.end()) store->second->remove(path.substr(store->first.size()));
}

}  // namespace tarn::sql_runner
