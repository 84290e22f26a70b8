// A session's current role, database, schema and warehouse.
#pragma once

#include "commands/command.h"
#include "commands/session.h"

namespace tarn {

inline const Identifier kPublicSchemaName = Identifier::quoted("PUBLIC");

// Nothing happens for an object of another kind.
void make_current(SessionValues& session, const CatalogObject& object, const CatalogSnapshot& snapshot);
// Throws SqlError if the user lacks the role that is asked for.
SessionValues first_values(const SessionStart& start, const SnapshotPtr& snapshot);
// For a request that has no session: all the roles that the user could take on.
plan::Rights rights_of(const Identity& asker, const SnapshotPtr& snapshot);

}  // namespace tarn
