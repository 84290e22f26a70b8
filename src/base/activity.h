// What other threads may see of a running statement, and how they stop it. Every member is thread-safe.
#pragma once

#include <atomic>
#include <cstdint>

#include "base/error.h"

namespace tarn {

class Activity {
 public:
  struct Progress {
    std::uint64_t files = 0;  // listed so far
    std::uint64_t bytes_done = 0;
    std::uint64_t bytes_total = 0;
    std::uint64_t files_of_scans = 0;
    std::uint64_t files_kept = 0;  // of those, after pruning
  };

  void begin() {
    cancelled_ = false;
    restart_progress();
  }
  void restart_progress() { files_ = bytes_done_ = bytes_total_ = files_of_scans_ = files_kept_ = 0; }

  void cancel() { cancelled_ = true; }
  bool is_cancelled() const { return cancelled_; }
  void throw_if_cancelled() const {
    if (cancelled_) throw errors::cancelled();
  }

  void add_files(std::uint64_t count) { files_ += count; }
  void add_scan(std::uint64_t files, std::uint64_t kept) {
    files_of_scans_ += files;
    files_kept_ += kept;
  }
  void expect_bytes(std::uint64_t count) { bytes_total_ += count; }
  void finish_bytes(std::uint64_t count) { bytes_done_ += count; }
  Progress progress() const { return {files_, bytes_done_, bytes_total_, files_of_scans_, files_kept_}; }

 private:
  std::atomic<bool> cancelled_ = false;
  std::atomic<std::uint64_t> files_ = 0;
  std::atomic<std::uint64_t> bytes_done_ = 0;
  std::atomic<std::uint64_t> bytes_total_ = 0;
  std::atomic<std::uint64_t> files_of_scans_ = 0;
  std::atomic<std::uint64_t> files_kept_ = 0;
};

}  // namespace tarn
