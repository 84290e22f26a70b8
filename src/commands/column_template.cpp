#include "commands/column_template.h"

#include <fmt/format.h>

#include "plan/column_descriptions.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace tarn {
namespace {

std::vector<plan::ColumnDescription> run_template(Command& command, const ast::Query& query) {
  const RowSourcePtr result = run_query(command, *bind_current(command, query));
  const bool is_one_value =
      result->row_count() == 1 && result->columns().size() == 1 && result->columns()[0].type.is_semi_structured();
  const Value value = is_one_value ? result->rows()[0][0] : Value();
  const VariantView array = value.is_null() ? VariantView() : VariantView(value.as_bytes());
  if (array.tag() != VariantTag::Array) {
    throw SqlError(errors::kInvalidArgument,
                   "The query of USING TEMPLATE must give one array, such as ARRAY_AGG(OBJECT_CONSTRUCT(*)) over "
                   "INFER_SCHEMA.");
  }
  if (array.size() == 0) {
    throw SqlError(errors::kInvalidArgument,
                   "The query of USING TEMPLATE describes no columns. Check that its LOCATION holds files.");
  }
  return plan::read_column_descriptions(array);
}

ast::TypeName type_of(const plan::ColumnDescription& column) {
  try {
    return parse_type(column.type);
  } catch (const SqlError& error) {
    throw plan::in_description(column, error);
  }
}

void add_expression(ast::ColumnDefinition& column, const plan::ColumnDescription& description, FileType format) {
  column.expression = plan::parse_column_expression(description);
  column.expression_source = description.expression;
  if (format != FileType::Csv) return;
  column.expression = plan::with_fields_from_value(column.expression);
  column.expression_source = print_expression(*column.expression);
}

}  // namespace

std::vector<ast::ColumnDefinition> columns_from_template(Command& command, const ast::QueryPtr& query,
                                                         const std::optional<FormatSpec>& external_format) {
  std::vector<plan::ColumnDescription> descriptions = run_template(command, *query);
  if (const auto renamed = external_format ? plan::rename_value_column(descriptions) : std::nullopt) {
    command.warnings.push_back(
        fmt::format("The column VALUE is named {}, because an external table has a VALUE of its own.", *renamed));
  }
  std::vector<ast::ColumnDefinition> columns;
  for (const plan::ColumnDescription& description : descriptions) {
    columns.push_back({Identifier::quoted(description.name), type_of(description), !description.nullable});
    if (external_format) add_expression(columns.back(), description, external_format->type);
  }
  return columns;
}

}  // namespace tarn
