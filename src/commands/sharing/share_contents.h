// What a share holds, and what may be put in one.
#pragma once

#include "commands/command.h"

namespace tarn {

// Its schemas, tables and views that recipients can reach now, and their database. In the order of their names.
std::vector<ObjectPtr> contents_of(const CatalogObject& share, const SnapshotPtr& snapshot);
bool is_in_share(const CatalogObject& object, const CatalogObject& share, const SnapshotPtr& snapshot);
bool is_recipient_of(ObjectId recipient, const CatalogObject& share);

// Each of these throws SqlError unless its name holds. `object` may be a database role, with the privilege USAGE.
void require_fit_for_share(const Command& command, const CatalogObject& object, Privilege privilege,
                           const CatalogObject& share, const CatalogSnapshot& snapshot);
// For the tables and views that a shared view was found to read.
void require_references_of_share(const std::set<ObjectId>& relations, const CatalogObject& share,
                                 const SnapshotPtr& snapshot);

}  // namespace tarn
