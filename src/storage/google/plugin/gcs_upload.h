// Writing an object to GCS, at once or in parts. Both ways send a checksum, which GCS checks before it publishes.
#pragma once

#include "storage/google/plugin/storage_api.h"

namespace tarn::gcp {

void put_object(const StorageApi& api, const std::string& bucket, const std::string& key, std::string_view bytes,
                const WriteOptions& options, const std::stop_token& stop);
std::unique_ptr<BucketUpload> start_resumable_upload(std::shared_ptr<const StorageApi> api, const std::string& bucket,
                                                     const std::string& key, const WriteOptions& options,
                                                     const std::stop_token& stop);

}  // namespace tarn::gcp
