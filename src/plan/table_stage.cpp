#include "plan/table_stage.h"

#include "plan/names.h"
#include "plan/table_sources.h"

namespace tarn::plan {

ObjectPtr find_table_stage(const CatalogSnapshot& snapshot, ObjectId table) {
  for (const ObjectPtr& child : snapshot.children(table)) {
    if (child->kind() == ObjectKind::Stage) return child;
  }
  return nullptr;
}

StageDefinition table_stage(const CatalogSnapshot& snapshot, ObjectId table) {
  const ObjectPtr stage = find_table_stage(snapshot, table);
  return stage ? stage->as<StageDefinition>() : StageDefinition();
}

FormatSpec format_of(const StageDefinition& stage, const Environment& environment) {
  if (stage.format_name.empty()) return stage.format;
  return Names(environment).format(stage.format_name);
}

}  // namespace tarn::plan
