#include "plan/binder/binder.h"

#include "base/structure.h"

namespace tarn::plan {

NamedColumn Binder::new_column(const Identifier& name, const SqlType& type) {
  column_names.push_back(name);
  return {name, column_ref(static_cast<ColumnId>(column_names.size() - 1), type)};
}

std::vector<NamedColumn> Binder::new_columns(const std::vector<OutputColumn>& outputs, std::vector<ColumnId>& ids) {
  std::vector<NamedColumn> columns;
  for (const OutputColumn& output : outputs) {
    columns.push_back(new_column(output.name, output.type));
    columns.back().alias = output.alias;
    ids.push_back(id_of(columns.back()));
  }
  return columns;
}

QueryPtr bind_query(const ast::Query& query, const Environment& environment) {
  Binder binder(environment);
  return bind(binder, query, nullptr);
}

QueryPtr bind_view(const CatalogObject& view, const Environment& environment) {
  Binder binder(environment);
  return bind_view(binder, view);
}

ExprPtr bind_expression(const ast::Expr& expr, const Environment& environment, const std::vector<NamedValue>& values) {
  Sources names;
  for (const auto& [row, name, typed] : values) {
    if (!row.empty() && (names.tables.empty() || names.tables.back().name.last() != row))
      names.tables.push_back({ObjectName{{row}}});
    (row.empty() ? names.columns : names.tables.back().columns).push_back({name, constant(typed.type, typed.value)});
  }
  Binder binder(environment);
  return bind_plain(binder, expr, {&names}, "this expression");
}

SqlType bind_type(const ast::TypeName& type, const Settings& settings) {
  if (type.type.structure != nullptr) {
    Structure structure = *type.type.structure;
    for (Structure::Part& part : structure.parts) {
      part.type = bind_type({part.type, std::exchange(part.follows_timestamp_mapping, false)}, settings);
    }
    return structured_type(std::move(structure));
  }
  SqlType bound = type.type;
  if (type.follows_timestamp_mapping) bound.id = settings.timestamp_type;
  return bound;
}

}  // namespace tarn::plan
