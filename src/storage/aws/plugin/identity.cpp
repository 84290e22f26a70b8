#include "storage/aws/plugin/identity.h"

#include "storage/aws/plugin/server_identity.h"

namespace tarn::aws {

using namespace std::chrono_literals;

Identity::Identity(CloudLogin login, const CloudOptions& options) : login_(std::move(login)), options_(options) {}

void Identity::renew(const std::stop_token& stop, std::chrono::seconds wanted) {
  if (is_anonymous() || !is_due(wanted)) return;
  const Clock::time_point asked_at = Clock::now();
  std::unique_lock turn(fetching_, std::defer_lock);
  while (!turn.try_lock_for(100ms)) {
    if (stop.stop_requested()) throw CloudFailure(Cause::Passing, "stopped while waiting for credentials");
  }
  if (!is_due(wanted)) return;
  // Those who waited for an attempt share its failure, rather than each sit through one.
  if (failure_ && failed_at_ > asked_at) throw CloudFailure(*failure_);
  try {
    keep(fetch(stop));
  } catch (const CloudFailure& failure) {
    const bool is_refusal = failure.cause() == Cause::Denied || failure.cause() == Cause::WrongCredentials;
    if (!is_refusal && postpone()) return;
    failure_ = failure;
    failed_at_ = Clock::now();
    throw;
  }
}

Credentials Identity::GetAWSCredentials() {
  const std::scoped_lock lock(mutex_);
  return credentials_;
}

Credentials Identity::fetch(const std::stop_token& stop) const {
  Credentials own(login_.aws_key_id, login_.aws_secret_key, login_.aws_token);
  if (own.IsEmpty() && (login_.as_server || !login_.aws_role_arn.empty())) own = server_credentials(options_, stop);
  if (own.GetAWSAccessKeyId().empty() || own.GetAWSSecretKey().empty())
    throw CloudFailure(Cause::WrongCredentials, "both AWS_KEY_ID and AWS_SECRET_KEY are needed");
  if (login_.aws_role_arn.empty()) return own;
  return assume_role({.arn = login_.aws_role_arn, .external_id = login_.aws_external_id}, own, options_, stop);
}

bool Identity::is_due(std::chrono::seconds wanted) {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  return now >= due_at_ || (now + wanted > expires_at_ && now > fetched_at_ + 1min);
}

void Identity::keep(const Credentials& credentials) {
  const std::scoped_lock lock(mutex_);
  credentials_ = credentials;
  fetched_at_ = Clock::now();
  expires_at_ = credentials.GetExpiration().UnderlyingTimestamp();
  // A metadata service hands out the same ones until five minutes before their end, and may not say when that is.
  due_at_ = fetched_at_ + std::min<Clock::duration>((expires_at_ - fetched_at_) / 2, 4min);
}

// Whether the credentials in hand will do until another attempt.
bool Identity::postpone() {
  const std::scoped_lock lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (now + 2min > expires_at_) return false;
  fetched_at_ = now;
  due_at_ = now + 1min;
  return true;
}

}  // namespace tarn::aws
