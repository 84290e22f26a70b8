#include "formats/delta/log_files.h"

#include <charconv>

#include "base/text.h"
#include "formats/delta/members.h"

namespace tarn::delta {
namespace {

constexpr std::size_t kVersionDigits = 20;
constexpr std::size_t kPartDigits = 10;

std::string commit_key(std::string_view folder, std::int64_t version) {
  return fmt::format("{}{:020}.json", folder, version);
}

// Of exactly `digits` digits at the start of `text`.
std::optional<std::int64_t> number_in_name(std::string_view text, std::size_t digits) {
  std::int64_t number = 0;
  if (text.size() < digits || !is_digit(text.front())) return std::nullopt;
  const auto [end, error] = std::from_chars(text.begin(), text.begin() + digits, number);
  // Far below the greatest, so that counting on from one cannot overflow.
  const bool is_whole = error == std::errc() && end == text.begin() + digits && number < std::int64_t{1} << 62;
  return is_whole ? std::optional(number) : std::nullopt;
}

void add_if_commit(ObjectInfo file, const std::string& folder, Commits& commits) {
  const std::string_view name = std::string_view(file.key).substr(folder.size());
  const std::optional<std::int64_t> version = number_in_name(name, kVersionDigits);
  if (version && name.substr(kVersionDigits) == ".json") commits.emplace(*version, std::move(file));
}

// From the name's end, as in ".checkpoint.0000000001.0000000003.parquet". Empty unless it is a checkpoint's.
std::optional<std::int64_t> checkpoint_part_count(std::string_view ending) {
  constexpr std::string_view kWord = ".checkpoint.";
  constexpr std::size_t kUuidLength = 36;
  if (!ending.starts_with(kWord)) return std::nullopt;
  ending.remove_prefix(kWord.size());
  const auto goes_on = [&](std::size_t after, std::string_view rest) {
    return ending.size() > after && ending.substr(after) == rest;
  };
  if (ending == "parquet" || goes_on(kUuidLength, ".parquet") || goes_on(kUuidLength, ".json")) return 1;
  if (!goes_on(2 * kPartDigits + 1, ".parquet") || !number_in_name(ending, kPartDigits)) return std::nullopt;
  return number_in_name(ending.substr(kPartDigits + 1), kPartDigits);
}

}  // namespace

LogListing::LogListing(const ObjectStore& store, const std::string& root, Activity& activity)
    : folder_(root + std::string(kLogFolder)) {
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<ObjectInfo>> parts;  // by version and their count
  for (ObjectInfo& file : store.list(folder_ + "0", activity)) {
    const std::string_view name = std::string_view(file.key).substr(folder_.size());
    const std::optional<std::int64_t> version = number_in_name(name, kVersionDigits);
    const auto count = version && file.size > 0 ? checkpoint_part_count(name.substr(kVersionDigits)) : std::nullopt;
    if (!count) {
      add_if_commit(std::move(file), folder_, commits_);
      continue;
    }
    std::vector<ObjectInfo>& found = parts[{*version, *count}];
    found.push_back(std::move(file));
    if (std::ssize(found) == *count) checkpoints_.try_emplace(*version, found);
  }
  if (commits_.empty() && checkpoints_.empty()) {
    throw SqlError(kBadTable, fmt::format("There is no Delta table at '{}': it has no commit in {}.", store.url(root),
                                          kLogFolder));
  }
}

LogSegment LogListing::segment(std::optional<std::int64_t> version) const {
  const std::int64_t latest = std::max(commits_.empty() ? 0 : commits_.rbegin()->first,
                                       checkpoints_.empty() ? 0 : checkpoints_.rbegin()->first);
  LogSegment segment{.version = version.value_or(latest)};
  if (segment.version < 0 || segment.version > latest) {
    throw SqlError(kNoSuchVersion,
                   fmt::format("The Delta table has no version {}. Its latest is {}.", segment.version, latest));
  }
  std::int64_t next = 0;
  if (const auto after = checkpoints_.upper_bound(segment.version); after != checkpoints_.begin()) {
    segment.checkpoint = std::prev(after)->second;
    next = std::prev(after)->first + 1;
  }
  for (; next <= segment.version; ++next) {
    if (!commits_.contains(next)) {
      throw SqlError(kBadTable, fmt::format("Version {} of the Delta table cannot be read: the commit '{}' is missing, "
                                            "and no checkpoint stands in for it.",
                                            segment.version, commit_key(folder_, next)));
    }
    segment.commits.push_back(commits_.at(next));
  }
  segment.last_file = commits_.contains(segment.version) ? commits_.at(segment.version) : segment.checkpoint.front();
  return segment;
}

Commits commits_from(std::int64_t version, const ObjectStore& store, const std::string& root, Activity& activity) {
  const std::string folder = root + std::string(kLogFolder);
  // A bucket lists a prefix in one request, whereas a folder would be read whole.
  const auto files_of_hundred = [&](std::int64_t hundred) {
    if (!store.local_folder()) return store.list(fmt::format("{}{:018}", folder, hundred), activity);
    std::vector<std::string> keys;
    for (std::int64_t next = std::max(version, 100 * hundred); next < 100 * (hundred + 1); ++next)
      keys.push_back(commit_key(folder, next));
    return store.find_all(keys, activity);
  };
  Commits commits;
  std::int64_t hundred = version / 100;
  do {
    for (ObjectInfo& file : files_of_hundred(hundred)) add_if_commit(std::move(file), folder, commits);
  } while (commits.lower_bound(100 * hundred++) != commits.end());
  commits.erase(commits.begin(), commits.lower_bound(version));
  return commits;
}

}  // namespace tarn::delta
