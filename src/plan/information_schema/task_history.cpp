#include "plan/information_schema/task_history.h"

#include "base/calendar.h"
#include "base/json_text.h"
#include "catalog/tasks.h"
#include "plan/binder/table_arguments.h"
#include "plan/task_control.h"

namespace tarn::plan {
namespace {

constexpr SqlType kRunTime = SqlType::timestamp_ltz(3);

Value time_cell(std::int64_t nanos) {
  return nanos == 0 ? Value() : Value::of_integer(truncate_nanos(nanos, kRunTime.scale));
}

class RunFilter {
 public:
  explicit RunFilter(const Arguments& arguments)
      : environment_(arguments.binder.environment),
        sees_all_(environment_.rights->includes(kAccountAdminId) ||
                  environment_.rights->has_on_account(Privilege::MonitorExecution)),
        only_errors_(arguments.value_as("ERROR_ONLY", SqlType::boolean()) == Value::of_bool(true)),
        name_(arguments.text("TASK_NAME")),
        database_(arguments.text("DATABASE_NAME")),
        schema_(arguments.text("SCHEMA_NAME")),
        root_(arguments.text("ROOT_TASK_ID")) {
    if (schema_ && !database_) throw SqlError(errors::kInvalidArgument, "SCHEMA_NAME needs a DATABASE_NAME.");
  }

  bool passes(const TaskRun& run) const {
    const auto is_named = [](const std::optional<std::string>& wanted, const std::string& name) {
      return !wanted || equals_ignoring_case(*wanted, name) || *wanted == enclose(name, '"');
    };
    const ObjectPtr task = environment_.snapshot->get(run.task);
    return (sees_all_ || (task && may_monitor(*task, *environment_.rights))) && (!only_errors_ || run.has_failed()) &&
           is_named(name_, run.name) && is_named(database_, run.database) && is_named(schema_, run.schema) &&
           is_named(root_, task_id_text(run.root));
  }

 private:
  const Environment& environment_;
  bool sees_all_;
  bool only_errors_;
  std::optional<std::string> name_;
  std::optional<std::string> database_;
  std::optional<std::string> schema_;
  std::optional<std::string> root_;
};

std::vector<TaskRun> coming_runs(const Environment& environment) {
  std::vector<TaskRun> runs;
  for (const auto& [id, object] : environment.snapshot->objects()) {
    const auto* task = std::get_if<TaskDefinition>(&object->definition);
    const std::optional<std::int64_t> due =
        task != nullptr ? next_due_nanos(*task, environment.now_nanos) : std::nullopt;
    if (!due) continue;
    TaskRun& run = runs.emplace_back(TaskRun::of(*object, *object, *environment.snapshot));
    run.state = "SCHEDULED";
    run.scheduled_from = "SCHEDULE";
    run.config = task_option(*task, "CONFIG");
    run.graph_scheduled_nanos = run.scheduled_nanos = *due;
    run.next_scheduled_nanos = next_due_nanos(*task, *due).value_or(0);
  }
  return runs;
}

RowSourcePtr history_rows(std::vector<TaskRun> found) {
  const auto runs = std::make_shared<const std::vector<TaskRun>>(std::move(found));
  const auto column = [runs](const char* name, const SqlType& type, std::function<Value(const TaskRun&)> value) {
    return ComputedColumn{name, type,
                          [runs, value = std::move(value)](std::size_t row) { return value((*runs)[row]); }};
  };
  const auto text = [&](const char* name, std::string TaskRun::* member) {
    return column(name, SqlType::text(), [member](const TaskRun& run) { return text_or_null(run.*member); });
  };
  const auto time = [&](const char* name, std::int64_t TaskRun::* member) {
    return column(name, kRunTime, [member](const TaskRun& run) { return time_cell(run.*member); });
  };
  const auto number = [&](const char* name, std::int64_t TaskRun::* member, std::int64_t unit = 1) {
    return column(name, SqlType::number(), [=](const TaskRun& run) { return Value::of_integer(run.*member / unit); });
  };
  const auto null = [&](const char* name, const SqlType& type) {
    return column(name, type, [](const TaskRun&) { return Value(); });
  };
  return computed_rows(
      runs->size(),
      {
          text("QUERY_ID", &TaskRun::query_id),
          text("NAME", &TaskRun::name),
          text("DATABASE_NAME", &TaskRun::database),
          text("SCHEMA_NAME", &TaskRun::schema),
          text("QUERY_TEXT", &TaskRun::body),
          text("CONDITION_TEXT", &TaskRun::condition),
          text("STATE", &TaskRun::state),
          column("ERROR_CODE", SqlType::text(),
                 [](const TaskRun& run) {
                   return run.error_code == 0 ? Value() : text_or_null(fmt::format("{:06}", run.error_code));
                 }),
          text("ERROR_MESSAGE", &TaskRun::error_message),
          time("SCHEDULED_TIME", &TaskRun::scheduled_nanos),
          time("QUERY_START_TIME", &TaskRun::started_nanos),
          time("NEXT_SCHEDULED_TIME", &TaskRun::next_scheduled_nanos),
          time("COMPLETED_TIME", &TaskRun::completed_nanos),
          column("ROOT_TASK_ID", SqlType::text(),
                 [](const TaskRun& run) { return text_or_null(task_id_text(run.root)); }),
          number("GRAPH_VERSION", &TaskRun::graph_version),
          number("RUN_ID", &TaskRun::graph_scheduled_nanos, 1'000'000),
          column("RETURN_VALUE", SqlType::text(),
                 [](const TaskRun& run) { return run.return_value ? Value::of_bytes(*run.return_value) : Value(); }),
          text("SCHEDULED_FROM", &TaskRun::scheduled_from),
          number("ATTEMPT_NUMBER", &TaskRun::attempt),
          text("CONFIG", &TaskRun::config),
          null("QUERY_HASH", SqlType::text()),
          null("QUERY_HASH_VERSION", SqlType::number()),
          null("QUERY_PARAMETERIZED_HASH", SqlType::text()),
          null("QUERY_PARAMETERIZED_HASH_VERSION", SqlType::number()),
          text("GRAPH_RUN_GROUP_ID", &TaskRun::group),
          null("BACKFILL_INFO", SqlType::object()),
          null("SPCS_JOB_ID", SqlType::number()),
          null("GRAPH_ID", SqlType::text()),
      });
}

}  // namespace

RowSourcePtr task_history(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  const std::size_t limit = arguments.result_limit();
  const Int128 oldest = environment.now_nanos - task_runs::kDaysKept * kNanosPerDay;
  const Int128 start = arguments.instant("SCHEDULED_TIME_RANGE_START").value_or(oldest);
  if (start < oldest - kNanosPerHour)  // seven days of the calendar may hold a change of the clocks
    throw SqlError(errors::kInvalidArgument,
                   fmt::format("Cannot retrieve data from more than {} days ago.", task_runs::kDaysKept));
  const Int128 end = arguments.instant("SCHEDULED_TIME_RANGE_END").value_or(INT64_MAX);
  const RunFilter filter(arguments);
  std::vector<TaskRun> runs = coming_runs(environment);
  std::erase_if(runs, [&](const TaskRun& run) {
    return run.scheduled_nanos < start || run.scheduled_nanos > end || !filter.passes(run);
  });
  std::ranges::sort(runs, std::greater(), &TaskRun::scheduled_nanos);
  task_runs::visit(environment.connection, environment.activity, start, end, [&](TaskRun run) {
    if (filter.passes(run)) runs.push_back(std::move(run));
    return runs.size() < limit;
  });
  runs.resize(std::min(runs.size(), limit));
  return history_rows(std::move(runs));
}

RowSourcePtr task_dependents(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  const CatalogSnapshot& snapshot = *environment.snapshot;
  const ObjectPtr first = arguments.object("TASK_NAME", ObjectKind::Task);
  std::vector<ObjectPtr> tasks = dependents_of(first, snapshot);
  if (arguments.value_as("RECURSIVE", SqlType::boolean()) == Value::of_bool(false)) {
    tasks = successors_of(*first, snapshot);
    tasks.insert(tasks.begin(), first);
  }
  if (ObjectPtr finalizer = finalizer_of(*first, snapshot)) tasks.push_back(std::move(finalizer));
  std::vector<Row> rows;
  for (const ObjectPtr& task : tasks) {
    if (!may_monitor(*task, *environment.rights)) continue;
    const auto& definition = task->as<TaskDefinition>();
    const ObjectName name = snapshot.full_name(*task);
    VariantBuilder predecessors;
    parse_json(predecessor_names(*task, snapshot), {}, predecessors);
    rows.push_back({time_cell(task->created_nanos), text_or_null(task->name.text()), text_or_null(name.parts[0].text()),
                    text_or_null(name.parts[1].text()), text_or_null(environment.name_of(task->owner)),
                    text_or_null(task->comment), text_or_null(task_option(definition, "WAREHOUSE")),
                    text_or_null(task_option(definition, "SCHEDULE")), text_or_null(predecessors.bytes()),
                    text_or_null(definition.is_resumed ? "started" : "suspended"), text_or_null(definition.body),
                    text_or_null(definition.condition)});
  }
  std::vector<ColumnInfo> columns = {{"CREATED_ON", kRunTime}};
  for (const std::string name : {"NAME", "DATABASE_NAME", "SCHEMA_NAME", "OWNER", "COMMENT", "WAREHOUSE", "SCHEDULE",
                                 "PREDECESSORS", "STATE", "DEFINITION", "CONDITION"})
    columns.push_back({name, name == "PREDECESSORS" ? SqlType::array() : SqlType::text()});
  return fixed_rows(std::move(columns), std::move(rows));
}

}  // namespace tarn::plan
