// One statement as it runs, and the function that runs each kind. Those of a family share a file.
#pragma once

#include <stop_token>

#include "commands/file_transfer.h"
#include "commands/history.h"
#include "commands/lake.h"
#include "plan/bind.h"
#include "sql/session_context.h"

namespace tarn {

// Parameters that have been set, by name, in canonical text.
using ParameterValues = std::map<std::string, std::string>;

// What statements such as USE and SET change.
struct SessionValues {
  plan::Principal principal;
  plan::Location location;
  std::optional<ObjectId> warehouse;
  ParameterValues parameters;
  Variables variables;

  bool operator==(const SessionValues&) const = default;
};

// What one statement at a time runs on. A session has several while its statements run side by side.
struct SessionState : SessionValues {
  Lake& lake;
  SessionId id = 0;
  std::optional<ObjectId> only_role;      // set by a restricted access token
  std::optional<std::string> server_url;  // set for a remote client
  History* history = nullptr;             // never null; a procedure with its owner's rights has its own
  std::unique_ptr<Connection> connection;
  Activity activity;
  // Declared: nothing is written yet, so each statement still sees the latest commits.
  // Lost: an error made the engine undo the transaction, and only ROLLBACK can end it.
  enum class Transaction : std::uint8_t { None, Declared, Open, Lost } transaction = Transaction::None;
  std::uint64_t opened_at = 0;            // by the clock of the table locks
  std::map<ObjectId, ObjectPtr> written;  // the open transaction's tables, as they were defined then
  plan::IcebergChanges iceberg_changes;
  SnapshotPtr began_at;
  std::set<ObjectId> unlogged;  // of `written`: those whose changes did not all go to a log
  plan::StreamReads consumed;
  plan::StreamReads reading;                        // what the running statement will consume if it succeeds
  std::vector<std::function<void()>> after_commit;  // forgotten on a rollback

  // For the statements that run within another.
  std::stop_source stop;  // of the outermost
  int call_depth = 0;
  bool is_callers_transaction = false;      // it was open when the running procedure was called
  std::vector<ast::StageRef> open_scripts;  // of EXECUTE IMMEDIATE FROM
  plan::TaskContext* task = nullptr;
};

struct Command {
  SessionState& session;
  plan::Environment environment;
  std::string_view sql;
  std::vector<std::string> warnings;
  std::optional<FileTransfer> transfer;
  bool is_secret = false;  // its result may hold a secret that a statement within it gave
  bool consumes_streams = false;

  Catalog& catalog() const { return environment.catalog; }
  const CatalogSnapshot& snapshot() const { return *environment.snapshot; }
  const plan::Rights& rights() const { return *environment.rights; }
  const Settings& settings() const { return *environment.settings; }
};

// queries.cpp
RowSourcePtr run(Command& command, const ast::RunQuery& statement);
RowSourcePtr run(Command& command, const ast::Explain& statement);
// Binds with `bind`, again if automatic refreshes change the lists of files that it reads. A statement that consumes
// streams waits here for its turn at each.
plan::QueryPtr bind_current(Command& command, const std::function<plan::QueryPtr()>& bind);
plan::QueryPtr bind_current(Command& command, const ast::Query& query);
std::vector<ColumnInfo> result_columns_of(const plan::Query& query);
// Hands `execute` the query's program. If that fails on a bad value in a file, it is called once more, with a program
// that fails only where the value is used.
void run_program(Command& command, const plan::Query& query,
                 const std::function<void(const Program&, ScanLog&)>& execute);
RowSourcePtr run_query(Command& command, const plan::Query& query);
// For a query that Tarn made itself, which reads no files.
RowSourcePtr run_plan(SessionState& session, const plan::Query& query, const Settings& settings);

// objects.cpp
RowSourcePtr run(Command& command, const ast::CreateObject& statement);
RowSourcePtr run(Command& command, const ast::Drop& statement);
RowSourcePtr run(Command& command, const ast::Rename& statement);
RowSourcePtr run(Command& command, const ast::SetOptions& statement);
RowSourcePtr run(Command& command, const ast::UnsetOptions& statement);

// current_objects.cpp
RowSourcePtr run(Command& command, const ast::Use& statement);
RowSourcePtr run(Command& command, const ast::UseSecondaryRoles& statement);

// grants.cpp, role_grants.cpp, show_grants.cpp
RowSourcePtr run(Command& command, const ast::GrantPrivileges& statement);
RowSourcePtr run(Command& command, const ast::GrantRoles& statement);
RowSourcePtr run(Command& command, const ast::ShowGrants& statement);

// access_tokens.cpp
RowSourcePtr run(Command& command, const ast::ChangeToken& statement);
RowSourcePtr run(Command& command, const ast::ShowTokens& statement);

// views.cpp, warehouses.cpp
RowSourcePtr run(Command& command, const ast::CreateView& statement);
RowSourcePtr run(Command& command, const ast::SwitchWarehouse& statement);

// external_tables.cpp
RowSourcePtr run(Command& command, const ast::CreateExternalTable& statement);
RowSourcePtr run(Command& command, const ast::AddColumns& statement);
RowSourcePtr run(Command& command, const ast::RenameColumn& statement);
RowSourcePtr run(Command& command, const ast::DropColumns& statement);

// refresh.cpp
RowSourcePtr run(Command& command, const ast::Refresh& statement);
RowSourcePtr run(Command& command, const ast::ChangeFiles& statement);
RowSourcePtr run(Command& command, const ast::AddPartition& statement);
RowSourcePtr run(Command& command, const ast::DropPartition& statement);

// staged_files.cpp
RowSourcePtr run(Command& command, const ast::Put& statement);
RowSourcePtr run(Command& command, const ast::Get& statement);
RowSourcePtr run(Command& command, const ast::List& statement);
RowSourcePtr run(Command& command, const ast::Remove& statement);

// tables.cpp
RowSourcePtr run(Command& command, const ast::CreateTable& statement);
RowSourcePtr run(Command& command, const ast::AlterColumns& statement);
RowSourcePtr run(Command& command, const ast::SwapTables& statement);

// iceberg/
RowSourcePtr run(Command& command, const ast::Undrop& statement);
RowSourcePtr run(Command& command, const ast::ChangePartitioning& statement);
RowSourcePtr run(Command& command, const ast::UpgradeIcebergTable& statement);
RowSourcePtr run(Command& command, const ast::MaintainIcebergTable& statement);
RowSourcePtr run(Command& command, const ast::ChangeVersionTag& statement);
RowSourcePtr run(Command& command, const ast::ChangeVolumeLocation& statement);
RowSourcePtr run(Command& command, const ast::ChangeCatalogLink& statement);

// row_changes.cpp
RowSourcePtr run(Command& command, const ast::Insert& statement);
RowSourcePtr run(Command& command, const ast::Update& statement);
RowSourcePtr run(Command& command, const ast::Delete& statement);
RowSourcePtr run(Command& command, const ast::Merge& statement);
RowSourcePtr run(Command& command, const ast::Truncate& statement);

// transactions.cpp
RowSourcePtr run(Command& command, const ast::Transaction& statement);

// load.cpp, unload.cpp, copy_files.cpp
RowSourcePtr run(Command& command, const ast::CopyToTable& statement);
RowSourcePtr run(Command& command, const ast::CopyToStage& statement);
RowSourcePtr run(Command& command, const ast::CopyFiles& statement);

// parameters.cpp
RowSourcePtr run(Command& command, const ast::SetParameters& statement);
RowSourcePtr run(Command& command, const ast::ShowParameters& statement);

// variables.cpp
RowSourcePtr run(Command& command, const ast::SetVariables& statement);
RowSourcePtr run(Command& command, const ast::ShowVariables& statement);

// functions.cpp
RowSourcePtr run(Command& command, const ast::CreateFunction& statement);

// pipelines/
RowSourcePtr run(Command& command, const ast::CreateStream& statement);
RowSourcePtr run(Command& command, const ast::CreateTask& statement);
RowSourcePtr run(Command& command, const ast::AlterTask& statement);
RowSourcePtr run(Command& command, const ast::ExecuteTask& statement);
RowSourcePtr run(Command& command, const ast::CreatePipe& statement);
RowSourcePtr run(Command& command, const ast::RefreshPipe& statement);

// sharing/
RowSourcePtr run(Command& command, const ast::MountShare& statement);
RowSourcePtr run(Command& command, const ast::ChangeShareAccounts& statement);
RowSourcePtr run(Command& command, const ast::RotateRecipientToken& statement);
// scripting/
RowSourcePtr run(Command& command, const ast::CallProcedure& statement);
RowSourcePtr run(Command& command, const ast::RunBlock& statement);
RowSourcePtr run(Command& command, const ast::ExecuteImmediate& statement);
RowSourcePtr run(Command& command, const ast::ExecuteFile& statement);

// show.cpp, show_columns.cpp, describe.cpp
RowSourcePtr run(Command& command, const ast::ShowRelations& statement);
RowSourcePtr run(Command& command, const ast::ShowColumns& statement);
RowSourcePtr run(Command& command, const ast::ShowObjects& statement);
RowSourcePtr run(Command& command, const ast::Describe& statement);
RowSourcePtr run(Command& command, const ast::DescribeResult& statement);

}  // namespace tarn
