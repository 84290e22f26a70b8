#include "catalog/iceberg/volume_probe.h"

#include "base/digest.h"
#include "iceberg/table_files.h"

namespace tarn {

std::array<ProbeStep, 4> probe_volume(const VolumeDefinition& volume, const StageStores& stores, Activity& activity) {
  std::array<ProbeStep, 4> steps = {{{"write"}, {"read"}, {"list"}, {"delete"}}};
  if (!volume.allows_writes) return steps;
  const std::string key = "verify_" + random_uuid();
  std::shared_ptr<const ObjectStore> store;
  const auto attempt = [&](ProbeStep& step, const std::function<bool()>& work) {
    step.is_skipped = false;
    try {
      if (!work()) throw SqlError(errors::kStorageAccess, "The store does not show the file that was written.");
    } catch (const SqlError& error) {
      if (error.kind() == errors::kCancelled) throw;
      step.error = error;
    }
  };
  attempt(steps[0], [&] {
    store = stores.of_volume(volume.active_location());
    const std::unique_ptr<ObjectWriter> writer = store->create(key, IfExists::Replace);
    writer->heed(activity);
    writer->write(key);
    return writer->commit() == PutOutcome::Stored;
  });
  if (steps[0].error) return steps;
  attempt(steps[1], [&] { return iceberg::TableFiles(store, volume.active_location().url).read(key) == key; });
  attempt(steps[2], [&] { return store->list(key, activity).size() == 1; });
  attempt(steps[3], [&] {
    store->remove(key);
    return true;
  });
  return steps;
}

}  // namespace tarn
