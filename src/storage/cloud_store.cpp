#include "storage/cloud_store.h"

#include <fmt/format.h>

#include "storage/cloud_listing.h"
#include "storage/cloud_reader.h"
#include "storage/cloud_writer.h"
#include "storage/local_store.h"

namespace tarn {
namespace {

bool may_name_file(std::string_view key) { return !key.empty() && !key.contains('\0') && !has_dot_part(key); }

// False if there is no such object.
bool on_object(BucketClient& client, const std::string& action, const std::function<void(Bucket&)>& attempt,
               const std::stop_token& stop = {}) {
  try {
    client.persist(action, stop, attempt);
    return true;
  } catch (const CloudFailure& failure) {
    if (failure.cause() != CloudFailure::Cause::NoSuchObject) throw access_error(failure, action);
    return false;
  }
}

std::optional<ObjectInfo> find_in_bucket(BucketClient& client, const BucketUrl& url, const std::string& key,
                                         const std::stop_token& stop) {
  ObjectInfo object;
  const auto head = [&](Bucket& bucket) { object = bucket.head(url.folder + key, stop); };
  if (!may_name_file(key) || !on_object(client, fmt::format("read '{}{}'", url.text(), key), head, stop))
    return std::nullopt;
  if (object.size == 0 && key.ends_with('/')) return std::nullopt;
  object.key = key;
  return object;
}

void remove_from_bucket(BucketClient& client, const BucketUrl& url, const std::string& key,
                        const std::stop_token& stop) {
  const std::string action = fmt::format("remove '{}{}'", url.text(), key);
  if (!may_name_file(key))
    throw SqlError(errors::kStorage, fmt::format("Cannot {}: it has a '.' or '..' part.", action));
  on_object(client, action, [&](Bucket& bucket) { bucket.remove(url.folder + key, stop); }, stop);
}

// After a failure some requests may still be ending, so each has its own copy of `request`.
void for_each_key(BucketClient& client, const std::vector<std::string>& keys, const Activity& activity,
                  const std::function<void(std::size_t, const std::string&, const std::stop_token&)>& request) {
  constexpr std::size_t kMostAtOnce = RequestPool::kMostThreads / 2;  // queries use the same threads
  std::deque<std::future<void>> asked;
  std::stop_source stop;
  try {
    for (std::size_t i = 0; i < keys.size() || !asked.empty(); asked.pop_front()) {
      activity.throw_if_cancelled();
      for (; i < keys.size() && asked.size() < kMostAtOnce; ++i)
        asked.push_back(client.start(std::bind_front(request, i, keys[i], stop.get_token())));
      await(asked.front(), &activity);
      asked.front().get();
    }
  } catch (...) {
    stop.request_stop();
    throw;
  }
}

}  // namespace

CloudStore::CloudStore(std::shared_ptr<BucketClient> client, BucketUrl url, WriteOptions writes)
    : client_(std::move(client)), url_(std::move(url)), writes_(std::move(writes)) {}

std::vector<ObjectInfo> CloudStore::list(std::string_view prefix, Activity& activity) const {
  // MinIO refuses such a prefix, so it is applied here.
  std::string_view plain = prefix;
  while (has_dot_part(plain) || plain.contains("//") || plain.starts_with('/') || plain.contains('\0'))
    plain.remove_suffix(1);
  std::vector<ObjectInfo> files = list_bucket(*client_, url_.root(), url_.folder + std::string(plain), activity);
  for (ObjectInfo& file : files) file.key.erase(0, url_.folder.size());
  std::erase_if(files, [&](const ObjectInfo& file) { return file.key.empty() || !file.key.starts_with(prefix); });
  return files;
}

std::optional<ObjectInfo> CloudStore::find(const std::string& key) const {
  return find_in_bucket(*client_, url_, key, {});
}

std::vector<ObjectInfo> CloudStore::find_all(const std::vector<std::string>& keys, const Activity& activity) const {
  const auto answers = std::make_shared<std::vector<std::optional<ObjectInfo>>>(keys.size());
  for_each_key(
      *client_, keys, activity,
      [&client = *client_, url = url_, answers](std::size_t i, const std::string& key, const std::stop_token& stop) {
        (*answers)[i] = find_in_bucket(client, url, key, stop);
      });
  std::vector<ObjectInfo> found;
  for (std::optional<ObjectInfo>& answer : *answers) {
    if (answer) found.push_back(std::move(*answer));
  }
  return found;
}

std::unique_ptr<ObjectReader> CloudStore::open(const ObjectInfo& object) const {
  return open_in_bucket(client_, url_, object);
}

std::unique_ptr<ReadPlan> CloudStore::plan_reads(std::vector<const ObjectInfo*> files, ReadOrder order,
                                                 const Activity& activity) const {
  return plan_bucket_reads(client_, url_, std::move(files), order, activity);
}

std::unique_ptr<ObjectWriter> CloudStore::create(const std::string& key, IfExists if_exists) const {
  check_writable_key(key);
  if (!may_name_file(key))
    throw SqlError(errors::kStorage, fmt::format("Cannot write '{}': it has a '.' or '..' part.", key));
  WriteOptions options = writes_;
  options.if_exists = if_exists;
  return create_in_bucket(client_, url_.folder + key, url(key), std::move(options));
}

void CloudStore::remove(const std::string& key) const { remove_from_bucket(*client_, url_, key, {}); }

void CloudStore::remove_all(const std::vector<std::string>& keys, const Activity& activity) const {
  for_each_key(*client_, keys, activity,
               [&client = *client_, url = url_](std::size_t, const std::string& key, const std::stop_token& stop) {
                 remove_from_bucket(client, url, key, stop);
               });
}

std::string CloudStore::url(std::string_view key) const { return url_.text() + std::string(key); }

std::optional<std::string> CloudStore::signed_url(const std::string& key, std::chrono::seconds lifetime) const {
  std::optional<std::string> link;
  const auto sign = [&](Bucket& bucket) { link = bucket.signed_url(url_.folder + key, lifetime); };
  if (may_name_file(key)) on_object(*client_, fmt::format("sign a URL for '{}'", url(key)), sign);
  return link;
}

}  // namespace tarn
