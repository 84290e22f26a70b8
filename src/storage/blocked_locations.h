// Keeps some folders of a bucket out of reach.
#pragma once

#include "storage/bucket_url.h"

namespace tarn {

// Also where `url` is only spelt differently: services forgive doubled slashes, backslashes and a bucket in capitals.
// Its `folder` may be a file's key.
bool lies_in_blocked(const BucketUrl& url, const BucketUrl& blocked);

// `store`, which is at `place`, without the files in `blocked`: none is listed or found, and to read, write, remove or
// sign one is an error.
std::shared_ptr<const ObjectStore> without_blocked(std::shared_ptr<const ObjectStore> store, BucketUrl place,
                                                   std::vector<BucketUrl> blocked);

}  // namespace tarn
