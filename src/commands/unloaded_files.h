// The files that one unload writes. They are held back until `publish`, as far as open files and memory allow. If
// that is never called none of them stays, unless it may have replaced another. Thread-safe.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "storage/object_store.h"

namespace tarn {

// A file's key is folder, sub-path, stem, _0_<writer>_<number> and extension; a single file's is folder and stem.
struct UnloadNames {
  std::string folder;
  std::string stem;
  std::string extension;
  bool is_single = false;
};

struct UnloadedFile {
  std::string name;  // below the folder
  std::uint64_t rows = 0;
  std::uint64_t input_bytes = 0;
  std::uint64_t size = 0;
};

struct UnpublishedFile {
  UnloadedFile file;
  std::unique_ptr<ObjectWriter> object;
};

SqlError files_already_exist(std::string_view location);

class UnloadedFiles {
 public:
  UnloadedFiles(const ObjectStore& store, UnloadNames names, IfExists if_exists, const Activity& activity)
      : store_(store), names_(std::move(names)), if_exists_(if_exists), activity_(activity) {}
  UnloadedFiles(const UnloadedFiles&) = delete;
  UnloadedFiles& operator=(const UnloadedFiles&) = delete;
  ~UnloadedFiles();

  // `sub_path` is empty or ends in a slash.
  UnpublishedFile create(const std::string& sub_path, std::size_t writer);
  // Takes a file that has all its bytes.
  void add(UnpublishedFile file);
  std::uint64_t total_size() const;
  // Sorted by name.
  std::vector<UnloadedFile> publish();

 private:
  void commit(const UnpublishedFile& file);

  const ObjectStore& store_;
  const UnloadNames names_;
  const IfExists if_exists_;
  const Activity& activity_;
  mutable std::mutex mutex_;
  std::map<std::pair<std::string, std::size_t>, std::size_t> next_numbers_;
  std::deque<UnpublishedFile> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::vector<UnloadedFile> committed_;
  std::uint64_t total_size_ = 0;
};

}  // namespace tarn
