#include "commands/iceberg/upkeep.h"

#include "catalog/iceberg/tables.h"
#include "commands/iceberg/discovery.h"
#include "commands/iceberg/dropped_tables.h"
#include "commands/iceberg/maintenance.h"
#include "commands/iceberg/refresh.h"
#include "commands/internal_session.h"
#include "commands/sharing/copied_rows.h"

namespace tarn {
namespace {

using JobKind = UpkeepJob::Kind;

bool is_subject_of(const UpkeepJob& job, const CatalogObject& object) {
  const IcebergLink* link = object.iceberg();
  if (job.kind == JobKind::Discovery) return object.id == job.subject;
  if (job.kind == JobKind::Refresh) return link != nullptr && link->auto_refresh && link->integration == job.subject;
  return object.id == kAccountObjectId || (link != nullptr && link->source == IcebergLink::Source::Managed);
}

void keep_up(Command& command, JobKind kind, const CatalogObject& object) {
  if (kind == JobKind::Refresh) return refresh_iceberg_table(command, object.id);
  if (kind == JobKind::Maintenance && object.id == kAccountObjectId) remove_expired_copies(command.catalog());
  if (kind == JobKind::Maintenance)
    return object.iceberg() != nullptr ? maintain_table(command, object) : purge_dropped_tables(command);
  discover_unless_suspended(command, object.id);
  if (const std::optional<SqlError> error = command.catalog().iceberg().statuses().of(object.id).error)
    throw SqlError(*error);
}

}  // namespace

std::map<UpkeepJob, std::chrono::seconds> upkeep_jobs(const CatalogSnapshot& snapshot) {
  std::map<UpkeepJob, std::chrono::seconds> jobs = {{{}, std::chrono::hours(1)}};
  for (const auto& [id, object] : snapshot.objects()) {
    const auto* database = std::get_if<DatabaseDefinition>(&object->definition);
    if (database != nullptr && database->link && !database->link->is_suspended)
      jobs[{JobKind::Discovery, id}] = std::chrono::seconds(database->link->sync_seconds);
    if (const auto* integration = std::get_if<CatalogIntegrationDefinition>(&object->definition))
      jobs[{JobKind::Refresh, id}] = std::chrono::seconds(integration->refresh_seconds);
  }
  return jobs;
}

void run_upkeep(Lake& lake, const UpkeepJob& job, const std::stop_token& stop,
                const std::function<void(std::string_view, std::string_view)>& report) {
  const SnapshotPtr snapshot = lake.catalog().snapshot();
  for (const auto& [id, object] : snapshot->objects()) {
    if (stop.stop_requested() || !is_subject_of(job, *object)) continue;
    try {
      InternalSession session(lake, InternalSession::of_role(object->owner.value_or(kAccountAdminId)), stop);
      Command command = session.command();
      const ObjectPtr now = command.snapshot().get(id);
      if (now && is_subject_of(job, *now)) keep_up(command, job.kind, *now);
      for (const std::string& warning : command.warnings) report(snapshot->full_name(*object).sql(), warning);
    } catch (const std::exception& error) {
      if (!stop.stop_requested()) report(snapshot->full_name(*object).sql(), error.what());
    }
  }
}

}  // namespace tarn
