// From the text that names a staged file to the file. No host is contacted for a URL.
#pragma once

#include <mutex>

#include "plan/file_urls.h"
#include "storage/open_file.h"

namespace tarn::plan {

// '@stage/path', or a directory table's FILE_URL. Throws SqlError.
ast::StageRef stage_ref_in(const std::string& url);
// Throws SqlError if the path has a '..' part.
void require_within_stage(std::string_view path);
// Empty if there is no such file.
std::optional<OpenFile> open_staged_file(const StageAccess& stage, const std::string& key);

// Finds files while a statement runs, with the rights that it was bound with. Thread-safe.
class FileFinder {
 public:
  explicit FileFinder(const Environment& environment) : environment_(environment) {}

  // As `stage_ref_in`, or a scoped URL, which is its own permission. Throws SqlError unless the file may be read.
  // `@~` is the stage of `user`, if one is given.
  FilePermit permit(const std::string& url, std::optional<ObjectId> user = {}) const;

 private:
  mutable std::mutex mutex_;
  Environment environment_;
};

}  // namespace tarn::plan
