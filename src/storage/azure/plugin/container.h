// A container of blobs, as a Bucket.
#pragma once

#include "storage/azure/plugin/account.h"
#include "storage/bucket.h"

namespace tarn::azure {

std::unique_ptr<Bucket> open_container(Account account, const std::string& name);

}  // namespace tarn::azure
