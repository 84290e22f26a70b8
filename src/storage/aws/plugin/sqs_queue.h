// An SQS queue, read by long polling.
#pragma once

#include <memory>

#include "storage/message_queue.h"

namespace tarn::aws {

std::unique_ptr<MessageQueue> open_sqs_queue(const std::string& arn, const CloudLogin& login,
                                             const CloudOptions& options);

}  // namespace tarn::aws
