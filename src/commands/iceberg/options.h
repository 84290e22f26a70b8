// The options of Iceberg tables, and those that they inherit.
#pragma once

#include "commands/command.h"

namespace tarn {

// In canonical text. The option is an inherited parameter.
std::string read_inherited_parameter(const Option& option);
// Those that ALTER can set too. Throws SqlError for any other.
void apply_iceberg_options(TableDefinition& table, const Options& options);
// False if it is not one that can be unset.
bool unset_iceberg_option(TableDefinition& table, const std::string& name);

// Throws SqlError unless the roles have USAGE on it.
ObjectPtr usable_object(const Command& command, ObjectKind kind, const ObjectName& name);
// At least 30 under SNOWFLAKE_STRICT.
int read_interval(const Command& command, const Option& option);

}  // namespace tarn
