#include "plan/received_columns.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "formats/delta/schema.h"
#include "sql/parser.h"

namespace tarn::plan {

Identifier received_name(const std::string& name, const std::vector<std::string>& all_names) {
  const Identifier folded = Identifier::unquoted(name);
  const auto is_alike = [&](const std::string& other) { return equals_ignoring_case(other, name); };
  return !folded.sql().starts_with('"') && std::ranges::count_if(all_names, is_alike) == 1 ? folded
                                                                                           : Identifier::quoted(name);
}

std::vector<TableColumn> received_columns(const ReceivedTable& table) {
  const delta::Schema schema(table.metadata);
  const auto names = schema.fields | std::views::transform(&delta::Field::name) | std::ranges::to<std::vector>();
  std::vector<TableColumn> columns;
  for (const delta::Field& field : schema.fields) {
    const std::string& sql_type = table.sql_types.at(columns.size());
    columns.push_back({.name = sql_type.empty() ? received_name(field.name, names) : Identifier::quoted(field.name),
                       .type = sql_type.empty() ? field.type : parse_type(sql_type).type,
                       .comment = field.comment,
                       .number = std::ssize(columns)});
  }
  return columns;
}

}  // namespace tarn::plan
