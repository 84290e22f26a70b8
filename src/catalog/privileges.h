// What may be granted on each kind of object.
#pragma once

#include <optional>
#include <span>

#include "base/object_kind.h"

namespace tarn {

// They are stored by name, so the order may change.
enum class Privilege : std::uint8_t {
  Ownership,
  Usage,  // on a role, it is being granted the role
  Read,
  Write,
  Select,
  Insert,
  Update,
  Delete,
  Truncate,
  References,
  Modify,
  Monitor,
  Operate,
  ManageGrants,
  MonitorUsage,
  ManageTokens,
  CreateDatabase,
  CreateWarehouse,
  CreateUser,
  CreateRole,
  CreateSchema,
  CreateDatabaseRole,
  CreateTable,
  CreateView,
  CreateExternalTable,
  CreateFileFormat,
  CreateStage,
  CreateSequence,
  CreateFunction,
  CreateProcedure,
  CreateIntegration,
  CreateExternalVolume,
  CreateIcebergTable,
  CreateStream,
  CreateTask,
  CreatePipe,
  ExecuteTask,
  ExecuteManagedTask,
  MonitorExecution,
  CreateMaterializedView,
  CreateShare,
  ImportShare,
  ReferenceUsage,      // on a database, for a share whose views read it
  ImportedPrivileges,  // on a database from a share
  CreateDynamicTable,  // Tarn has no such tables
};

// As SQL spells it: "CREATE FILE FORMAT".
std::string_view privilege_name(Privilege privilege);
std::optional<Privilege> privilege_named(std::string_view name);
// Without OWNERSHIP.
std::span<const Privilege> privileges_on(ObjectKind kind);
// Held on the object that is to contain it.
Privilege privilege_to_create(ObjectKind kind);

}  // namespace tarn
