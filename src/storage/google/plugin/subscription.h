// A pull subscription of Pub/Sub. It uses the generated gRPC stub, since the SDK's Subscriber runs threads and retries
// of its own.
#pragma once

#include <memory>

#include "storage/message_queue.h"

namespace tarn::gcp {

std::unique_ptr<MessageQueue> open_subscription(const QueueAddress& address, const CloudLogin& login,
                                                const CloudOptions& options);

}  // namespace tarn::gcp
