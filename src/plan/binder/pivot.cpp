// PIVOT, as a GROUP BY of the other columns with one conditional aggregate for each value.
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "plan/binder/table_clauses.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/functions/function.h"
#include "plan/operators.h"

namespace tarn::plan {
namespace {

constexpr std::size_t kMaxPivotValues = 10'000;
constexpr auto kAggregates = std::to_array<std::string_view>({"AVG", "COUNT", "MAX", "MIN", "SUM"});

struct PivotValue {
  ExprPtr constant;
  Identifier label;
};

const ast::Call& aggregate_call(const ast::Expr& written) {
  const auto* call = std::get_if<ast::Call>(&written.node);
  if (call == nullptr || !std::ranges::contains(kAggregates, call->name.sql()) || call->arguments.size() != 1 ||
      !call->arguments[0].name.empty() || call->distinct || call->over || !call->within_group.empty() ||
      call->ignore_nulls || call->from_last) {
    throw errors::unsupported("PIVOT with anything but a plain AVG, COUNT, MAX, MIN or SUM").at(written.span);
  }
  return *call;
}

ExprPtr bind_measure(Binder& binder, const ast::Call& call, const Scope& scope) {
  if (is_count_of_rows(call)) return boolean_constant(true);
  return bind_plain(binder, *call.arguments[0].value, scope, "the aggregate of PIVOT");
}

bool reads(const Expr& expr, const Expr& column) {
  return any_node(expr, [&](const Expr& node) { return same(node, column); });
}

ExprPtr evaluated(Binder& binder, const ExprPtr& expr) {
  return constant(expr->type, binder.environment.evaluate(expr));
}

std::vector<PivotValue> listed_values(Binder& binder, const ast::Pivot& pivot) {
  std::vector<PivotValue> values;
  values.reserve(pivot.values.size());
  for (const auto& [expr, label] : pivot.values) {
    values.push_back({evaluated(binder, bind_plain(binder, *expr, {}, "the values of PIVOT")), label});
  }
  return values;
}

Query distinct_values(Binder& binder, const Sources& source, const ExprPtr& column,
                      const std::vector<ast::OrderItem>& order) {
  Query query = select_of(source.relation, {{{}, column}});
  auto& select = std::get<Select>(query.body);
  select.is_aggregate = true;
  select.groups = {column};
  for (const ast::OrderItem& item : order) {
    const ExprPtr key = ordinal_in(*item.expr, 1, "ORDER BY") ? column : bind(binder, *item.expr, {&source});
    select.order_by.push_back({key, sort_order_of(item)});
  }
  select.order_by.push_back({column});
  apply_groups(binder, 0, select);
  return query;
}

Query subquery_values(Binder& binder, const ast::Query& written) {
  const QueryPtr query = bind(binder, written, nullptr);
  if (query->columns.size() != 1) {
    throw SqlError(errors::kInvalidQuery, "The subquery of PIVOT must return a single column.", written.span);
  }
  const auto* select = std::get_if<Select>(&query->body);
  if (select != nullptr && !select->order_by.empty()) return *query;
  const Sources rows = read_query(binder, query);
  return distinct_values(binder, rows, rows.columns[0].expr, {});
}

std::vector<CommonTable> common_tables_in_sight(const Binder& binder) {
  std::vector<CommonTable> tables;
  for (const CommonTableBinding& binding : binder.common_tables | std::views::reverse) {
    if (binding.definition.query) {
      tables.push_back(binding.definition);
    } else if (binding.is_read) {
      throw errors::unsupported("PIVOT with ANY or a subquery in a recursive CTE");
    }
  }
  return tables;
}

// Runs a sorted SELECT of one column. The answer is an ARRAY with each value in an ARRAY of its own, which keeps NULL.
Value collect(Binder& binder, Query sorted) {
  auto& select = std::get<Select>(sorted.body);
  std::vector<SortKey> order = select.order_by;
  for (const SortKey& key : order) {
    select.outputs.push_back(key.expr);
    sorted.columns.push_back({{}, key.expr->type});
  }
  const Sources rows = read_query(binder, std::make_shared<Query>(std::move(sorted)));
  for (std::size_t i = 0; i < order.size(); ++i) order[i].expr = rows.columns[i + 1].expr;
  FunctionCall call("ARRAY_AGG", {}, binder.environment, binder.next_serial++);
  call.within_group = std::move(order);
  const ExprPtr array = call.aggregate_array(array_of({rows.columns[0].expr}, binder.settings()));
  auto query = std::make_shared<Query>(select_of(rows.relation, {{{}, array}}));
  query->with = common_tables_in_sight(binder);
  return binder.environment.evaluate(make_expr(SqlType::array(), Subquery{.query = std::move(query)}));
}

std::vector<PivotValue> found_values(Binder& binder, Query sorted) {
  const SqlType type = concrete(sorted.columns[0].type);
  const Value array = collect(binder, std::move(sorted));
  std::vector<PivotValue> values;
  std::set<std::string> seen;
  for (const VariantView wrapped : VariantView(array.as_bytes()).elements()) {
    if (values.size() > kMaxPivotValues) break;
    if (!seen.insert(variant_sort_key(wrapped)).second) continue;
    const VariantView value = wrapped.at(0);
    const ExprPtr variant =
        constant(SqlType::variant(), value.is_sql_null() ? Value() : Value::of_bytes(value.bytes()));
    values.push_back({evaluated(binder, cast(variant, type, binder.settings()))});
  }
  return values;
}

// A column is named by its value as SQL spells it, quotes included.
Identifier heading(Binder& binder, const PivotValue& value, const Identifier& suffix) {
  const std::string ending = suffix.empty() ? "" : "_" + suffix.text();
  if (!value.label.empty()) return Identifier::quoted(value.label.text() + ending);
  const Value text = binder.environment.evaluate(to_text(value.constant, binder.settings()));
  if (text.is_null()) return Identifier::quoted("NULL" + ending);
  const SqlType& type = value.constant->type;
  if (type.is(TypeId::Boolean)) return Identifier::quoted(ascii_upper(text.as_bytes()) + ending);
  return Identifier::quoted(type.is_numeric() ? text.as_bytes() + ending : enclose(text.as_bytes() + ending, '\''));
}

ExprPtr has_value(const ExprPtr& column, const ExprPtr& value, const Settings& settings) {
  return constant_value(*value)->is_null() ? logic(Logic::Op::IsNull, {column})
                                           : compare(Comparison::Equal, column, value, settings);
}

}  // namespace

Sources bind_pivot(Binder& binder, const ast::Pivot& pivot, const Scope* outer) {
  const Settings& settings = binder.settings();
  const ColumnId first_column = binder.next_column();
  const bool is_any = pivot.values.empty() && !pivot.query;
  const Sources source = bind(binder, *pivot.table, is_any ? nullptr : outer);
  const ast::Call& call = aggregate_call(*pivot.aggregate.expr);
  const ExprPtr measure = bind_measure(binder, call, {&source});
  const ExprPtr column = bind(binder, *pivot.column, {&source});
  const std::vector<PivotValue> values =
      is_any        ? found_values(binder, distinct_values(binder, source, column, pivot.any_order))
      : pivot.query ? found_values(binder, subquery_values(binder, *pivot.query))
                    : listed_values(binder, pivot);
  if (values.size() > kMaxPivotValues) {
    throw SqlError(errors::kLimitExceeded, fmt::format("PIVOT has too many values: the limit is {}.", kMaxPivotValues));
  }

  std::vector<NamedColumn> outputs = source.columns;
  std::erase_if(outputs, [&](const NamedColumn& other) {
    return other.hidden || same(*column, *other.expr) || reads(*measure, *other.expr);
  });
  const Sources kept{.columns = outputs};
  const ExprPtr fallback =
      pivot.default_on_null ? bind_plain(binder, *pivot.default_on_null, {&kept}, "DEFAULT ON NULL") : nullptr;
  for (const PivotValue& value : values) {
    const ExprPtr chosen = case_of({has_value(column, value.constant, settings), measure, null_of(measure->type)});
    const ExprPtr cell = call_function(binder, call.name.sql(), {chosen});
    outputs.push_back(
        {heading(binder, value, pivot.aggregate.label), fallback ? coalesce({cell, fallback}, settings) : cell});
  }
  if (outputs.empty()) throw SqlError(errors::kInvalidQuery, "PIVOT found no values, and leaves no columns.");

  Query query = select_of(source.relation, outputs);
  auto& select = std::get<Select>(query.body);
  select.is_aggregate = true;
  for (const NamedColumn& group : kept.columns) select.groups.push_back(group.expr);
  apply_groups(binder, first_column, select);
  return read_query(binder, std::make_shared<Query>(std::move(query)));
}

}  // namespace tarn::plan
