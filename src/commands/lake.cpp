#include "commands/lake.h"

#include "catalog/stage_stores.h"
#include "commands/kept_results.h"
#include "commands/login_throttle.h"
#include "commands/registry_turns.h"
#include "commands/table_locks.h"
#include "commands/watchdog.h"
#include "plan/query_log.h"

namespace tarn {

Lake::Lake(const LakeOptions& options)
    : directory_(options.data_directory),
      stores_(std::make_unique<StageStores>(directory_, options.storage)),
      engine_({directory_.database_file(), directory_.spill_folder(), options.threads, options.memory_limit}),
      catalog_(directory_, *stores_, engine_),
      query_log_(std::make_unique<plan::QueryLog>()),
      results_(std::make_unique<KeptResults>(options.kept_result_bytes)),
      table_locks_(std::make_unique<TableLocks>()),
      registry_turns_(std::make_unique<RegistryTurns>()),
      watchdog_(std::make_unique<Watchdog>()),
      login_throttle_(std::make_unique<LoginThrottle>()) {}

Lake::~Lake() = default;

}  // namespace tarn
