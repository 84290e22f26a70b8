// Finds the files of a Delta log that make up a version. It reads none of them. Failures throw SqlError.
#pragma once

#include <map>

#include "storage/object_store.h"

namespace tarn::delta {

inline constexpr std::string_view kLogFolder = "_delta_log/";

using Commits = std::map<std::int64_t, ObjectInfo>;  // by version

// A checkpoint, if there is one, and the commits after it.
struct LogSegment {
  std::vector<ObjectInfo> checkpoint;
  std::vector<ObjectInfo> commits;
  std::int64_t version = 0;
  ObjectInfo last_file;  // the commit of that version, or the checkpoint if that is gone
};

// All that is in the log's folder.
class LogListing {
 public:
  // `root` is the key of the table's folder.
  LogListing(const ObjectStore& store, const std::string& root, Activity& activity);

  const Commits& commits() const { return commits_; }
  // Without a version, the latest.
  LogSegment segment(std::optional<std::int64_t> version) const;
  void forget_checkpoint_of(const LogSegment& segment) {
    checkpoints_.erase(segment.version - std::ssize(segment.commits));
  }

 private:
  std::string folder_;
  Commits commits_;
  std::map<std::int64_t, std::vector<ObjectInfo>> checkpoints_;  // those that have all their parts
};

// The commits from `version` on, up to a stretch of at least 100 versions that has none. Its cost does not grow with
// the log.
Commits commits_from(std::int64_t version, const ObjectStore& store, const std::string& root, Activity& activity);

}  // namespace tarn::delta
