// Notices that a transfer has stopped moving bytes. The plugins use this, so it has no code to link.
#pragma once

#include <chrono>
#include <cstdint>
#include <utility>

namespace tarn {

class StallWatch {
 public:
  StallWatch() = default;
  explicit StallWatch(std::chrono::milliseconds limit) : limit_(limit) {}

  void restart() { moved_at_ = std::chrono::steady_clock::now(); }
  // `bytes` is the count so far, in both directions.
  void note(std::int64_t bytes) {
    const auto now = std::chrono::steady_clock::now();
    if (std::exchange(bytes_, bytes) != bytes) moved_at_ = now;
    has_stalled_ = now - moved_at_ >= limit_;
  }

  // As of the latest `note`.
  bool has_stalled() const { return has_stalled_; }
  std::chrono::milliseconds limit() const { return limit_; }

 private:
  std::chrono::milliseconds limit_{};
  std::chrono::steady_clock::time_point moved_at_ = std::chrono::steady_clock::now();
  std::int64_t bytes_ = 0;
  bool has_stalled_ = false;
};

}  // namespace tarn
