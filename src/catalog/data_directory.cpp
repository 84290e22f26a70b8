#include "catalog/data_directory.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include "base/remove_tree.h"
#include "base/text.h"
#include "base/whole_number.h"
#include "storage/own_files.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

constexpr const char* kUnfinishedVersionFile = "format-version.new";
constexpr const char* kStatisticsFolder = "statistics";
constexpr const char* kMovingInFolder = "restore.moving";
constexpr std::array kLakeEntries = {
    DataDirectory::kVersionFile,   kUnfinishedVersionFile, DataDirectory::kKeyFile,
    DataDirectory::kDatabaseFile,  "lake.duckdb.wal",      DataDirectory::kStagesFolder,
    DataDirectory::kIcebergFolder, kStatisticsFolder,      "lake.duckdb.block"};

void move_lake(const fs::path& from, const fs::path& to) {
  for (const char* entry : kLakeEntries) {
    if (!fs::exists(from / entry)) continue;
    fs::create_directory(to);
    fs::rename(from / entry, to / entry);
  }
  for (const fs::path& folder : {from, to}) {
    if (fs::exists(folder)) FileDescriptor::open(folder, O_RDONLY).sync();
  }
}

SqlError cannot_open(const fs::path& root, std::string_view reason) {
  return {errors::kStorage, fmt::format("Cannot open the data directory '{}': {}.", root.native(), reason)};
}

}  // namespace

DataDirectory::DataDirectory(const std::optional<std::string>& path) : is_temporary_(!path) {
  try {
    if (path) {
      root_ = fs::absolute(*path);
      open();
    } else {
      std::string name = fs::absolute(fs::temp_directory_path()) / "tarn-XXXXXX";
      if (::mkdtemp(name.data()) == nullptr) throw system_error("create", name);
      root_ = name;
    }
    load_secret_key();
    remove_tree(spill_folder());
    fs::create_directory(spill_folder());
  } catch (const fs::filesystem_error& error) {
    throw cannot_open(root_.empty() ? error.path1() : root_, error.code().message());
  }
}

DataDirectory::~DataDirectory() { remove_tree(is_temporary_ ? root_ : fs::path(spill_folder())); }

void DataDirectory::open() {
  // It will hold password hashes and the key to file URLs.
  if (fs::create_directories(root_)) fs::permissions(root_, fs::perms::owner_all);
  lock_ = FileDescriptor::open(root_ / "lock", O_RDWR | O_CREAT);
  if (::flock(lock_.number(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK)
      throw cannot_open(
          root_,
          "it is in use by another process. If that is `tarn serve`, run SQL in its console or through a driver");
    throw system_error("lock", root_.native());
  }
  finish_restore();
  is_new_ = !fs::exists(root_ / kVersionFile);
  is_new_ ? start_creation() : check_format();
}

bool DataDirectory::holds_lake(const fs::path& root) {
  return has_unfinished_restore(root) ||
         std::ranges::any_of(kLakeEntries, [&](const char* entry) { return fs::exists(root / entry); });
}

bool DataDirectory::has_unfinished_restore(const fs::path& root) {
  return fs::exists(root / kRestoredFolder) || fs::exists(root / kMovingInFolder);
}

// The name of the restored lake's folder tells which half is done, so after a crash it goes on where it was.
void DataDirectory::finish_restore() const {
  if (!fs::exists(root_ / kMovingInFolder)) {
    if (!fs::exists(root_ / kRestoredFolder)) return;
    move_lake(root_, root_ / kMovedOutFolder);
    fs::rename(root_ / kRestoredFolder, root_ / kMovingInFolder);
    FileDescriptor::open(root_, O_RDONLY).sync();
  }
  move_lake(root_ / kMovingInFolder, root_);
  for (int number = 1; fs::exists(root_ / kMovedOutFolder); ++number) {
    const fs::path kept = root_ / fmt::format("replaced-{}", number);
    if (!fs::exists(kept)) fs::rename(root_ / kMovedOutFolder, kept);
  }
  fs::remove_all(root_ / kMovingInFolder);
  FileDescriptor::open(root_, O_RDONLY).sync();
}

fs::path DataDirectory::statistics_file(ObjectId table) const {
  return is_temporary_ ? fs::path() : root_ / kStatisticsFolder / std::to_string(table);
}

void DataDirectory::load_secret_key() {
  const fs::path path = root_ / kKeyFile;
  secret_key_.resize(32);
  if (!is_new_ && fs::exists(path)) {
    const std::size_t size = FileDescriptor::open(path, O_RDONLY).read_at(0, secret_key_);
    if (size == secret_key_.size()) return;
    if (size > 0)
      throw cannot_open(root_,
                        fmt::format("its file {} is damaged. Put it back, or delete it for a new key", kKeyFile));
  }
  // A lost key ends the URLs that were handed out, and stages need their CREDENTIALS set again.
  if (::getentropy(secret_key_.data(), secret_key_.size()) != 0) throw system_error("make a key for", root_.native());
  if (is_temporary_) return;
  const FileDescriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR), path);
  if (!file.is_open()) throw system_error("write", path.native());
  file.write(secret_key_);
  file.sync();
}

void DataDirectory::check_format() const {
  std::string text(32, '\0');
  text.resize(FileDescriptor::open(root_ / kVersionFile, O_RDONLY).read_at(0, text));
  const std::optional<int> version = whole_number<int>(trim_spaces(text));
  if (!version || *version < 1) throw cannot_open(root_, fmt::format("its file {} is damaged", kVersionFile));
  if (*version > kFormatVersion) {
    throw cannot_open(root_, fmt::format("it has format version {}, and this Tarn reads up to version {}. Use a newer "
                                         "Tarn",
                                         *version, kFormatVersion));
  }
  if (!fs::exists(database_file())) throw cannot_open(root_, fmt::format("its file {} is missing", kDatabaseFile));
}

void DataDirectory::start_creation() const {
  const bool was_interrupted = fs::exists(root_ / kUnfinishedVersionFile);
  for (const fs::path& own :
       {fs::path(database_file()), fs::path(database_file() + ".wal"), stages(), root_ / "spill"}) {
    if (was_interrupted) fs::remove_all(own);
    if (fs::exists(own)) {
      throw cannot_open(root_, fmt::format("it holds {} but no {}", own.filename().native(), kVersionFile));
    }
  }
  const FileDescriptor file = FileDescriptor::open(root_ / kUnfinishedVersionFile, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(fmt::format("{}\n", kFormatVersion));
  file.sync();
}

void DataDirectory::finish_creation() {
  is_new_ = false;
  if (is_temporary_) return;
  if (::rename((root_ / kUnfinishedVersionFile).c_str(), (root_ / kVersionFile).c_str()) != 0) {
    throw system_error("write", (root_ / kVersionFile).native());
  }
  FileDescriptor::open(root_, O_RDONLY).sync();
}

std::string DataDirectory::database_file() const { return is_temporary_ ? "" : (root_ / kDatabaseFile).native(); }

// What cannot be removed now is tried again at the next start.
void DataDirectory::remove_stage_folders(const std::function<bool(ObjectId)>& is_dropped) const {
  const std::shared_lock lock(own_files_mutex());
  std::error_code ignored;
  for (fs::directory_iterator folder(stages(), ignored), end; folder != end; folder.increment(ignored)) {
    const std::optional<ObjectId> id = whole_number<ObjectId>(folder->path().filename().native());
    if (id && is_dropped(*id)) remove_tree(*folder);
  }
}

}  // namespace tarn
