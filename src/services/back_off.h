// The growing wait between the attempts at something that keeps failing.
#pragma once

#include <algorithm>
#include <chrono>
#include <utility>

namespace tarn::services {

class BackOff {
 public:
  std::chrono::milliseconds next() { return std::exchange(wait_, std::min(2 * wait_, kLongest)); }
  void reset() { wait_ = kFirst; }

 private:
  static constexpr std::chrono::milliseconds kFirst{500};
  static constexpr std::chrono::milliseconds kLongest{60'000};

  std::chrono::milliseconds wait_ = kFirst;
};

}  // namespace tarn::services
