#include "iceberg/table_files.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/text.h"
#include "iceberg/errors.h"
#include "storage/bucket_url.h"

namespace tarn::iceberg {
namespace {

constexpr std::uint64_t kLargestMetadataFile = std::uint64_t{1} << 30;

struct WritesInFlight {
  std::mutex mutex;
  std::set<std::string> ids;
};

WritesInFlight& writes_in_flight() {
  static WritesInFlight writes;
  return writes;
}

std::string with_service(std::string_view host, std::string_view service) {
  const std::size_t account_end = std::min(host.find('.'), host.size());
  const std::size_t service_end = std::min(host.find('.', account_end + 1), host.size());
  return fmt::format("{}.{}{}", host.substr(0, account_end), service, host.substr(service_end));
}

// The text before `mark`, which is taken out with it.
std::string_view take_until(std::string_view& rest, char mark) {
  const std::string_view part = rest.substr(0, rest.find(mark));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return part;
}

std::string without_double_slashes(std::string_view path) {
  std::string plain(path);
  plain.erase(std::ranges::unique(plain, [](char a, char b) { return a == '/' && b == '/'; }).begin(), plain.end());
  return plain;
}

}  // namespace

std::string standard_url(std::string_view url) {
  if (url.starts_with('/') || url.starts_with("file:/"))
    return "file://" + without_double_slashes(url.substr(url.find('/')));
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return std::string(url);
  const std::string scheme = ascii_lower(url.substr(0, scheme_end));
  std::string_view rest = url.substr(scheme_end + 3);
  if (scheme.starts_with("s3")) return fmt::format("s3://{}", rest);
  if (scheme == "gcs") return fmt::format("gs://{}", rest);
  const bool is_hadoops = scheme.starts_with("abfs") || scheme.starts_with("wasb");
  if (!is_hadoops && scheme != "azure") return std::string(url);
  std::string_view container = is_hadoops ? take_until(rest, '@') : "";
  const std::string_view host = take_until(rest, '/');
  if (!is_hadoops) container = take_until(rest, '/');
  return fmt::format("abfss://{}@{}/{}", container, with_service(host, "dfs"), rest);
}

std::string stage_url(const std::string& standard) {
  std::string_view rest = std::string_view(standard).substr(std::min(standard.find("://") + 3, standard.size()));
  if (standard.starts_with("gs://")) return fmt::format("gcs://{}", rest);
  if (!standard.starts_with("abfss://")) return standard;
  const std::string_view container = take_until(rest, '@');
  const std::string_view host = take_until(rest, '/');
  return fmt::format("azure://{}/{}/{}", with_service(host, "blob"), container, rest);
}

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

NewFiles::NewFiles(TableFiles files) : files_(std::move(files)), id_(random_uuid()) {
  const std::scoped_lock lock(writes_in_flight().mutex);
  writes_in_flight().ids.insert(id_);
}

NewFiles::~NewFiles() {
  try {
    if (!unkept_.empty()) files_.store()->remove_all({unkept_.begin(), unkept_.end()}, Activity());
  } catch (const SqlError&) {  // NOLINT(bugprone-empty-catch): they stay as orphans
  }
  const std::scoped_lock lock(writes_in_flight().mutex);
  writes_in_flight().ids.erase(id_);
}

std::string NewFiles::next_name() { return fmt::format("{}-{:05}", id_, next_number()); }

std::unique_ptr<ObjectWriter> NewFiles::create(const std::string& path) {
  const std::string key = files_.key_of(path);
  adopt(key);
  return files_.store()->create(key, IfExists::Replace);
}

void NewFiles::adopt(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  unkept_.insert(key);
}

void NewFiles::write(const std::string& path, std::string_view bytes) {
  const std::unique_ptr<ObjectWriter> writer = create(path);
  writer->write(bytes);
  writer->commit();
}

void NewFiles::keep(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  unkept_.erase(files_.key_of(path));
}

void NewFiles::keep_all() {
  const std::scoped_lock lock(mutex_);
  unkept_.clear();
}

bool NewFiles::is_in_flight(std::string_view key) {
  const std::scoped_lock lock(writes_in_flight().mutex);
  return std::ranges::any_of(writes_in_flight().ids, [&](const std::string& id) { return key.contains(id); });
}

}  // namespace tarn::iceberg
