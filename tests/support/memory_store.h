// An object store in memory. It passes the same contract suite as the real ones.
#pragma once

#include <algorithm>
#include <map>
#include <mutex>

#include "storage/object_store.h"

namespace tarn::test {

inline PutOutcome put(const ObjectStore& store, const std::string& key, std::string_view bytes,
                      IfExists if_exists = IfExists::Replace) {
  const std::unique_ptr<ObjectWriter> writer = store.create(key, if_exists);
  writer->write(bytes);
  return writer->commit();
}

class MemoryStore final : public ObjectStore {
 public:
  std::vector<ObjectInfo> list(std::string_view prefix, Activity& activity) const override {
    activity.throw_if_cancelled();
    const std::scoped_lock lock(mutex_);
    std::vector<ObjectInfo> found;
    for (const auto& [key, object] : objects_) {
      if (key.starts_with(prefix)) found.push_back(object.info);
    }
    activity.add_files(found.size());
    return found;
  }

  std::optional<ObjectInfo> find(const std::string& key) const override {
    const std::scoped_lock lock(mutex_);
    return objects_.contains(key) ? std::optional(objects_.at(key).info) : std::nullopt;
  }

  std::unique_ptr<ObjectReader> open(const ObjectInfo& object) const override {
    const std::scoped_lock lock(mutex_);
    const auto found = objects_.find(object.key);
    if (found == objects_.end()) throw StaleObject(object.key, true);
    if (found->second.info.etag != object.etag) throw StaleObject(object.key, false);
    return std::make_unique<Reader>(found->second.bytes);
  }

  std::unique_ptr<ObjectWriter> create(const std::string& key, IfExists if_exists) const override {
    return std::make_unique<Writer>(*this, key, if_exists);
  }

  void remove(const std::string& key) const override {
    const std::scoped_lock lock(mutex_);
    objects_.erase(key);
  }

  std::string url(std::string_view key) const override { return "memory://" + std::string(key); }

 private:
  struct Object {
    ObjectInfo info;
    std::shared_ptr<const std::string> bytes;
  };

  class Reader final : public ObjectReader {
   public:
    explicit Reader(std::shared_ptr<const std::string> bytes) : bytes_(std::move(bytes)) {}
    std::size_t read(std::uint64_t offset, std::span<char> out) const override {
      return bytes_->copy(out.data(), out.size(), std::min<std::uint64_t>(offset, bytes_->size()));
    }

   private:
    std::shared_ptr<const std::string> bytes_;
  };

  class Writer final : public ObjectWriter {
   public:
    Writer(const MemoryStore& store, std::string key, IfExists if_exists)
        : store_(store), key_(std::move(key)), if_exists_(if_exists) {}
    void write(std::string_view bytes) override { *bytes_ += bytes; }
    PutOutcome commit() override {
      const std::scoped_lock lock(store_.mutex_);
      if (if_exists_ == IfExists::Keep && store_.objects_.contains(key_)) return PutOutcome::AlreadyExists;
      const std::int64_t version = ++store_.versions_;
      store_.objects_[key_] = {{key_, bytes_->size(), version, std::to_string(version)}, bytes_};
      return PutOutcome::Stored;
    }

   private:
    const MemoryStore& store_;
    std::string key_;
    IfExists if_exists_;
    std::shared_ptr<std::string> bytes_ = std::make_shared<std::string>();
  };

  mutable std::mutex mutex_;
  mutable std::map<std::string, Object> objects_;
  mutable std::int64_t versions_ = 0;
};

}  // namespace tarn::test
