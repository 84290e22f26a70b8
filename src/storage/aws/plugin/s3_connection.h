// The SDK's client for one bucket, in whichever region the bucket turns out to be. Thread-safe.
#pragma once

#include <aws/s3/S3Client.h>

#include <atomic>

#include "storage/aws/plugin/identity.h"
#include "storage/bucket.h"

namespace tarn::aws {

class S3Connection {
 public:
  S3Connection(const BucketAddress& address, const CloudLogin& login, const CloudOptions& options);

  // Throws CloudFailure only for want of credentials.
  template <typename Request, typename Outcome>
  Outcome attempt(Outcome (Aws::S3::S3Client::*operation)(const Request&) const, Request& request,
                  const std::stop_token& stop) {
    identity_->renew(stop);
    request.SetBucket(bucket_);
    stop_with(request, stop);
    const std::shared_ptr<Regional> first = current_.load();
    Outcome outcome = (first->client.*operation)(request);
    if (outcome.IsSuccess()) is_region_known_ = true;
    if (outcome.IsSuccess() || !follow(outcome.GetError(), *first, stop)) return outcome;
    if (const auto body = static_cast<Aws::AmazonWebServiceRequest&>(request).GetBody()) {
      body->clear();
      body->seekg(0);
    }
    return (current_.load()->client.*operation)(request);
  }

  // The result, or CloudFailure.
  template <typename Operation, typename Request>
  auto send(Operation operation, Request& request, const std::stop_token& stop) {
    return identity_->result_of(attempt(operation, request, stop));
  }

  CloudFailure failure(const SdkError& error) const { return failure_of(error, identity_->GetAWSCredentials()); }
  std::optional<std::string> signed_url(const std::string& key, std::chrono::seconds lifetime);

 private:
  struct Regional {
    std::string region;
    Aws::S3::S3Client client;
  };

  void move_to(const std::string& region);
  // Whether the error came of asking the wrong region, and `current_` is now the right one.
  bool follow(const SdkError& error, const Regional& asked, const std::stop_token& stop);
  // Empty if the service does not say.
  std::string ask_for_region(const Regional& asked, const std::stop_token& stop) const;

  std::string bucket_;
  std::string endpoint_;
  CloudOptions options_;
  std::shared_ptr<Identity> identity_;
  std::mutex moving_;
  std::atomic<std::shared_ptr<Regional>> current_;
  std::atomic<bool> is_region_known_ = false;
};

}  // namespace tarn::aws
