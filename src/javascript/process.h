// A process of tarn-js, the only place where users' JavaScript runs. Nothing that it sends is trusted.
#pragma once

#include <sys/types.h>

#include <chrono>

#include "base/activity.h"
#include "base/file_descriptor.h"
#include "base/settings.h"

namespace tarn::javascript {

// For one thread at a time. It is killed when this object goes.
class Process {
 public:
  Process(const Settings& settings, const Activity& activity);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Sends a message, and waits for the next. Throws SqlError if it is cancelled, takes too long or dies.
  std::string exchange(std::string_view message);

 private:
  void wait_until_ready(short event) const;
  void send(std::string_view bytes) const;
  void receive(std::span<char> out) const;

  const Activity& activity_;
  std::chrono::seconds time_limit_;
  std::chrono::steady_clock::time_point deadline_;
  FileDescriptor socket_;
  pid_t id_ = 0;
};

}  // namespace tarn::javascript
