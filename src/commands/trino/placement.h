// Runs a statement's query where its session's warehouse says. What Trino cannot do is refused by name or, under
// TRINO_LOCAL_FALLBACK, left to the local engine. Failures throw SqlError.
#pragma once

#include "commands/command.h"
#include "commands/shown_plan.h"
#include "commands/statement_type.h"
#include "iceberg/change.h"

namespace tarn {

RowSourcePtr run_on_warehouse(Command& command, const plan::Query& query);
// Has Trino write these whole rows as data files of `table`, and adds those to `change`. Returns the count of rows, or
// nothing if the caller is to write them.
std::optional<std::size_t> write_on_trino(Command& command, const plan::Query& rows, const iceberg::Table& table,
                                          std::int64_t target_file_bytes, iceberg::Change& change);
// Empty unless the warehouse is a Trino cluster.
std::optional<Placement> placement_of(Command& command, const plan::Query& query);
// For the statements that never run on Trino, though they may read much.
void require_place_for(Command& command, const StatementType& type);

}  // namespace tarn
