// Files that someone else has given links to, such as those of a share. It is read-only.
#pragma once

#include <map>

#include "storage/object_store.h"

namespace tarn {

class UrlStore final : public ObjectStore {
 public:
  struct Link {
    ObjectInfo file;
    std::string url;  // may be a secret, so no error shows it
  };

  // `owner` is for messages, as in "the provider ACME".
  UrlStore(std::map<std::string, Link> by_key, std::string owner, std::chrono::milliseconds time_limit)
      : links_(std::move(by_key)), owner_(std::move(owner)), time_limit_(time_limit) {}

  std::vector<ObjectInfo> list(std::string_view prefix, Activity& activity) const override;
  std::optional<ObjectInfo> find(const std::string& key) const override;
  std::unique_ptr<ObjectReader> open(const ObjectInfo& object) const override;
  std::unique_ptr<ObjectWriter> create(const std::string& key, IfExists if_exists) const override;
  void remove(const std::string& key) const override;
  std::string url(std::string_view key) const override { return std::string(key); }

 private:
  std::map<std::string, Link> links_;
  std::string owner_;
  std::chrono::milliseconds time_limit_;
};

}  // namespace tarn
