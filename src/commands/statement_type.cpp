#include "commands/statement_type.h"

#include <algorithm>

#include "base/overloaded.h"
#include "base/text.h"

namespace tarn {
namespace {

using enum StatementClass;

template <class Node, class... Nodes>
concept OneOf = (std::same_as<Node, Nodes> || ...);

StatementType on_object(StatementClass kind, std::string_view verb, ObjectKind object) {
  return {kind, std::string(verb) + "_" + kind_token(object)};
}

StatementType step_of(const ast::Transaction& statement) {
  constexpr std::array<const char*, 3> kNames = {"BEGIN_TRANSACTION", "COMMIT", "ROLLBACK"};
  return {Transaction, kNames.at(static_cast<std::size_t>(statement.step))};
}

}  // namespace

StatementType type_of(const ast::Statement& statement) {
  using Type = StatementType;
  return std::visit(
      Overloaded{
          [](const ast::RunQuery&) { return Type{Query, "SELECT"}; },
          [](const ast::Explain&) { return Type{Query, "EXPLAIN"}; },
          [](const ast::Insert&) { return Type{Insert, "INSERT"}; },
          [](const ast::Update&) { return Type{Update, "UPDATE"}; },
          [](const ast::Delete&) { return Type{Delete, "DELETE"}; },
          [](const ast::Merge&) { return Type{Merge, "MERGE"}; },
          [](const ast::Truncate&) { return Type{Truncate, "TRUNCATE_TABLE"}; },
          [](const ast::CopyToTable&) { return Type{Load, "COPY"}; },
          [](const ast::CopyToStage&) { return Type{Unload, "UNLOAD"}; },
          [](const ast::CopyFiles&) { return Type{Unload, "COPY_FILES"}; },
          [](const ast::CreateTable& table) {
            return Type{Definition, table.query ? "CREATE_TABLE_AS_SELECT" : "CREATE_TABLE"};
          },
          [](const OneOf<ast::CreateObject, ast::CreateView, ast::CreateExternalTable, ast::CreateFunction,
                         ast::CreateStream, ast::CreateTask, ast::CreatePipe, ast::MountShare> auto& create) {
            return on_object(Definition, "CREATE", create.head.kind);
          },
          [](const ast::Undrop&) { return Type{Definition, "RESTORE"}; },
          [](const ast::Drop&) { return Type{Definition, "DROP"}; },
          [](const ast::Rename& rename) { return on_object(Definition, "RENAME", rename.target.kind); },
          [](const OneOf<ast::SetOptions, ast::UnsetOptions, ast::SwitchWarehouse, ast::AddColumns, ast::RenameColumn,
                         ast::DropColumns, ast::AlterColumns, ast::SwapTables, ast::ChangePartitioning,
                         ast::UpgradeIcebergTable, ast::MaintainIcebergTable, ast::ChangeVersionTag,
                         ast::ChangeVolumeLocation, ast::ChangeCatalogLink, ast::AlterTask, ast::ChangeShareAccounts,
                         ast::RotateRecipientToken> auto& alter) {
            return on_object(Definition, "ALTER", alter.target.kind);
          },
          [](const OneOf<ast::Refresh, ast::ChangeFiles, ast::AddPartition, ast::DropPartition, ast::RefreshPipe> auto&
                 alter) { return on_object(Registration, "ALTER", alter.target.kind); },
          [](const ast::SetParameters& set) {
            return Type{StatementClass::Session, set.account ? "ALTER_ACCOUNT" : "ALTER_SESSION"};
          },
          [](const ast::SetVariables& set) { return Type{StatementClass::Session, set.values ? "SET" : "UNSET"}; },
          [](const OneOf<ast::GrantPrivileges, ast::GrantRoles> auto& grant) {
            return Type{Definition, grant.revoke ? "REVOKE" : "GRANT"};
          },
          [](const ast::ChangeToken&) { return Type{Definition, "ALTER_USER"}; },
          [](const OneOf<ast::Use, ast::UseSecondaryRoles> auto&) { return Type{Use, "USE"}; },
          [](const OneOf<ast::ShowObjects, ast::ShowRelations, ast::ShowColumns, ast::ShowParameters,
                         ast::ShowVariables, ast::ShowGrants, ast::ShowTokens> auto&) { return Type{Show, "SHOW"}; },
          [](const OneOf<ast::Describe, ast::DescribeResult> auto&) { return Type{Describe, "DESCRIBE"}; },
          [](const ast::Transaction& step) { return step_of(step); },
          [](const ast::CallProcedure&) { return Type{Call, "CALL"}; },
          [](const OneOf<ast::RunBlock, ast::ExecuteImmediate, ast::ExecuteFile> auto&) {
            return Type{Call, "EXECUTE_IMMEDIATE"};
          },
          [](const ast::ExecuteTask&) { return Type{Registration, "EXECUTE_TASK"}; },
          [](const ast::List&) { return Type{List, "LIST_FILES"}; },
          [](const ast::Get&) { return Type{Get, "GET_FILES"}; },
          [](const ast::Put&) { return Type{Put, "PUT_FILES"}; },
          [](const ast::Remove&) { return Type{Remove, "REMOVE_FILES"}; },
      },
      statement);
}

}  // namespace tarn
