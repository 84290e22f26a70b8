#include "base/object_kind.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace tarn {

std::string_view kind_name(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::Database: return "Database";
    case ObjectKind::Schema: return "Schema";
    case ObjectKind::Warehouse: return "Warehouse";
    case ObjectKind::Table: return "Table";
    case ObjectKind::View: return "View";
    case ObjectKind::ExternalTable: return "External table";
    case ObjectKind::FileFormat: return "File format";
    case ObjectKind::Stage: return "Stage";
    case ObjectKind::Sequence: return "Sequence";
    case ObjectKind::Function: return "Function";
    case ObjectKind::Procedure: return "Procedure";
    case ObjectKind::Account: return "Account";
    case ObjectKind::User: return "User";
    case ObjectKind::Role: return "Role";
    case ObjectKind::DatabaseRole: return "Database role";
    case ObjectKind::Integration: return "Integration";
    case ObjectKind::IcebergTable: return "Iceberg table";
    case ObjectKind::ExternalVolume: return "External volume";
    case ObjectKind::CatalogIntegration: return "Catalog integration";
    case ObjectKind::DroppedTable: return "Dropped table";
    case ObjectKind::Stream: return "Stream";
    case ObjectKind::Task: return "Task";
    case ObjectKind::Pipe: return "Pipe";
    case ObjectKind::MaterializedView: return "Materialized view";
    case ObjectKind::Share: return "Share";
    case ObjectKind::Recipient: return "Recipient";
    case ObjectKind::Provider: return "Provider";
    case ObjectKind::IcebergMirror: return "Iceberg mirror";
  }
  std::unreachable();
}

std::string kind_token(ObjectKind kind) {
  std::string token = ascii_upper(kind_name(kind));
  std::ranges::replace(token, ' ', '_');
  return token;
}

}  // namespace tarn
