#include "plan/stream_reads.h"

#include <fmt/format.h>

#include "catalog/auto_refresher.h"
#include "catalog/streams.h"
#include "plan/stage_access.h"

namespace tarn::plan {

void require_right_to_follow(const CatalogObject& source, const Environment& environment) {
  if (source.kind() != ObjectKind::Stage) return environment.rights->require(Privilege::Select, source);
  require_right_to_use(source, StageUse::Read, environment);
}

StreamRead read_of(const ObjectPtr& stream, const Environment& environment) {
  const auto& definition = stream->as<StreamDefinition>();
  environment.rights->require(Privilege::Select, *stream);
  if (const std::optional<std::string> reason = staleness_of(definition, *environment.snapshot))
    throw stale_stream(*stream, *reason);
  const ObjectPtr source = environment.snapshot->get(definition.source);
  require_right_to_follow(*source, environment);
  if (source->iceberg() != nullptr ? source->iceberg()->auto_refresh : auto_refresh_of(*source) == true)
    environment.auto_refreshed->insert(source->id);

  const CatalogSnapshot& then = environment.first_snapshot();
  const ObjectPtr earlier = then.get(stream->id);
  const auto place = [](const StreamDefinition& of) { return std::pair(of.offset, of.shows_initial_rows); };
  // Another session has been at it since this transaction began, so its offset may lie beyond what this one can see.
  if (!earlier || place(earlier->as<StreamDefinition>()) != place(definition)) return {nullptr, definition.offset};
  if (definition.shows_initial_rows) return {stream, definition.offset, true};
  return {stream, latest_offset(*then.get(source->id), then)};
}

SqlError stale_stream(const CatalogObject& stream, std::string_view reason) {
  return {{91111, "02000"}, fmt::format("Stream {} is stale: {}. Create it again.", stream.name.sql(), reason)};
}

}  // namespace tarn::plan
