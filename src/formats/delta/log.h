// Reads the log of one Delta table. Failures throw a SqlError that names the file.
#pragma once

#include <functional>

#include "formats/delta/log_files.h"
#include "formats/delta/replay.h"
#include "formats/delta/table_state.h"

namespace tarn::delta {

using VisitAction = std::function<void(std::string_view kind, VariantView action)>;
// Visits the values that are not NULL in those columns of a Parquet file, with maps as objects.
using ReadCheckpoint =
    std::function<void(const ObjectInfo& file, const std::vector<std::string>& columns, const VisitAction& visit)>;

struct LogUpdate {
  TableState state;
  bool is_whole = false;  // otherwise `files` has only what happened since the known version
  std::map<std::string, FileFate> files;
};

struct CommitNote {
  std::int64_t version = 0;
  Int128 nanos = 0;  // as time travel has it
  std::string info;  // its `commitInfo`, encoded, or empty
};

class Log {
 public:
  // `root` is the key of the table's folder: empty, or ending in a slash.
  Log(const ObjectStore& store, std::string root, ReadCheckpoint read_checkpoint, Activity& activity)
      : store_(store), root_(std::move(root)), read_checkpoint_(std::move(read_checkpoint)), activity_(activity) {}

  // To the latest version. It reads only the new commits if they follow on from `known`.
  LogUpdate since(const TableState& known) const;
  LogUpdate at_version(std::int64_t version) const;
  // The last version that was committed by then.
  LogUpdate at_time(Int128 utc_nanos) const;
  // The files with new data that the commits after `from` added, up to `to`. Empty if one of those commits is gone.
  std::optional<LogUpdate> additions(std::int64_t from, const TableState& to) const;
  // Of the latest commits that are still there, newest first.
  std::vector<CommitNote> history(std::size_t most) const;

 private:
  std::optional<LogSegment> segment_after(const TableState& known) const;
  bool has_checkpoint_after(std::int64_t version) const;
  LogUpdate replay_whole(LogListing listing, std::optional<std::int64_t> version) const;
  LogUpdate replay(const LogSegment& segment, const TableState* known) const;
  void replay_checkpoint(const ObjectInfo& file, Replay& replay) const;
  std::string commit_info(const ObjectInfo& commit) const;

  const ObjectStore& store_;
  std::string root_;
  ReadCheckpoint read_checkpoint_;
  Activity& activity_;
};

}  // namespace tarn::delta
