// What the statements for every kind of object need to know of user-defined functions and procedures.
#pragma once

#include "commands/command.h"

namespace tarn {

// Throws SqlError if a call could not tell this function from a built-in one, or from another in its schema.
void check_function_name(const Command& command, const CatalogObject& function, const CatalogSnapshot& snapshot);
RowSourcePtr describe_function(const FunctionDefinition& function);
// With its clauses read, and its body unchecked.
CatalogObject draft_function(const Command& command, const ast::CreateFunction& statement);

}  // namespace tarn
