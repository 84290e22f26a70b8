// A Storage Queue, through its REST interface: the SDK for queues is not packaged.
#pragma once

#include <memory>

#include "storage/message_queue.h"

namespace tarn::azure {

// `url` as in https://account.queue.core.windows.net/name
std::unique_ptr<MessageQueue> open_storage_queue(const std::string& url, const CloudLogin& login,
                                                 const CloudOptions& options);

}  // namespace tarn::azure
