// The result of EXPLAIN, in Snowflake's three forms. Its "partitions" are files.
#pragma once

#include "engine/engine.h"
#include "sql/ast.h"

namespace tarn {

// Where a query of a Trino warehouse would run.
struct Placement {
  bool is_on_trino = false;
  std::string warehouse;
  std::string reason;  // if it is not
};

// With a placement, that is the first step.
RowSourcePtr show_plan(std::vector<PlanStep> steps, const std::optional<Placement>& placement,
                       ast::Explain::Format format, const Settings& settings);

}  // namespace tarn
