#include "storage/local_store.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <utility>

#include "base/digest.h"
#include "base/file_descriptor.h"
#include "base/text.h"
#include "storage/local_listing.h"
#include "storage/own_files.h"

namespace tarn {
namespace {

using namespace local_files;

class LocalReader final : public ObjectReader {
 public:
  LocalReader(FileDescriptor file, ObjectInfo object) : file_(std::move(file)), object_(std::move(object)) { check(); }

  std::size_t read(std::uint64_t offset, std::span<char> out) const override {
    const std::uint64_t left = object_.size - std::min(offset, object_.size);
    if (left == 0) return 0;
    const std::size_t count = file_.read_at(offset, out.first(std::min<std::uint64_t>(out.size(), left)));
    check();  // a writer changes the time before the bytes, so checking afterwards is enough
    return count;
  }

 private:
  // Not by ETag: a chmod, or a move to another disk, must not stop queries.
  void check() const {
    struct stat status{};
    if (::fstat(file_.number(), &status) != 0) throw system_error("read", object_.key);
    if (std::cmp_not_equal(status.st_size, object_.size) || to_nanos(status.st_mtim) != object_.modified_nanos) {
      throw StaleObject(object_.key, false);
    }
  }

  FileDescriptor file_;
  ObjectInfo object_;
};

void create_folders(const Paths& paths, const std::filesystem::path& folder) {
  if (S_ISDIR(paths.status_of(folder, "write in").st_mode)) return;
  create_folders(paths, folder.parent_path());
  const FileDescriptor parent = paths.open_folder(folder.parent_path());
  if (::mkdirat(parent.number(), folder.filename().c_str(), 0777) != 0 && errno != EEXIST) {
    throw system_error("create the folder", folder.native());
  }
  parent.sync();
}

// It opens its folder anew for each step, because an unload may have very many writers.
class LocalWriter final : public ObjectWriter {
 public:
  LocalWriter(Paths paths, const std::filesystem::path& path, IfExists if_exists)
      : paths_(std::move(paths)),
        if_exists_(if_exists),
        path_(path),
        unfinished_(path.parent_path() / (std::string(kUnfinishedPrefix) + random_uuid())) {
    create_folders(paths_, path.parent_path());
    const FileDescriptor folder = paths_.open_folder(path.parent_path());
    const int number =
        ::openat(folder.number(), unfinished_.filename().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (number < 0) throw system_error("open", unfinished_.native());
    file_ = FileDescriptor(number, unfinished_);
  }
  ~LocalWriter() override {
    if (!is_committed_) paths_.unlink(unfinished_, 0);
  }

  void write(std::string_view bytes) override { file_.write(bytes); }

  PutOutcome commit() override {
    file_.sync();
    if (S_ISDIR(paths_.status_of(path_, "write").st_mode)) {
      throw SqlError(errors::kStorage, fmt::format("Cannot write '{}': it is a folder.", path_.native()));
    }
    const FileDescriptor folder = paths_.open_folder(path_.parent_path());
    const std::string from = unfinished_.filename();
    const std::string to = path_.filename();
    const std::shared_lock turn(own_files_mutex());
    const int failed = if_exists_ == IfExists::Replace
                           ? ::renameat(folder.number(), from.c_str(), folder.number(), to.c_str())
                           : ::linkat(folder.number(), from.c_str(), folder.number(), to.c_str(), 0);
    if (failed != 0 && errno == EEXIST) return PutOutcome::AlreadyExists;
    if (failed != 0) throw system_error("write", path_.native());
    ::unlinkat(folder.number(), from.c_str(), 0);
    is_committed_ = true;
    folder.sync();
    return PutOutcome::Stored;
  }

 private:
  Paths paths_;
  IfExists if_exists_;
  std::filesystem::path path_;
  std::filesystem::path unfinished_;
  FileDescriptor file_;
  bool is_committed_ = false;
};

}  // namespace

LocalStore::LocalStore(std::string folder, MissingFolder missing, std::shared_ptr<const Confinement> confinement)
    : root_(std::move(folder)), missing_(missing), confinement_(std::move(confinement)) {
  if (!root_.ends_with('/')) root_ += '/';
}

std::shared_ptr<LocalStore> LocalStore::of_own_folder(std::string folder) {
  auto store = std::make_shared<LocalStore>(std::move(folder), MissingFolder::IsEmpty);
  store->is_own_ = true;
  return store;
}

std::vector<ObjectInfo> LocalStore::list(std::string_view prefix, Activity& activity) const {
  const Paths paths{confinement_, is_own_};
  struct stat status{};
  if (missing_ == MissingFolder::IsError && !paths.stat(root_, status)) throw paths.failure("list", root_);
  return list_folder(paths, root_, prefix, activity);
}

std::optional<ObjectInfo> LocalStore::find(const std::string& key) const {
  if (!is_plain_key(key)) return std::nullopt;
  const Paths paths{confinement_, is_own_};
  const struct stat status = paths.status_of(root_ + key, "read");
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  ObjectInfo file{key};
  describe(file, status, paths);
  return file;
}

std::unique_ptr<ObjectReader> LocalStore::open(const ObjectInfo& object) const {
  if (!is_plain_key(object.key)) throw StaleObject(object.key, true);
  const std::string path = root_ + object.key;
  const Paths paths{confinement_};
  // Non-blocking, in case a pipe has taken the file's place.
  const int number = paths.open(path, O_RDONLY | O_NONBLOCK);
  if (number < 0 && is_absent(errno)) throw StaleObject(object.key, true);
  if (number < 0) throw paths.failure("open", path);
  return std::make_unique<LocalReader>(FileDescriptor(number, path), object);
}

std::unique_ptr<ObjectWriter> LocalStore::create(const std::string& key, IfExists if_exists) const {
  check_writable_key(key);
  for (std::size_t slash = key.find('/'); slash != std::string::npos; slash = key.find('/', slash + 1)) {
    if (!find(key.substr(0, slash))) continue;
    throw SqlError(errors::kStorage, fmt::format("Cannot write '{}': '{}' is a file, and cannot be a folder too.", key,
                                                 key.substr(0, slash)));
  }
  return std::make_unique<LocalWriter>(Paths{confinement_}, root_ + key, if_exists);
}

void LocalStore::remove(const std::string& key) const {
  const Paths paths{confinement_};
  const std::shared_lock turn(own_files_mutex());
  if (find(key) && !paths.unlink(root_ + key, 0) && !is_absent(errno)) throw paths.failure("remove", root_ + key);
  // In Tarn's own folders an empty one must not block a file of its name. A user's are left as they are.
  if (missing_ != MissingFolder::IsEmpty || !is_plain_key(key)) return;
  std::filesystem::path folder = std::filesystem::path(key).parent_path();
  while (!folder.empty() && paths.unlink(root_ + folder.native(), AT_REMOVEDIR)) folder = folder.parent_path();
}

std::string LocalStore::url(std::string_view key) const { return fmt::format("file://{}{}", root_, key); }

void check_writable_key(const std::string& key) {
  if (!is_plain_key(key)) {
    throw SqlError(errors::kStorage,
                   fmt::format("Cannot write '{}': a path may not have an empty, '.' or '..' part.", key));
  }
  if (find_invalid_utf8(key)) {  // it would stop every later listing
    throw SqlError(errors::kStorage,
                   fmt::format("Cannot write '{}': the name is not valid UTF-8.", replace_invalid_utf8(key)));
  }
}

std::string absolute_local_path(std::string_view path) {
  if (path.contains('\0')) throw SqlError(errors::kStorage, "A local path may not hold a NUL character.");
  std::string expanded(path.empty() ? "." : path);
  const char* home = std::getenv("HOME");
  if (home != nullptr && (path == "~" || path.starts_with("~/"))) expanded.replace(0, 1, home);
  return std::filesystem::absolute(expanded).lexically_normal();
}

}  // namespace tarn
