#include "services/feeds.h"

#include <algorithm>

#include "catalog/integrations.h"
#include "catalog/pipes.h"
#include "catalog/stage_stores.h"
#include "formats/delta/log_files.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"
#include "storage/blocked_locations.h"

namespace tarn::services {
namespace {

// By the id of each enabled notification integration.
using Queues = std::map<ObjectId, QueueAccess>;

Queues enabled_queues(const CatalogSnapshot& snapshot) {
  Queues queues;
  for (const auto& [id, object] : snapshot.objects()) {
    const auto* integration = std::get_if<IntegrationDefinition>(&object->definition);
    if (integration == nullptr || !integration->enabled) continue;
    const auto* source = std::get_if<NotificationIntegration>(&integration->purpose);
    if (source == nullptr) continue;
    QueueAccess& queue = queues[id];
    queue.address.cloud = cloud_of(*source);
    queue.address.name = source->queue;
    queue.login = {.as_server = true,
                   .aws_role_arn = source->aws_role_arn,
                   .aws_external_id = source->aws_external_id,
                   .azure_tenant_id = source->azure_tenant_id};
  }
  return queues;
}

std::set<QueueAccess> queues_for(const BucketAddress& bucket, const EventChannel& channel, const Queues& queues) {
  const bool is_amazons = bucket.cloud == Cloud::Aws && bucket.scheme != "s3compat";
  std::set<QueueAccess> chosen;
  for (const auto& [id, queue] : queues) {
    if (queue.address.cloud != bucket.cloud) continue;
    if (channel.integration ? channel.integration == id : is_amazons) chosen.insert(queue);
  }
  return chosen;
}

Queues usable_by_owner(const CatalogObject& object, Queues queues, const SnapshotPtr& snapshot) {
  const plan::Rights rights = plan::Rights::of_role(*object.owner, snapshot);
  std::erase_if(queues, [&](const auto& queue) { return !rights.has(Privilege::Usage, *snapshot->get(queue.first)); });
  return queues;
}

std::optional<FedObject> as_fed(const ObjectPtr& object, const Queues& queues, const SnapshotPtr& shared,
                                const StageStores& stores) try {
  const CatalogSnapshot& snapshot = *shared;
  const auto* table = std::get_if<ExternalTableDefinition>(&object->definition);
  const auto* pipe = std::get_if<PipeDefinition>(&object->definition);
  if (pipe != nullptr && stop_of(*pipe, snapshot)) return std::nullopt;
  const plan::StageAccess stage =
      table != nullptr ? plan::stage_of(*object, snapshot, stores)
                       : plan::StageAccess::unchecked(pipe != nullptr ? pipe->stage : object->id, snapshot, stores);
  const bool is_written_out = auto_refresh_of(*object).has_value();
  FedObject fed{.store = stage.store(), .definitions = {object, snapshot.get(stage.id())}};
  Feed& feed = fed.feed;
  if (table != nullptr) feed.path = table->path + std::string(table->delta ? delta::kLogFolder : "");
  if (pipe != nullptr) feed.path = pipe->folder();
  if (const std::optional<std::string> folder = stage.store()->local_folder()) {
    if (!is_written_out) return std::nullopt;
    feed.folder = *folder;
    if (!stage.is_internal() && stores.has_mapping_within(stage.definition()->url))
      feed.blind_spot = "--map spreads its stage over several folders.";
    return fed;
  }
  const BucketUrl url = BucketUrl::parse(stage.definition()->url).value();
  feed.cloud = url.address.cloud;
  feed.bucket = url.address.bucket;
  feed.base = url.folder;
  feed.queues = queues_for(url.address, event_channel_of(*object), queues);
  feed.topic = event_channel_of(*object).aws_sns_topic;
  if (!feed.topic.empty())
    feed.subscribers = queues_for(url.address, event_channel_of(*object), usable_by_owner(*object, queues, shared));
  if (const std::optional<ObjectId> integration = stage.definition()->bucket.integration) {
    fed.is_blocked = [address = url.address, blocked = blocked_locations(integration_allowing(
                                                 url, *integration, snapshot))](const std::string& key) {
      return std::ranges::any_of(blocked, std::bind_front(lies_in_blocked, BucketUrl{address, key}));
    };
  }
  feed.is_listed = is_written_out || !feed.queues.empty();
  return fed;
} catch (const SqlError&) {
  return std::nullopt;  // the status functions, and every query, say why
}

}  // namespace

std::map<ObjectId, FedObject> fed_objects(const SnapshotPtr& snapshot, const StageStores& stores) {
  const Queues queues = enabled_queues(*snapshot);
  std::map<ObjectId, FedObject> found;
  for (const auto& [id, object] : snapshot->objects()) {
    if (auto_refresh_of(*object) == false) continue;
    if (std::optional<FedObject> fed = as_fed(object, queues, snapshot, stores)) found.emplace(id, std::move(*fed));
  }
  return found;
}

}  // namespace tarn::services
