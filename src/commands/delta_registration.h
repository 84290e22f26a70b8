// Creating and refreshing external tables with TABLE_FORMAT = DELTA.
#pragma once

#include "commands/command.h"
#include "plan/stage_access.h"

namespace tarn {

// Throws SqlError for an option that a Delta table does not take, or under SNOWFLAKE_STRICT for one that it needs.
void check_delta_options(const Command& command, const ExternalTableDefinition& table, FileType format,
                         bool refresh_on_create);
// Throws SqlError if it is a Delta table.
void refuse_on_delta(const ExternalTableDefinition& table, std::string_view feature);

// Takes the table, and its inferred columns, to the latest version of its log.
RegistryChange delta_changes(Command& command, ExternalTableDefinition& table, const plan::StageAccess& stage,
                             const FileSet& registered);
// Gives the table the columns of the latest version, and registers nothing.
void infer_delta_columns(Command& command, ExternalTableDefinition& table, const plan::StageAccess& stage);
// Looks at each registered file again.
RegistryChange delta_file_changes(Command& command, const ExternalTableDefinition& table,
                                  const plan::StageAccess& stage, const FileSet& registered);

}  // namespace tarn
