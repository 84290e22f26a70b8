#include "storage/request_pool.h"

namespace tarn {

std::future<void> RequestPool::start(std::function<void()> job) {
  const std::scoped_lock lock(mutex_);
  if (jobs_.size() >= idle_ && threads_.size() < kMostThreads)
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  has_jobs_.notify_one();
  return jobs_.emplace_back(std::move(job)).get_future();
}

void RequestPool::work(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    ++idle_;
    has_jobs_.wait(lock, stop, [&] { return !jobs_.empty(); });
    --idle_;
    if (stop.stop_requested()) return;
    std::packaged_task<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    job();
  }
}

}  // namespace tarn
