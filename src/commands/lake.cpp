#include "commands/lake.h"

#include "catalog/stage_stores.h"
#include "commands/kept_results.h"
#include "commands/login_throttle.h"
#include "commands/registry_turns.h"
#include "commands/table_locks.h"
#include "commands/trino/leases.h"
#include "commands/watchdog.h"
#include "plan/query_log.h"
#include "sandbox/sandbox.h"

namespace tarn {
namespace {

sandbox::Paths folders_of_data(const DataDirectory& directory, const StorageOptions& storage) {
  sandbox::Paths folders = {directory.root()};
  if (storage.allowed_folders)
    folders.insert(folders.end(), storage.allowed_folders->begin(), storage.allowed_folders->end());
  for (const BucketMapping& mapping : storage.mappings) folders.emplace_back(mapping.folder);
  return folders;
}

}  // namespace

Lake::Lake(const LakeOptions& options)
    : directory_(options.data_directory),
      stores_(std::make_unique<StageStores>(directory_, options.storage)),
      engine_({directory_.database_file(), directory_.spill_folder(), options.threads, options.memory_limit}),
      catalog_(directory_, *stores_, engine_),
      query_log_(std::make_unique<plan::QueryLog>()),
      results_(std::make_unique<KeptResults>(options.kept_result_bytes)),
      table_locks_(std::make_unique<TableLocks>()),
      table_leases_(std::make_unique<TableLeases>()),
      registry_turns_(std::make_unique<RegistryTurns>()),
      watchdog_(std::make_unique<Watchdog>()),
      login_throttle_(std::make_unique<LoginThrottle>()),
      sandbox_(std::make_unique<sandbox::Sandbox>(options.workers, directory_.spill_folder(),
                                                  folders_of_data(directory_, options.storage))) {}

Lake::~Lake() = default;

}  // namespace tarn
