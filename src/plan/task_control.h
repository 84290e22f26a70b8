// What functions and statements share about tasks.
#pragma once

#include <mutex>

#include "catalog/task_runs.h"
#include "plan/environment.h"

namespace tarn::plan {

// The run of a task, as its statements see it.
struct TaskContext {
  TaskRun run;
  std::string name;  // fully qualified
  std::string root_name;
  std::map<std::string, std::optional<std::string>> predecessors;  // direct or not: what each returned, by its name

  std::mutex mutex;
  std::optional<std::string> return_value;
  std::vector<ObjectPtr> streams_asked_about;  // by its condition, which is no statement
};

// Null if it has none, or that is gone.
ObjectPtr warehouse_of(const TaskDefinition& task, const CatalogSnapshot& snapshot);
// A root with neither a schedule nor a condition.
bool runs_only_by_hand(const CatalogObject& task, const CatalogSnapshot& snapshot);
// Throws SqlError unless its owner may run tasks.
void require_right_to_run(const CatalogObject& task, const SnapshotPtr& snapshot);
// Throws SqlError while the root of its graph, which may be the task itself, is resumed.
void require_suspended_graph(const ObjectPtr& task, const CatalogSnapshot& snapshot);
// Throws SqlError unless the roles may, and something could start the task.
void resume_task(const ObjectPtr& task, CatalogTransaction& transaction, const Environment& environment);
// The roles may see its runs.
bool may_monitor(const CatalogObject& task, const Rights& rights);
// Fully qualified, as a JSON array.
std::string predecessor_names(const CatalogObject& task, const CatalogSnapshot& snapshot);

}  // namespace tarn::plan
