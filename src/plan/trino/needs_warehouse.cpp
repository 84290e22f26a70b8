#include <algorithm>

#include "base/overloaded.h"
#include "plan/trino_emitter.h"

namespace tarn::plan {
namespace {

bool reads_data(const ExprPtr& expr) {
  return expr && any_node(*expr, [](const Expr& node) {
           return node.as<Subquery>() != nullptr && needs_warehouse(*node.as<Subquery>()->query);
         });
}

bool reads_data(const RelationPtr& relation) {
  const Overloaded reads{
      [](const ScanRelation&) { return true; },
      [](const TableRelation&) { return true; },
      [](const RowsRelation&) { return false; },
      [](const CommonTableRelation&) { return false; },
      [](const QueryRelation& inner) { return needs_warehouse(*inner.query); },
      [](const JoinRelation& join) { return reads_data(join.left) || reads_data(join.right) || reads_data(join.on); },
      [](const ComputedRelation& more) {
        return reads_data(more.input) ||
               std::ranges::any_of(more.computed, [](const auto& column) { return reads_data(column.second); });
      },
      [](const ExpandedRelation& expanded) { return reads_data(expanded.input) || reads_data(expanded.array); },
      [](const FilteredRelation& filtered) { return reads_data(filtered.input) || reads_data(filtered.condition); },
      [](const SampledRelation& sampled) { return reads_data(sampled.input); },
  };
  return relation && std::visit(reads, relation->node);
}

bool reads_data(const Select& select) {
  Exprs exprs = {select.where, select.having, select.qualify};
  exprs.insert(exprs.end(), select.outputs.begin(), select.outputs.end());
  exprs.insert(exprs.end(), select.groups.begin(), select.groups.end());
  for (const SortKey& key : select.order_by) exprs.push_back(key.expr);
  return reads_data(select.from) || std::ranges::any_of(exprs, [](const ExprPtr& expr) { return reads_data(expr); });
}

}  // namespace

bool needs_warehouse(const Query& query) {
  const auto needs = [](const QueryPtr& part) { return needs_warehouse(*part); };
  return std::ranges::any_of(query.with, needs, &CommonTable::query) ||
         std::visit(
             Overloaded{[](const Select& select) { return reads_data(select); }, [](const Values&) { return true; },
                        [&](const SetOperation& operation) { return std::ranges::any_of(operation.operands, needs); }},
             query.body);
}

}  // namespace tarn::plan
