#include "commands/pipelines/pipe_loads.h"

#include <algorithm>

#include "base/calendar.h"
#include "base/digest.h"
#include "base/text.h"
#include "catalog/pipes.h"
#include "catalog/streams.h"
#include "commands/internal_session.h"
#include "commands/load.h"
#include "commands/transactions.h"
#include "plan/names.h"
#include "plan/stage_access.h"
#include "sql/parser.h"

namespace tarn {
namespace {

// One transaction takes no more files once it has this many, or this much.
constexpr std::size_t kFilesPerLoad = 1000;
constexpr std::uint64_t kBytesPerLoad = std::uint64_t{256} << 20;

void load_pipe(Lake& lake, const CatalogObject& object, const CatalogSnapshot& snapshot, const std::stop_token& stop) {
  const auto& pipe = object.as<PipeDefinition>();
  SessionValues values = InternalSession::of_role(*object.owner);
  values.location = plan::location_of(object, snapshot);
  values.parameters["AUTOCOMMIT"] = "true";
  InternalSession session(lake, values, stop);
  const ast::CopyToTable statement = pipe_statement(pipe.copy);
  const FileList files = waiting_files(object, snapshot, lake.catalog());
  for (auto next = files.begin(); next != files.end();) {
    PipeLoad load{object.id};
    for (std::uint64_t bytes = 0; next != files.end() && load.keys.size() < kFilesPerLoad && bytes < kBytesPerLoad;
         ++next) {
      load.keys.push_back(next->object.key);
      load.received_nanos[next->object.key] = next->registered_nanos;
      bytes += next->object.size;
    }
    const std::string job = random_uuid();
    Command command = session.command();
    command.environment.query_id = job;
    const ObjectPtr now = command.snapshot().get(object.id);
    if (!now || now->as<PipeDefinition>().is_paused || now->owner != object.owner) return;
    if (plan::StageAccess::of(statement.source, plan::StageUse::Read, command.environment).id() != pipe.stage)
      throw SqlError(errors::kStorage, "The name of its stage now stands for another. Create the pipe again.");
    load_for_pipe(command, statement, load);
  }
  // The history, which commits with the rows, is what keeps a file from being loaded twice.
  const ObjectPtr queue = queue_of(object, snapshot);
  session.state().reading[queue->id] = {queue, latest_offset(object, snapshot)};
  consume_streams(session.state());
}

}  // namespace

ast::CopyToTable pipe_statement(const std::string& copy) try {
  ast::Statement parsed = parse_statement(copy);
  auto* statement = std::get_if<ast::CopyToTable>(&parsed);
  if (statement == nullptr) throw errors::unsupported("a pipe that unloads");
  constexpr auto kForbidden = std::to_array<std::string_view>(
      {"FILES", "FORCE", "PURGE", "SIZE_LIMIT", "RETURN_FAILED_ONLY", "VALIDATION_MODE"});
  for (const Option& option : statement->options) {
    if (std::ranges::contains(kForbidden, option.name)) throw errors::unsupported(option.name + " in a pipe");
    if (option.name == "ON_ERROR" && ascii_upper(option.value.text).starts_with("ABORT"))
      throw errors::unsupported("ON_ERROR = ABORT_STATEMENT in a pipe");
  }
  if (!std::ranges::contains(statement->options, "ON_ERROR", &Option::name))
    statement->options.push_back({"ON_ERROR", {.text = "SKIP_FILE"}});
  return std::move(*statement);
} catch (const SqlError& error) {
  throw error.without_span();
}

bool has_files_to_load(const CatalogObject& pipe, const CatalogSnapshot& snapshot) {
  const auto& definition = pipe.as<PipeDefinition>();
  return !definition.is_paused && !stop_of(definition, snapshot) &&
         has_data(queue_of(pipe, snapshot)->as<StreamDefinition>(), snapshot);
}

void load_waiting_files(Lake& lake, ObjectId pipe, const std::stop_token& stop) try {
  const SnapshotPtr snapshot = lake.catalog().snapshot();
  const ObjectPtr object = snapshot->get(pipe);
  if (object && has_files_to_load(*object, *snapshot)) load_pipe(lake, *object, *snapshot, stop);
  lake.catalog().pipe_faults().set(pipe, {});
} catch (const SqlError& error) {
  if (error.kind() != errors::kCancelled) lake.catalog().pipe_faults().set(pipe, {error.what(), current_nanos()});
  throw;
}

void wake_pipe(Command& command, ObjectId pipe) try {
  // A load could wait for its own caller's transaction for ever.
  if (command.catalog().task_runner() != nullptr || command.session.transaction == SessionState::Transaction::Open)
    return;
  load_waiting_files(command.session.lake, pipe, command.session.stop.get_token());
} catch (const SqlError& error) {
  command.session.activity.throw_if_cancelled();
  command.warnings.push_back(std::string("The pipe's files still wait: ") + error.what());
}

}  // namespace tarn
