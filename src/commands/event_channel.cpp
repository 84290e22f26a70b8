#include "commands/event_channel.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/integrations.h"
#include "commands/integrations.h"
#include "commands/options.h"

namespace tarn {

void set_event_option(const Command& command, EventChannel& events, const Option& option) {
  if (option.name != "AWS_SNS_TOPIC") {
    events.integration = usable_integration(command, option, ast::IntegrationCategory::Notification)->id;
    return;
  }
  events.aws_sns_topic = text_of_shape(option, "arn:aws[a-z-]*:sns:[a-z0-9-]+:[0-9]+:[A-Za-z0-9_-]+([.]fifo)?",
                                       "arn:aws:sns:us-east-1:123456789012:NAME");
  // The server will subscribe its queue to the topic.
  const std::vector<ObjectPtr> queues = sqs_integrations(command.snapshot());
  const auto is_usable = [&](const ObjectPtr& queue) { return command.rights().has(Privilege::Usage, *queue); };
  if (queues.empty() || std::ranges::any_of(queues, is_usable)) return;
  throw plan::insufficient_privileges(*command.snapshot().get(kAccountObjectId), command.snapshot(),
                                      "USAGE on an AWS_SQS notification integration, to set AWS_SNS_TOPIC")
      .at(option.span);
}

void check_event_channel(const EventChannel& events, const std::string& stage_url, const CatalogSnapshot& snapshot) {
  const std::optional<BucketUrl> url = BucketUrl::parse(stage_url);
  const auto is_in = [&](Cloud cloud) { return url && url->address.cloud == cloud; };
  if (!events.aws_sns_topic.empty() && !is_in(Cloud::Aws))
    throw SqlError(errors::kInvalidOption, "AWS_SNS_TOPIC is only for files in S3.");
  const ObjectPtr integration = events.integration ? snapshot.get(*events.integration) : nullptr;
  if (!integration) return;
  const auto& queue = std::get<NotificationIntegration>(integration->as<IntegrationDefinition>().purpose);
  if (is_in(cloud_of(queue))) return;
  throw SqlError(errors::kInvalidOption,
                 fmt::format("Integration {} has NOTIFICATION_PROVIDER = {}, but the files are not in that cloud.",
                             integration->name.sql(), queue.provider));
}

}  // namespace tarn
