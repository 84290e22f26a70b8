#include "catalog/file_diff.h"

#include <algorithm>

namespace tarn {
namespace {

std::string_view key_of(const FileEntry& file) { return file.object.key; }

}  // namespace

std::span<const FileEntry> files_under(const FileList& files, std::string_view prefix) {
  return std::ranges::equal_range(files, prefix, {},
                                  [&](const FileEntry& file) { return key_of(file).substr(0, prefix.size()); });
}

const FileEntry* find_file(std::span<const FileEntry> files, std::string_view key) {
  const auto found = std::ranges::lower_bound(files, key, {}, key_of);
  return found != files.end() && key_of(*found) == key ? &*found : nullptr;
}

RegistryChange diff_files(std::span<const FileEntry> registered, std::vector<ObjectInfo> listed) {
  RegistryChange change;
  auto known = registered.begin();
  for (ObjectInfo& file : listed) {
    for (; known != registered.end() && known->object.key < file.key; ++known)
      change.removed.push_back(known->object.key);
    if (known != registered.end() && known->object.key == file.key) {
      if ((known++)->object.etag == file.etag) continue;
      change.removed.push_back(file.key);
    }
    change.added.push_back({std::move(file)});
  }
  for (; known != registered.end(); ++known) change.removed.push_back(known->object.key);
  return change;
}

}  // namespace tarn
