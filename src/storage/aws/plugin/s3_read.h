// Listing and reading, as Bucket describes them.
#pragma once

#include "storage/aws/plugin/s3_connection.h"

namespace tarn::aws {

ListPage list_objects(S3Connection& s3, const ListRequest& wanted, const std::stop_token& stop);
ObjectInfo head_object(S3Connection& s3, const std::string& key, const std::stop_token& stop);
void read_object(S3Connection& s3, const std::string& key, const std::string& etag, std::uint64_t offset,
                 std::span<char> out, const std::stop_token& stop);

}  // namespace tarn::aws
