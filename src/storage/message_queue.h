// A queue of a bucket's events, as a cloud's plugin offers it. Each call is one attempt, and throws nothing but
// CloudFailure. For one thread at a time.
#pragma once

#include <map>
#include <span>
#include <stop_token>
#include <vector>

#include "storage/cloud_access.h"

namespace tarn {

struct QueueAddress {
  Cloud cloud = Cloud::Aws;
  // arn:aws:sqs:REGION:ACCOUNT:NAME, https://ACCOUNT.queue.core.windows.net/NAME or projects/P/subscriptions/NAME
  std::string name;

  auto operator<=>(const QueueAddress&) const = default;
};

struct QueueMessage {
  std::string body;  // as the queue holds it, which on Azure may be Base64
  std::map<std::string, std::string> attributes;
  std::int64_t sent_nanos = 0;  // 0 if unknown
  std::string receipt;
};

class MessageQueue {
 public:
  // A message that is not acknowledged within about this time comes again.
  static constexpr std::chrono::seconds kLease{30};

  virtual ~MessageQueue() = default;
  // Waits for messages, and returns within half a second of the first. It may return none, but never at once.
  // It returns within about a second once `stop` is set.
  virtual std::vector<QueueMessage> receive(const std::stop_token& stop) = 0;
  // A receipt that has expired is no error.
  virtual void acknowledge(std::span<const std::string> receipts, const std::stop_token& stop) = 0;
  // Has an SNS topic deliver to this queue. It may be repeated.
  virtual void subscribe(const std::string& /*topic_arn*/, const std::stop_token& /*stop*/) {
    throw CloudFailure(CloudFailure::Cause::Other, "only an SQS queue can subscribe to an SNS topic");
  }
};

}  // namespace tarn
