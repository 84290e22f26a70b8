// A table's STAGE_FILE_FORMAT and STAGE_COPY_OPTIONS, which are kept in a stage whose parent is the table.
#pragma once

#include "plan/environment.h"
#include "plan/table_sources.h"

namespace tarn::plan {

// Null if neither was ever set.
ObjectPtr find_table_stage(const CatalogSnapshot& snapshot, ObjectId table);
StageDefinition table_stage(const CatalogSnapshot& snapshot, ObjectId table);
FormatSpec format_of(const StageDefinition& stage, const Environment& environment);

}  // namespace tarn::plan
