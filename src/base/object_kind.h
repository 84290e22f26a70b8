// The kinds of object that statements name and the catalog keeps.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tarn {

enum class ObjectKind : std::uint8_t {
  Database,
  Schema,
  Warehouse,
  Table,
  View,
  ExternalTable,
  FileFormat,
  Stage,
  Sequence,
  Function,
  Account,
  User,
  Role,
  DatabaseRole,
  Integration,
  Procedure,
  IcebergTable,
  ExternalVolume,
  CatalogIntegration,
  DroppedTable,
  Stream,
  Task,
  Pipe,
  MaterializedView,
  Share,
  Recipient,
  Provider,
  IcebergMirror,
};

constexpr bool is_view(ObjectKind kind) { return kind == ObjectKind::View || kind == ObjectKind::MaterializedView; }

// Those that have arguments, and may share a name.
constexpr bool is_routine(ObjectKind kind) { return kind == ObjectKind::Function || kind == ObjectKind::Procedure; }

// Those with a TableDefinition: they have columns of their own, and may take rows.
constexpr bool holds_rows(ObjectKind kind) { return kind == ObjectKind::Table || kind == ObjectKind::IcebergTable; }

// As messages spell it: "File format".
std::string_view kind_name(ObjectKind kind);
// As in EXTERNAL_TABLE.
std::string kind_token(ObjectKind kind);

}  // namespace tarn
