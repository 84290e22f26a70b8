// The table functions AUTO_REFRESH_REGISTRATION_HISTORY and PIPE_USAGE_HISTORY.
#pragma once

#include "base/row_source.h"

namespace tarn::plan {

class Arguments;

RowSourcePtr auto_refresh_history(const Arguments& arguments);
RowSourcePtr pipe_usage_history(const Arguments& arguments);

}  // namespace tarn::plan
