#include "plan/binder/deferred_calls.h"

#include <algorithm>
#include <utility>

namespace tarn::plan {
namespace {

// Its arguments are the body, and then each stand-in's column and value.
const Native kDeferred{"{0} /* deferred */"};

bool is_deferred(const Expr& expr) { return expr.as<Native>() != nullptr && *expr.as<Native>() == kDeferred; }

bool has_deferred(const ExprPtr& expr) {
  return expr && (expr->has_aggregate || expr->has_window) &&
         (is_deferred(*expr) || std::ranges::any_of(expr->args, has_deferred));
}

SqlError before_window() {
  return errors::unsupported("a window function after a function that runs a query on an aggregate; use a subquery");
}

// Sorts the parts of expressions into those that the first select computes, and those that come after it.
class Splitter {
 public:
  explicit Splitter(Binder& binder) : binder_(binder) {}

  ExprPtr later_part(const ExprPtr& expr) {
    if (expr->as<Constant>() != nullptr) return expr;
    if (!has_deferred(expr)) return from_first(expr);
    if (expr->as<Aggregate>() != nullptr) throw before_window();
    Exprs args = expr->args;
    if (!is_deferred(*expr)) {
      for (ExprPtr& arg : args) arg = later_part(arg);
      return make_expr(expr->type, expr->op, std::move(args));
    }
    for (std::size_t i = 1; i < args.size(); i += 2) {
      const ColumnId id = args[i]->as<ColumnRef>()->id;
      if (std::ranges::contains(stand_ins_, id, &std::pair<ColumnId, ExprPtr>::first)) continue;
      ExprPtr value = later_part(args[i + 1]);
      stand_ins_.emplace_back(id, std::move(value));
    }
    return args[0];
  }

  // The rows of `first`, with the columns that the later parts read.
  RelationPtr rows_of(Select first) const {
    Query query;
    QueryRelation rows;
    first.outputs = values_;
    for (const NamedColumn& column : columns_) {
      query.columns.push_back({column.name, column.expr->type});
      rows.columns.push_back(id_of(column));
    }
    query.body = std::move(first);
    rows.query = std::make_shared<Query>(std::move(query));
    RelationPtr relation = std::make_shared<Relation>(std::move(rows));
    for (const auto& stand_in : stand_ins_)
      relation = std::make_shared<Relation>(ComputedRelation{relation, {stand_in}});
    return relation;
  }

 private:
  ExprPtr from_first(const ExprPtr& expr) {
    const std::size_t position = place_among(values_, expr);
    if (position == columns_.size()) columns_.push_back(binder_.new_column({}, expr->type));
    return columns_[position].expr;
  }

  Binder& binder_;
  Exprs values_;
  std::vector<NamedColumn> columns_;                     // one for each of values_
  std::vector<std::pair<ColumnId, ExprPtr>> stand_ins_;  // each may read those before it
};

}  // namespace

ExprPtr deferred_call(const ExprPtr& body, const std::vector<StandIn>& stand_ins) {
  Exprs args = {body};
  for (const auto& [column, value] : stand_ins) args.insert(args.end(), {column, value});
  return make_expr(body->type, kDeferred, std::move(args));
}

ExprPtr map_deferred_values(const Expr& expr, const std::function<ExprPtr(const ExprPtr&)>& map) {
  if (!is_deferred(expr)) return nullptr;
  Exprs args = expr.args;
  for (std::size_t i = 2; i < args.size(); i += 2) args[i] = map(args[i]);
  return make_expr(expr.type, expr.op, std::move(args));
}

void compute_deferred_calls(Binder& binder, Select& select) {
  Exprs exprs = select.outputs;
  for (const SortKey& key : select.order_by) exprs.push_back(key.expr);
  if (select.qualify) exprs.push_back(select.qualify);
  if (!has_deferred(select.having) && std::ranges::none_of(exprs, has_deferred)) return;
  if (has_deferred(select.having) && std::ranges::any_of(exprs, &Expr::has_window)) throw before_window();

  Splitter splitter(binder);
  Select second{.order_by = std::exchange(select.order_by, {}),
                .limit = std::exchange(select.limit, std::nullopt),
                .offset = std::exchange(select.offset, 0)};
  for (const ExprPtr& output : select.outputs) second.outputs.push_back(splitter.later_part(output));
  for (SortKey& key : second.order_by) key.expr = splitter.later_part(key.expr);
  if (has_deferred(select.having)) second.where = splitter.later_part(std::exchange(select.having, nullptr));
  if (select.qualify) second.where = splitter.later_part(std::exchange(select.qualify, nullptr));
  second.from = splitter.rows_of(std::move(select));
  select = std::move(second);
}

}  // namespace tarn::plan
