#include <fmt/format.h>

#include <algorithm>

#include "base/overloaded.h"
#include "plan/binder/binder.h"
#include "plan/coercion.h"
#include "plan/errors.h"

namespace tarn::plan {
namespace {

Query bind_values(Binder& binder, const ast::Values& written, const Scope* outer) {
  const std::size_t width = written.rows.front().size();
  std::vector<Exprs> columns(width);
  for (const ast::Exprs& row : written.rows) {
    if (row.size() != width) {
      throw SqlError(
          {2021, "42601"},
          fmt::format("Invalid number of columns in a row of VALUES: expected {}, got {}", width, row.size()),
          row.front()->span);
    }
    for (std::size_t i = 0; i < width; ++i)
      columns[i].push_back(bind_plain(binder, *row[i], {.outer = outer}, "VALUES"));
  }
  Query query;
  Values values{std::vector<Exprs>(written.rows.size())};
  for (std::size_t i = 0; i < width; ++i) {
    const Exprs column = unify(columns[i], binder.settings());
    query.columns.push_back({Identifier::quoted(fmt::format("COLUMN{}", i + 1)), column[0]->type});
    for (std::size_t row = 0; row < column.size(); ++row) values.rows[row].push_back(column[row]);
  }
  query.body = std::move(values);
  return query;
}

Query bind_set_operation(Binder& binder, const ast::SetOperation& written, const Scope* outer) {
  std::vector<QueryPtr> operands;
  operands.reserve(written.operands.size());
  for (const ast::QueryPtr& operand : written.operands) operands.push_back(bind(binder, *operand, outer));
  return combine(binder, static_cast<SetOperation::Op>(written.op), operands, written.by_name);
}

Query bind_body(Binder& binder, const ast::Query& query, const Scope* outer) {
  const auto ordered = [&](Query rows) {
    if (query.order_by.empty() && !query.limit && !query.offset && rows.with.empty()) return rows;
    return bind_ordered(binder, std::make_shared<Query>(std::move(rows)), query, outer);
  };
  return std::visit(Overloaded{
                        [&](const ast::Select& select) { return bind_select(binder, select, query, outer); },
                        [&](const ast::Values& values) { return ordered(bind_values(binder, values, outer)); },
                        [&](const ast::SetOperation& set) { return ordered(bind_set_operation(binder, set, outer)); },
                        [&](const ast::NestedQuery& nested) { return ordered(*bind(binder, *nested.query, outer)); },
                    },
                    query.body);
}

}  // namespace

QueryPtr bind(Binder& binder, const ast::Query& query, const Scope* outer) {
  binder.environment.activity.throw_if_cancelled();
  return at(query.span, [&] {
    std::vector<CommonTable> with;
    for (const ast::CommonTable& table : query.with) {
      if (std::ranges::count(query.with, table.name, &ast::CommonTable::name) > 1) {
        throw SqlError(errors::kInvalidQuery, fmt::format("WITH defines {} twice.", table.name.sql()));
      }
      with.push_back(bind_common_table(binder, table, query.recursive, outer));
      binder.common_tables.front().definition = with.back();
    }
    Query bound = bind_body(binder, query, outer);
    for (std::size_t i = 0; i < with.size(); ++i) binder.common_tables.pop_front();
    bound.with = std::move(with);
    return std::make_shared<const Query>(std::move(bound));
  });
}

Sources read_query(Binder& binder, const QueryPtr& query) {
  QueryRelation relation{query};
  ScopeTable table{.columns = binder.new_columns(query->columns, relation.columns)};
  return Sources::of(std::make_shared<Relation>(std::move(relation)), std::move(table));
}

QueryPtr project(Binder& binder, const QueryPtr& query,
                 const std::function<std::vector<NamedColumn>(std::vector<NamedColumn>)>& project) {
  const Sources rows = read_query(binder, query);
  const std::vector<NamedColumn> outputs = project(rows.columns);
  const auto is_unchanged = [](const NamedColumn& a, const NamedColumn& b) {
    return a.expr == b.expr && a.name == b.name;
  };
  if (std::ranges::equal(outputs, rows.columns, is_unchanged)) return query;
  return std::make_shared<Query>(select_of(rows.relation, outputs));
}

Query select_of(RelationPtr from, const std::vector<NamedColumn>& outputs) {
  Query query;
  Select select{.from = std::move(from)};
  for (const NamedColumn& output : outputs) {
    select.outputs.push_back(output.expr);
    query.columns.push_back({output.name, output.expr->type, output.alias});
  }
  query.body = std::move(select);
  return query;
}

}  // namespace tarn::plan
