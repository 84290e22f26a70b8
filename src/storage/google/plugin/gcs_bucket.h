// A bucket on GCS. An object's `etag` is its generation, which a change of metadata leaves alone.
#pragma once

#include "storage/bucket.h"

namespace tarn::gcp {

std::unique_ptr<Bucket> open_gcs_bucket(const BucketAddress& address, const CloudLogin& login,
                                        const CloudOptions& options);

}  // namespace tarn::gcp
