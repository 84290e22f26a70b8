#include "commands/pipelines/graph_run.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <ranges>

#include "base/binary_text.h"
#include "base/digest.h"
#include "base/event_count.h"
#include "commands/ddl.h"
#include "commands/internal_session.h"
#include "commands/pipelines/task_conditions.h"
#include "commands/pipelines/task_definitions.h"
#include "commands/results.h"
#include "commands/scripting/child_statements.h"
#include "commands/transactions.h"
#include "plan/task_control.h"

namespace tarn {
namespace {

using Cause = GraphRequest::Cause;

std::string_view cause_name(Cause cause) {
  constexpr std::array<std::string_view, 4> kNames = {"SCHEDULE", "TRIGGER", "EXECUTE_TASK", "MANUAL RETRY"};
  return kNames.at(static_cast<std::size_t>(cause));
}

// The latest attempt of each task.
std::map<ObjectId, TaskRun> last_runs(Catalog& catalog, ObjectId root) {
  CatalogTransaction only_reads(catalog);
  std::map<ObjectId, TaskRun> runs;
  for (TaskRun& run : task_runs::of_last_graph_run(only_reads.tables(), root)) runs[run.task] = std::move(run);
  return runs;
}

std::string digest_of_graph(const ObjectPtr& root, const CatalogSnapshot& snapshot) {
  std::vector<ObjectPtr> tasks = dependents_of(root, snapshot);
  if (ObjectPtr finalizer = finalizer_of(*root, snapshot)) tasks.push_back(std::move(finalizer));
  std::string described;
  for (const ObjectPtr& object : tasks) {
    const auto& task = object->as<TaskDefinition>();
    described += fmt::format(
        "{}", std::tie(object->id, task.body, task.condition, task.predecessors, task.options, task.parameters));
  }
  return to_base64(digest_of(described, DigestKind::Md5));
}

// In which the root counts a new version, if its graph was edited since the last run.
SnapshotPtr versioned_snapshot(Catalog& catalog, ObjectId id) {
  while (true) {
    SnapshotPtr snapshot = catalog.snapshot();
    const ObjectPtr root = snapshot->get(id);
    if (!root || root->as<TaskDefinition>().graph_digest == digest_of_graph(root, *snapshot)) return snapshot;
    CatalogTransaction transaction(catalog);
    if (transaction.snapshot().get(id) != root) continue;
    CatalogObject counted = *root;
    counted.as<TaskDefinition>().graph_digest = digest_of_graph(root, transaction.snapshot());
    ++counted.as<TaskDefinition>().version;
    transaction.update(std::move(counted));
    transaction.commit();
  }
}

class GraphRun {
 public:
  GraphRun(Lake& lake, SnapshotPtr snapshot, const GraphRequest& request, const GraphControl& control)
      : lake_(lake), snapshot_(std::move(snapshot)), root_(snapshot_->get(request.root)), control_(control) {
    const auto& root = root_->as<TaskDefinition>();
    model_.group = random_uuid();
    model_.scheduled_from = cause_name(request.cause);
    model_.config = request.config.empty() ? task_option(root, "CONFIG") : request.config;
    model_.graph_scheduled_nanos = model_.scheduled_nanos = request.scheduled_nanos;
    if (request.cause == Cause::ManualRetry) take_up_last_run();
    // A suspended task is left out, and so is one that comes only after such.
    for (const ObjectPtr& task : dependents_of(root_, *snapshot_)) {
      if (task == root_ || (task->as<TaskDefinition>().is_resumed && !awaited_by(*task).empty()))
        tasks_.push_back(task);
    }
  }

  std::vector<std::string> run() {
    const auto has_failed = [&] { return std::ranges::any_of(done_ | std::views::values, &TaskRun::has_failed); };
    for (retries_left_ = task_number(root_->as<TaskDefinition>(), "TASK_AUTO_RETRY_ATTEMPTS");; --retries_left_) {
      run_ready_tasks();
      if (!has_failed() || retries_left_ == 0 || is_stopped()) break;
      forget_failures();
      model_.scheduled_from = "AUTOMATIC RETRY";
      model_.scheduled_nanos = current_nanos();
      ++model_.attempt;
    }
    retries_left_ = 0;
    const bool was_skipped = !done_.contains(root_->id) || done_.at(root_->id).state == TaskRun::kSkipped;
    const ObjectPtr finalizer = finalizer_of(*root_, *snapshot_);
    if (finalizer && finalizer->as<TaskDefinition>().is_resumed && !was_skipped && !control_.shutdown.stop_requested())
      done_[finalizer->id] = run_task(*finalizer, {}, control_.shutdown);
    if (!was_skipped && !has_failed() && !is_stopped()) note_success();
    std::vector<std::string> errors;
    for (const TaskRun& run : done_ | std::views::values) {
      if (run.has_failed()) errors.push_back(fmt::format("Task {} failed: {}", run.name, run.error_message));
    }
    return errors;
  }

 private:
  using Values = std::map<std::string, std::optional<std::string>>;

  bool is_stopped() const { return control_.cancel.stop_requested() || control_.shutdown.stop_requested(); }

  void take_up_last_run() {
    done_ = last_runs(lake_.catalog(), root_->id);
    for (const TaskRun& run : done_ | std::views::values) {
      model_.group = run.group;
      model_.config = run.config;
      model_.graph_scheduled_nanos = run.graph_scheduled_nanos;
      model_.attempt = std::max(model_.attempt, run.attempt + 1);
    }
    forget_failures();
  }

  void forget_failures() {
    std::erase_if(done_, [](const auto& entry) { return entry.second.has_failed(); });
  }

  std::vector<ObjectPtr> awaited_by(const CatalogObject& task) const {
    std::vector<ObjectPtr> predecessors = predecessors_of(task, *snapshot_);
    std::erase_if(predecessors, [&](const ObjectPtr& other) { return !std::ranges::contains(tasks_, other); });
    return predecessors;
  }

  // Once all its predecessors have succeeded.
  bool is_ready(const CatalogObject& task) const {
    return std::ranges::all_of(awaited_by(task), [&](const ObjectPtr& predecessor) {
      return done_.contains(predecessor->id) && done_.at(predecessor->id).state == TaskRun::kSucceeded;
    });
  }

  // What each task before it has returned.
  Values inputs_of(const CatalogObject& task) const {
    Values values;
    for (std::vector<ObjectPtr> waiting = predecessors_of(task, *snapshot_); !waiting.empty();) {
      const ObjectPtr earlier = std::move(waiting.back());
      waiting.pop_back();
      const auto value = done_.contains(earlier->id) ? done_.at(earlier->id).return_value : std::nullopt;
      if (values.try_emplace(earlier->name.text(), value).second)
        std::ranges::move(predecessors_of(*earlier, *snapshot_), std::back_inserter(waiting));
    }
    return values;
  }

  void run_ready_tasks() {
    std::stop_source stop;
    const std::stop_callback on_cancel(control_.cancel, [&] { stop.request_stop(); });
    const std::stop_callback on_shutdown(control_.shutdown, [&] { stop.request_stop(); });
    EventCount endings;
    std::map<ObjectId, std::future<TaskRun>> running;
    std::map<ObjectId, std::jthread> threads;
    while (true) {
      for (const ObjectPtr& task : tasks_) {
        if (done_.contains(task->id) || threads.contains(task->id) || !is_ready(*task) || stop.stop_requested())
          continue;
        std::packaged_task work([this, task, inputs = inputs_of(*task), token = stop.get_token()] {
          return run_task(*task, inputs, token);
        });
        running[task->id] = work.get_future();
        threads[task->id] = std::jthread([work = std::move(work), &endings] mutable {
          work();
          endings.signal();
        });
      }
      if (running.empty()) return;
      const std::uint64_t seen = endings.count();
      const auto ended = std::ranges::find_if(running, [](const auto& entry) {
        return entry.second.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
      });
      if (ended == running.end()) {
        endings.wait(seen, std::chrono::hours(1), {});
        continue;
      }
      done_[ended->first] = ended->second.get();
      if (ended->first == root_->id && control_.after_root) control_.after_root();
      running.erase(ended);
    }
  }

  TaskRun new_run(const CatalogObject& task) const {
    TaskRun run = TaskRun::of(task, *root_, *snapshot_);
    run.group = model_.group;
    run.attempt = model_.attempt;
    run.scheduled_from = model_.scheduled_from;
    run.config = model_.config;
    run.graph_scheduled_nanos = model_.graph_scheduled_nanos;
    run.scheduled_nanos = task.id == root_->id ? model_.scheduled_nanos : current_nanos();
    run.next_scheduled_nanos = next_due_nanos(task.as<TaskDefinition>(), current_nanos()).value_or(0);
    return run;
  }

  TaskRun run_task(const CatalogObject& task, Values inputs, const std::stop_token& stop) {
    const auto& definition = task.as<TaskDefinition>();
    plan::TaskContext context{new_run(task), snapshot_->full_name(task).sql(), snapshot_->full_name(*root_).sql(),
                              std::move(inputs)};
    TaskRun& run = context.run;
    const auto& timed = definition.options.contains("USER_TASK_TIMEOUT_MS") ? definition : root_->as<TaskDefinition>();
    const std::chrono::milliseconds limit(task_number(timed, "USER_TASK_TIMEOUT_MS"));
    const SessionId id = lake_.new_session_id();
    {
      InternalSession session(lake_, task_session_values(task, *snapshot_), stop, id,
                              limit.count() > 0 ? limit : std::chrono::weeks(1));
      session.state().task = &context;
      try {
        run_body(session, task, run);
      } catch (const SqlError& error) {
        const bool was_cancelled = error.kind() == errors::kCancelled && !session.is_overdue();
        const bool has_timed_out = error.kind() == errors::kCancelled && !was_cancelled;
        run.state = was_cancelled ? TaskRun::kCancelled : TaskRun::kFailed;
        run.error_code = has_timed_out ? 630 : error.kind().code;
        run.error_message =
            has_timed_out
                ? fmt::format("Statement reached its timeout of {} ms, USER_TASK_TIMEOUT_MS, and was canceled.",
                              limit.count())
                : error.what();
      }
    }
    drop_temporary_objects(lake_.catalog(), id);
    run.return_value = context.return_value;
    run.completed_nanos = current_nanos();
    if (run.state != TaskRun::kCancelled || !control_.shutdown.stop_requested()) record(run);
    return run;
  }

  void run_body(InternalSession& session, const CatalogObject& task, TaskRun& run) {
    const auto& definition = task.as<TaskDefinition>();
    Command command = session.command();
    plan::require_right_to_run(task, command.environment.snapshot);
    if (!condition_holds(command, definition)) {
      run.state = TaskRun::kSkipped;
      run.error_message = "Conditional expression for task evaluated to false.";
      return;
    }
    run.state = TaskRun::kExecuting;
    run.query_id = random_uuid();
    run.started_nanos = current_nanos();
    record(run);
    scripting::run_child(command, StatementRequest{.sql = definition.body, .query_id = run.query_id});
    require_transaction_ended(session.state());
    run.state = TaskRun::kSucceeded;
  }

  void record(TaskRun& run) {
    CatalogTransaction transaction(lake_.catalog());
    if (run.state == TaskRun::kFailed && retries_left_ == 0 && !has_counted_failure_.exchange(true) &&
        count_failure(transaction))
      run.state = TaskRun::kAutoSuspended;
    task_runs::record(transaction.tables(), run);
    transaction.commit();
  }

  // True if that was one too many.
  bool count_failure(CatalogTransaction& transaction) const {
    const ObjectPtr latest = transaction.snapshot().get(root_->id);
    if (!latest || !latest->as<TaskDefinition>().is_resumed) return false;
    CatalogObject object = *latest;
    auto& root = object.as<TaskDefinition>();
    const bool suspends = ++root.failures == task_number(root, "SUSPEND_TASK_AFTER_NUM_FAILURES");
    if (suspends) {
      root.is_resumed = false;
      root.suspended_nanos = current_nanos();
      root.suspension_reason = "SUSPENDED_DUE_TO_ERRORS";
    }
    transaction.update(std::move(object));
    return suspends;
  }

  void note_success() const {
    CatalogTransaction transaction(lake_.catalog());
    if (!transaction.snapshot().get(root_->id)) return;
    CatalogObject root = *transaction.snapshot().get(root_->id);
    auto& definition = root.as<TaskDefinition>();
    definition.failures = 0;
    definition.last_good_group = model_.group;
    definition.last_good_nanos = model_.graph_scheduled_nanos;
    transaction.update(std::move(root));
    transaction.commit();
  }

  Lake& lake_;
  SnapshotPtr snapshot_;
  ObjectPtr root_;
  const GraphControl& control_;
  TaskRun model_;  // what the runs of one attempt share
  std::vector<ObjectPtr> tasks_;
  std::map<ObjectId, TaskRun> done_;
  std::int64_t retries_left_ = 0;
  std::atomic<bool> has_counted_failure_ = false;
};

GraphRequest request_of(const Command& command, const ast::ExecuteTask& statement) {
  const ObjectPtr task = find_target(command, statement.target, command.snapshot());
  command.rights().require(Privilege::Operate, *task);
  plan::require_right_to_run(*task, command.environment.snapshot);
  const std::string name = command.snapshot().full_name(*task).sql();
  if (!is_root(*task, command.snapshot()))
    throw SqlError(
        {91455, "55000"},
        fmt::format("Execute task cannot be called on non-root task {}. Call EXECUTE TASK on its root task instead.",
                    name));
  GraphRequest request{task->id, statement.retries_last ? Cause::ManualRetry : Cause::ExecuteTask, current_nanos()};
  for (const Option& option : statement.options) {
    if (option.name != "CONFIG") throw errors::unknown_option(option.name, "EXECUTE TASK").at(option.span);
    request.config = merged_config(task->as<TaskDefinition>(), option);
  }
  if (statement.retries_last &&
      std::ranges::none_of(last_runs(command.catalog(), task->id) | std::views::values, &TaskRun::has_failed))
    throw SqlError({91456, "55000"},
                   fmt::format("Cannot perform retry: the last run of task {} has not failed.", name));
  if (statement.retries_last && task->as<TaskDefinition>().graph_digest != digest_of_graph(task, command.snapshot()))
    throw SqlError({91457, "55000"},
                   fmt::format("Cannot perform retry: the graph of task {} was modified after its last run.", name));
  return request;
}

}  // namespace

std::vector<std::string> run_graph(Lake& lake, const GraphRequest& request, const GraphControl& control) {
  SnapshotPtr snapshot = versioned_snapshot(lake.catalog(), request.root);
  if (!snapshot->get(request.root)) return {};
  return GraphRun(lake, std::move(snapshot), request, control).run();
}

RowSourcePtr run(Command& command, const ast::ExecuteTask& statement) {
  const GraphRequest request = request_of(command, statement);
  if (TaskRunner* runner = command.catalog().task_runner()) {
    runner->enqueue(request);
  } else if (command.session.task != nullptr || command.session.transaction == SessionState::Transaction::Open) {
    // It could wait for its own caller for ever.
    throw errors::unsupported("EXECUTE TASK within a task or an open transaction, other than under tarn serve");
  } else {
    command.warnings = run_graph(command.session.lake, request, {.cancel = command.session.stop.get_token()});
    command.session.activity.throw_if_cancelled();
  }
  return status(fmt::format("Task {} is scheduled to run immediately.", statement.target.name.last().text()));
}

}  // namespace tarn
