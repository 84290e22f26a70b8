// Reads objects in large ranges that are fetched side by side, and ahead of their use.
#pragma once

#include "storage/bucket_client.h"
#include "storage/bucket_url.h"

namespace tarn {

// Keys are relative to `folder`.
std::unique_ptr<ObjectReader> open_in_bucket(std::shared_ptr<BucketClient> client, const BucketUrl& folder,
                                             const ObjectInfo& object);
std::unique_ptr<ReadPlan> plan_bucket_reads(std::shared_ptr<BucketClient> client, BucketUrl folder,
                                            std::vector<const ObjectInfo*> files, ReadOrder order,
                                            const Activity& activity);

}  // namespace tarn
