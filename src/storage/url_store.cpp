#include "storage/url_store.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "storage/http_client.h"

namespace tarn {
namespace {

class LinkReader final : public ObjectReader {
 public:
  LinkReader(UrlStore::Link link, std::string owner, std::chrono::milliseconds time_limit)
      : link_(std::move(link)), owner_(std::move(owner)), time_limit_(time_limit) {}

  std::size_t read(std::uint64_t offset, std::span<char> out) const override {
    if (offset >= link_.file.size || out.empty()) return 0;
    const std::size_t size = std::min<std::uint64_t>(out.size(), link_.file.size - offset);
    const HttpReply reply = fetch(fmt::format("Range: bytes={}-{}", offset, offset + size - 1));
    const bool is_whole_file = reply.status == 200;
    if (reply.body.size() != (is_whole_file ? link_.file.size : size))
      throw failure("it has another size than was announced");
    return reply.body.copy(out.data(), size, is_whole_file ? offset : 0);
  }

  bool is_remote() const override { return true; }

 private:
  SqlError failure(std::string_view reason) const {
    return {errors::kStorageAccess, fmt::format("Cannot read a file of {}: {}.", owner_, reason)};
  }

  HttpReply fetch(const std::string& range) const {
    constexpr int kMostAttempts = 4;
    for (int attempt = 1;; ++attempt) {
      HttpReply reply = send_http({.url = link_.url, .headers = {range}, .time_limit = time_limit_});
      if (reply.status == 200 || reply.status == 206) return reply;
      if (reply.status == 401 || reply.status == 403) throw failure("its link has expired, or access was revoked");
      if (attempt == kMostAttempts || !reply.may_pass()) throw failure(reply.describe());
      std::this_thread::sleep_for(std::chrono::milliseconds(100 << attempt));
    }
  }

  UrlStore::Link link_;
  std::string owner_;
  std::chrono::milliseconds time_limit_;
};

}  // namespace

std::vector<ObjectInfo> UrlStore::list(std::string_view prefix, Activity& /*activity*/) const {
  std::vector<ObjectInfo> files;
  for (const auto& [key, link] : links_) {
    if (key.starts_with(prefix)) files.push_back(link.file);
  }
  return files;
}

std::optional<ObjectInfo> UrlStore::find(const std::string& key) const {
  return links_.contains(key) ? std::optional(links_.at(key).file) : std::nullopt;
}

std::unique_ptr<ObjectReader> UrlStore::open(const ObjectInfo& object) const {
  if (!links_.contains(object.key)) throw StaleObject(object.key, true);
  return std::make_unique<LinkReader>(links_.at(object.key), owner_, time_limit_);
}

std::unique_ptr<ObjectWriter> UrlStore::create(const std::string& /*key*/, IfExists /*if_exists*/) const {
  throw errors::unsupported("writing files of " + owner_);
}

void UrlStore::remove(const std::string& /*key*/) const { throw errors::unsupported("removing files of " + owner_); }

}  // namespace tarn
