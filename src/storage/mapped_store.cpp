#include "storage/mapped_store.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "storage/local_store.h"

namespace tarn {
namespace {

// The keys that start with `prefix`.
struct MappedPart {
  std::string prefix;
  std::string mapped_folder;
  std::shared_ptr<const LocalStore> store;

  std::string inner(const std::string& key) const { return key.substr(prefix.size()); }
};

MappedPart part_of(const BucketUrl& url, const MappedFolder& mapping) {
  const std::size_t shared = std::min(url.folder.size(), mapping.url.folder.size());
  return {mapping.url.folder.substr(shared), mapping.folder,
          std::make_shared<LocalStore>(mapping.folder + url.folder.substr(shared), LocalStore::MissingFolder::IsEmpty,
                                       mapping.confinement)};
}

class MappedStore final : public ObjectStore {
 public:
  // The longest prefix comes first, and the last is empty.
  MappedStore(std::string url, std::vector<MappedPart> parts) : url_(std::move(url)), parts_(std::move(parts)) {}

  std::vector<ObjectInfo> list(std::string_view prefix, Activity& activity) const override {
    std::vector<ObjectInfo> files;
    for (const MappedPart& part : parts_) {
      if (!prefix.starts_with(part.prefix) && !part.prefix.starts_with(prefix)) continue;
      require_folder(part);
      for (ObjectInfo& file : part.store->list(prefix.substr(std::min(part.prefix.size(), prefix.size())), activity)) {
        file.key.insert(0, part.prefix);
        if (&holder(file.key) == &part) files.push_back(std::move(file));
      }
    }
    if (parts_.size() > 1) std::ranges::sort(files, {}, &ObjectInfo::key);
    return files;
  }

  std::optional<ObjectInfo> find(const std::string& key) const override {
    const MappedPart& part = holder(key);
    std::optional<ObjectInfo> file = part.store->find(part.inner(key));
    if (file) {
      file->key = key;
    } else {
      require_folder(part);
    }
    return file;
  }

  std::unique_ptr<ObjectReader> open(const ObjectInfo& object) const override {
    const MappedPart& part = holder(object.key);
    ObjectInfo inner = object;
    inner.key = part.inner(object.key);
    return part.store->open(inner);
  }

  std::unique_ptr<ObjectWriter> create(const std::string& key, IfExists if_exists) const override {
    const MappedPart& part = holder(key);
    require_folder(part);
    return part.store->create(part.inner(key), if_exists);
  }

  void remove(const std::string& key) const override { holder(key).store->remove(holder(key).inner(key)); }
  std::string url(std::string_view key) const override { return url_ + std::string(key); }
  std::optional<std::string> local_folder() const override { return parts_.back().store->local_folder(); }

 private:
  const MappedPart& holder(std::string_view key) const {
    return *std::ranges::find_if(parts_, [&](const MappedPart& part) { return key.starts_with(part.prefix); });
  }

  // Like a missing bucket, it must not look like deleted files.
  void require_folder(const MappedPart& part) const {
    std::error_code ignored;
    if (std::filesystem::is_directory(part.mapped_folder, ignored)) return;
    throw SqlError(errors::kStorageAccess,
                   fmt::format("Cannot use '{}': the folder that --map gives for it is missing.", url(part.prefix)));
  }

  std::string url_;
  std::vector<MappedPart> parts_;
};

}  // namespace

std::shared_ptr<const ObjectStore> mapped_store(const BucketUrl& url, std::span<const MappedFolder> mappings) {
  std::vector<MappedPart> parts;
  const MappedFolder* around = nullptr;
  for (const MappedFolder& mapping : mappings) {
    if (!mapping.url.contains(url)) {
      if (url.contains(mapping.url)) parts.push_back(part_of(url, mapping));
    } else if (around == nullptr || around->url.contains(mapping.url)) {
      around = &mapping;
    }
  }
  if (around == nullptr && parts.empty()) return nullptr;
  if (around == nullptr) {
    throw SqlError(errors::kStorageAccess,
                   fmt::format("Cannot use '{0}': --map gives a local folder for '{0}{1}' but not for the rest. Map "
                               "'{0}' too.",
                               url.text(), parts[0].prefix));
  }
  parts.push_back(part_of(url, *around));
  std::ranges::sort(parts, std::greater(), [](const MappedPart& part) { return part.prefix.size(); });
  return std::make_shared<MappedStore>(url.text(), std::move(parts));
}

}  // namespace tarn
