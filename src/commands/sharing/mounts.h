// Providers, and the databases that are made from their shares.
#pragma once

#include "commands/command.h"

namespace tarn {

void apply_options(const Command& command, ProviderDefinition& provider, Options options);
// Makes the schemas and tables of such a database those that its provider lists now. Throws SqlError.
void follow_share(Command& command, ObjectId database);

}  // namespace tarn
