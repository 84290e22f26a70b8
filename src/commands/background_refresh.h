// Refreshes that no statement asked for. They run with the rights of the object's owner, are in no history of queries,
// and do nothing if the object is gone or no longer refreshes by itself. Failures throw SqlError.
#pragma once

#include <functional>
#include <set>

#include "commands/session.h"

namespace tarn {

// Where the registry may be wrong. Keys are within the stage, and under an external table's path.
struct Suspects {
  std::set<std::string> keys;
  std::set<std::string> prefixes;

  std::size_t size() const { return keys.size() + prefixes.size(); }
};

// Looks at the files as they are now, and commits what `amend` leaves of the difference, which it returns.
RegistryChange check_suspects(Lake& lake, ObjectId owner, const Suspects& suspects,
                              const std::function<void(RegistryChange&)>& amend, const std::stop_token& stop);
// How a listing differs from the registry. It commits nothing and holds up nobody, so the answer may be out of date.
// For a Delta table that is behind, the one key is that of its log.
RegistryChange survey_files(Lake& lake, ObjectId owner, const std::stop_token& stop);

// Whether one of the user's roles could run REFRESH on it.
bool may_refresh(const Identity& asker, ObjectId owner, const SnapshotPtr& snapshot);

}  // namespace tarn
