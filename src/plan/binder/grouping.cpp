#include <fmt/format.h>

#include <algorithm>

#include "plan/binder/binder.h"
#include "plan/binder/deferred_calls.h"
#include "plan/coercion.h"
#include "plan/errors.h"

namespace tarn::plan {
namespace {

using Set = std::vector<std::size_t>;
constexpr std::size_t kMaxGroupingSets = 4096;

ExprPtr bind_group(Binder& binder, const ast::Expr& written, const Scope& scope, Exprs& outputs) {
  const std::optional<std::size_t> ordinal = ordinal_in(written, outputs.size(), "GROUP BY");
  ExprPtr expr = ordinal ? outputs[*ordinal] : bind(binder, written, scope);
  if (expr->has_aggregate || expr->has_window) {
    throw errors::misplaced("aggregate or window function", "the GROUP BY clause").at(written.span);
  }
  if (expr->as<Constant>() == nullptr) return expr;
  // ROLLUP makes a key NULL, and must not do so to other constants that happen to be equal.
  ExprPtr key = native(expr->type, "coalesce({0}, {0})", {expr});
  std::ranges::replace(outputs, expr, key);
  return key;
}

void check_set_count(std::size_t count) {
  if (count <= kMaxGroupingSets) return;
  throw SqlError(errors::kLimitExceeded, fmt::format("Too many grouping sets: the limit is {}.", kMaxGroupingSets));
}

std::vector<Set> cross(const std::vector<Set>& left, const std::vector<Set>& right) {
  check_set_count(left.size() * right.size());
  std::vector<Set> sets;
  for (const Set& first : left) {
    for (const Set& second : right) {
      Set& both = sets.emplace_back(first);
      both.insert(both.end(), second.begin(), second.end());
    }
  }
  return sets;
}

std::vector<Set> expand(ast::Grouping::Kind kind, const std::vector<Set>& parts) {
  if (kind == ast::Grouping::Kind::Plain || kind == ast::Grouping::Kind::Sets) return parts;
  std::vector<Set> sets = {{}};
  for (const Set& part : parts) {
    if (kind == ast::Grouping::Kind::Cube) {
      sets = cross(sets, {part, {}});
    } else {
      sets.push_back(cross({sets.back()}, {part}).front());
    }
  }
  return sets;
}

class GroupMatcher {
 public:
  GroupMatcher(const Binder& binder, ColumnId first, const Exprs& groups)
      : binder_(binder), first_(first), groups_(groups) {}

  ExprPtr operator()(const ExprPtr& expr) const {
    if (!expr || expr->as<Constant>() != nullptr) return expr;
    if (position_among(groups_, *expr) < groups_.size()) return key_of(expr);
    if (const auto* aggregate = expr->as<Aggregate>(); aggregate != nullptr && !aggregate->window) {
      check_own_aggregate(*expr);
      return expr;
    }
    if (const auto* column = expr->as<ColumnRef>(); column != nullptr && column->id >= first_) {
      throw errors::not_grouped(binder_.column_names[column->id].sql());
    }
    if (ExprPtr call = map_deferred_values(*expr, *this)) return call;
    Exprs args = expr->args;
    for (ExprPtr& arg : args) arg = (*this)(arg);
    return make_expr(expr->type, expr->op, std::move(args));
  }

 private:
  bool reads_only_outer_columns(const Expr& expr) const {
    if (const auto* column = expr.as<ColumnRef>()) return column->id < first_;
    return expr.as<Subquery>() == nullptr &&
           std::ranges::all_of(expr.args, [&](const ExprPtr& arg) { return reads_only_outer_columns(*arg); });
  }

  // The engine would take it for an aggregate of the query that calls the function.
  void check_own_aggregate(const Expr& aggregate) const {
    if (binder_.open_views.empty() || !aggregate.has_column || !reads_only_outer_columns(aggregate)) return;
    const ObjectPtr open = binder_.environment.snapshot->get(binder_.open_views.back());
    if (!open || open->kind() != ObjectKind::Function) return;
    throw errors::not_constant("An aggregate's argument that reads no column of its own query");
  }

  // Where equal values differ, as one instant in two zones does, the group shows one of them.
  static ExprPtr key_of(const ExprPtr& expr) {
    const ExprPtr grouped = sort_key(expr);
    ExprPtr key = make_expr(grouped->type, GroupKey{}, {grouped});
    if (grouped == expr) return key;
    return case_of({logic(Logic::Op::IsNull, {key}), null_of(expr->type),
                    make_expr(expr->type, Aggregate{"min", "{0}", 1}, {expr})});
  }

  const Binder& binder_;
  ColumnId first_;
  const Exprs& groups_;
};

}  // namespace

void bind_groups(Binder& binder, const ast::Select& select, const Scope& scope, Select& bound) {
  if (select.group_by_all) {
    for (const ExprPtr& output : bound.outputs) {
      if (output->has_column && !output->has_aggregate && !output->has_window) place_among(bound.groups, output);
    }
  }
  std::vector<Set> sets = {{}};
  for (const ast::Grouping& grouping : select.group_by) {
    std::vector<Set> parts;
    for (const ast::Exprs& written : grouping.sets) {
      Set& part = parts.emplace_back();
      for (const ast::ExprPtr& expr : written) {
        part.push_back(place_among(bound.groups, bind_group(binder, *expr, scope, bound.outputs)));
      }
    }
    sets = cross(sets, expand(grouping.kind, parts));
  }
  if (sets.size() > 1) bound.grouping_sets = std::move(sets);
  bound.is_aggregate = !select.group_by.empty() || !bound.groups.empty();
}

void apply_groups(const Binder& binder, ColumnId first, Select& bound) {
  std::vector<ExprPtr*> later = {&bound.having, &bound.qualify};
  for (ExprPtr& output : bound.outputs) later.push_back(&output);
  for (SortKey& key : bound.order_by) later.push_back(&key.expr);
  bound.is_aggregate |= std::ranges::any_of(later, [](const ExprPtr* expr) { return *expr && (*expr)->has_aggregate; });
  if (!bound.is_aggregate) return;
  const GroupMatcher match(binder, first, bound.groups);
  for (ExprPtr* expr : later) *expr = match(*expr);
  for (ExprPtr& group : bound.groups) group = sort_key(group);
}

}  // namespace tarn::plan
