// The credentials of one login, kept fresh. Thread-safe.
// The SDK's providers cannot fail: they return nothing, and the request goes out unsigned. So this one hands the SDK
// only what `renew` has fetched, and every request must follow a call of that.
#pragma once

#include <aws/core/auth/AWSCredentialsProvider.h>

#include <mutex>
#include <optional>

#include "storage/aws/plugin/failure.h"
#include "storage/aws/plugin/sts.h"

namespace tarn::aws {

class Identity final : public Aws::Auth::AWSCredentialsProvider {
 public:
  Identity(CloudLogin login, const CloudOptions& options);

  bool is_anonymous() const { return login_ == CloudLogin(); }
  bool has_users_token() const { return !login_.aws_token.empty(); }
  // Fetches credentials if it is time, or if fresh ones would come closer to lasting for `wanted`.
  void renew(const std::stop_token& stop, std::chrono::seconds wanted = {});
  Credentials GetAWSCredentials() override;

  // The result of one of the SDK's calls, or CloudFailure.
  template <typename Outcome>
  auto result_of(Outcome outcome) {
    if (!outcome.IsSuccess()) throw failure_of(outcome.GetError(), GetAWSCredentials());
    return std::move(outcome.GetResult());
  }

 private:
  using Clock = std::chrono::system_clock;

  Credentials fetch(const std::stop_token& stop) const;
  bool is_due(std::chrono::seconds wanted);
  void keep(const Credentials& credentials);
  bool postpone();

  CloudLogin login_;
  CloudOptions options_;

  std::timed_mutex fetching_;  // guards the next two
  std::optional<CloudFailure> failure_;
  Clock::time_point failed_at_;

  std::mutex mutex_;  // guards the rest
  Credentials credentials_;
  Clock::time_point fetched_at_;
  Clock::time_point due_at_;
  Clock::time_point expires_at_;
};

}  // namespace tarn::aws
