#include "iceberg/table_files.h"

#include <algorithm>

#include "base/text.h"
#include "iceberg/errors.h"
#include "iceberg/urls.h"
#include "storage/bucket_url.h"

namespace tarn::iceberg {
namespace {

constexpr std::uint64_t kLargestMetadataFile = std::uint64_t{1} << 30;

}  // namespace

TableFiles::TableFiles(std::shared_ptr<const ObjectStore> store, std::string_view root_url)
    : store_(std::move(store)), root_url_(standard_url(root_url)), is_local_(store_->local_folder().has_value()) {
  if (!root_url_.ends_with('/')) root_url_ += '/';
}

void TableFiles::reroot(const std::string& location, const std::string& folder) {
  recorded_folder_ = standard_url(location + "/");
  actual_folder_ = folder;
}

std::optional<std::string> TableFiles::find_key(std::string_view path) const {
  const std::string url = standard_url(path);
  std::string key;
  if (!recorded_folder_.empty() && url.starts_with(recorded_folder_)) {
    key = actual_folder_ + url.substr(recorded_folder_.size());
  } else if (url.starts_with(root_url_)) {
    key = url.substr(root_url_.size());
  } else {
    return std::nullopt;
  }
  if (is_local_ && key.contains("//")) key = without_double_slashes(key);
  return key.starts_with(confined_to_) && !has_dot_part(key) ? std::optional(std::move(key)) : std::nullopt;
}

std::string TableFiles::key_of(std::string_view path) const {
  if (std::optional<std::string> key = find_key(path)) return std::move(*key);
  throw SqlError(kBadTable, fmt::format("The path '{}' lies outside {}, '{}{}'.", replace_invalid_utf8(path),
                                        confined_to_.empty() ? "the table's volume" : "the table's folder", root_url_,
                                        confined_to_));
}

std::string TableFiles::read(const std::string& key) const {
  const std::optional<ObjectInfo> file = store_->find(key);
  if (!file) throw SqlError(kBadTable, "The file does not exist.");
  if (file->size > kLargestMetadataFile) throw SqlError(errors::kLimitExceeded, "The file is larger than 1 GiB.");
  std::string bytes(file->size, '\0');
  bytes.resize(store_->open(*file)->read(0, bytes));
  return bytes;
}

}  // namespace tarn::iceberg
