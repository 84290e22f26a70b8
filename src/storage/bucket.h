// One bucket, as a cloud's plugin offers it. Each call is one attempt, and throws nothing but CloudFailure: retries,
// threads and read-ahead are CloudStore's. Keys are from the bucket's root. Thread-safe.
// A call should give up soon after its stop token is set, and must within the stall limit of the last byte that moved.
#pragma once

#include <stop_token>

#include "storage/cloud_access.h"
#include "storage/object_store.h"

namespace tarn {

struct BucketAddress {
  Cloud cloud = Cloud::Aws;
  std::string scheme;    // s3, s3gov, s3china, s3compat, azure or gcs
  std::string host;      // for Azure: account.blob.core.windows.net
  std::string bucket;    // or container
  std::string endpoint;  // with its scheme, as in http://127.0.0.1:9000; if empty, the environment's or the cloud's own

  auto operator<=>(const BucketAddress&) const = default;
};

struct WriteOptions {
  IfExists if_exists = IfExists::Replace;
  std::string encryption;  // empty, AWS_SSE_S3, AWS_SSE_KMS or GCS_SSE_KMS
  std::string kms_key;
  std::string aws_object_acl;
};

struct ListRequest {
  std::string prefix;
  bool by_folder = false;  // with / as the delimiter
  std::string page_token;  // empty at first
};

// At most 1,000 entries, in the order of the keys' bytes. Even an empty one may have a next.
struct ListPage {
  std::vector<ObjectInfo> objects;   // each with an `md5`: its own if the service knows it, or else its ETag
  std::vector<std::string> folders;  // each from the bucket's root, and ending in a slash
  std::string next_token;            // empty after the last page
};

// A large object on its way. For one thread at a time; a call that failed may be repeated.
class BucketUpload {
 public:
  // All parts but the last are a multiple of this.
  static constexpr std::size_t kPartUnit = std::size_t{8} << 20;

  virtual ~BucketUpload() = default;
  // `number` counts from 1, without gaps.
  virtual void add_part(int number, std::string_view bytes, const std::stop_token& stop) = 0;
  // Adds the last part, which is not empty, and makes the object visible.
  virtual void finish(int number, std::string_view bytes, const std::stop_token& stop) = 0;
  virtual void abandon() = 0;
};

class Bucket {
 public:
  virtual ~Bucket() = default;

  virtual ListPage list(const ListRequest& request, const std::stop_token& stop) = 0;
  // The same values as `list` gives.
  virtual ObjectInfo head(const std::string& key, const std::stop_token& stop) = 0;
  // Fills all of `out`, which is not empty and lies within that version, or fails.
  virtual void read(const std::string& key, const std::string& etag, std::uint64_t offset, std::span<char> out,
                    const std::stop_token& stop) = 0;
  virtual void put(const std::string& key, std::string_view bytes, const WriteOptions& options,
                   const std::stop_token& stop) = 0;
  virtual std::unique_ptr<BucketUpload> start_upload(const std::string& key, const WriteOptions& options,
                                                     const std::stop_token& stop) = 0;
  virtual void remove(const std::string& key, const std::stop_token& stop) = 0;
  // Empty if these credentials cannot sign.
  virtual std::optional<std::string> signed_url(const std::string& key, std::chrono::seconds lifetime) = 0;
};

}  // namespace tarn
