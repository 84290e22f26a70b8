// The route that MinIO's webhook posts a bucket's events to.
#include <fmt/format.h>

#include "base/calendar.h"
#include "server/limits.h"
#include "server/service.h"
#include "services/auto_refresh.h"
#include "services/bucket_events.h"

namespace tarn::server {
namespace {

constexpr std::chrono::seconds kPatienceForCommit{10};

HttpResponse take_s3_events(const Service& service, HttpRequest& request) {
  const Identity sender = identify(service, request);
  QueueMessage message{.sent_nanos = current_nanos()};
  message.body = request.whole_body(kSmallRequestBytes);
  services::BucketEvents events = services::read_bucket_events(Cloud::Aws, message);
  if (!service.auto_refresh.apply_s3_hints(sender, std::move(events.hints), kPatienceForCommit))
    throw HttpError(503, "The events are not registered yet. The object's status function says why.");
  if (events.fault) throw HttpError(400, fmt::format("The message is malformed: {}.", *events.fault));
  return {.body = R"({"status":"ok"})"};
}

}  // namespace

void add_event_routes(Routes& routes, const Service& service) {
  routes.push_back({"POST", "/api/events/s3", std::bind_front(take_s3_events, std::cref(service))});
}

}  // namespace tarn::server
