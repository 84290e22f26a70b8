// Computes simple expressions of constants without the engine, which takes a thousand times as long to start.
#pragma once

#include "plan/expr.h"

namespace tarn::plan {

// Empty if it takes the engine, or fails.
std::optional<Value> constant_result(const ExprPtr& expr);

}  // namespace tarn::plan
