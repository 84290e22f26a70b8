// Compares what is registered with what is there.
#pragma once

#include <span>

#include "catalog/registry.h"

namespace tarn {

// The files of a sorted list whose keys start with `prefix`.
std::span<const FileEntry> files_under(const FileList& files, std::string_view prefix);
// Null if it is not in the sorted list.
const FileEntry* find_file(std::span<const FileEntry> files, std::string_view key);

// Both are sorted by key. What is added has no digest or partition values yet.
RegistryChange diff_files(std::span<const FileEntry> registered, std::vector<ObjectInfo> listed);

}  // namespace tarn
