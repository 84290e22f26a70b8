// CREATE PIPE, and ALTER PIPE ... REFRESH.
#include <algorithm>

#include "base/cast.h"
#include "base/path_pattern.h"
#include "base/text.h"
#include "catalog/file_diff.h"
#include "catalog/pipes.h"
#include "commands/ddl.h"
#include "commands/event_channel.h"
#include "commands/load.h"
#include "commands/load_history.h"
#include "commands/load_options.h"
#include "commands/pipelines/pipe_loads.h"
#include "commands/registration.h"
#include "commands/results.h"
#include "plan/names.h"

namespace tarn {
namespace {

void read_pipe_options(const Command& command, PipeDefinition& pipe, const Options& options) {
  for (const Option& option : options) {
    if (option.name == "AUTO_INGEST") {
      pipe.auto_ingest = option.as_bool();
    } else if (option.name == "AWS_SNS_TOPIC" || option.name == "INTEGRATION") {
      set_event_option(command, pipe.events, option);
    } else if (option.name == "ERROR_INTEGRATION") {
      throw errors::unsupported("ERROR_INTEGRATION, since Tarn sends no notifications").at(option.span);
    } else {
      throw errors::unknown_option(option.name, "PIPE").at(option.span);
    }
  }
}

plan::StageAccess read_pipe_copy(const Command& outer, CatalogObject& draft) try {
  auto& pipe = draft.as<PipeDefinition>();
  const ast::CopyToTable copy = pipe_statement(pipe.copy);
  if (copy.source.kind == ast::StageRef::Kind::User) throw errors::unsupported("a pipe from a user's stage");
  Command command{outer.session, outer.environment};
  const plan::Inside within(command.environment, draft);
  check_load(command, copy);
  plan::StageAccess stage = plan::StageAccess::of(copy.source, plan::StageUse::Read, command.environment);
  const LoadOptions options = read_load_options(command, copy, stage);
  command.rights().require(Privilege::Select, *options.request.table);
  if (options.request.table->session || command.snapshot().get(stage.id())->session)
    throw errors::unsupported("a pipe with a temporary table or stage");
  pipe.table = command.snapshot().full_name(*options.request.table);
  pipe.stage = stage.id();
  pipe.stage_url = stage.is_internal() ? "" : stage.definition()->url;
  pipe.prefix = copy.source.path;
  pipe.pattern = options.pattern;
  if (pipe.pattern) const PathPattern checked(*pipe.pattern);
  return stage;
} catch (const SqlError& error) {
  throw error.without_span();
}

FileList as_entries(std::vector<ObjectInfo> objects) { return diff_files({}, std::move(objects)).added; }

// Those that neither the pipe nor a COPY into its table has loaded.
FileList files_to_refresh(Command& command, const CatalogObject& object, const Options& options) {
  const auto& pipe = object.as<PipeDefinition>();
  std::string prefix = pipe.prefix;
  Int128 oldest = command.environment.now_nanos - 7 * kNanosPerDay;
  for (const Option& option : options) {
    if (option.name == "PREFIX") {
      prefix = as_folder(prefix) + option.as_string().substr(option.as_string().starts_with('/') ? 1 : 0);
    } else if (option.name == "MODIFIED_AFTER") {
      oldest = std::max(
          oldest, cast_value(text(option.as_string()), SqlType::text(), SqlType::timestamp_ltz(), command.settings())
                      .as_integer());
    } else {
      throw errors::unknown_option(option.name, "ALTER PIPE ... REFRESH").at(option.span);
    }
  }
  if (const std::optional<PipeStop> stop = stop_of(pipe, command.snapshot()))
    throw SqlError(errors::kStorage, stop->reason);
  const ast::CopyToTable copy = pipe_statement(pipe.copy);
  Command of_caller{command.session, command.environment};
  of_caller.environment.location = plan::location_of(object, command.snapshot());
  check_load(of_caller, copy);
  const plan::Inside within(command.environment, object);
  const plan::StageAccess stage = plan::StageAccess::of(copy.source, plan::StageUse::Read, command.environment);
  FileList files = taken_by(pipe, as_entries(stage.list(prefix, std::nullopt, command.session.activity)));
  std::erase_if(files, [&](const FileEntry& file) { return file.object.modified_nanos < oldest; });
  std::vector<std::string> keys;
  for (const FileEntry& file : files) keys.push_back(file.object.key);
  const std::set<std::string> tried = recently_tried(command.session, object.id, load_location(stage), keys);
  const auto copied = loaded_versions(command.session, read_load_options(command, copy, stage).request.table->id,
                                      load_location(stage), true);
  std::erase_if(files, [&](const FileEntry& file) {
    const auto version = copied.lower_bound({file.object.key, ""});
    return tried.contains(file.object.key) || (version != copied.end() && version->first == file.object.key);
  });
  return files;
}

}  // namespace

RowSourcePtr run(Command& command, const ast::CreatePipe& statement) {
  if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter)
    throw errors::unsupported("CREATE OR ALTER PIPE");
  CatalogObject draft = draft_of(command, statement.head, PipeDefinition{statement.copy});
  if (RowSourcePtr skipped = skip_creation(command.snapshot(), statement.head, draft)) return skipped;
  auto& pipe = draft.as<PipeDefinition>();
  read_pipe_options(command, pipe, take_comment(draft, statement.options));
  const plan::StageAccess stage = read_pipe_copy(command, draft);
  check_event_channel(pipe.events, pipe.stage_url, command.snapshot());
  // What is there already is registered as seen, so that a later listing can tell what has arrived since.
  RegistryChange present;
  if (pipe.auto_ingest && !folder_is_missing(command, pipe.stage_url))
    present.added = as_entries(stage.list(pipe.folder(), std::nullopt, command.session.activity));
  return create(command, statement.head, draft, [&](CatalogTransaction& transaction, const CatalogObject& created) {
    transaction.register_files(created.id, present);
    transaction.create({.parent = created.id,
                        .name = Identifier::quoted("QUEUE"),
                        .definition = StreamDefinition{created.id, ObjectKind::Pipe, StreamDefinition::Mode::InsertOnly,
                                                       transaction.snapshot().registry_version(created.id).number}});
  });
}

RowSourcePtr run(Command& command, const ast::RefreshPipe& statement) {
  const ObjectPtr pipe = find_target(command, statement.target, command.snapshot());
  if (!pipe) return executed();
  command.rights().require(Privilege::Operate, *pipe);
  const FileList files = files_to_refresh(command, *pipe, statement.options);
  change_registry(command, pipe->id,
                  [&](const CatalogObject&, const FileSet& registered) -> std::optional<RegistryChange> {
                    RegistryChange change{files};
                    for (const FileEntry& file : files) {
                      if (registered.find(file.object.key) != nullptr) change.removed.push_back(file.object.key);
                    }
                    return change.empty() ? std::nullopt : std::optional(std::move(change));
                  });
  wake_pipe(command, pipe->id);
  std::vector<Row> rows;
  rows.reserve(files.size());
  for (const FileEntry& file : files)
    rows.push_back({text(file.object.key.substr(pipe->as<PipeDefinition>().folder().size())), text("SENT")});
  return fixed_rows(text_columns({"File", "Status"}), std::move(rows));
}

}  // namespace tarn
