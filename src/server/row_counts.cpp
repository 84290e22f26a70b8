#include "server/row_counts.h"

#include "commands/row_counts.h"

namespace tarn::server {

void write_row_counts(JsonWriter& json, const StatementResult& result) {
  const StatementClass kind = result.type.kind;
  if (kind < StatementClass::Insert || kind > StatementClass::Merge || result.rows->row_count() != 1) return;
  const RowCounts counts = row_counts_of(result).value();
  json.key("stats").object([&] {
    json.member("numRowsInserted", counts.inserted).member("numRowsUpdated", counts.updated);
    json.member("numRowsDeleted", counts.deleted).member("numDmlDuplicates", counts.multi_joined);
  });
}

}  // namespace tarn::server
