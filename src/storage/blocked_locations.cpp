#include "storage/blocked_locations.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace tarn {
namespace {

std::string with_plain_slashes(std::string_view path) {
  std::string plain;
  for (const char c : path) {
    if (c != '/' && c != '\\') {
      plain += c;
    } else if (!plain.empty() && !plain.ends_with('/')) {
      plain += '/';
    }
  }
  return plain;
}

class PartlyBlockedStore final : public ObjectStore {
 public:
  PartlyBlockedStore(std::shared_ptr<const ObjectStore> store, std::vector<BucketUrl> blocked)
      : store_(std::move(store)), blocked_(std::move(blocked)) {}

  std::vector<ObjectInfo> list(std::string_view prefix, Activity& activity) const override {
    if (is_blocked(prefix)) return {};
    std::vector<ObjectInfo> files = store_->list(prefix, activity);
    std::erase_if(files, [&](const ObjectInfo& file) { return is_blocked(file.key); });
    return files;
  }

  std::optional<ObjectInfo> find(const std::string& key) const override {
    return is_blocked(key) ? std::nullopt : store_->find(key);
  }

  std::vector<ObjectInfo> find_all(const std::vector<std::string>& keys, const Activity& activity) const override {
    std::vector<std::string> open_keys = keys;
    std::erase_if(open_keys, [&](const std::string& key) { return is_blocked(key); });
    return store_->find_all(open_keys, activity);
  }

  std::unique_ptr<ObjectReader> open(const ObjectInfo& object) const override {
    require_open(object.key);
    return store_->open(object);
  }

  std::unique_ptr<ReadPlan> plan_reads(std::vector<const ObjectInfo*> files, ReadOrder order,
                                       const Activity& activity) const override {
    // Then nothing is fetched ahead, and each file is checked as it is opened.
    if (std::ranges::any_of(files, [&](const ObjectInfo* file) { return is_blocked(file->key); }))
      return ObjectStore::plan_reads(std::move(files), order, activity);
    return store_->plan_reads(std::move(files), order, activity);
  }

  std::unique_ptr<ObjectWriter> create(const std::string& key, IfExists if_exists) const override {
    require_open(key);
    return store_->create(key, if_exists);
  }

  void remove(const std::string& key) const override {
    require_open(key);
    store_->remove(key);
  }

  std::optional<std::string> signed_url(const std::string& key, std::chrono::seconds lifetime) const override {
    require_open(key);
    return store_->signed_url(key, lifetime);
  }

  std::string url(std::string_view key) const override { return store_->url(key); }
  std::optional<std::string> local_folder() const override { return store_->local_folder(); }

 private:
  bool is_blocked(std::string_view key) const {
    const std::string whole = url(key);
    return std::ranges::any_of(blocked_, [&](const BucketUrl& blocked) { return lies_in_blocked(whole, blocked); });
  }

  void require_open(const std::string& key) const {
    if (!is_blocked(key)) return;
    throw SqlError(errors::kStorageAccess,
                   fmt::format("Cannot use '{}': it is in the STORAGE_BLOCKED_LOCATIONS of the stage's integration.",
                               replace_invalid_utf8(url(key))));
  }

  std::shared_ptr<const ObjectStore> store_;
  std::vector<BucketUrl> blocked_;
};

}  // namespace

bool lies_in_blocked(std::string_view url, const BucketUrl& blocked) {
  const std::string root = blocked.root();
  return equals_ignoring_case(url.substr(0, root.size()), root) &&
         with_plain_slashes(url.substr(root.size())).starts_with(with_plain_slashes(blocked.folder));
}

std::shared_ptr<const ObjectStore> without_blocked(std::shared_ptr<const ObjectStore> store,
                                                   std::vector<BucketUrl> blocked) {
  if (blocked.empty()) return store;
  return std::make_shared<PartlyBlockedStore>(std::move(store), std::move(blocked));
}

}  // namespace tarn
