#include "catalog/privileges.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"

namespace tarn {
namespace {

using enum Privilege;

constexpr auto kNames = std::to_array<std::pair<Privilege, std::string_view>>({
    {Ownership, "OWNERSHIP"},
    {Usage, "USAGE"},
    {Read, "READ"},
    {Write, "WRITE"},
    {Select, "SELECT"},
    {Insert, "INSERT"},
    {Update, "UPDATE"},
    {Delete, "DELETE"},
    {Truncate, "TRUNCATE"},
    {References, "REFERENCES"},
    {Modify, "MODIFY"},
    {Monitor, "MONITOR"},
    {Operate, "OPERATE"},
    {ManageGrants, "MANAGE GRANTS"},
    {MonitorUsage, "MONITOR USAGE"},
    {ManageTokens, "MODIFY PROGRAMMATIC AUTHENTICATION METHODS"},
    {CreateDatabase, "CREATE DATABASE"},
    {CreateWarehouse, "CREATE WAREHOUSE"},
    {CreateUser, "CREATE USER"},
    {CreateRole, "CREATE ROLE"},
    {CreateSchema, "CREATE SCHEMA"},
    {CreateDatabaseRole, "CREATE DATABASE ROLE"},
    {CreateTable, "CREATE TABLE"},
    {CreateView, "CREATE VIEW"},
    {CreateExternalTable, "CREATE EXTERNAL TABLE"},
    {CreateFileFormat, "CREATE FILE FORMAT"},
    {CreateStage, "CREATE STAGE"},
    {CreateSequence, "CREATE SEQUENCE"},
    {CreateFunction, "CREATE FUNCTION"},
    {CreateIntegration, "CREATE INTEGRATION"},
    {CreateExternalVolume, "CREATE EXTERNAL VOLUME"},
    {CreateShare, "CREATE SHARE"},
    {ImportShare, "IMPORT SHARE"},
    {ReferenceUsage, "REFERENCE_USAGE"},
    {ImportedPrivileges, "IMPORTED PRIVILEGES"},
    {ExecuteTask, "EXECUTE TASK"},
    {ExecuteManagedTask, "EXECUTE MANAGED TASK"},
    {MonitorExecution, "MONITOR EXECUTION"},
    {CreateIcebergTable, "CREATE ICEBERG TABLE"},
    {CreateDynamicTable, "CREATE DYNAMIC TABLE"},
    {CreateMaterializedView, "CREATE MATERIALIZED VIEW"},
    {CreateProcedure, "CREATE PROCEDURE"},
    {CreateStream, "CREATE STREAM"},
    {CreateTask, "CREATE TASK"},
    {CreatePipe, "CREATE PIPE"},
});

constexpr std::array kOnAccount{CreateDatabase, CreateWarehouse,    CreateUser,           CreateRole,  ManageGrants,
                                MonitorUsage,   CreateIntegration,  CreateExternalVolume, CreateShare, ImportShare,
                                ExecuteTask,    ExecuteManagedTask, MonitorExecution};
constexpr std::array kOnDatabase{Usage, Modify, Monitor, CreateSchema, CreateDatabaseRole};
constexpr std::array kOnSchema{Usage,
                               Modify,
                               Monitor,
                               CreateTable,
                               CreateView,
                               CreateExternalTable,
                               CreateFileFormat,
                               CreateStage,
                               CreateSequence,
                               CreateFunction,
                               CreateIcebergTable,
                               CreateDynamicTable,
                               CreateMaterializedView,
                               CreateProcedure,
                               CreateStream,
                               CreateTask,
                               CreatePipe};
constexpr std::array kOnWarehouse{Usage, Modify, Monitor, Operate};
constexpr std::array kOnTable{Select, Insert, Update, Delete, Truncate, References};
constexpr std::array kOnReadOnlyTable{Select, References};
constexpr std::array kOnStage{Usage, Read, Write};
constexpr std::array kOnUser{Monitor, ManageTokens};
constexpr std::array kSelectAlone{Select};
constexpr std::array kOnTaskOrPipe{Monitor, Operate};
constexpr std::array kUsageAlone{Usage};

}  // namespace

std::string_view privilege_name(Privilege privilege) {
  return std::ranges::find(kNames, privilege, &decltype(kNames)::value_type::first)->second;
}

std::optional<Privilege> privilege_named(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name, &decltype(kNames)::value_type::second);
  return found != kNames.end() ? std::optional(found->first) : std::nullopt;
}

std::span<const Privilege> privileges_on(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::Account: return kOnAccount;
    case ObjectKind::Database: return kOnDatabase;
    case ObjectKind::Schema: return kOnSchema;
    case ObjectKind::Warehouse: return kOnWarehouse;
    case ObjectKind::Table:
    case ObjectKind::IcebergTable: return kOnTable;
    case ObjectKind::View:
    case ObjectKind::MaterializedView:
    case ObjectKind::ExternalTable: return kOnReadOnlyTable;
    case ObjectKind::Stage: return kOnStage;
    case ObjectKind::User: return kOnUser;
    case ObjectKind::Share:
    case ObjectKind::Stream: return kSelectAlone;
    case ObjectKind::Task:
    case ObjectKind::Pipe: return kOnTaskOrPipe;
    case ObjectKind::FileFormat:
    case ObjectKind::Sequence:
    case ObjectKind::Function:
    case ObjectKind::Procedure:
    case ObjectKind::ExternalVolume:
    case ObjectKind::CatalogIntegration:
    case ObjectKind::Provider:
    case ObjectKind::Integration: return kUsageAlone;
    case ObjectKind::Recipient:
    case ObjectKind::IcebergMirror:
    case ObjectKind::DroppedTable:
    case ObjectKind::Role:
    case ObjectKind::DatabaseRole: return {};
  }
  std::unreachable();
}

Privilege privilege_to_create(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::Database: return CreateDatabase;
    case ObjectKind::Schema: return CreateSchema;
    case ObjectKind::Warehouse: return CreateWarehouse;
    case ObjectKind::Table: return CreateTable;
    case ObjectKind::View: return CreateView;
    case ObjectKind::MaterializedView: return CreateMaterializedView;
    case ObjectKind::ExternalTable: return CreateExternalTable;
    case ObjectKind::Stage: return CreateStage;
    case ObjectKind::User: return CreateUser;
    case ObjectKind::FileFormat: return CreateFileFormat;
    case ObjectKind::Sequence: return CreateSequence;
    case ObjectKind::Function: return CreateFunction;
    case ObjectKind::Procedure: return CreateProcedure;
    case ObjectKind::Stream: return CreateStream;
    case ObjectKind::Task: return CreateTask;
    case ObjectKind::Pipe: return CreatePipe;
    case ObjectKind::Role: return CreateRole;
    case ObjectKind::DatabaseRole: return CreateDatabaseRole;
    case ObjectKind::CatalogIntegration:
    case ObjectKind::Integration: return CreateIntegration;
    case ObjectKind::DroppedTable:
    case ObjectKind::IcebergMirror:
    case ObjectKind::IcebergTable: return CreateIcebergTable;
    case ObjectKind::Recipient:
    case ObjectKind::Share: return CreateShare;
    case ObjectKind::Provider: return ImportShare;
    case ObjectKind::ExternalVolume: return CreateExternalVolume;
    case ObjectKind::Account: throw errors::unsupported("CREATE ACCOUNT");
  }
  std::unreachable();
}

}  // namespace tarn
