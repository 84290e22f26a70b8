#include "base/remove_tree.h"

#include <vector>

#include "base/digest.h"

namespace tarn {

namespace fs = std::filesystem;

// Each inner folder is moved up to the root before it is emptied, so that no path grows long.
void remove_tree(const fs::path& root) {
  std::error_code error;
  std::vector<fs::path> folders;
  if (fs::is_directory(fs::symlink_status(root, error))) folders.push_back(root);
  while (!folders.empty()) {
    const fs::path folder = std::move(folders.back());
    folders.pop_back();
    std::vector<fs::directory_entry> entries;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error))
      entries.push_back(*entry);
    for (const fs::directory_entry& entry : entries) {
      if (entry.is_symlink(error) || !entry.is_directory(error)) {
        fs::remove(entry.path(), error);
        continue;
      }
      fs::permissions(entry.path(), fs::perms::owner_all, error);
      fs::path moved = root / random_uuid();
      fs::rename(entry.path(), moved, error);
      if (!error) folders.push_back(std::move(moved));
    }
    fs::remove(folder, error);
  }
  fs::remove(root, error);
}

}  // namespace tarn
