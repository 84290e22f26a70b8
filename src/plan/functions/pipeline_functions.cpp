#include "plan/functions/pipeline_functions.h"

#include <fmt/format.h>

#include <ranges>

#include "base/json_text.h"
#include "base/temporal_text.h"
#include "base/text.h"
#include "catalog/streams.h"
#include "catalog/tasks.h"
#include "plan/functions/control_functions.h"
#include "plan/names.h"
#include "plan/stream_reads.h"
#include "plan/task_control.h"

namespace tarn::plan {
namespace {

TaskContext& running_task(const FunctionCall& call) {
  if (call.environment.task != nullptr) return *call.environment.task;
  throw SqlError({91426, "22000"}, fmt::format("Function {} must be called from within a task.", call.name));
}

ExprPtr bind_has_data(FunctionCall& call) {
  const Environment& environment = call.environment;
  const ObjectPtr stream = Names(environment).require_spelled(ObjectKind::Stream, call.constant_text(0));
  if (environment.task != nullptr && environment.query_id.empty())
    environment.task->streams_asked_about.push_back(stream);
  const CatalogSnapshot& then = environment.first_snapshot();
  return boolean_constant(read_of(stream, environment).stream && has_data(stream->as<StreamDefinition>(), then));
}

ExprPtr bind_set_return_value(FunctionCall& call) {
  static constexpr std::size_t kMostBytes = 10'000;
  return with_effect(call, [&task = running_task(call)](std::optional<std::string_view> value) {
    if (value && value->size() > kMostBytes)
      throw SqlError(errors::kLimitExceeded, fmt::format("A task's return value may have {} bytes.", kMostBytes));
    const std::scoped_lock lock(task.mutex);
    return task.return_value = value;
  });
}

ExprPtr bind_predecessor_value(FunctionCall& call) {
  const TaskContext& task = running_task(call);
  const auto& values = task.predecessors;
  const ObjectPtr self = call.environment.snapshot->get(task.run.task);
  const std::vector<ObjectPtr> direct =
      self ? predecessors_of(*self, *call.environment.snapshot) : std::vector<ObjectPtr>();
  if (!call.has(0) && direct.size() != 1) {
    throw SqlError(errors::kInvalidArgument,
                   fmt::format("{} needs the name of a task, unless this one has exactly one predecessor.", call.name));
  }
  const std::string written = call.has(0) ? call.constant_text(0) : direct[0]->name.text();
  const auto named = values.find(written);
  if (named != values.end()) return nullable_text(named->second);
  throw SqlError(errors::kInvalidArgument,
                 fmt::format("Task '{}' is no predecessor of this task.", abbreviate(written)));
}

ExprPtr bind_graph_config(FunctionCall& call) {
  VariantBuilder config;
  parse_json(running_task(call).run.config, {}, config);
  VariantView part = config.view();
  for (const auto key : std::views::split(call.has(0) ? std::string_view(call.constant_text(0)) : "", '.'))
    part = part.get(std::string_view(key));
  if (part.is_sql_null() || part.tag() == VariantTag::Null) return nullable_text(std::nullopt);
  return nullable_text(part.tag() == VariantTag::String ? std::string(part.text())
                                                        : format_json(part, JsonStyle::Compact, call.settings()));
}

ExprPtr bind_runtime_info(FunctionCall& call) {
  const TaskContext& task = running_task(call);
  const ObjectPtr object = call.environment.snapshot->get(task.run.root);
  const TaskDefinition root = object ? object->as<TaskDefinition>() : TaskDefinition();
  const auto time = [&](std::int64_t nanos) {
    return nanos == 0 ? "" : format_iso(truncate_nanos(nanos, 3), SqlType::timestamp_ltz(3), call.settings());
  };
  const std::map<std::string, std::string> facts = {
      {"CURRENT_TASK_NAME", task.name},
      {"CURRENT_ROOT_TASK_NAME", task.root_name},
      {"CURRENT_ROOT_TASK_UUID", task_id_text(task.run.root)},
      {"CURRENT_TASK_GRAPH_RUN_GROUP_ID", task.run.group},
      {"CURRENT_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP", time(task.run.graph_scheduled_nanos)},
      {"LAST_SUCCESSFUL_TASK_GRAPH_RUN_GROUP_ID", root.last_good_group},
      {"LAST_SUCCESSFUL_TASK_GRAPH_ORIGINAL_SCHEDULED_TIMESTAMP", time(root.last_good_nanos)}};
  const auto fact = facts.find(ascii_upper(call.constant_text(0)));
  if (fact == facts.end())
    throw errors::unsupported(fmt::format("{}('{}')", call.name, abbreviate(call.constant_text(0))));
  return nullable_text(fact->second.empty() ? std::nullopt : std::optional(fact->second));
}

// The root comes last, since a graph cannot change once that is resumed.
ExprPtr bind_enable_dependents(FunctionCall& call) {
  const ObjectId id = Names(call.environment).require_spelled(ObjectKind::Task, call.constant_text(0))->id;
  return with_effect(call, [id, environment = call.environment](std::string_view name) {
    CatalogTransaction transaction(environment.catalog);
    const ObjectPtr root = transaction.snapshot().get(id);
    if (!root) throw errors::does_not_exist("Task", abbreviate(name));
    std::vector<ObjectPtr> tasks = dependents_of(root, transaction.snapshot());
    if (ObjectPtr finalizer = finalizer_of(*root, transaction.snapshot())) tasks.push_back(std::move(finalizer));
    const bool skips_root = runs_only_by_hand(*root, transaction.snapshot());
    environment.rights->require(Privilege::Operate, *root);
    for (const ObjectPtr& task : tasks | std::views::drop(skips_root ? 1 : 0) | std::views::reverse)
      resume_task(task, transaction, environment);
    transaction.commit();
    return std::string("Statement executed successfully.");
  });
}

ExprPtr bind_cancel_runs(FunctionCall& call) {
  const ObjectPtr task = Names(call.environment).require_spelled(ObjectKind::Task, call.constant_text(0));
  call.environment.rights->require(Privilege::Operate, *task);
  return with_effect(call, [id = task->id, runner = call.environment.catalog.task_runner()](std::string_view) {
    return fmt::format("Marked {} task runs for cancellation.", runner != nullptr ? runner->cancel(id) : 0);
  });
}

}  // namespace

void add_pipeline_functions(FunctionRegistry& functions) {
  using enum Arg;
  functions.add({.names = {"SYSTEM$STREAM_HAS_DATA"}, .arguments = {Text}, .bind = bind_has_data});
  functions.add({.names = {"SYSTEM$SET_RETURN_VALUE"}, .arguments = {Text}, .bind = bind_set_return_value});
  functions.add({.names = {"SYSTEM$GET_PREDECESSOR_RETURN_VALUE"},
                 .arguments = {Text},
                 .optional = 1,
                 .bind = bind_predecessor_value});
  functions.add(
      {.names = {"SYSTEM$GET_TASK_GRAPH_CONFIG"}, .arguments = {Text}, .optional = 1, .bind = bind_graph_config});
  functions.add({.names = {"SYSTEM$CURRENT_USER_TASK_NAME"},
                 .bind = [](FunctionCall& call) { return nullable_text(running_task(call).name); }});
  functions.add({.names = {"SYSTEM$TASK_RUNTIME_INFO"}, .arguments = {Text}, .bind = bind_runtime_info});
  functions.add({.names = {"SYSTEM$TASK_DEPENDENTS_ENABLE"}, .arguments = {Text}, .bind = bind_enable_dependents});
  functions.add(
      {.names = {"SYSTEM$USER_TASK_CANCEL_ONGOING_EXECUTIONS"}, .arguments = {Text}, .bind = bind_cancel_runs});
}

}  // namespace tarn::plan
