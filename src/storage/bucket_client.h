// A bucket with the patience and the threads to use it. Stores of one bucket and login share one. Thread-safe.
#pragma once

#include <functional>
#include <future>
#include <mutex>

#include "storage/bucket.h"
#include "storage/request_pool.h"

namespace tarn {

class BucketClient {
 public:
  using Opener = std::function<std::unique_ptr<Bucket>()>;

  // Nothing is loaded or contacted before the first request.
  BucketClient(const BucketAddress& address, const CloudLogin& login, const CloudOptions& options);
  BucketClient(Opener open, const CloudOptions& options) : open_(std::move(open)), options_(options) {}

  // Calls `attempt` until it succeeds, fails for good, or time is up. A missing object and a failed condition stay
  // CloudFailure, for the caller to interpret; the rest become SqlError. `action` as in "read 's3://b/a.csv'".
  void persist(const std::string& action, const std::stop_token& stop, const std::function<void(Bucket&)>& attempt);
  // Runs `job` on another thread. It must not own this client.
  std::future<void> start(std::function<void()> job) { return pool_.start(std::move(job)); }

 private:
  Bucket& bucket();

  Opener open_;
  CloudOptions options_;
  std::mutex mutex_;
  std::unique_ptr<Bucket> bucket_;
  RequestPool pool_;  // last, so that its jobs end first
};

// As a message for the user. `action` as above.
SqlError access_error(const CloudFailure& failure, std::string_view action);

}  // namespace tarn
