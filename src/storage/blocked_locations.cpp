#include "storage/blocked_locations.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace tarn {
namespace {

// The parts of a path, each followed by a slash, without what some service ignores: empty parts, and dots at an end.
std::string with_plain_slashes(std::string_view path) {
  std::string plain;
  while (!path.empty()) {
    std::string_view part = path.substr(0, path.find_first_of("/\\"));
    path.remove_prefix(std::min(part.size() + 1, path.size()));
    while (part.ends_with('.')) part.remove_suffix(1);
    if (!part.empty()) plain.append(part).push_back('/');
  }
  return plain;
}

// An endpoint from the environment serves an Azure account under any of its domains.
std::string_view account_of(const BucketAddress& address) {
  return std::string_view(address.host).substr(0, address.host.find('.'));
}

class PartlyBlockedStore final : public ObjectStore {
 public:
  PartlyBlockedStore(std::shared_ptr<const ObjectStore> store, BucketUrl place, std::vector<BucketUrl> blocked)
      : store_(std::move(store)), place_(std::move(place)), blocked_(std::move(blocked)) {}

  std::vector<ObjectInfo> list(std::string_view prefix, Activity& activity) const override {
    if (is_blocked(prefix.substr(0, prefix.rfind('/') + 1))) return {};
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

  void remove_all(const std::vector<std::string>& keys, const Activity& activity) const override {
    for (const std::string& key : keys) require_open(key);
    store_->remove_all(keys, activity);
  }

  std::optional<std::string> signed_url(const std::string& key, std::chrono::seconds lifetime) const override {
    require_open(key);
    return store_->signed_url(key, lifetime);
  }

  std::string url(std::string_view key) const override { return store_->url(key); }
  std::optional<std::string> local_folder() const override { return store_->local_folder(); }

 private:
  bool is_blocked(std::string_view key) const {
    const BucketUrl whole{place_.address, place_.folder + std::string(key)};
    return std::ranges::any_of(blocked_, [&](const BucketUrl& blocked) { return lies_in_blocked(whole, blocked); });
  }

  void require_open(const std::string& key) const {
    if (!is_blocked(key)) return;
    throw SqlError(errors::kStorageAccess,
                   fmt::format("Cannot use '{}': it is in the STORAGE_BLOCKED_LOCATIONS of the stage's integration.",
                               replace_invalid_utf8(url(key))));
  }

  std::shared_ptr<const ObjectStore> store_;
  BucketUrl place_;
  std::vector<BucketUrl> blocked_;
};

}  // namespace

bool lies_in_blocked(const BucketUrl& url, const BucketUrl& blocked) {
  return url.address.cloud == blocked.address.cloud && account_of(url.address) == account_of(blocked.address) &&
         equals_ignoring_case(url.address.bucket, blocked.address.bucket) &&
         with_plain_slashes(url.folder).starts_with(with_plain_slashes(blocked.folder));
}

std::shared_ptr<const ObjectStore> without_blocked(std::shared_ptr<const ObjectStore> store, BucketUrl place,
                                                   std::vector<BucketUrl> blocked) {
  if (blocked.empty()) return store;
  return std::make_shared<PartlyBlockedStore>(std::move(store), std::move(place), std::move(blocked));
}

}  // namespace tarn
