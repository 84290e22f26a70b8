// Lists the files below a local folder. Private to storage.
#pragma once

#include "storage/local_files.h"

namespace tarn::local_files {

// As ObjectStore::list. `root` ends in a slash.
std::vector<ObjectInfo> list_folder(const Paths& paths, const std::string& root, std::string_view prefix,
                                    Activity& activity);

}  // namespace tarn::local_files
