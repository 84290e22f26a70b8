#include "commands/registry_turns.h"

namespace tarn {

RegistryTurns::Turn::Turn(RegistryTurns& turns, ObjectId owner, const Activity& activity) : turns_(turns) {
  std::unique_lock lock(turns.mutex_);
  place_ = turns.lines_.emplace(owner, this);
  const auto is_first = [&] { return turns.lines_.lower_bound(owner) == place_; };
  try {
    while (!turns.has_moved_.wait_for(lock, std::chrono::milliseconds(20), is_first)) activity.throw_if_cancelled();
  } catch (const SqlError&) {
    turns.lines_.erase(place_);
    throw;
  }
}

RegistryTurns::Turn::~Turn() {
  const std::scoped_lock lock(turns_.mutex_);
  turns_.lines_.erase(place_);
  turns_.has_moved_.notify_all();
}

}  // namespace tarn
