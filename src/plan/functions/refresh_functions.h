// The functions that show how an object's automatic refreshes are going.
#pragma once

#include "plan/functions/function.h"

namespace tarn::plan {

void add_refresh_functions(FunctionRegistry& functions);

}  // namespace tarn::plan
