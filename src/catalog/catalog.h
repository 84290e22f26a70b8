// The durable catalog. Readers take a snapshot and never wait for a writer; writers take turns. Thread-safe.
#pragma once

#include <atomic>
#include <mutex>

#include "base/event_count.h"
#include "catalog/data_directory.h"
#include "catalog/registry.h"

namespace tarn {

class AutoRefresher;
class IcebergTables;
class PipeFaults;
class StageStores;
class TaskRunner;

class Catalog {
 public:
  // Opens the lake in `directory`, or makes a new one there.
  Catalog(DataDirectory& directory, const StageStores& stores, Engine& engine);
  ~Catalog();

  SnapshotPtr snapshot() const;
  // The files that were registered as of `snapshot`.
  FileSetPtr files(const CatalogSnapshot& snapshot, ObjectId owner);
  // What scans have learned of an external table's files, which are now `files`.
  std::shared_ptr<FileStatistics> statistics(ObjectId table, const FileSet& files);
  // Runs a query of the catalog's own tables, outside any transaction.
  RowSourcePtr read_committed(std::string sql, std::vector<ColumnInfo> columns);
  // What a later version of the registry has that an earlier one lacks, and the reverse.
  FileList added_files(ObjectId owner, std::int64_t from, std::int64_t to);
  FileList removed_files(ObjectId owner, std::int64_t from, std::int64_t to);
  RowSourcePtr registration_history(const CatalogSnapshot& snapshot, ObjectId owner, Int128 since_nanos);
  // Counts the values that a sequence has given. Whoever raises it calls `store_sequences` before any of them is seen.
  std::shared_ptr<std::atomic<std::int64_t>> sequence_counter(const CatalogObject& sequence);
  void store_sequences();
  const DataDirectory& directory() const { return directory_; }
  const StageStores& stores() const { return stores_; }
  IcebergTables& iceberg() const { return *iceberg_; }
  // Null unless a server runs one. It is set before statements run, and unset after.
  AutoRefresher* auto_refresher() const { return auto_refresher_; }
  void set_auto_refresher(AutoRefresher* refresher) { auto_refresher_ = refresher; }
  // Likewise.
  TaskRunner* task_runner() const { return task_runner_; }
  void set_task_runner(TaskRunner* runner) { task_runner_ = runner; }
  PipeFaults& pipe_faults() const { return *pipe_faults_; }
  // Signalled when a snapshot is published. Those who wait for it may signal it too.
  EventCount& commits() { return commits_; }

 private:
  friend class CatalogTransaction;

  void create();
  void load();
  void drop_orphan_tables();
  void fold_journal();
  void forget_statistics(ObjectId table);

  DataDirectory& directory_;
  const StageStores& stores_;
  Engine& engine_;
  std::unique_ptr<IcebergTables> iceberg_;
  AutoRefresher* auto_refresher_ = nullptr;
  TaskRunner* task_runner_ = nullptr;
  std::unique_ptr<PipeFaults> pipe_faults_;
  EventCount commits_;

  mutable std::mutex snapshot_mutex_;
  SnapshotPtr snapshot_;

  std::mutex sequence_mutex_;
  std::map<ObjectId, std::shared_ptr<std::atomic<std::int64_t>>> sequence_counters_;

  std::mutex statistics_mutex_;
  std::map<ObjectId, std::shared_ptr<FileStatistics>> statistics_;

  std::mutex writer_mutex_;
  CatalogTables writer_;
  bool has_journal_ = false;

  std::mutex reader_mutex_;
  CatalogTables reader_;
  std::map<ObjectId, std::pair<std::int64_t, FileSetPtr>> loaded_files_;  // with their versions
};

// All of its changes are stored and published by `commit`, or none is.
class CatalogTransaction {
 public:
  explicit CatalogTransaction(Catalog& catalog);
  CatalogTransaction(const CatalogTransaction&) = delete;
  CatalogTransaction& operator=(const CatalogTransaction&) = delete;
  ~CatalogTransaction();

  // With this transaction's changes so far.
  const CatalogSnapshot& snapshot() const { return draft_; }

  // Gives the object its id and time. Its name must be free.
  ObjectPtr create(CatalogObject object);
  void update(CatalogObject object);
  // With all that it contains, its registered files, and the files of an internal stage. What a dropped role owned
  // passes to `heir`, unless it is temporary. A managed Iceberg table becomes a dropped table.
  void drop(ObjectId id, ObjectId heir = kAccountAdminId);
  void register_files(ObjectId owner, const RegistryChange& change);
  void forget_files(ObjectId owner);
  void set_account_parameter(const std::string& name, const std::optional<std::string>& value);
  // For statements on ordinary tables that must commit with these changes.
  CatalogTables& tables() { return tables_; }
  void commit();
  // Instead of any other change and of `commit`, for updates that must land with another connection's transaction.
  // `commit_other` runs the statement on that connection, with these rows, and commits there.
  void commit_updates_with(const std::vector<CatalogObject>& updates,
                           const std::function<void(const std::string& sql, RowSourcePtr rows)>& commit_other);

 private:
  void store(const ObjectPtr& object);
  void set_aside(CatalogObject table);
  void discard_mirror(const CatalogObject& object);
  void publish();
  void forget_grantee(ObjectId grantee, ObjectId heir);

  Catalog& catalog_;
  std::scoped_lock<std::mutex> lock_;
  CatalogTables& tables_;
  CatalogSnapshot draft_;
  std::vector<ObjectId> dropped_;
  std::vector<ObjectId> forgotten_;
  bool is_open_ = true;
};

}  // namespace tarn
