// The clouds' messages about their buckets, as hints.
#pragma once

#include <optional>

#include "services/hint.h"
#include "storage/message_queue.h"

namespace tarn::services {

struct BucketEvents {
  std::vector<Hint> hints;           // none for a test message, or one about something other than files
  std::optional<std::string> fault;  // what is malformed in it; this never quotes the message
};

// AWS: S3's and MinIO's records, also within an SNS notification, and EventBridge's form.
// Azure: Event Grid's own schema and CloudEvents, alone or in an array, in Base64 or not.
// Google: a Pub/Sub notification, with or without its payload.
// An event that does not say when it happened gets the time at which the message was sent.
BucketEvents read_bucket_events(Cloud cloud, const QueueMessage& message);

}  // namespace tarn::services
