// The kinds of object that statements name and the catalog keeps.
#pragma once

#include <cstdint>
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
};

// Those that have arguments, and may share a name.
constexpr bool is_routine(ObjectKind kind) { return kind == ObjectKind::Function || kind == ObjectKind::Procedure; }

// As messages spell it: "File format".
std::string_view kind_name(ObjectKind kind);

}  // namespace tarn
