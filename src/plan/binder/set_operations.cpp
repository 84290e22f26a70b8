#include <fmt/format.h>

#include <algorithm>

#include "plan/binder/binder.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/operators.h"

namespace tarn::plan {
namespace {

using Columns = std::vector<OutputColumn>;

// Where each of `wanted` is among a query's columns; by name, it may be missing.
std::optional<std::size_t> source_of(const Columns& wanted, std::size_t index, const Columns& columns, bool by_name) {
  if (!by_name) return index;
  if (std::ranges::count(columns, wanted[index].name, &OutputColumn::name) > 1) {
    throw errors::ambiguous_column(wanted[index].name.text());
  }
  const auto found = std::ranges::find(columns, wanted[index].name, &OutputColumn::name);
  return found == columns.end() ? std::nullopt : std::optional<std::size_t>(found - columns.begin());
}

void check_width(std::size_t expected, const Query& operand) {
  if (operand.columns.size() == expected) return;
  throw SqlError({1789, "42601"}, fmt::format("invalid number of result columns for set operator input branches, "
                                              "expected {}, got {}",
                                              expected, operand.columns.size()));
}

Columns common_columns(const std::vector<QueryPtr>& operands, bool by_name) {
  Columns columns = operands[0]->columns;
  for (const QueryPtr& operand : operands) {
    if (!by_name) check_width(columns.size(), *operand);
    for (std::size_t i = 0; i < operand->columns.size(); ++i) {
      if (const std::optional<std::size_t> index = source_of(operand->columns, i, columns, by_name)) {
        columns[*index].type = common_type(columns[*index].type, operand->columns[i].type);
      } else {
        columns.push_back(operand->columns[i]);
      }
    }
  }
  return columns;
}

QueryPtr conform(Binder& binder, const QueryPtr& query, const Columns& wanted, bool by_name) {
  return project(binder, query, [&](const std::vector<NamedColumn>& columns) {
    std::vector<NamedColumn> conformed;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::optional<std::size_t> source = source_of(wanted, i, query->columns, by_name);
      conformed.push_back({wanted[i].name, source ? cast(columns[*source].expr, wanted[i].type, binder.settings())
                                                  : null_of(wanted[i].type)});
    }
    return conformed;
  });
}

// For types whose equal values differ in their bytes, which the engine's set operations would tell apart: numbers the
// rows by their operand, and groups them.
Query combine_by_grouping(Binder& binder, SetOperation::Op op, std::vector<QueryPtr> operands) {
  constexpr SqlType kNumber = SqlType::number(18, 0);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    operands[i] = project(binder, operands[i], [&](std::vector<NamedColumn> columns) {
      columns.push_back({{}, integer_constant(i)});
      return columns;
    });
  }
  const ColumnId first_column = binder.next_column();
  Sources all =
      read_query(binder, std::make_shared<Query>(combine(binder, SetOperation::Op::UnionAll, operands, false)));
  const ExprPtr origin = all.columns.back().expr;
  all.columns.pop_back();
  Query query = select_of(all.relation, all.columns);
  auto& select = std::get<Select>(query.body);
  select.groups = select.outputs;
  select.is_aggregate = true;
  if (op == SetOperation::Op::Intersect) {
    const ExprPtr origins = make_expr(kNumber, Aggregate{"count", "{0}", 1, true}, {origin});
    select.having = compare(Comparison::Equal, origins, integer_constant(operands.size()), binder.settings());
  } else if (op == SetOperation::Op::Except) {
    const ExprPtr last = make_expr(kNumber, Aggregate{"max", "{0}", 1}, {origin});
    select.having = compare(Comparison::Equal, last, integer_constant(0), binder.settings());
  }
  apply_groups(binder, first_column, select);
  return query;
}

}  // namespace

Query combine(Binder& binder, SetOperation::Op op, std::vector<QueryPtr> operands, bool by_name) {
  const Columns columns = common_columns(operands, by_name);
  for (QueryPtr& operand : operands) operand = conform(binder, operand, columns, by_name);
  const auto has_key = [](const OutputColumn& column) {
    const ExprPtr value = column_ref(0, column.type);
    return sort_key(value) != value;
  };
  if (op != SetOperation::Op::UnionAll && std::ranges::any_of(columns, has_key)) {
    return combine_by_grouping(binder, op, std::move(operands));
  }
  return {.body = SetOperation{op, std::move(operands)}, .columns = columns};
}

}  // namespace tarn::plan
