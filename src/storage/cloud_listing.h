// Lists a bucket page by page, and large folders side by side.
#pragma once

#include "storage/bucket_client.h"

namespace tarn {

// Sorted, and without folders' markers. `root` is the bucket's URL, for errors.
std::vector<ObjectInfo> list_bucket(BucketClient& client, const std::string& root, const std::string& prefix,
                                    Activity& activity);

}  // namespace tarn
