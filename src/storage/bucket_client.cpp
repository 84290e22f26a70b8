#include "storage/bucket_client.h"

#include <fmt/format.h>

#include <random>

#include "base/pause.h"
#include "base/text.h"
#include "storage/cloud_plugin.h"

namespace tarn {
namespace {

constexpr int kMostAttempts = 12;
constexpr std::chrono::milliseconds kFirstBackOff{25};
constexpr std::chrono::milliseconds kLongestBackOff{3200};

// Between half of it and all, so that requests that failed together do not return together.
std::chrono::milliseconds with_jitter(std::chrono::milliseconds time) {
  thread_local std::minstd_rand dice(std::random_device{}());
  return std::chrono::milliseconds(std::uniform_int_distribution(time.count() / 2, time.count())(dice));
}

std::string_view summary_of(CloudFailure::Cause cause) {
  using enum CloudFailure::Cause;
  switch (cause) {
    case Passing: return "the service did not answer properly";
    case NoSuchPlace: return "the bucket, container or queue does not exist";
    case NoCredentials: return "the server has no credentials for this cloud";
    case WrongCredentials: return "the credentials are wrong or have expired";
    case Denied: return "access is denied; check the credentials and what they may do";
    case NoSuchObject:
    case ConditionFailed:
    case Other: break;
  }
  return "the request was refused";
}

}  // namespace

SqlError access_error(const CloudFailure& failure, std::string_view action) {
  return {errors::kStorageAccess, fmt::format("Cannot {}: {}. Cause: [{}]", action, summary_of(failure.cause()),
                                              replace_invalid_utf8(failure.what()))};
}

BucketClient::BucketClient(const BucketAddress& address, const CloudLogin& login, const CloudOptions& options)
    : BucketClient([=] { return cloud_plugin(address.cloud).open_bucket(address, login, options); }, options) {}

Bucket& BucketClient::bucket() {
  const std::scoped_lock lock(mutex_);
  if (!bucket_) bucket_ = open_();
  return *bucket_;
}

void BucketClient::persist(const std::string& action, const std::stop_token& stop,
                           const std::function<void(Bucket&)>& attempt) {
  using enum CloudFailure::Cause;
  const auto deadline = std::chrono::steady_clock::now() + options_.deadline;
  std::chrono::milliseconds back_off = kFirstBackOff;
  for (int attempts = 1; !stop.stop_requested(); ++attempts) {
    try {
      return attempt(bucket());
    } catch (const CloudFailure& failure) {
      if (failure.cause() == NoSuchObject || failure.cause() == ConditionFailed) throw;
      if (failure.cause() != Passing) throw access_error(failure, action);
      if (attempts == kMostAttempts || std::chrono::steady_clock::now() + back_off > deadline)
        throw access_error(failure, fmt::format("{} in {} attempts", action, attempts));
    }
    pause_for(with_jitter(back_off), stop);
    back_off = std::min(2 * back_off, kLongestBackOff);
  }
  throw errors::cancelled();
}

}  // namespace tarn
