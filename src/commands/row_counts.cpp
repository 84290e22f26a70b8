#include "commands/row_counts.h"

namespace tarn {

std::optional<RowCounts> row_counts_of(const StatementResult& result) {
  const StatementClass kind = result.type.kind;
  if (kind < StatementClass::Insert || kind > StatementClass::Unload || kind == StatementClass::Truncate)
    return std::nullopt;
  static constexpr std::pair<std::string_view, std::int64_t RowCounts::*> kColumns[] = {
      {"number of rows inserted", &RowCounts::inserted},
      {"number of rows updated", &RowCounts::updated},
      {"number of rows deleted", &RowCounts::deleted},
      {"number of multi-joined rows updated", &RowCounts::multi_joined},
      {"rows_loaded", &RowCounts::inserted},
      {"rows_unloaded", &RowCounts::inserted},
  };
  RowCounts counts;
  const std::vector<ColumnInfo>& columns = result.rows->columns();
  result.rows->for_each_batch([&](std::span<const ColumnView> cells, std::size_t rows) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      for (const auto& [name, member] : kColumns) {
        if (!columns[i].name.starts_with(name) || !columns[i].type.is(TypeId::Number)) continue;
        for (std::size_t row = 0; row < rows; ++row)
          counts.*member += cells[i].is_null(row) ? 0 : static_cast<std::int64_t>(cells[i].integer(row));
      }
    }
  });
  return counts;
}

}  // namespace tarn
