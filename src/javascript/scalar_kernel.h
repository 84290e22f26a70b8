// A JavaScript function as the engine calls it.
#pragma once

#include "base/column.h"
#include "javascript/instance.h"

namespace tarn::javascript {

// Any number of threads may call it, and each at work has a process. They end with the last copy of it.
std::function<void(std::span<const ColumnView>, std::size_t rows, ColumnWriter& out)> scalar_kernel(
    Routine routine, Settings settings, const Activity& activity);

}  // namespace tarn::javascript
