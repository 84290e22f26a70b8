// Local folders that stand in for a folder of a bucket, and give its URLs.
#pragma once

#include "storage/bucket_url.h"
#include "storage/confinement.h"

namespace tarn {

struct MappedFolder {
  BucketUrl url;
  std::string folder;                              // absolute; ends in a slash
  std::shared_ptr<const Confinement> confinement;  // null: links may lead anywhere
};

// Each key is in the mapping with the longest URL that holds it. Null if no mapping concerns `url`.
// Throws SqlError if only a part of it is mapped.
std::shared_ptr<const ObjectStore> mapped_store(const BucketUrl& url, std::span<const MappedFolder> mappings);

}  // namespace tarn
