// INFER_SCHEMA: the columns that staged files seem to have.
#pragma once

#include "formats/inference/merging.h"
#include "formats/inference/sampling.h"
#include "plan/binder/table_arguments.h"
#include "plan/stage_access.h"

namespace tarn::plan {

// A key as a step of a path, such as :name.
std::string spell_step(const std::string& key);
std::vector<inference::MergedColumn> sample_columns(const StageAccess& stage, const FormatSpec& format,
                                                    const std::vector<ObjectInfo>& files,
                                                    const inference::Sampling& sampling,
                                                    const Environment& environment);

std::vector<std::string> infer_schema_parameters();
RowSourcePtr infer_schema(const Arguments& arguments);

}  // namespace tarn::plan
