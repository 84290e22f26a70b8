// Threads for work that mostly waits on the network. They are made as they are needed. Thread-safe.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <thread>
#include <vector>

#include "base/activity.h"

namespace tarn {

class RequestPool {
 public:
  static constexpr std::size_t kMostThreads = 32;

  // Jobs start in order. None may wait for another. Those that have not started when the pool goes never do.
  std::future<void> start(std::function<void()> job);

 private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any has_jobs_;
  std::deque<std::packaged_task<void()>> jobs_;
  std::size_t idle_ = 0;
  std::vector<std::jthread> threads_;
};

// Waits for a job, or throws once the activity, if any, is cancelled.
template <class Future>
void await(const Future& job, const Activity* activity) {
  while (job.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) {
    if (activity != nullptr) activity->throw_if_cancelled();
  }
}

}  // namespace tarn
