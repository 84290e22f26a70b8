// GENERATE_COLUMN_DESCRIPTION: INFER_SCHEMA's rows as the column list of a CREATE statement.
#include <fmt/format.h>

#include "base/text.h"
#include "iceberg/json.h"
#include "plan/column_descriptions.h"
#include "plan/functions/families.h"
#include "plan/proposal/table_proposal.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace tarn::plan {
namespace {

enum class Target : std::uint8_t { Table, ExternalTable, View };

Target target_named(std::string_view kind) {
  if (equals_ignoring_case(kind, "table")) return Target::Table;
  if (equals_ignoring_case(kind, "external_table")) return Target::ExternalTable;
  if (equals_ignoring_case(kind, "view")) return Target::View;
  throw SqlError(
      errors::kInvalidArgument,
      fmt::format("GENERATE_COLUMN_DESCRIPTION describes a 'table', an 'external_table' or a 'view', not '{}'.",
                  abbreviate(kind)));
}

// The format is not known here, but INFER_SCHEMA casts a bare $n only for CSV.
std::string external_expression(const ColumnDescription& column, bool strict) {
  const ast::ExprPtr expr = parse_column_expression(column);
  const auto* cast = std::get_if<ast::Cast>(&expr->node);
  const bool is_csv_field = cast != nullptr && std::holds_alternative<ast::PositionRef>(cast->operand->node);
  return is_csv_field && !strict ? print_expression(*with_fields_from_value(expr)) : column.expression;
}

std::string describe(const ColumnDescription& column, Target target, bool strict) {
  std::string name = enclose(column.name, '"');
  if (target == Target::View) return name;
  if (target == Target::Table) return fmt::format("{} {}{}", name, column.type, column.nullable ? "" : " NOT NULL");
  return fmt::format("{} {} AS ({})", name, column.type, external_expression(column, strict));
}

ExprPtr bind_column_description(FunctionCall& call) {
  return call.per_row(SqlType::text(), [strict = call.settings().strict](VariantView array, std::string_view kind) {
    const Target target = target_named(kind);
    std::vector<ColumnDescription> columns = read_column_descriptions(array);
    if (target == Target::ExternalTable && !strict) rename_value_column(columns);
    std::vector<std::string> entries;
    entries.reserve(columns.size());
    for (const ColumnDescription& column : columns) entries.push_back(describe(column, target, strict));
    return join(entries, ",\n");
  });
}

std::string proposal_json(const TableProposal& proposal) {
  using iceberg::Json;
  Json columns = Json::array();
  for (const ProposedColumn& column : proposal.columns)
    columns.push_back({{"name", column.name}, {"type", column.type.sql()}, {"partition", column.is_partition}});
  Json rows = Json::array();
  for (const auto& row : proposal.rows) {
    Json& cells = rows.emplace_back(Json::array());
    for (const std::optional<std::string>& cell : row) cells.push_back(cell ? Json(*cell) : Json());
  }
  return iceberg::print_document({{"kind", proposal.kind},
                                  {"format", proposal.format},
                                  {"doubts", replace_invalid_utf8(join(proposal.doubts, " "))},
                                  {"columns", columns},
                                  {"rows", rows},
                                  {"statements", proposal.statements}});
}

ExprPtr bind_table_proposal(FunctionCall& call) {
  const std::string& location = call.constant_text(0);
  const std::string name = call.has(1) ? call.constant_text(1) : "";
  try {
    const TableProposal proposal = propose_table(
        parse_stage_ref(location), name.empty() ? ObjectName() : parse_object_name(name), call.environment);
    return constant(SqlType::text(SqlType::kMaxTextLength), Value::of_bytes(proposal_json(proposal)));
  } catch (const SqlError& error) {
    throw error.without_span();
  }
}

}  // namespace

void add_schema_functions(FunctionRegistry& functions) {
  functions.add({.names = {"GENERATE_COLUMN_DESCRIPTION"},
                 .arguments = {Arg::Array, Arg::Text},
                 .bind = bind_column_description});
  functions.add({.names = {"SYSTEM$PROPOSE_TABLE"},
                 .arguments = {Arg::Stage, Arg::Text},
                 .optional = 1,
                 .bind = bind_table_proposal});
}

}  // namespace tarn::plan
