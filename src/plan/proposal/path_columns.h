// The partition columns that the paths of a folder's files suggest.
#pragma once

#include <string>
#include <vector>

#include "plan/proposal/table_proposal.h"

namespace tarn::plan {

// `paths` are relative to the folder. Expressions count from a path's end, so they hold under any stage.
std::vector<ProposedColumn> columns_in_paths(const std::vector<std::string>& paths);

}  // namespace tarn::plan
