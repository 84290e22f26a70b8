// Keeps the lake's directory tables and external tables current for as long as it lives: it starts the sources that the
// definitions call for, and takes their hints to the objects that they concern. Thread-safe.
#pragma once

#include <chrono>
#include <memory>

#include "commands/session.h"
#include "services/hint.h"

namespace tarn::services {

class AutoRefresh {
 public:
  // No statement may be running when it is made or destroyed.
  AutoRefresh(Lake& lake, ReportError report);
  ~AutoRefresh();

  // Cancels its work. From then on, queries list their folders themselves.
  void request_stop();
  // Hints about S3 buckets that a user sent. They count for the objects that the user could refresh.
  // False if they were not committed within `patience`.
  bool apply_s3_hints(const Identity& sender, std::vector<Hint> hints, std::chrono::seconds patience);

 private:
  class Switchboard;
  std::unique_ptr<Switchboard> switchboard_;
};

}  // namespace tarn::services
