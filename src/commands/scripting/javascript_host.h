// Runs a JavaScript procedure, and the statements that it asks for.
#pragma once

#include "commands/command.h"

namespace tarn::scripting {

// `arguments` have the types of its parameters. The value has that of its result.
Value run_javascript(Command& command, const CatalogObject& procedure, const std::vector<TypedValue>& arguments);

}  // namespace tarn::scripting
