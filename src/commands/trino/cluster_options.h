// The options that put a warehouse on a Trino cluster.
#pragma once

#include "commands/command.h"

namespace tarn {

// Applies those among `options`, and returns the others. Throws SqlError.
Options apply_cluster_options(const Command& command, WarehouseDefinition& warehouse, Options options);

}  // namespace tarn
