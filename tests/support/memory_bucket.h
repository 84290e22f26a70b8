// A bucket in memory, with small pages, which a test can watch and make fail.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "base/binary_text.h"
#include "base/digest.h"
#include "storage/bucket_client.h"
#include "storage/cloud_store.h"

namespace tarn::test {

class MemoryBucket final : public Bucket {
 public:
  using Cause = CloudFailure::Cause;
  using Hook = std::function<void(std::string_view call)>;

  struct State {
    std::mutex mutex;
    std::map<std::string, std::pair<ObjectInfo, std::string>> objects;
    std::map<std::string, std::size_t> calls;
    std::uint64_t bytes_read = 0;
    std::int64_t versions = 0;
    std::size_t page_size = 100;
    // With the lock held. `after` is for the calls that write, whose answer may be lost.
    Hook before = [](std::string_view) {};
    Hook after = [](std::string_view) {};
  };

  explicit MemoryBucket(std::shared_ptr<State> state) : state_(std::move(state)) {}

  static std::shared_ptr<BucketClient> client(const std::shared_ptr<State>& state, const CloudOptions& options = {}) {
    return std::make_shared<BucketClient>([state] { return std::make_unique<MemoryBucket>(state); }, options);
  }

  ListPage list(const ListRequest& request, const std::stop_token& /*stop*/) override {
    const auto lock = enter("list");
    ListPage page;
    for (auto next = state_->objects.lower_bound(std::max(request.prefix, request.page_token));
         next != state_->objects.end() && next->first.starts_with(request.prefix); ++next) {
      const std::string& key = next->first;
      if (!page.folders.empty() && key.starts_with(page.folders.back())) continue;
      if (page.objects.size() + page.folders.size() == state_->page_size) {
        page.next_token = key;
        break;
      }
      if (const std::size_t slash = key.find('/', request.prefix.size());
          request.by_folder && slash != std::string::npos) {
        page.folders.push_back(key.substr(0, slash + 1));
      } else {
        page.objects.push_back(next->second.first);
      }
    }
    return page;
  }

  ObjectInfo head(const std::string& key, const std::stop_token& /*stop*/) override {
    const auto lock = enter("head");
    return object(key).first;
  }

  void read(const std::string& key, const std::string& etag, std::uint64_t offset, std::span<char> out,
            const std::stop_token& /*stop*/) override {
    const auto lock = enter("read");
    const auto& [info, bytes] = object(key);
    if (info.etag != etag) throw CloudFailure(Cause::ConditionFailed, "another version");
    if (out.empty() || offset + out.size() > bytes.size()) throw CloudFailure(Cause::Other, "a bad range");
    state_->bytes_read += bytes.copy(out.data(), out.size(), offset);
  }

  void put(const std::string& key, std::string_view bytes, const WriteOptions& options,
           const std::stop_token& /*stop*/) override {
    const auto lock = enter("put");
    if (options.if_exists == IfExists::Keep && state_->objects.contains(key))
      throw CloudFailure(Cause::ConditionFailed, "it exists");
    Digest digest(DigestKind::Md5);
    digest.update(bytes);
    const std::int64_t version = ++state_->versions;
    const ObjectInfo info{key, bytes.size(), version, std::to_string(version), to_hex(digest.finish())};
    state_->objects[key] = {info, std::string(bytes)};
    state_->after("put");
  }

  std::unique_ptr<BucketUpload> start_upload(const std::string& key, const WriteOptions& options,
                                             const std::stop_token& /*stop*/) override {
    const auto lock = enter("start_upload");
    return std::make_unique<Upload>(*this, key, options);
  }

  void remove(const std::string& key, const std::stop_token& /*stop*/) override {
    const auto lock = enter("remove");
    state_->objects.erase(key);
  }

  std::optional<std::string> signed_url(const std::string& /*key*/, std::chrono::seconds /*lifetime*/) override {
    return std::nullopt;
  }

 private:
  class Upload final : public BucketUpload {
   public:
    Upload(MemoryBucket& bucket, std::string key, WriteOptions options)
        : bucket_(bucket), key_(std::move(key)), options_(std::move(options)) {}

    void add_part(int number, std::string_view bytes, const std::stop_token& /*stop*/) override {
      const auto lock = bucket_.enter("add_part");
      parts_[number] = bytes;
    }
    void finish(int number, std::string_view bytes, const std::stop_token& stop) override {
      add_part(number, bytes, stop);
      std::string whole;
      for (const auto& [position, part] : parts_) whole += part;
      bucket_.put(key_, whole, options_, stop);
    }
    void abandon() override { const auto lock = bucket_.enter("abandon"); }

   private:
    MemoryBucket& bucket_;
    std::string key_;
    WriteOptions options_;
    std::map<int, std::string> parts_;
  };

  std::unique_lock<std::mutex> enter(const std::string& call) {
    std::unique_lock lock(state_->mutex);
    ++state_->calls[call];
    state_->before(call);
    return lock;
  }

  const std::pair<ObjectInfo, std::string>& object(const std::string& key) const {
    const auto found = state_->objects.find(key);
    if (found == state_->objects.end()) throw CloudFailure(Cause::NoSuchObject, "no such key");
    return found->second;
  }

  std::shared_ptr<State> state_;
};

}  // namespace tarn::test
