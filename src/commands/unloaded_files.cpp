#include "commands/unloaded_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace tarn {
namespace {

// Each holds a file descriptor, or for a bucket its last bytes.
constexpr std::size_t kMostWaiting = 128;
constexpr std::size_t kMostWaitingBytes = 64 << 20;

}  // namespace

SqlError files_already_exist(std::string_view location) {
  return {{1030, "22000"},
          fmt::format("Files already existing at the unload destination: {}. Use OVERWRITE = TRUE to force unloading.",
                      location)};
}

UnloadedFiles::~UnloadedFiles() {
  // Each of these may have taken the place of an older file, and removing it would leave neither.
  if (if_exists_ == IfExists::Replace) return;
  std::vector<std::string> keys;
  keys.reserve(committed_.size());
  for (const UnloadedFile& file : committed_) keys.push_back(names_.folder + file.name);
  try {
    store_.remove_all(keys, Activity());
  } catch (const SqlError&) {  // NOLINT(bugprone-empty-catch): the error that stopped the unload is the one to report
  }
}

UnpublishedFile UnloadedFiles::create(const std::string& sub_path, std::size_t writer) {
  std::string name = sub_path + names_.stem;
  if (!names_.is_single) {
    const std::scoped_lock lock(mutex_);
    name += fmt::format("_0_{}_{}{}", writer, next_numbers_[{sub_path, writer}]++, names_.extension);
  }
  // Not within the braces: if it threw there, GCC 14 would destroy the name twice.
  std::unique_ptr<ObjectWriter> object = store_.create(names_.folder + name, if_exists_);
  object->heed(activity_);
  return {{name}, std::move(object)};
}

void UnloadedFiles::add(UnpublishedFile file) {
  std::unique_lock lock(mutex_);
  total_size_ += file.file.size;
  waiting_bytes_ += file.object->held_bytes();
  waiting_.push_back(std::move(file));
  while (waiting_.size() > kMostWaiting || waiting_bytes_ > kMostWaitingBytes) {
    const UnpublishedFile oldest = std::move(waiting_.front());
    waiting_.pop_front();
    waiting_bytes_ -= oldest.object->held_bytes();
    lock.unlock();
    commit(oldest);
    lock.lock();
  }
}

std::uint64_t UnloadedFiles::total_size() const {
  const std::scoped_lock lock(mutex_);
  return total_size_;
}

std::vector<UnloadedFile> UnloadedFiles::publish() {
  activity_.throw_if_cancelled();
  for (; !waiting_.empty(); waiting_.pop_front()) commit(waiting_.front());
  std::ranges::sort(committed_, {}, &UnloadedFile::name);
  return std::exchange(committed_, {});
}

void UnloadedFiles::commit(const UnpublishedFile& file) {
  if (file.object->commit() == PutOutcome::AlreadyExists) {
    throw files_already_exist(names_.folder + file.file.name);
  }
  const std::scoped_lock lock(mutex_);
  committed_.push_back(file.file);
}

}  // namespace tarn
