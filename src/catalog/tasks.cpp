#include "catalog/tasks.h"

#include <algorithm>

#include "catalog/task_schedule.h"

namespace tarn {
namespace {

constexpr std::int64_t kNanosPerTaskMs = 1'000'000;

std::vector<ObjectPtr> tasks_beside(const CatalogObject& task, const CatalogSnapshot& snapshot) {
  std::vector<ObjectPtr> tasks = snapshot.children(task.parent);
  std::erase_if(tasks, [](const ObjectPtr& other) { return other->kind() != ObjectKind::Task; });
  return tasks;
}

// Adds the task after all that can be reached from it.
void walk_graph(const ObjectPtr& task, const CatalogSnapshot& snapshot, decltype(successors_of) neighbours,
                std::set<ObjectId>& seen, std::vector<ObjectPtr>& found) {
  if (!seen.insert(task->id).second) return;
  for (const ObjectPtr& next : neighbours(*task, snapshot)) walk_graph(next, snapshot, neighbours, seen, found);
  found.push_back(task);
}

std::vector<ObjectPtr> reached_from(const ObjectPtr& task, const CatalogSnapshot& snapshot,
                                    decltype(successors_of) neighbours) {
  std::set<ObjectId> seen;
  std::vector<ObjectPtr> found;
  walk_graph(task, snapshot, neighbours, seen, found);
  std::ranges::reverse(found);
  return found;
}

ObjectPtr finalized_by(const CatalogObject& task, const CatalogSnapshot& snapshot) {
  const std::optional<ObjectId> root = task.as<TaskDefinition>().finalizes;
  return root ? snapshot.get(*root) : nullptr;
}

}  // namespace

std::int64_t least_task_interval_nanos(const CatalogSnapshot& snapshot) {
  return kNanosPerTaskMs * snapshot.account_number(kTaskIntervalParameter, kDefaultTaskIntervalMs);
}

std::string task_option(const TaskDefinition& task, const std::string& name) {
  static const Properties defaults = {{"OVERLAP_POLICY", "NO_OVERLAP"},
                                      {"SUSPEND_TASK_AFTER_NUM_FAILURES", "10"},
                                      {"TASK_AUTO_RETRY_ATTEMPTS", "0"},
                                      {"USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS", "30"},
                                      {"USER_TASK_TIMEOUT_MS", "3600000"}};
  return task.options.contains(name) ? task.options.at(name) : defaults.contains(name) ? defaults.at(name) : "";
}

std::int64_t task_number(const TaskDefinition& task, const std::string& name) {
  return std::stoll(task_option(task, name));
}

std::optional<std::int64_t> next_due_nanos(const TaskDefinition& task, std::int64_t after_nanos) {
  if (!task.is_resumed || !task.options.contains("SCHEDULE")) return std::nullopt;
  return TaskSchedule(task.options.at("SCHEDULE"))
      .next_after(std::max(after_nanos, task.resumed_nanos), task.resumed_nanos);
}

bool is_triggered(const CatalogObject& task, const CatalogSnapshot& snapshot) {
  const auto& definition = task.as<TaskDefinition>();
  return !definition.condition.empty() && !definition.options.contains("SCHEDULE") && is_root(task, snapshot);
}

std::int64_t trigger_interval_nanos(const TaskDefinition& task, const CatalogSnapshot& snapshot) {
  const std::int64_t least = least_task_interval_nanos(snapshot);
  if (least < kDefaultTaskIntervalMs * kNanosPerTaskMs) return least;
  return std::max(least, task_number(task, "USER_TASK_MINIMUM_TRIGGER_INTERVAL_IN_SECONDS") * kNanosPerSecond);
}

std::vector<ObjectPtr> predecessors_of(const CatalogObject& task, const CatalogSnapshot& snapshot) {
  std::vector<ObjectPtr> found;
  for (const ObjectId id : task.as<TaskDefinition>().predecessors) {
    if (ObjectPtr predecessor = snapshot.get(id)) found.push_back(std::move(predecessor));
  }
  return found;
}

std::vector<ObjectPtr> successors_of(const CatalogObject& task, const CatalogSnapshot& snapshot) {
  std::vector<ObjectPtr> tasks = tasks_beside(task, snapshot);
  std::erase_if(tasks, [&](const ObjectPtr& other) {
    return !std::ranges::contains(other->as<TaskDefinition>().predecessors, task.id);
  });
  return tasks;
}

std::vector<ObjectPtr> dependents_of(const ObjectPtr& task, const CatalogSnapshot& snapshot) {
  return reached_from(task, snapshot, successors_of);
}

ObjectPtr finalizer_of(const CatalogObject& root, const CatalogSnapshot& snapshot) {
  for (const ObjectPtr& other : tasks_beside(root, snapshot)) {
    if (other->as<TaskDefinition>().finalizes == root.id) return other;
  }
  return nullptr;
}

bool is_root(const CatalogObject& task, const CatalogSnapshot& snapshot) {
  return !finalized_by(task, snapshot) && predecessors_of(task, snapshot).empty();
}

std::vector<ObjectPtr> roots_of(const ObjectPtr& task, const CatalogSnapshot& snapshot) {
  if (ObjectPtr root = finalized_by(*task, snapshot)) return {std::move(root)};
  std::vector<ObjectPtr> roots = reached_from(task, snapshot, predecessors_of);
  std::erase_if(roots, [&](const ObjectPtr& other) { return !is_root(*other, snapshot); });
  return roots;
}

}  // namespace tarn
