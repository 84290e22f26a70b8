// Writes an object in one request, or in parts if it is large. Each part is sent while the next fills.
#pragma once

#include "storage/bucket_client.h"

namespace tarn {

// `key` is from the bucket's root, and `url` is for errors.
std::unique_ptr<ObjectWriter> create_in_bucket(std::shared_ptr<BucketClient> client, std::string key,
                                               const std::string& url, WriteOptions options);

}  // namespace tarn
