// The URL of a folder in a bucket.
#pragma once

#include "storage/bucket.h"

namespace tarn {

struct BucketUrl {
  // Empty if the scheme is no cloud's. Throws SqlError if the rest is malformed, without repeating it: it may hold a
  // secret.
  static std::optional<BucketUrl> parse(std::string_view url);

  // s3://bucket/ or azure://account.blob.core.windows.net/container/
  std::string root() const;
  std::string text() const { return root() + folder; }
  bool contains(const BucketUrl& other) const { return other.text().starts_with(text()); }

  BucketAddress address;  // with no endpoint
  std::string folder;     // empty, or ends in a slash
};

// HTTP clients resolve such a part, so that a request for the key would reach another.
bool has_dot_part(std::string_view key);

}  // namespace tarn
