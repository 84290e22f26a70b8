// Writing, as Bucket describes it. The service checks each body against its MD5.
#pragma once

#include "storage/aws/plugin/s3_connection.h"

namespace tarn::aws {

void put_object(S3Connection& s3, const std::string& key, std::string_view bytes, const WriteOptions& options,
                const std::stop_token& stop);
// `s3` must outlive the result.
std::unique_ptr<BucketUpload> start_multipart_upload(S3Connection& s3, const std::string& key,
                                                     const WriteOptions& options, const std::stop_token& stop);

}  // namespace tarn::aws
