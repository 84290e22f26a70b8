#include "storage/local_listing.h"

#include <dirent.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "base/text.h"

namespace tarn::local_files {
namespace {

// Names come from one thread, in order. Sizes and times cost a call for each file, and come from several.
class FolderWalk {
 public:
  FolderWalk(Paths paths, const std::string& root, std::string_view prefix, Activity& activity)
      : paths_(std::move(paths)), root_(root), prefix_(prefix), activity_(activity) {}

  // Notes the folders above `key`, so that a walk from there skips the links that a walk from the root would.
  // False if that walk would not reach `key`.
  bool descend_to(const std::string& key) {
    for (std::size_t end = 0; end < key.size(); end = key.find('/', end) + 1) {
      const struct stat status = paths_.status_of(root_ + key.substr(0, end), "list");
      if (!S_ISDIR(status.st_mode) || !enter(status)) return false;
    }
    return true;
  }

  // `key` is empty or ends in a slash. Only names that start with `name_prefix` are visited.
  void visit(const std::string& key, std::string_view name_prefix) {
    activity_.throw_if_cancelled();
    const int number = paths_.open(root_ + key, O_RDONLY | O_DIRECTORY);
    if (number < 0) return skip_or_fail(key);
    const std::unique_ptr<DIR, int (*)(DIR*)> folder(::fdopendir(number), ::closedir);
    if (!folder) ::close(number);
    struct stat status{};
    if (!folder || ::fstat(::dirfd(folder.get()), &status) != 0) throw system_error("list", root_ + key);
    if (!enter(status)) return;
    std::vector<std::string> keys;  // those of folders end in a slash, which sorts them as their files will be
    for (errno = 0; const dirent* entry = ::readdir(folder.get()); errno = 0) {
      const std::string_view name = entry->d_name;
      if (name.starts_with(name_prefix) && is_plain_name(name)) add_key(::dirfd(folder.get()), key, *entry, keys);
    }
    if (errno != 0) throw system_error("list", root_ + key);
    std::ranges::sort(keys, {}, [&](const std::string& whole) { return std::string_view(whole).substr(key.size()); });
    for (std::string& found : keys) found.ends_with('/') ? visit(found, "") : add_file(key, std::move(found));
    ancestors_.pop_back();
  }

  std::vector<ObjectInfo> finish() {
    constexpr std::size_t kMostThreads = 8;
    std::atomic<std::size_t> next = 0;
    const auto work = [&] {
      for (std::size_t batch = next++; batch < batches_.size(); batch = next++) describe_batch(batches_[batch]);
    };
    const std::size_t threads =
        std::min({count_ / (4 * kBatchFiles), kMostThreads, std::size_t{std::thread::hardware_concurrency()}});
    std::vector<std::future<void>> helpers;
    for (std::size_t i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void>& helper : helpers) helper.get();

    std::vector<ObjectInfo> found;
    found.reserve(count_);
    for (Batch& batch : batches_) std::ranges::move(std::exchange(batch.files, {}), std::back_inserter(found));
    return found;
  }

 private:
  static constexpr std::size_t kBatchFiles = 512;

  struct Batch {
    std::string folder;
    std::vector<std::string> keys;
    std::vector<ObjectInfo> files;
  };

  // False for a link back up.
  bool enter(const struct stat& folder) {
    const std::pair identity(folder.st_dev, folder.st_ino);
    if (std::ranges::contains(ancestors_, identity)) return false;
    ancestors_.push_back(identity);
    return true;
  }

  void skip_or_fail(const std::string& key) const {
    const bool was_named = key.ends_with('/') ? (std::string(prefix_) + '/').starts_with(key) : key == prefix_;
    if (!is_absent(errno) && (was_named || !paths_.led_outside())) throw paths_.failure("list", root_ + key);
  }

  // It follows a link. False if that leads to nothing, or the file has gone.
  bool look_at(int folder, const char* name, const std::string& key, struct stat& status) const {
    if (::fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        (!S_ISLNK(status.st_mode) || paths_.stat(root_ + key, status)))
      return true;
    skip_or_fail(key);
    return false;
  }

  void add_key(int folder, const std::string& folder_key, const dirent& entry, std::vector<std::string>& keys) const {
    std::string key = folder_key + entry.d_name;
    struct stat status{.st_mode = static_cast<mode_t>(DTTOIF(entry.d_type))};
    if (entry.d_type != DT_DIR && entry.d_type != DT_REG && !look_at(folder, entry.d_name, key, status)) return;
    if (S_ISDIR(status.st_mode)) key += '/';
    if (S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)) keys.push_back(std::move(key));
  }

  void add_file(const std::string& folder, std::string key) {
    if (find_invalid_utf8(key)) {
      throw SqlError(errors::kStorage,
                     fmt::format("The name of '{}' is not valid UTF-8. Rename it.", replace_invalid_utf8(root_ + key)));
    }
    if (batches_.empty() || batches_.back().folder != folder || batches_.back().keys.size() == kBatchFiles)
      batches_.push_back({folder});
    batches_.back().keys.push_back(std::move(key));
    ++count_;
  }

  void describe_batch(Batch& batch) const {
    activity_.throw_if_cancelled();
    const FileDescriptor folder(paths_.open(root_ + batch.folder, O_PATH | O_DIRECTORY), "");
    if (!folder.is_open()) return skip_or_fail(batch.folder);
    batch.files.reserve(batch.keys.size());
    for (std::string& key : std::exchange(batch.keys, {})) {
      struct stat status{};
      if (look_at(folder.number(), &key[batch.folder.size()], key, status) && S_ISREG(status.st_mode))
        describe(batch.files.emplace_back(std::move(key)), status, paths_);
    }
    activity_.add_files(batch.files.size());
  }

  Paths paths_;
  const std::string& root_;
  std::string_view prefix_;
  Activity& activity_;
  std::vector<std::pair<dev_t, ino_t>> ancestors_;
  std::vector<Batch> batches_;
  std::size_t count_ = 0;
};

}  // namespace

std::vector<ObjectInfo> list_folder(const Paths& paths, const std::string& root, std::string_view prefix,
                                    Activity& activity) {
  const std::size_t name_start = prefix.rfind('/') + 1;
  if (name_start > 0 && !is_plain_key(prefix.substr(0, name_start - 1))) return {};
  FolderWalk walk(paths, root, prefix, activity);
  const std::string folder(prefix.substr(0, name_start));
  if (walk.descend_to(folder)) walk.visit(folder, prefix.substr(name_start));
  return walk.finish();
}

}  // namespace tarn::local_files
