// Reads one queue for as long as it lives, and acknowledges each message once its hints are committed. Thread-safe.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

#include "catalog/auto_refresher.h"
#include "services/hint.h"
#include "storage/message_queue.h"

namespace tarn::services {

struct QueueAccess {
  QueueAddress address;
  CloudLogin login;

  auto operator<=>(const QueueAccess&) const = default;
};

class QueueReader {
 public:
  // Gets what arrived together, on the reader's thread.
  using Deliver = std::function<void(std::span<const Delivery>)>;

  QueueReader(QueueAccess access, const CloudOptions& options, Deliver deliver, ReportError report);
  ~QueueReader() { request_stop(); }

  void request_stop() { stop_.request_stop(); }
  // The SNS topics that are to deliver to it. One that is no longer named stays subscribed.
  void set_topics(std::set<std::string> topics);
  // With what went wrong in subscribing to `topic`, if anything did.
  RefreshStatus::Channel status(const std::string& topic) const;

 private:
  struct Shared;

  std::unique_ptr<MessageQueue> open() const;
  void receive();
  void take(std::vector<QueueMessage> messages);
  void acknowledge();
  void subscribe();
  RefreshStatus::Note reported(const std::exception& error, const std::string& action) const;

  const QueueAccess access_;
  const CloudOptions options_;
  const Deliver deliver_;
  const ReportError report_;
  const std::shared_ptr<Shared> shared_;  // with the tickets, which may outlive the reader
  std::stop_source stop_;
  // Each has a client of its own, because a receive may wait for long.
  std::jthread receiver_;
  std::jthread acknowledger_;
  std::jthread subscriber_;
};

}  // namespace tarn::services
