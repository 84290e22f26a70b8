#include "catalog/integrations.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "storage/blocked_locations.h"

namespace tarn {
namespace {

constexpr std::string_view kExternalIdShape = "[A-Za-z0-9_+=,.@:/-]{2,1224}";
constexpr std::string_view kTenantShape = "[A-Za-z0-9][A-Za-z0-9.-]*";
constexpr std::string_view kTenantExample = "00000000-0000-0000-0000-000000000000";

const NotificationIntegration& notification_in(const CatalogObject& integration) {
  return std::get<NotificationIntegration>(integration.as<IntegrationDefinition>().purpose);
}

}  // namespace

std::vector<IntegrationSetting<StorageIntegration>> settings_of(const StorageIntegration& storage) {
  using Storage = StorageIntegration;
  using enum IntegrationSetting<Storage>::Need;
  if (storage.provider == "GCS") return {};
  if (storage.provider == "AZURE")
    return {{"AZURE_TENANT_ID", &Storage::azure_tenant_id, kTenantShape, kTenantExample, IfStrict}};
  constexpr std::string_view kAcl = "bucket-owner-full-control";
  return {{"STORAGE_AWS_ROLE_ARN", &Storage::aws_role_arn, kRoleArnShape, kRoleArnExample, IfStrict},
          {"STORAGE_AWS_EXTERNAL_ID", &Storage::aws_external_id, kExternalIdShape, "my-id_1"},
          {"STORAGE_AWS_OBJECT_ACL", &Storage::aws_object_acl, kAcl, kAcl}};
}

std::vector<IntegrationSetting<NotificationIntegration>> settings_of(const NotificationIntegration& notification) {
  using Notification = NotificationIntegration;
  using enum IntegrationSetting<Notification>::Need;
  switch (cloud_of(notification)) {
    case Cloud::Aws:
      return {{"AWS_SQS_ARN", &Notification::queue, "arn:aws[a-z-]*:sqs:[a-z0-9-]+:[0-9]+:[A-Za-z0-9_-]+([.]fifo)?",
               "arn:aws:sqs:us-east-1:123456789012:NAME", Always},
              {"AWS_SQS_ROLE_ARN", &Notification::aws_role_arn, kRoleArnShape, kRoleArnExample},
              {"AWS_SQS_EXTERNAL_ID", &Notification::aws_external_id, kExternalIdShape, "my-id_1"}};
    case Cloud::Azure:
      // The server's token would go to any other host too.
      return {{"AZURE_STORAGE_QUEUE_PRIMARY_URI", &Notification::queue,
               "https://[a-z0-9]+[.]queue[.]core[.](windows[.]net|usgovcloudapi[.]net|chinacloudapi[.]cn)/[a-z0-9-]+",
               "https://ACCOUNT.queue.core.windows.net/NAME", Always},
              {"AZURE_TENANT_ID", &Notification::azure_tenant_id, kTenantShape, kTenantExample, IfStrict}};
    case Cloud::Google:
      return {{"GCP_PUBSUB_SUBSCRIPTION_NAME", &Notification::queue,
               "projects/[A-Za-z0-9][A-Za-z0-9.:_-]*/subscriptions/[A-Za-z][A-Za-z0-9._~+%-]*",
               "projects/PROJECT/subscriptions/NAME", Always}};
  }
  std::unreachable();
}

std::vector<IntegrationSetting<ApiIntegration>> settings_of(const ApiIntegration& api) {
  using Api = ApiIntegration;
  using enum IntegrationSetting<Api>::Need;
  if (api.provider.starts_with("GOOGLE"))
    return {{"GOOGLE_AUDIENCE", &Api::google_audience, "[!-~]+", "my-service", IfStrict}};
  if (api.provider.starts_with("AZURE")) {
    return {{"AZURE_TENANT_ID", &Api::azure_tenant_id, kTenantShape, kTenantExample, IfStrict},
            {"AZURE_AD_APPLICATION_ID", &Api::azure_application_id, kTenantShape, kTenantExample, IfStrict}};
  }
  return {{"API_AWS_ROLE_ARN", &Api::aws_role_arn, kRoleArnShape, kRoleArnExample, IfStrict},
          {"API_AWS_EXTERNAL_ID", &Api::aws_external_id, kExternalIdShape, "my-id_1"}};
}

Cloud cloud_of(const NotificationIntegration& notification) {
  if (notification.provider == "AWS_SQS") return Cloud::Aws;
  return notification.provider == "GCP_PUBSUB" ? Cloud::Google : Cloud::Azure;
}

std::string new_external_id() { return "TARN_" + random_uuid(); }

const StorageIntegration& integration_allowing(const BucketUrl& url, ObjectId integration,
                                               const CatalogSnapshot& snapshot) {
  const ObjectPtr object = snapshot.get(integration);
  if (!object) {
    throw SqlError({3139, "42601"},
                   "The stage's integration cannot be found: it was dropped or replaced. Run ALTER STAGE ... SET "
                   "STORAGE_INTEGRATION.");
  }
  const auto& definition = object->as<IntegrationDefinition>();
  const auto& storage = std::get<StorageIntegration>(definition.purpose);
  const auto refusal = [&](std::string_view reason) {
    return SqlError({3127, "42601"}, fmt::format("Location '{}' is not allowed by integration {}: {}.", url.text(),
                                                 object->name.sql(), reason));
  };
  if (!definition.enabled) throw refusal("it is disabled");
  if (!equals_ignoring_case(storage.provider, url.address.scheme))
    throw refusal(fmt::format("its STORAGE_PROVIDER is {}", storage.provider));
  const auto allows = [&](const std::string& location) {
    return location == kAnyLocation || BucketUrl::parse(location)->contains(url);
  };
  if (std::ranges::none_of(storage.allowed_locations, allows)) throw refusal("see its STORAGE_ALLOWED_LOCATIONS");
  for (const BucketUrl& blocked : blocked_locations(storage)) {
    if (lies_in_blocked(url, blocked)) throw refusal("see its STORAGE_BLOCKED_LOCATIONS");
  }
  return storage;
}

std::vector<BucketUrl> blocked_locations(const StorageIntegration& storage) {
  std::vector<BucketUrl> blocked;
  blocked.reserve(storage.blocked_locations.size());
  for (const std::string& location : storage.blocked_locations) blocked.push_back(*BucketUrl::parse(location));
  return blocked;
}

std::vector<ObjectPtr> sqs_integrations(const CatalogSnapshot& snapshot) {
  std::vector<ObjectPtr> found = snapshot.children(kAccountId);
  std::erase_if(found, [](const ObjectPtr& object) {
    const auto* integration = std::get_if<IntegrationDefinition>(&object->definition);
    return integration == nullptr || !integration->enabled ||
           !std::holds_alternative<NotificationIntegration>(integration->purpose) ||
           cloud_of(notification_in(*object)) != Cloud::Aws;
  });
  std::ranges::sort(found, {}, &CatalogObject::id);
  return found;
}

std::string notification_channel(const std::string& url, const EventChannel& events, const CatalogSnapshot& snapshot) {
  if (events.integration) {
    const ObjectPtr integration = snapshot.get(*events.integration);
    return integration ? notification_in(*integration).queue : "";
  }
  const std::optional<BucketUrl> bucket = BucketUrl::parse(url);
  if (!bucket || bucket->address.cloud != Cloud::Aws || bucket->address.scheme == "s3compat") return "";
  std::vector<std::string> queues;
  for (const ObjectPtr& integration : sqs_integrations(snapshot)) queues.push_back(notification_in(*integration).queue);
  return join(queues, ",");
}

}  // namespace tarn
