// Syntax trees to bound, typed plans. Errors are SqlError, with the position in the statement where there is one.
#pragma once

#include "plan/environment.h"
#include "plan/query.h"
#include "sql/ast_query.h"

namespace tarn::plan {

QueryPtr bind_query(const ast::Query& query, const Environment& environment);
// With its declared column names, in its own schema.
QueryPtr bind_view(const CatalogObject& view, const Environment& environment);

// A variable of Snowflake Scripting, or a field of one of its rows.
struct NamedValue {
  Identifier row;
  Identifier name;
  TypedValue value;
};
// An expression that reads no column.
ExprPtr bind_expression(const ast::Expr& expr, const Environment& environment,
                        const std::vector<NamedValue>& values = {});
SqlType bind_type(const ast::TypeName& type, const Settings& settings);

// Throws SqlError if `expression` cannot define that column of the table.
void check_external_column(const ast::Expr& expression, const ExternalColumn& column,
                           const ExternalTableDefinition& table, const Environment& environment);

enum class OnFailure : std::uint8_t { Null, Throw };
// `files` has METADATA$FILENAME and METADATA$EXTERNAL_TABLE_PARTITION for each file. The query gives, in the same
// order, the ARRAY that the registry stores for each.
QueryPtr bind_partition_values(const ExternalTableDefinition& table, RowSourcePtr files, OnFailure on_failure,
                               const Environment& environment);

}  // namespace tarn::plan
