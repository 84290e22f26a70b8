#include "plan/functions/refresh_functions.h"

#include <algorithm>

#include "catalog/auto_refresher.h"
#include "catalog/pipes.h"
#include "plan/coercion.h"
#include "plan/functions/control_functions.h"
#include "plan/functions/status_json.h"
#include "plan/names.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"
#include "sql/parser.h"

namespace tarn::plan {
namespace {

void add_note(StatusJson& json, std::string_view text_key, std::string_view time_key, const RefreshStatus::Note& note) {
  json.text(text_key, note.text);
  json.time(time_key, note.nanos);
}

struct PipeState {
  std::string_view name;
  std::string reason;
};

bool has_its_table(const PipeDefinition& pipe, const CatalogSnapshot& snapshot) {
  const std::vector<Identifier>& name = pipe.table.parts;
  const ObjectPtr database = snapshot.find(kAccountId, ObjectKind::Database, name[0], {});
  const ObjectPtr schema = database ? snapshot.find(database->id, ObjectKind::Schema, name[1], {}) : nullptr;
  return schema && snapshot.find(schema->id, ObjectKind::Table, name[2], {});
}

RefreshStatus::Note last_ingested(ObjectId pipe, const Environment& environment) {
  const Program program{.sql =
                            "SELECT path, loaded FROM load_history WHERE table_id = tarn_constant(0) AND status <> "
                            "'LOAD_FAILED' ORDER BY loaded DESC, path DESC LIMIT 1",
                        .columns = {{"", SqlType::text()}, {"", SqlType::timestamp_ltz()}},
                        .constants = {counter(pipe)}};
  ScanLog log;
  const std::vector<Row> rows = environment.connection.run(program, log, environment.activity)->rows();
  return rows.empty() ? RefreshStatus::Note() : RefreshStatus::Note{rows[0][0].as_bytes(), counter_in(rows[0][1])};
}

// What the definitions alone have against automatic refreshes.
std::optional<PipeState> obstacle_to_refresh(const CatalogObject& object, const Environment& environment) {
  const CatalogSnapshot& snapshot = *environment.snapshot;
  const auto* pipe = std::get_if<PipeDefinition>(&object.definition);
  if (const auto stop = pipe != nullptr ? stop_of(*pipe, snapshot) : std::nullopt)
    return PipeState{stop->state, stop->reason};
  if (pipe != nullptr && !has_its_table(*pipe, snapshot))
    return PipeState{"STOPPED_MISSING_TABLE", "Its table does not exist. Files wait until it does."};
  if (pipe != nullptr ? pipe->is_paused : auto_refresh_of(object) == false) return PipeState{"PAUSED"};
  const auto* table = std::get_if<ExternalTableDefinition>(&object.definition);
  if (const auto reason = table != nullptr ? invalid_reason(*table, snapshot) : std::nullopt) {
    const bool lacks_format = table->named_format && !snapshot.get(*table->named_format);
    return PipeState{lacks_format ? "STOPPED_FILE_FORMAT_DROPPED" : "STOPPED_STAGE_DROPPED", *reason};
  }
  try {
    const ObjectId stage = table != nullptr ? table->stage : pipe != nullptr ? pipe->stage : object.id;
    if (StageAccess::unchecked(stage, snapshot, environment.catalog.stores()).store()->local_folder())
      return std::nullopt;
  } catch (const SqlError& error) {
    return PipeState{"STALLED_COMPILATION_ERROR", error.what()};
  }
  const std::optional<ObjectId> named = event_channel_of(object).integration;
  const ObjectPtr integration = named ? snapshot.get(*named) : nullptr;
  if (named && !integration) {
    return PipeState{"STOPPED_NOTIFICATION_INTEGRATION_DROPPED",
                     "Its notification integration was dropped or replaced."};
  }
  if (integration && !integration->as<IntegrationDefinition>().enabled)
    return PipeState{"STALLED_INITIALIZATION_ERROR", "Its notification integration is disabled."};
  return std::nullopt;
}

std::string_view running_state(const CatalogObject& object, const std::optional<RefreshStatus>& followed) {
  if (!followed) return auto_refresh_of(object) == true || object.kind() == ObjectKind::Pipe ? "RUNNING" : "PAUSED";
  if (followed->is_stalled) return "STALLED_EXECUTION_ERROR";
  return followed->channel.is_stalled ? "STALLED_INITIALIZATION_ERROR" : "RUNNING";
}

void add_loads(const CatalogObject& pipe, const Environment& environment, RefreshStatus& status,
               std::optional<PipeState>& obstacle) {
  // The follower's count was taken first, so that a file on its way from there to the registry is not missed.
  const SnapshotPtr latest = environment.catalog.snapshot();
  const FileList waiting = latest->get(pipe.id) ? waiting_files(pipe, *latest, environment.catalog) : FileList();
  status.pending_count += waiting.size();
  if (waiting.empty()) return;
  const FileEntry& oldest = *std::ranges::min_element(waiting, {}, &FileEntry::registered_nanos);
  status.oldest_pending = {oldest.object.key, oldest.registered_nanos};
  const RefreshStatus::Note fault = environment.catalog.pipe_faults().of(pipe.id);
  if (!obstacle && !fault.text.empty()) obstacle = PipeState{"STALLED_EXECUTION_ERROR", fault.text};
}

std::string pipe_status(const CatalogObject& object, const Environment& environment) {
  AutoRefresher* refresher = environment.catalog.auto_refresher();
  const std::optional<RefreshStatus> followed = refresher != nullptr ? refresher->status(object.id) : std::nullopt;
  std::optional<PipeState> obstacle = obstacle_to_refresh(object, environment);
  RefreshStatus status = followed.value_or(RefreshStatus());
  if (object.kind() == ObjectKind::Pipe) add_loads(object, environment, status, obstacle);
  if (obstacle) status.error = {obstacle->reason};
  if (refresher == nullptr && !obstacle && auto_refresh_of(object) == true)
    status.blind_spot = "Only tarn serve follows events.";

  StatusJson json;
  json.text("executionState", obstacle ? obstacle->name : running_state(object, followed));
  json.number("pendingFileCount", status.pending_count);
  add_note(json, "oldestPendingFilePath", "oldestFileTimestamp", status.oldest_pending);
  add_note(json, "lastForwardedFilePath", "lastForwardedMessageTimestamp", status.last_forwarded);
  if (object.kind() == ObjectKind::Pipe)
    add_note(json, "lastIngestedFilePath", "lastIngestedTimestamp", last_ingested(object.id, environment));
  add_note(json, "error", "lastErrorTimestamp", status.error);
  if (status.lag_nanos) json.number("lagMilliseconds", *status.lag_nanos / 1'000'000);
  json.time("lastListingTimestamp", status.listed_nanos);
  json.text("listedBeforeQueriesBecause", status.blind_spot);
  const RefreshStatus::Channel& channel = status.channel;
  json.text("notificationChannelName", channel.name);
  json.time("lastPulledFromChannelTimestamp", channel.pulled_nanos);
  json.time("lastReceivedMessageTimestamp", channel.received_nanos);
  add_note(json, "channelErrorMessage", "lastErrorRecordTimestamp", channel.error);
  if (!channel.name.empty()) json.number("malformedMessageCount", channel.malformed_count);
  return json.finish();
}

// For those who may run REFRESH, which would show them the same errors.
FunctionBinder pipe_status_of(ObjectKind kind) {
  return [kind](FunctionCall& call) {
    const Environment& environment = call.environment;
    std::string_view name = call.constant_text(0);
    if (kind == ObjectKind::Stage && name.starts_with('@')) name.remove_prefix(1);
    const ObjectPtr object = Names(environment).require_spelled(kind, name);
    if (kind == ObjectKind::Pipe) {
      environment.rights->require({Privilege::Monitor, Privilege::Operate}, *object);
    } else {
      require_stage_use(*object, StageUse::Write, environment.principal.user, *environment.rights);
    }
    if (kind == ObjectKind::Stage) require_directory(*object);
    return nullable_text(pipe_status(*object, environment));
  };
}

ExprPtr bind_force_resume(FunctionCall& call) {
  call.args.resize(1);  // there are no checks to override
  return with_effect(call, [environment = call.environment](std::string_view name) {
    CatalogTransaction transaction(environment.catalog);
    CatalogObject pipe = *Names(environment, transaction.snapshot()).require(ObjectKind::Pipe, parse_object_name(name));
    environment.rights->require(Privilege::Operate, pipe);
    pipe.as<PipeDefinition>().is_paused = false;
    transaction.update(pipe);
    transaction.commit();
    return pipe.name.text() + " resumed.";
  });
}

}  // namespace

void add_refresh_functions(FunctionRegistry& functions) {
  functions.add({.names = {"SYSTEM$PIPE_STATUS"}, .arguments = {Arg::Text}, .bind = pipe_status_of(ObjectKind::Pipe)});
  functions.add({.names = {"SYSTEM$PIPE_FORCE_RESUME"},
                 .arguments = {Arg::Text, Arg::Text},
                 .optional = 1,
                 .bind = bind_force_resume});
  functions.add({.names = {"SYSTEM$EXTERNAL_TABLE_PIPE_STATUS"},
                 .arguments = {Arg::Text},
                 .bind = pipe_status_of(ObjectKind::ExternalTable)});
  functions.add(
      {.names = {"SYSTEM$STAGE_PIPE_STATUS"}, .arguments = {Arg::Text}, .bind = pipe_status_of(ObjectKind::Stage)});
}

}  // namespace tarn::plan
