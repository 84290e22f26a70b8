#include "formats/delta/log.h"

#include <algorithm>
#include <ranges>

#include "base/calendar.h"
#include "base/json_text.h"
#include "base/text.h"
#include "formats/byte_stream.h"
#include "formats/delta/members.h"
#include "formats/delta/paths.h"

namespace tarn::delta {
namespace {

struct BadCheckpoint : SqlError {
  explicit BadCheckpoint(const SqlError& error) : SqlError(error) {}
};

// Gives the errors of `step` the name of the file.
void in_log_file(const ObjectInfo& file, const std::function<void()>& step) {
  try {
    step();
  } catch (const SqlError& error) {
    if (error.kind() == errors::kCancelled || std::string_view(error.what()).contains(file.key)) throw;
    throw SqlError(error.kind(), fmt::format("In the Delta log's file '{}': {}", file.key, error.what()));
  }
}

std::string text_of_file(std::shared_ptr<const ObjectReader> reader, const ObjectInfo& file, Activity& activity) {
  std::string text(file.size, '\0');
  text.resize(stream_object(std::move(reader), activity)->read(text));
  return text;
}

void visit_lines(std::string_view text, const VisitAction& visit) {
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  if (trim_spaces(text).empty()) throw SqlError(kBadTable, "It is empty. It may have been cut short.");
  VariantBuilder document;
  std::size_t number = 0;
  for (const auto range : std::views::split(text, '\n')) {
    const std::string_view line = trim_spaces(std::string_view(range));
    ++number;
    if (line.empty()) continue;
    if (find_invalid_utf8(line) || parse_json(line, {.allow_duplicate = true}, document) ||
        document.view().tag() != VariantTag::Object) {
      throw SqlError(kBadTable, fmt::format("Line {} is no whole JSON object. It may have been cut short.", number));
    }
    for (const auto& [kind, action] : document.view().members()) {
      if (!is_absent(action)) visit(kind, action);
    }
  }
}

// Empty unless the table records the times of its commits.
std::optional<Int128> time_in(const std::string& commit_info) {
  const auto milliseconds =
      commit_info.empty() ? std::nullopt : integer_in(VariantView(commit_info).get("inCommitTimestamp"));
  return milliseconds ? std::optional(Int128{*milliseconds} * kNanosPerMillisecond) : std::nullopt;
}

}  // namespace

LogUpdate Log::since(const TableState& known) const {
  if (const std::optional<LogSegment> segment = segment_after(known)) return replay(*segment, &known);
  return replay_whole(LogListing(store_, root_, activity_), std::nullopt);
}

LogUpdate Log::at_version(std::int64_t version) const {
  return replay_whole(LogListing(store_, root_, activity_), version);
}

LogUpdate Log::at_time(Int128 utc_nanos) const {
  const LogListing listing(store_, root_, activity_);
  const std::vector<std::pair<std::int64_t, ObjectInfo>> commits(listing.commits().begin(), listing.commits().end());
  // While a table records times, the commits that do come after those that do not, and their files' times mean nothing.
  const auto is_not_later = [&](const auto& commit) {
    return time_in(commit_info(commit.second)).value_or(utc_nanos) <= utc_nanos;
  };
  const bool records_times = !commits.empty() && time_in(commit_info(commits.back().second));
  auto end = records_times ? std::ranges::partition_point(commits, is_not_later) : commits.end();
  if (end != commits.begin() && !time_in(commit_info(std::prev(end)->second))) {
    end = std::find_if(commits.begin(), end, [&](const auto& commit) {
      return commit.second.modified_nanos / kNanosPerMillisecond * kNanosPerMillisecond > utc_nanos;
    });
  }
  if (end == commits.begin())
    throw SqlError(kNoSuchVersion, "The time is before the earliest commit that the Delta log still has.");
  return replay_whole(listing, std::prev(end)->first);
}

std::optional<LogUpdate> Log::additions(std::int64_t from, const TableState& to) const {
  const Commits commits = from < to.version ? commits_from(from + 1, store_, root_, activity_) : Commits();
  LogUpdate update{.state = to};
  for (std::int64_t version = from + 1; version <= to.version; ++version) {
    if (!commits.contains(version)) return std::nullopt;
    const ObjectInfo& commit = commits.at(version);
    Replay added{.store = store_, .root = root_};
    Replay removed{.store = store_, .root = root_};
    in_log_file(commit, [&] {
      visit_lines(text_of_file(store_.open(commit), commit, activity_), [&](std::string_view kind, VariantView action) {
        if (kind == "remove") removed.apply(kind, action);
        if (kind == "add" && action.get("dataChange").tag() != VariantTag::False) added.apply(kind, action);
      });
    });
    // Such a file has only been given another deletion vector.
    std::erase_if(added.files, [&](const auto& file) { return removed.files.contains(file.first); });
    update.files.merge(added.files);
  }
  return update;
}

std::vector<CommitNote> Log::history(std::size_t most) const {
  const LogListing listing(store_, root_, activity_);
  std::vector<CommitNote> notes;
  for (const auto& [version, commit] : listing.commits() | std::views::reverse | std::views::take(most)) {
    std::string info = commit_info(commit);
    const Int128 nanos = time_in(info).value_or(commit.modified_nanos);
    notes.push_back({version, nanos, std::move(info)});
  }
  return notes;
}

std::string Log::commit_info(const ObjectInfo& commit) const {
  std::string info;
  in_log_file(commit, [&] {
    visit_lines(text_of_file(store_.open(commit), commit, activity_), [&](std::string_view kind, VariantView action) {
      if (kind == "commitInfo") info = action.bytes();
    });
  });
  return info;
}

// Empty if only a whole listing can tell what happened.
std::optional<LogSegment> Log::segment_after(const TableState& known) const {
  if (known.version < 0) return std::nullopt;
  const Commits commits = commits_from(known.version, store_, root_, activity_);
  if (!commits.contains(known.version) || commits.at(known.version).etag != known.last_etag) return std::nullopt;
  LogSegment segment{.version = commits.rbegin()->first, .last_file = commits.rbegin()->second};
  const bool has_gap = segment.version - known.version + 1 != std::ssize(commits);
  if (has_gap || has_checkpoint_after(segment.version)) return std::nullopt;
  for (const ObjectInfo& commit : commits | std::views::values | std::views::drop(1)) segment.commits.push_back(commit);
  return segment;
}

// That would show a gap too long for the search to have crossed. The file is only a hint, and may be half written.
bool Log::has_checkpoint_after(std::int64_t version) const {
  for (const ObjectInfo& hint : store_.find_all({fmt::format("{}{}_last_checkpoint", root_, kLogFolder)}, activity_)) {
    try {
      VariantBuilder document;
      if (!parse_json(replace_invalid_utf8(text_of_file(store_.open(hint), hint, activity_)), {}, document))
        return integer_in(document.view().get("version")) > version;
    } catch (const StaleObject&) {
      return false;
    }
  }
  return false;
}

// A checkpoint may be half written, so older ones and commits stand in for it if they are still there.
LogUpdate Log::replay_whole(LogListing listing, std::optional<std::int64_t> version) const {
  LogSegment segment = listing.segment(version);
  while (true) {
    try {
      return replay(segment, nullptr);
    } catch (const BadCheckpoint& damage) {
      try {
        listing.forget_checkpoint_of(segment);
        segment = listing.segment(segment.version);
      } catch (const SqlError&) {
        throw SqlError(damage);
      }
    }
  }
}

LogUpdate Log::replay(const LogSegment& segment, const TableState* known) const {
  Replay replay{.store = store_, .root = root_};
  try {
    for (const ObjectInfo& part : segment.checkpoint) replay_checkpoint(part, replay);
  } catch (const SqlError& error) {
    if (error.kind() == errors::kCancelled || error.kind() == errors::kStorageAccess) throw;
    throw BadCheckpoint(error);
  }
  std::vector<const ObjectInfo*> commits;
  commits.reserve(segment.commits.size());
  for (const ObjectInfo& commit : segment.commits) commits.push_back(&commit);
  const std::unique_ptr<ReadPlan> reads = store_.plan_reads(commits, ReadOrder::FromStart, activity_);
  for (const ObjectInfo& commit : segment.commits) {
    in_log_file(commit, [&] {
      visit_lines(text_of_file(reads->open(commit), commit, activity_), std::bind_front(&Replay::apply, &replay));
    });
  }
  LogUpdate update{.state = known != nullptr ? *known : TableState(), .is_whole = known == nullptr};
  in_log_file(segment.last_file, [&] {
    if (update.is_whole && replay.protocol.empty()) throw SqlError(kBadTable, "The log up to it has no protocol.");
    replay.require_known_protocol();
    if (update.is_whole && !replay.metadata) throw SqlError(kBadTable, "The log up to it has no metaData.");
    if (!replay.metadata) return;
    const Schema checked(*replay.metadata);
    update.state.metadata = *replay.metadata;
  });
  update.state.version = segment.version;
  update.state.last_etag = segment.last_file.etag;
  update.files = std::move(replay.files);
  return update;
}

void Log::replay_checkpoint(const ObjectInfo& file, Replay& replay) const {
  std::vector<std::string> sidecars;
  // Its `remove` actions are only notes for VACUUM.
  const VisitAction visit = [&](std::string_view kind, VariantView action) {
    if (kind == "sidecar") {
      const std::string path = required_text(action, "path");
      // They are always in this folder, wherever the table was when their paths were written.
      const std::optional<std::string> key =
          key_of_path(base_name(path), fmt::format("{}{}_sidecars/", root_, kLogFolder), store_);
      if (!key) throw outside_stage(path);
      sidecars.push_back(*key);
    } else if (kind != "remove") {
      replay.apply(kind, action);
    }
  };
  in_log_file(file, [&] {
    if (file.key.ends_with(".json")) return visit_lines(text_of_file(store_.open(file), file, activity_), visit);
    read_checkpoint_(file, {"add", "metaData", "protocol", "sidecar"}, visit);
  });
  const std::vector<ObjectInfo> found = store_.find_all(sidecars, activity_);
  for (std::size_t i = 0; i < sidecars.size(); ++i) {
    if (i == found.size() || found[i].key != sidecars[i])
      throw SqlError(kBadTable, fmt::format("The checkpoint '{}' lacks its file '{}'.", file.key, sidecars[i]));
    in_log_file(found[i], [&] { read_checkpoint_(found[i], {"add"}, std::bind_front(&Replay::apply, &replay)); });
  }
}

}  // namespace tarn::delta
