// An open lake: its data directory, engine and catalog. Thread-safe. It must outlive its sessions.
#pragma once

#include <atomic>

#include "catalog/catalog.h"
#include "catalog/storage_options.h"
#include "sandbox/options.h"

namespace tarn {

class KeptResults;
class LoginThrottle;
class RegistryTurns;
class TableLeases;
class TableLocks;
class Watchdog;

namespace plan {
class QueryLog;
}

namespace sandbox {
class Sandbox;
}

struct LakeOptions {
  std::optional<std::string> data_directory;  // none: a temporary lake
  std::optional<std::size_t> threads;
  std::optional<std::uint64_t> memory_limit;  // in bytes
  StorageOptions storage;
  sandbox::Options workers;
  std::uint64_t kept_result_bytes = std::uint64_t{256} << 20;  // for RESULT_SCAN
};

class Lake {
 public:
  // Throws SqlError if the directory cannot be opened.
  explicit Lake(const LakeOptions& options);
  ~Lake();

  Engine& engine() { return engine_; }
  Catalog& catalog() { return catalog_; }
  plan::QueryLog& query_log() { return *query_log_; }
  KeptResults& results() { return *results_; }
  TableLocks& table_locks() { return *table_locks_; }
  TableLeases& table_leases() { return *table_leases_; }
  RegistryTurns& registry_turns() { return *registry_turns_; }
  Watchdog& watchdog() { return *watchdog_; }
  LoginThrottle& login_throttle() { return *login_throttle_; }
  const sandbox::Sandbox& sandbox() const { return *sandbox_; }
  SessionId new_session_id() { return ++last_session_; }

 private:
  DataDirectory directory_;
  std::unique_ptr<StageStores> stores_;
  Engine engine_;
  Catalog catalog_;
  std::unique_ptr<plan::QueryLog> query_log_;
  std::unique_ptr<KeptResults> results_;
  std::unique_ptr<TableLocks> table_locks_;
  std::unique_ptr<TableLeases> table_leases_;
  std::unique_ptr<RegistryTurns> registry_turns_;
  std::unique_ptr<Watchdog> watchdog_;
  std::unique_ptr<LoginThrottle> login_throttle_;
  std::unique_ptr<sandbox::Sandbox> sandbox_;
  std::atomic<SessionId> last_session_ = 0;
};

}  // namespace tarn
