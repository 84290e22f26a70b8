// Writes a block blob, whole or a block at a time.
#pragma once

#include <azure/storage/blobs/block_blob_client.hpp>

#include "storage/bucket.h"

namespace tarn::azure {

void put_blob(const Azure::Storage::Blobs::BlockBlobClient& blob, std::string_view bytes, const WriteOptions& options,
              const Azure::Core::Context& context);
// Contacts nothing.
std::unique_ptr<BucketUpload> start_block_upload(Azure::Storage::Blobs::BlockBlobClient blob,
                                                 const WriteOptions& options);

}  // namespace tarn::azure
