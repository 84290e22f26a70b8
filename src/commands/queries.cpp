#include <algorithm>
#include <utility>

#include "commands/command.h"
#include "commands/iceberg/refresh.h"
#include "commands/materialized_views.h"
#include "commands/pipelines/stream_commits.h"
#include "commands/registration.h"
#include "commands/shown_plan.h"
#include "commands/trino/placement.h"
#include "plan/coercion.h"
#include "plan/duckdb_emitter.h"

namespace tarn {

plan::QueryPtr bind_current(Command& command, const std::function<plan::QueryPtr()>& bind) {
  const auto refresh = [&] {
    const SnapshotPtr before = command.environment.snapshot;
    const std::set<ObjectId> owners = std::exchange(*command.environment.auto_refreshed, {});
    for (const ObjectId owner : owners) {
      if (!follow_catalog(command, owner)) refresh_automatically(command, owner);
    }
    const SnapshotPtr now = command.catalog().snapshot();
    const bool has_changed = std::ranges::any_of(owners, [&](ObjectId owner) {
      return now->registry_version(owner).number != before->registry_version(owner).number ||
             now->get(owner) != before->get(owner);
    });
    if (has_changed) command.environment.snapshot = now;
    return has_changed;
  };
  const auto bind_anew = [&] {
    command.environment.streams_read->clear();
    return bind();
  };
  plan::QueryPtr bound;
  while (!bound) {
    try {
      bound = bind_anew();
    } catch (const SqlError& error) {
      // A refresh may change the columns of a Delta or Iceberg table.
      if (error.kind() == errors::kCancelled || !refresh()) throw;
    }
  }
  const bool has_other_files = refresh();
  if (refresh_materialized_views(command) || has_other_files) bound = bind_anew();
  while (command.consumes_streams && !claim_streams(command)) bound = bind_anew();
  return bound;
}

plan::QueryPtr bind_current(Command& command, const ast::Query& query) {
  return bind_current(command, [&] { return plan::bind_query(query, command.environment); });
}

std::vector<ColumnInfo> result_columns_of(const plan::Query& query) {
  std::vector<ColumnInfo> columns;
  columns.reserve(query.columns.size());
  for (const plan::OutputColumn& column : query.columns)
    columns.push_back({column.name.text(), plan::concrete(column.type)});
  return columns;
}

void run_program(Command& command, const plan::Query& query,
                 const std::function<void(const Program&, ScanLog&)>& execute) {
  const auto attempt = [&](plan::FieldErrors field_errors, ScanLog& log) {
    const Program program = plan::emit_for_duckdb(query, command.settings(), field_errors);
    command.session.activity.restart_progress();
    if (!program.scans.empty()) command.session.history->set_scan_faults({});
    execute(program, log);
    if (!program.scans.empty()) command.session.history->set_scan_faults(log.faults());
  };
  ScanLog first_log;
  try {
    attempt(plan::FieldErrors::Eager, first_log);
  } catch (const SqlError&) {
    if (!first_log.met_bad_value) throw;
    ScanLog log;
    attempt(plan::FieldErrors::Deferred, log);
  }
  command.catalog().store_sequences();
}

RowSourcePtr run_query(Command& command, const plan::Query& query) {
  RowSourcePtr rows;
  run_program(command, query, [&](const Program& program, ScanLog& log) {
    rows = command.session.connection->run(program, log, command.session.activity);
  });
  return rows;
}

RowSourcePtr run_plan(SessionState& session, const plan::Query& query, const Settings& settings) {
  ScanLog log;
  return session.connection->run(plan::emit_for_duckdb(query, settings, plan::FieldErrors::Eager), log,
                                 session.activity);
}

RowSourcePtr run(Command& command, const ast::RunQuery& statement) {
  while (true) {
    RowSourcePtr rows = run_on_warehouse(command, *bind_current(command, *statement.query));
    if (!has_lost_changes(*command.environment.streams_read, *command.catalog().snapshot())) return rows;
    command.environment.snapshot = command.catalog().snapshot();
  }
}

RowSourcePtr run(Command& command, const ast::Explain& statement) {
  const plan::QueryPtr query = bind_current(command, *statement.query);
  const std::vector<PlanStep> steps =
      command.session.connection->explain(plan::emit_for_duckdb(*query, command.settings(), plan::FieldErrors::Eager));
  return show_plan(steps, placement_of(command, *query), statement.format, command.settings());
}

}  // namespace tarn
