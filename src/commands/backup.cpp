#include "commands/backup.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <fstream>

#include "base/binary_text.h"
#include "base/calendar.h"
#include "base/digest.h"
#include "base/finally.h"
#include "base/percent_encoding.h"
#include "base/remove_tree.h"
#include "base/text.h"
#include "storage/local_store.h"
#include "storage/own_files.h"

namespace tarn {
namespace {

namespace fs = std::filesystem;

constexpr const char* kManifestFile = "manifest";
constexpr std::string_view kManifestWord = "tarn-backup";

struct BackedFile {
  std::string md5;
  std::int64_t modified_nanos = 0;  // reads of registered files depend on it
  std::string key;
};

template <class Work>
BackupSize with_folder_errors(const Work& work) {
  try {
    return work();
  } catch (const fs::filesystem_error& error) {
    throw SqlError(errors::kStorage,
                   fmt::format("Cannot use '{}': {}.", error.path1().native(), error.code().message()));
  }
}

void make_private_folder(const fs::path& folder) {
  fs::create_directories(folder);
  fs::permissions(folder, fs::perms::owner_all);
}

void sync_file_system(const fs::path& folder) {
  if (::syncfs(FileDescriptor::open(folder, O_RDONLY).number()) != 0) throw system_error("write", folder.native());
}

// Returns its digest.
std::string copy_backed_file(const fs::path& from, const fs::path& to, const BackedFile& file, BackupSize& size,
                             const Activity& activity) {
  const fs::path path = to / file.key;
  fs::create_directories(path.parent_path());
  const FileDescriptor source = FileDescriptor::open(from / file.key, O_RDONLY);
  const FileDescriptor target = FileDescriptor::open(path, O_WRONLY | O_CREAT | O_EXCL);
  if (file.key == DataDirectory::kKeyFile) fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  Digest digest(DigestKind::Md5);
  std::string buffer(1 << 16, '\0');
  for (std::uint64_t offset = 0, count = buffer.size(); count == buffer.size(); offset += count) {
    count = source.read_at(offset, buffer);
    activity.throw_if_cancelled();
    digest.update({buffer.data(), count});
    target.write({buffer.data(), count});
    size.bytes += count;
  }
  const timespec time{file.modified_nanos / kNanosPerSecond, file.modified_nanos % kNanosPerSecond};
  if (::futimens(target.number(), std::array{time, time}.data()) != 0) throw system_error("write", path.native());
  ++size.files;
  return to_hex(digest.finish());
}

// Tarn never changes such a file in place, so a link keeps it as it is.
void link_own_files(const fs::path& root, const fs::path& to, Activity& activity) {
  const auto store = LocalStore::of_own_folder(root);
  for (const std::string folder : {DataDirectory::kStagesFolder, DataDirectory::kIcebergFolder}) {
    for (const ObjectInfo& file : store->list(folder + "/", activity)) {
      fs::create_directories((to / file.key).parent_path());
      fs::create_hard_link(root / file.key, to / file.key);
    }
  }
}

void gather_lake(Lake& lake, const fs::path& to, Activity& activity) {
  const fs::path& root = lake.catalog().directory().root();
  fs::create_directory(to);
  fs::copy_file(root / DataDirectory::kKeyFile, to / DataDirectory::kKeyFile);
  CatalogTables tables(lake.engine());
  tables.execute(fmt::format("ATTACH {} AS backup", enclose((to / DataDirectory::kDatabaseFile).native(), '\'')));
  try {
    std::unique_lock files_stay(own_files_mutex());
    tables.execute("BEGIN");
    tables.execute("FROM next_id");  // a transaction takes its view at its first read
    link_own_files(root, to, activity);
    files_stay.unlock();
    tables.execute("COPY FROM DATABASE lake TO backup");
    tables.execute("COMMIT");
    tables.execute("CHECKPOINT backup");
  } catch (...) {
    if (lake.engine().is_usable()) CatalogTables(lake.engine()).execute("DETACH backup");
    throw;
  }
  tables.execute("DETACH backup");
}

SqlError bad_backup(const fs::path& backup, std::string_view reason) {
  return {errors::kStorage, fmt::format("Cannot restore '{}': {}.", backup.native(), reason)};
}

std::pair<int, std::vector<BackedFile>> read_manifest(const fs::path& backup) {
  std::ifstream manifest(backup / kManifestFile);
  if (!manifest) throw bad_backup(backup, "it has no manifest, so it is no backup, or one that was not finished");
  std::string word;
  int version = 0;
  std::vector<BackedFile> files;
  manifest >> word >> version;
  const bool has_heading = word == kManifestWord;
  for (BackedFile file; has_heading && manifest >> file.md5;) {
    if (file.md5 == "end") {
      if (std::size_t count = 0; manifest >> count && count == files.size()) return {version, std::move(files)};
      break;
    }
    if (!(manifest >> file.modified_nanos >> word) || file.modified_nanos < 0) break;
    file.key = percent_decoded(word);
    check_writable_key(file.key);
    files.push_back(file);
  }
  throw bad_backup(backup, "its manifest is damaged");
}

void write_small_file(const fs::path& path, std::string_view text) {
  const FileDescriptor file = FileDescriptor::open(path, O_WRONLY | O_CREAT | O_EXCL);
  file.write(text);
  file.sync();
}

}  // namespace

BackupSize write_backup(Lake& lake, const fs::path& target, Activity& activity) {
  return with_folder_errors([&] {
    const DataDirectory& directory = lake.catalog().directory();
    const auto refuse = [&](std::string_view reason) {
      throw SqlError(errors::kStorage, fmt::format("Cannot back up to '{}': {}.", target.native(), reason));
    };
    if (fs::exists(target) && (!fs::is_directory(target) || !fs::is_empty(target))) refuse("it is not an empty folder");
    if (*fs::weakly_canonical(target).lexically_relative(fs::canonical(directory.root())).begin() != "..")
      refuse("it is inside the data directory");
    make_private_folder(target);
    const fs::path gathered = fs::path(directory.spill_folder()) / ("backup-" + random_uuid());
    bool is_finished = false;
    const Finally clean_up([&] {
      remove_tree(gathered);
      std::error_code ignored;
      if (is_finished) return;
      for (fs::directory_iterator entry(target, ignored), end; entry != end; entry.increment(ignored))
        remove_tree(*entry);
    });

    gather_lake(lake, gathered, activity);
    BackupSize size;
    std::string manifest = fmt::format("{} {}\n", kManifestWord, DataDirectory::kFormatVersion);
    for (const ObjectInfo& file : LocalStore::of_own_folder(gathered)->list("", activity)) {
      const std::string md5 = copy_backed_file(gathered, target, {"", file.modified_nanos, file.key}, size, activity);
      manifest += fmt::format("{} {} {}\n", md5, file.modified_nanos, percent_encoded(file.key, "/."));
    }
    sync_file_system(target);
    write_small_file(target / kManifestFile, fmt::format("{}end {}\n", manifest, size.files));
    FileDescriptor::open(target, O_RDONLY).sync();
    is_finished = true;
    return size;
  });
}

BackupSize prepare_restore(const fs::path& backup, const fs::path& data_directory, Activity& activity) {
  return with_folder_errors([&] {
    const auto [version, files] = read_manifest(backup);
    if (!fs::exists(data_directory)) make_private_folder(data_directory);
    const FileDescriptor turn = FileDescriptor::open(data_directory, O_RDONLY);
    if (struct stat status{}; ::fstat(turn.number(), &status) == 0 && status.st_uid != ::geteuid())
      throw bad_backup(backup, "run this as the owner of the data directory, who must be able to write its files");
    if (::flock(turn.number(), LOCK_EX | LOCK_NB) != 0) throw bad_backup(backup, "another restore is under way");
    const fs::path copy = data_directory / "restore.partial";
    remove_tree(copy);
    make_private_folder(copy);
    const Finally clean_up([&] { remove_tree(copy); });

    BackupSize size;
    for (const BackedFile& file : files) {
      if (copy_backed_file(backup, copy, file, size, activity) != file.md5)
        throw bad_backup(backup, fmt::format("its file '{}' is damaged", file.key));
    }
    write_small_file(copy / DataDirectory::kVersionFile, fmt::format("{}\n", version));
    // Nothing is replaced by a lake that this release cannot open.
    Lake({.data_directory = copy}).catalog();
    sync_file_system(copy);
    remove_tree(data_directory / DataDirectory::kRestoredFolder);
    fs::rename(copy, data_directory / DataDirectory::kRestoredFolder);
    turn.sync();
    return size;
  });
}

}  // namespace tarn
