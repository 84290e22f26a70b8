// What the operator allows stages to reach.
#pragma once

#include <optional>
#include <vector>

#include "storage/cloud_access.h"

namespace tarn {

// A local folder that stands in for a bucket, or for a folder in one.
struct BucketMapping {
  std::string url;
  std::string folder;
};

struct StorageOptions {
  std::optional<std::vector<std::string>> allowed_folders;  // for file:// URLs; none: any
  std::vector<BucketMapping> mappings;
  CloudOptions cloud;
};

}  // namespace tarn
