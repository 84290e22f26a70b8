#include "catalog/task_runs.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/text.h"
#include "catalog/stored_form.h"

namespace tarn {
namespace {

std::vector<TaskRun> runs_in(const RowSource& stored) {
  std::vector<TaskRun> runs;
  for (const Row& row : stored.rows()) runs.push_back(task_run_from_stored_form(row[0].as_bytes()));
  return runs;
}

std::vector<TaskRun> runs_where(CatalogTables& tables, const std::string& condition, std::vector<TypedValue> values) {
  return runs_in(*tables.query("SELECT stored_form FROM task_runs WHERE " + condition + " ORDER BY scheduled",
                               {{"", SqlType::text()}}, std::move(values)));
}

}  // namespace

TaskRun TaskRun::of(const CatalogObject& task, const CatalogObject& root, const CatalogSnapshot& snapshot) {
  const ObjectName name = snapshot.full_name(task);
  const auto& definition = task.as<TaskDefinition>();
  return {.task = task.id,
          .root = root.id,
          .database = name.parts[0].text(),
          .schema = name.parts[1].text(),
          .name = name.parts[2].text(),
          .body = definition.body,
          .condition = definition.condition,
          .graph_version = std::max<std::int64_t>(root.as<TaskDefinition>().version, 1)};
}

std::string task_id_text(ObjectId task) { return fmt::format("00000000-0000-0000-0000-{:012x}", task); }

namespace task_runs {

void create_table_if_missing(CatalogTables& tables) {
  tables.execute(R"(
      CREATE TABLE IF NOT EXISTS task_runs (
        run VARCHAR, root DECIMAL(18), graph_run VARCHAR, scheduled HUGEINT, due HUGEINT, state VARCHAR,
        stored_form VARCHAR))");
}

void record(CatalogTables& tables, const TaskRun& run) {
  const bool is_on_schedule = run.task == run.root && run.scheduled_from == "SCHEDULE";
  const std::vector<TypedValue> values = {text_value(fmt::format("{} {} {}", run.group, run.attempt, run.task)),
                                          counter(run.root),
                                          text_value(run.group),
                                          instant_value(run.scheduled_nanos),
                                          instant_value(is_on_schedule ? run.scheduled_nanos : 0),
                                          text_value(run.state),
                                          text_value(to_stored_form(run)),
                                          instant_value(current_nanos() - kDaysKept * kNanosPerDay)};
  if (run.state == TaskRun::kExecuting || run.state == TaskRun::kSkipped) {
    tables.execute("DELETE FROM task_runs WHERE scheduled < tarn_constant(7)", values);
  } else {
    tables.execute("DELETE FROM task_runs WHERE scheduled = tarn_constant(3) AND run = tarn_constant(0)", values);
  }
  tables.execute(R"(
      INSERT INTO task_runs SELECT tarn_constant(0), tarn_constant(1), tarn_constant(2), tarn_constant(3),
        tarn_constant(4), tarn_constant(5), tarn_constant(6))",
                 values);
}

void fail_unfinished(CatalogTables& tables) {
  for (TaskRun& run : runs_where(tables, "state = tarn_constant(0)", {text_value(TaskRun::kExecuting)})) {
    run.state = TaskRun::kFailed;
    run.error_code = errors::kCancelled.code;
    run.error_message = "The server stopped during this run. What the run had committed by then is kept.";
    run.completed_nanos = current_nanos();
    record(tables, run);
  }
}

void visit(Connection& connection, Activity& activity, Int128 from_nanos, Int128 to_nanos,
           const std::function<bool(TaskRun)>& visit) {
  ScanLog log;
  const RowSourcePtr stored = connection.run({.sql = R"(
      SELECT stored_form FROM task_runs WHERE scheduled BETWEEN tarn_constant(0) AND tarn_constant(1)
      ORDER BY scheduled DESC)",
                                              .columns = {{"", SqlType::text()}},
                                              .constants = {instant_value(from_nanos), instant_value(to_nanos)}},
                                             log, activity);
  bool wants_more = true;
  stored->for_each_batch([&](std::span<const ColumnView> columns, std::size_t rows) {
    activity.throw_if_cancelled();
    for (std::size_t row = 0; wants_more && row < rows; ++row)
      wants_more = visit(task_run_from_stored_form(columns[0].get<std::string_view>(row)));
  });
}

std::vector<TaskRun> of_last_graph_run(CatalogTables& tables, ObjectId root) {
  return runs_where(tables,
                    "graph_run = (SELECT arg_max(graph_run, scheduled) FROM task_runs WHERE root = tarn_constant(0))",
                    {counter(root)});
}

std::map<ObjectId, std::int64_t> last_due_nanos(CatalogTables& tables) {
  const RowSourcePtr rows = tables.query("SELECT root, max(due) FROM task_runs GROUP BY root",
                                         {{"root", kCounterType}, {"due", kInstantType}});
  std::map<ObjectId, std::int64_t> due;
  for (const Row& row : rows->rows()) due[counter_in(row[0])] = counter_in(row[1]);
  return due;
}

}  // namespace task_runs
}  // namespace tarn
