// Those who change one object's files go one at a time, in the order they came. So events cannot starve a listing, and
// what an event found is never overwritten by a listing that began before it. Thread-safe.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>

#include "base/activity.h"
#include "catalog/objects.h"

namespace tarn {

class RegistryTurns {
 public:
  class Turn {
   public:
    // Waits for it. Throws SqlError if the activity is cancelled first.
    Turn(RegistryTurns& turns, ObjectId owner, const Activity& activity);
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn();

   private:
    RegistryTurns& turns_;
    std::multimap<ObjectId, const Turn*>::iterator place_;
  };

 private:
  std::mutex mutex_;
  std::condition_variable has_moved_;
  std::multimap<ObjectId, const Turn*> lines_;  // equal keys keep their order
};

}  // namespace tarn
