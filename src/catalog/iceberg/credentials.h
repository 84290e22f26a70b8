// Vended credentials: those that another catalog gives Tarn, and those that Tarn's gives other engines.
#pragma once

#include "catalog/stage_stores.h"
#include "iceberg/rest_catalog.h"

namespace tarn {

struct VendedLogin {
  BucketUrl bucket;
  std::string endpoint;
  CloudLogin login;  // never the server's own
  std::int64_t expires_nanos = 0;
};

// Empty if the answer holds none. Throws SqlError if they are malformed.
std::optional<VendedLogin> read_vended_login(const iceberg::LoadedTable& table);

// The `config` of an answer, with keys that reach only the folders at these URLs. It has no keys if there is no folder,
// or the store cannot scope them. Throws SqlError if AWS refuses.
std::map<std::string, std::string> vend_credentials(const VolumeLocation& location,
                                                    const std::vector<std::string>& folders, bool may_write,
                                                    const StageStores& stores);

}  // namespace tarn
