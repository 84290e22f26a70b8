// Keeps some folders of a bucket out of reach.
#pragma once

#include "storage/bucket_url.h"

namespace tarn {

// Also where `url` is only spelt differently: services forgive doubled slashes, backslashes and a bucket in capitals.
bool lies_in_blocked(std::string_view url, const BucketUrl& blocked);

// `store` without the files in `blocked`: none is listed or found, and to read, write, remove or sign one is an error.
std::shared_ptr<const ObjectStore> without_blocked(std::shared_ptr<const ObjectStore> store,
                                                   std::vector<BucketUrl> blocked);

}  // namespace tarn
