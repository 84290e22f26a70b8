#include "plan/task_control.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/json_text.h"
#include "catalog/tasks.h"
#include "sql/parser.h"

namespace tarn::plan {

ObjectPtr warehouse_of(const TaskDefinition& task, const CatalogSnapshot& snapshot) {
  if (!task.options.contains("WAREHOUSE")) return nullptr;
  return snapshot.find(kAccountId, ObjectKind::Warehouse, parse_object_name(task_option(task, "WAREHOUSE")).last(), {});
}

bool runs_only_by_hand(const CatalogObject& task, const CatalogSnapshot& snapshot) {
  const auto& definition = task.as<TaskDefinition>();
  return is_root(task, snapshot) && !definition.options.contains("SCHEDULE") && definition.condition.empty();
}

void require_right_to_run(const CatalogObject& task, const SnapshotPtr& snapshot) {
  const Rights owner = Rights::of_role(*task.owner, snapshot);
  const auto require = [&](Privilege privilege) {
    if (owner.has_on_account(privilege)) return;
    throw SqlError({91089, "23001"}, fmt::format("Cannot execute task, {} privilege must be granted to owner role.",
                                                 privilege_name(privilege)));
  };
  require(Privilege::ExecuteTask);
  const auto& definition = task.as<TaskDefinition>();
  if (!definition.options.contains("WAREHOUSE")) return require(Privilege::ExecuteManagedTask);
  if (const ObjectPtr warehouse = warehouse_of(definition, *snapshot)) owner.require(Privilege::Usage, *warehouse);
}

void require_suspended_graph(const ObjectPtr& task, const CatalogSnapshot& snapshot) {
  for (const ObjectPtr& root : roots_of(task, snapshot)) {
    if (!root->as<TaskDefinition>().is_resumed) continue;
    throw SqlError({91421, "22000"},
                   fmt::format("Unable to update graph with root task {} since that root task is not suspended.",
                               snapshot.full_name(*root).sql()));
  }
}

void resume_task(const ObjectPtr& task, CatalogTransaction& transaction, const Environment& environment) {
  const CatalogSnapshot& snapshot = transaction.snapshot();
  environment.rights->require(Privilege::Operate, *task);
  CatalogObject resumed = *task;
  auto& definition = resumed.as<TaskDefinition>();
  if (definition.is_resumed) return;
  require_right_to_run(*task, environment.snapshot);
  require_suspended_graph(task, snapshot);
  if (runs_only_by_hand(*task, snapshot)) {
    throw SqlError({91453, "55000"},
                   fmt::format("Task {} should have a SCHEDULE, AFTER, FINALIZE or WHEN to be resumed.",
                               snapshot.full_name(*task).sql()));
  }
  definition.is_resumed = true;
  definition.resumed_nanos = current_nanos();
  definition.suspension_reason.clear();
  definition.failures = 0;
  transaction.update(std::move(resumed));
}

bool may_monitor(const CatalogObject& task, const Rights& rights) {
  return rights.has(Privilege::Monitor, task) || rights.has(Privilege::Operate, task);
}

std::string predecessor_names(const CatalogObject& task, const CatalogSnapshot& snapshot) {
  VariantBuilder names;
  names.begin_array();
  for (const ObjectPtr& predecessor : predecessors_of(task, snapshot))
    names.add_string(snapshot.full_name(*predecessor).sql());
  names.end_array();
  return format_json(names.view(), JsonStyle::Compact, Settings());
}

}  // namespace tarn::plan
