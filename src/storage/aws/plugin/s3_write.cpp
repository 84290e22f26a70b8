#include "storage/aws/plugin/s3_write.h"

#include <aws/core/utils/HashingUtils.h>
#include <aws/s3/model/AbortMultipartUploadRequest.h>
#include <aws/s3/model/CompleteMultipartUploadRequest.h>
#include <aws/s3/model/CreateMultipartUploadRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/PutObjectRequest.h>
#include <aws/s3/model/UploadPartRequest.h>

#include <spanstream>

namespace tarn::aws {
namespace {

using Aws::S3::S3Client;
namespace model = Aws::S3::Model;

template <typename Request>
void set_body(Request& request, std::string_view bytes) {
  const auto body =
      std::make_shared<std::spanstream>(std::span(const_cast<char*>(bytes.data()), bytes.size()), std::ios::in);
  request.SetContentMD5(Aws::Utils::HashingUtils::Base64Encode(Aws::Utils::HashingUtils::CalculateMD5(*body)));
  request.SetContentLength(std::ssize(bytes));
  request.SetBody(body);
}

template <typename Request>
void describe_object(Request& request, const std::string& key, const WriteOptions& options) {
  request.SetKey(key);
  request.SetContentType("application/octet-stream");
  if (!options.aws_object_acl.empty()) request.SetAdditionalCustomHeaderValue("x-amz-acl", options.aws_object_acl);
  if (options.encryption == "AWS_SSE_S3") {
    request.SetServerSideEncryption(model::ServerSideEncryption::AES256);
  } else if (options.encryption == "AWS_SSE_KMS") {
    request.SetServerSideEncryption(model::ServerSideEncryption::aws_kms);
    if (!options.kms_key.empty()) request.SetSSEKMSKeyId(options.kms_key);
  } else if (!options.encryption.empty()) {
    throw CloudFailure(Cause::Other, "S3 has no encryption of type " + options.encryption);
  }
}

// Sends the request that makes the object visible.
template <typename Operation, typename Request>
auto publish(S3Connection& s3, Operation operation, Request& request, IfExists if_exists, const std::stop_token& stop) {
  if (if_exists == IfExists::Keep) request.SetIfNoneMatch("*");
  auto outcome = s3.attempt(operation, request, stop);
  if (outcome.IsSuccess()) return std::move(outcome.GetResult());
  const CloudFailure failure = s3.failure(outcome.GetError());
  if (if_exists != IfExists::Keep || status_of(outcome.GetError()) != 409) throw CloudFailure(failure);
  // It ran into another request for the key, which may or may not have left an object.
  model::HeadObjectRequest head;
  head.SetKey(request.GetKey());
  const bool is_taken = s3.attempt(&S3Client::HeadObject, head, stop).IsSuccess();
  throw CloudFailure(is_taken ? Cause::ConditionFailed : Cause::Passing, failure.what());
}

// S3 sends its 200 before it has done the work, so only the rest of the reply shows success.
std::string required(std::string value, const std::string& name) {
  if (value.empty()) throw CloudFailure(Cause::Passing, "the reply has no " + name);
  return value;
}

class MultipartUpload final : public BucketUpload {
 public:
  MultipartUpload(S3Connection& s3, std::string key, std::string id, IfExists if_exists)
      : s3_(s3), key_(std::move(key)), id_(std::move(id)), if_exists_(if_exists) {}

  void add_part(int number, std::string_view bytes, const std::stop_token& stop) override {
    if (number <= std::ssize(parts_)) return;  // `finish` is being repeated
    model::UploadPartRequest request;
    request.WithKey(key_).WithUploadId(id_).SetPartNumber(number);
    set_body(request, bytes);
    const auto reply = s3_.send(&S3Client::UploadPart, request, stop);
    parts_.push_back(model::CompletedPart().WithPartNumber(number).WithETag(required(reply.GetETag(), "ETag")));
  }

  void finish(int number, std::string_view bytes, const std::stop_token& stop) override {
    add_part(number, bytes, stop);
    model::CompleteMultipartUploadRequest request;
    request.WithKey(key_).WithUploadId(id_).SetMultipartUpload(model::CompletedMultipartUpload().WithParts(parts_));
    required(publish(s3_, &S3Client::CompleteMultipartUpload, request, if_exists_, stop).GetETag(), "ETag");
  }

  void abandon() override {
    model::AbortMultipartUploadRequest request;
    request.WithKey(key_).SetUploadId(id_);
    s3_.send(&S3Client::AbortMultipartUpload, request, {});
  }

 private:
  S3Connection& s3_;
  std::string key_;
  std::string id_;
  IfExists if_exists_;
  std::vector<model::CompletedPart> parts_;
};

}  // namespace

void put_object(S3Connection& s3, const std::string& key, std::string_view bytes, const WriteOptions& options,
                const std::stop_token& stop) {
  model::PutObjectRequest request;
  describe_object(request, key, options);
  set_body(request, bytes);
  required(publish(s3, &S3Client::PutObject, request, options.if_exists, stop).GetETag(), "ETag");
}

std::unique_ptr<BucketUpload> start_multipart_upload(S3Connection& s3, const std::string& key,
                                                     const WriteOptions& options, const std::stop_token& stop) {
  model::CreateMultipartUploadRequest request;
  describe_object(request, key, options);
  const auto reply = s3.send(&S3Client::CreateMultipartUpload, request, stop);
  return std::make_unique<MultipartUpload>(s3, key, required(reply.GetUploadId(), "UploadId"), options.if_exists);
}

}  // namespace tarn::aws
