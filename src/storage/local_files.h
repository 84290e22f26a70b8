// What LocalStore's listings, readers and writers share: names, paths and versions of files. Private to storage.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/file_descriptor.h"
#include "storage/confinement.h"
#include "storage/object_store.h"

namespace tarn::local_files {

// Files that are still being written have this in front of their names, and are never listed.
inline constexpr std::string_view kUnfinishedPrefix = ".tarn-unfinished-";

bool is_plain_name(std::string_view name);
bool is_plain_key(std::string_view key);
// Whether this errno means that nothing is there.
bool is_absent(int error);

// Every path is resolved here. Failures set errno, as the system's calls do.
struct Paths {
  int open(const std::string& path, int flags) const {
    return confinement ? confinement->open(path, flags) : ::open(path.c_str(), flags | O_CLOEXEC);
  }

  bool stat(const std::string& path, struct stat& status) const {
    if (!confinement) return ::stat(path.c_str(), &status) == 0;
    const int number = open(path, O_PATH);
    return number >= 0 && ::fstat(FileDescriptor(number, path).number(), &status) == 0;
  }

  bool led_outside() const { return confinement && errno == Confinement::kOutside; }

  SqlError failure(std::string_view action, std::string_view path) const {
    return led_outside() ? Confinement::refusal(path) : system_error(action, path);
  }

  // All zero if nothing is there.
  struct stat status_of(const std::string& path, std::string_view action) const {
    struct stat status{};
    if (!stat(path, status) && !is_absent(errno)) throw failure(action, path);
    return status;
  }

  FileDescriptor open_folder(const std::string& path) const {
    const int number = open(path, O_RDONLY | O_DIRECTORY);
    if (number < 0) throw failure("open", path);
    return {number, path};
  }

  // `flags` as for unlinkat.
  bool unlink(const std::filesystem::path& path, int flags) const {
    if (!confinement) return ::unlinkat(AT_FDCWD, path.c_str(), flags) == 0;
    const int folder = open(path.parent_path(), O_PATH | O_DIRECTORY);
    return folder >= 0 && ::unlinkat(FileDescriptor(folder, path).number(), path.filename().c_str(), flags) == 0;
  }

  std::shared_ptr<const Confinement> confinement;
  bool is_own_folder = false;
};

std::int64_t to_nanos(const timespec& time);
// Fills in the size, time and ETag of `file`, which has its key.
void describe(ObjectInfo& file, const struct stat& status, const Paths& paths);

}  // namespace tarn::local_files
