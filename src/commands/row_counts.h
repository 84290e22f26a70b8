// How many rows a statement changed, from its result.
#pragma once

#include "commands/session.h"

namespace tarn {

struct RowCounts {
  std::int64_t inserted = 0;  // or copied, either way
  std::int64_t updated = 0;
  std::int64_t deleted = 0;
  std::int64_t multi_joined = 0;

  std::int64_t affected() const { return inserted + updated + deleted; }
};

// Empty unless it was an INSERT, UPDATE, DELETE, MERGE or COPY.
std::optional<RowCounts> row_counts_of(const StatementResult& result);

}  // namespace tarn
