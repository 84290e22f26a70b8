// CREATE STREAM.
#include <fmt/format.h>

#include "catalog/auto_refresher.h"
#include "catalog/streams.h"
#include "commands/ddl.h"
#include "commands/stored_rows.h"
#include "commands/table_locks.h"
#include "commands/transactions.h"
#include "plan/binder/iceberg_tables.h"
#include "plan/stage_access.h"
#include "plan/stream_reads.h"

namespace tarn {
namespace {

using StreamMode = StreamDefinition::Mode;

SqlError unfit_stream(std::string_view reason) {
  return {{91901, "42601"}, fmt::format("Cannot create the stream: {}.", reason)};
}

void read_stream_options(StreamDefinition& stream, const Options& options) {
  for (const Option& option : options) {
    if (option.name == "SHOW_INITIAL_ROWS") {
      stream.shows_initial_rows = option.as_bool();
    } else if (option.name != "APPEND_ONLY" && option.name != "INSERT_ONLY") {
      throw errors::unknown_option(option.name, "STREAM").at(option.span);
    } else if (option.as_bool()) {
      if (stream.mode != StreamMode::Standard)
        throw unfit_stream("it is either APPEND_ONLY or INSERT_ONLY").at(option.span);
      stream.mode = option.name == "APPEND_ONLY" ? StreamMode::AppendOnly : StreamMode::InsertOnly;
    }
  }
}

bool is_managed(const CatalogObject& source) {
  return holds_rows(source.kind()) &&
         (source.iceberg() == nullptr || source.iceberg()->source == IcebergLink::Source::Managed);
}

void require_fit_source(const StreamDefinition& stream, const CatalogObject& source) {
  if (source.kind() == ObjectKind::Table && !source.has_rows_in_engine())
    throw errors::unsupported("a stream on a table from a share");
  const IcebergLink* link = source.iceberg();
  const bool is_files = source.kind() == ObjectKind::ExternalTable || delta_state_of(source) != nullptr;
  if (stream.shows_initial_rows && (is_files || source.kind() == ObjectKind::Stage))
    throw errors::unsupported("SHOW_INITIAL_ROWS on a stage, an external table or a Delta table");
  if (source.kind() == ObjectKind::Stage) {
    plan::require_directory(source);
    if (stream.mode != StreamMode::Standard)
      throw unfit_stream("one on a stage is neither APPEND_ONLY nor INSERT_ONLY");
  } else if (is_files || (link != nullptr && link->source != IcebergLink::Source::Managed)) {
    const bool has_row_ids = !is_files && link->format_version >= 3;
    if (stream.mode != StreamMode::InsertOnly && (!has_row_ids || stream.mode != StreamMode::Standard))
      throw unfit_stream("one on a table that Tarn does not manage must have INSERT_ONLY = TRUE");
  } else if (stream.mode == StreamMode::InsertOnly) {
    throw unfit_stream("INSERT_ONLY is for tables that Tarn does not manage; use APPEND_ONLY");
  }
}

// So that the stream starts at what a query would show now.
void catch_up_with(Command& command, const CatalogObject& source) {
  if (source.iceberg() != nullptr ? !source.iceberg()->auto_refresh : auto_refresh_of(source) != true) return;
  bind_current(command, [&] {
    command.environment.auto_refreshed->insert(source.id);
    return std::make_shared<const plan::Query>();
  });
}

void start_tracking(const Command& command, CatalogObject table, CatalogTransaction& transaction) {
  if (!is_managed(table)) return;
  Properties& properties = table.as<TableDefinition>().properties;
  if (!properties.contains("CHANGE_TRACKING") && !command.rights().owns(table)) {
    throw plan::insufficient_privileges(table, command.snapshot(),
                                        "its ownership, until its owner has set CHANGE_TRACKING = TRUE");
  }
  properties["CHANGE_TRACKING"] = "true";
  start_change_log(table, transaction.tables());
  if (table.iceberg() != nullptr && !plan::has_row_lineage(table))
    throw unfit_stream("a column has a name that Iceberg reserves for row lineage");
  transaction.update(std::move(table));
}

// Within the transaction, so that the changes since that offset cannot be trimmed first.
void start_as(const Command& command, const ObjectPtr& model, StreamDefinition& stream, const CatalogSnapshot& latest) {
  const ObjectPtr now = latest.get(model->id) ? latest.get(model->id) : model;  // it may be the one that is replaced
  const auto& other = now->as<StreamDefinition>();
  command.rights().require(Privilege::Select, *model);
  if (other.source != stream.source)
    throw unfit_stream(fmt::format("{} is a stream on another source", model->name.sql()));
  if (const std::optional<std::string> reason = staleness_of(other, latest)) throw plan::stale_stream(*model, *reason);
  stream.offset = other.offset;
  stream.waiting_since_nanos = other.waiting_since_nanos;
}

}  // namespace

RowSourcePtr run(Command& command, const ast::CreateStream& statement) {
  if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter)
    throw errors::unsupported("CREATE OR ALTER STREAM");
  CatalogObject draft = draft_of(command, statement.head, StreamDefinition());
  if (RowSourcePtr skipped = skip_creation(command.snapshot(), statement.head, draft)) return skipped;
  auto& stream = draft.as<StreamDefinition>();
  ObjectPtr source = find_target(command, statement.source, command.snapshot());
  ObjectPtr model = statement.start_at ? find_target(command, *statement.start_at, command.snapshot()) : nullptr;
  if (source->kind() == ObjectKind::Stream) {
    model = source;
    stream = model->as<StreamDefinition>();
    plan::read_of(model, command.environment);
    source = command.snapshot().get(stream.source);
  }
  stream.source = source->id;
  stream.source_kind = source->kind();
  read_stream_options(stream, take_comment(draft, statement.options));
  plan::require_right_to_follow(*source, command.environment);
  require_fit_source(stream, *source);
  catch_up_with(command, *source);

  std::unique_lock no_commits(command.session.lake.table_locks().column_rules, std::defer_lock);
  if (model) wait_for_table(command.session, *model);
  if (is_managed(*source) && !is_logged(*source) &&
      (source->iceberg() == nullptr || !source->as<TableDefinition>().changes))
    wait_for_table(command.session, *source);
  if (source->kind() == ObjectKind::Table) no_commits.lock();
  return create(command, statement.head, draft, [&](CatalogTransaction& transaction, CatalogObject created) {
    const CatalogSnapshot& latest = transaction.snapshot();
    const ObjectPtr current = latest.get(source->id);
    if (!current || current->kind() != source->kind())
      throw errors::does_not_exist(kind_name(source->kind()), source->name.sql());
    start_tracking(command, *current, transaction);
    created.as<StreamDefinition>().offset = latest_offset(*latest.get(source->id), latest);
    if (model) start_as(command, model, created.as<StreamDefinition>(), latest);
    transaction.update(std::move(created));
  });
}

}  // namespace tarn
