#include <algorithm>

#include "commands/command.h"
#include "commands/registration.h"
#include "commands/shown_plan.h"
#include "plan/duckdb_emitter.h"

namespace tarn {

plan::QueryPtr bind_current(Command& command, const std::function<plan::BoundQuery()>& bind) {
  const plan::BoundQuery bound = bind();
  const SnapshotPtr before = command.environment.snapshot;
  for (const ObjectId owner : bound.auto_refreshed) refresh_automatically(command, owner);
  const SnapshotPtr now = command.catalog().snapshot();
  const auto has_changed = [&](ObjectId owner) {
    return now->registry_version(owner).number != before->registry_version(owner).number;
  };
  if (std::ranges::none_of(bound.auto_refreshed, has_changed)) return bound.query;
  command.environment.snapshot = now;
  return bind().query;
}

void run_program(Command& command, const plan::Query& query,
                 const std::function<void(const Program&, ScanLog&)>& execute) {
  const auto attempt = [&](plan::FieldErrors field_errors, ScanLog& log) {
    const Program program = plan::emit_for_duckdb(query, command.settings(), field_errors);
    command.session.activity.restart_progress();
    if (!program.scans.empty()) command.session.history.set_scan_faults({});
    execute(program, log);
    if (!program.scans.empty()) command.session.history.set_scan_faults(log.faults());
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
  return run_query(command,
                   *bind_current(command, [&] { return plan::bind_query(*statement.query, command.environment); }));
}

RowSourcePtr run(Command& command, const ast::Explain& statement) {
  const plan::QueryPtr query =
      bind_current(command, [&] { return plan::bind_query(*statement.query, command.environment); });
  const std::vector<PlanStep> steps =
      command.session.connection->explain(plan::emit_for_duckdb(*query, command.settings(), plan::FieldErrors::Eager));
  return show_plan(steps, statement.format, command.settings());
}

}  // namespace tarn
