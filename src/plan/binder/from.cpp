#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "plan/binder/materialized_views.h"
#include "plan/binder/stored_text.h"
#include "plan/binder/table_clauses.h"
#include "plan/errors.h"
#include "plan/information_schema/views.h"
#include "plan/names.h"
#include "sql/parser.h"

namespace tarn::plan {
namespace {

Sources named(Sources sources, ObjectName name) {
  sources.tables[0].name = std::move(name);
  return sources;
}

Sources read_common_table(Binder& binder, CommonTableBinding& binding) {
  if (binding.columns.empty()) {
    throw SqlError(errors::kInvalidQuery,
                   "A recursive CTE must be a UNION ALL, with no WITH, ORDER BY or LIMIT of its own.");
  }
  binding.is_read = true;
  CommonTableRelation relation{binding.id};
  ScopeTable table{{{binding.name}}, binder.new_columns(binding.columns, relation.columns)};
  return Sources::of(std::make_shared<Relation>(std::move(relation)), std::move(table));
}

ObjectPtr readable_relation(const Binder& binder, const ObjectName& name) {
  ObjectPtr object = Names(binder.environment).require_relation(name);
  binder.environment.rights->require(Privilege::Select, *object);
  binder.environment.relations_read->insert(object->id);
  return object;
}

Sources bind_earlier_version(Binder& binder, const ast::NamedTable& table) {
  const ObjectPtr object = readable_relation(binder, table.name);
  return named(bind_table_at(binder, *object, table), binder.environment.snapshot->full_name(*object));
}

Sources bind_named(Binder& binder, const ast::NamedTable& table) {
  const ObjectName& name = table.name;
  if (name.parts.size() == 1) {
    const auto found = std::ranges::find(binder.common_tables, name.last(), &CommonTableBinding::name);
    if (found != binder.common_tables.end() && table.at.value) throw errors::unsupported("AT on a CTE");
    if (found != binder.common_tables.end()) return read_common_table(binder, *found);
  }
  if (table.at.value) return bind_earlier_version(binder, table);
  if (const RowSourcePtr rows = information_schema_view(name, binder.environment)) {
    return named(read_rows(binder, rows), name);
  }
  const Names names(binder.environment);
  if (name.sql() == "DUAL" && !names.find(ObjectKind::Table, name)) {
    return read_rows(binder, fixed_rows({{"COLUMN1", SqlType::text()}}, {{Value()}}));
  }
  const ObjectPtr object = readable_relation(binder, name);
  Sources sources =
      object->kind() == ObjectKind::Stream ? bind_stream(binder, object) : bind_table_or_view(binder, *object);
  return named(std::move(sources), binder.environment.snapshot->full_name(*object));
}

}  // namespace

QueryPtr bind_view_query(Binder& binder, const CatalogObject& view) {
  const auto& definition = view.as<ViewDefinition>();
  Query query = *bind(binder, *parse_query(definition.query), nullptr);
  if (!definition.columns.empty() && definition.columns.size() != query.columns.size()) {
    throw SqlError({2057, "42601"}, fmt::format("The view declared {} column(s), but its query produces {} column(s).",
                                                definition.columns.size(), query.columns.size()));
  }
  for (std::size_t i = 0; i < definition.columns.size(); ++i)
    query.columns[i] = {definition.columns[i].name, query.columns[i].type};
  return std::make_shared<Query>(std::move(query));
}

QueryPtr behind_fence(Binder& binder, const QueryPtr& query) {
  constexpr std::int64_t kNoLimit = std::int64_t{1} << 61;
  const Sources rows = read_query(binder, query);
  Query fenced = select_of(rows.relation, rows.columns);
  fenced.columns = query->columns;
  std::get<Select>(fenced.body).limit = kNoLimit;
  return std::make_shared<Query>(std::move(fenced));
}

Sources aliased(Sources sources, const ast::TableRef& written) {
  if (written.alias.empty() && written.column_aliases.empty()) return sources;
  ScopeTable table{
      {{written.alias}}, sources.columns, sources.tables.size() == 1 ? sources.tables[0].csv_record : nullptr};
  auto alias = written.column_aliases.begin();
  for (NamedColumn& column : table.columns) {
    if (!column.hidden && alias != written.column_aliases.end()) column = {*alias++, column.expr};
  }
  if (alias != written.column_aliases.end()) {
    throw SqlError(errors::kInvalidQuery,
                   fmt::format("{} names more columns than the table has.", written.alias.sql()));
  }
  return Sources::of(sources.relation, std::move(table));
}

Sources bind(Binder& binder, const ast::TableRef& table, const Scope* outer) {
  const Overloaded bind_node{
      [&](const ast::NamedTable& node) { return bind_named(binder, node); },
      [&](const ast::DerivedTable& node) { return read_query(binder, bind(binder, *node.query, outer)); },
      [&](const ast::StagedFiles& node) { return bind_staged_files(binder, node); },
      [&](const ast::TableFunction& node) { return bind_table_function(binder, node, outer); },
      [&](const ast::Join& node) { return bind_join(binder, node, outer); },
      [&](const ast::Sample& node) { return bind_sample(binder, node, outer); },
      [&](const ast::Pivot& node) { return bind_pivot(binder, node, outer); },
      [&](const ast::Unpivot& node) { return bind_unpivot(binder, node, outer); },
  };
  return at(table.span, [&] { return aliased(std::visit(bind_node, table.node), table); });
}

Sources bind_table_or_view(Binder& binder, const CatalogObject& object) {
  if (is_view(object.kind())) return read_query(binder, bind_view(binder, object));
  return holds_rows(object.kind()) ? bind_stored_table(binder, object) : bind_external_table(binder, object);
}

Sources read_rows(Binder& binder, RowSourcePtr rows) {
  RowsRelation relation{std::move(rows)};
  ScopeTable table;
  for (const ColumnInfo& column : relation.rows->columns()) {
    std::string name = column.name;
    for (int copy = 1; std::ranges::contains(table.columns, Identifier::quoted(name), &NamedColumn::name); ++copy) {
      name = fmt::format("{}_{}", column.name, copy);
    }
    table.columns.push_back(binder.new_column(Identifier::quoted(name), column.type));
    relation.columns.push_back(id_of(table.columns.back()));
  }
  return Sources::of(std::make_shared<Relation>(std::move(relation)), std::move(table));
}

QueryPtr bind_view(Binder& binder, const CatalogObject& view) {
  const QueryPtr query = in_text_of(binder, view, [&] {
    return view.kind() == ObjectKind::View ? bind_view_query(binder, view) : read_materialized_view(binder, view);
  });
  return hides_its_text(view, *binder.environment.session_rights) ? behind_fence(binder, query) : query;
}

}  // namespace tarn::plan
