// The files of one write. They are removed when it goes, unless they are kept. Thread-safe.
#pragma once

#include <atomic>
#include <mutex>
#include <set>

#include "iceberg/table_files.h"

namespace tarn::iceberg {

class NewFiles {
 public:
  explicit NewFiles(TableFiles files);
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;
  ~NewFiles();

  // A part for a file's name that no other has. Those of one write sort in the order of the calls.
  std::string next_name();
  // Its two halves. Metadata files are named as Java's library names them: some stores refuse any other name.
  const std::string& id() const { return id_; }
  std::uint32_t next_number() { return names_given_++; }
  std::unique_ptr<ObjectWriter> create(const std::string& path);
  void write(const std::string& path, std::string_view bytes);
  // One that another engine wrote for this write.
  void adopt(const std::string& key);
  void keep(const std::string& path);
  void keep_all();

  // Whether a write of this process that has not ended named the file.
  static bool is_in_flight(std::string_view key);

 private:
  TableFiles files_;
  std::string id_;
  std::atomic<std::uint32_t> names_given_ = 0;
  std::mutex mutex_;
  std::set<std::string> unkept_;
};

}  // namespace tarn::iceberg
