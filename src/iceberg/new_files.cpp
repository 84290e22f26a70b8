#include "iceberg/new_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.h"
#include "iceberg/errors.h"

namespace tarn::iceberg {
namespace {

struct WritesInFlight {
  std::mutex mutex;
  std::set<std::string> ids;
};

WritesInFlight& writes_in_flight() {
  static WritesInFlight writes;
  return writes;
}

}  // namespace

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
