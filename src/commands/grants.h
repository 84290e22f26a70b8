// What the statements about grants share.
#pragma once

#include "commands/command.h"

namespace tarn {

// A user, role, database role, share or recipient. Naming one takes no privilege.
ObjectPtr find_grantee(const Command& command, const ast::Target& target, const CatalogSnapshot& snapshot);
// Whether the roles may grant and revoke whatever they like on the object: as its owner, as the owner of its managed
// access schema instead, or through MANAGE GRANTS.
bool controls_grants(const plan::Rights& rights, const CatalogObject& object, const CatalogSnapshot& snapshot);
SqlError invalid_grant(const std::string& reason);

}  // namespace tarn
