#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "plan/binder/binder.h"
#include "plan/binder/deferred_calls.h"
#include "plan/coercion.h"
#include "plan/errors.h"

namespace tarn::plan {
namespace {

Identifier name_of(const ast::SelectItem& item) {
  if (!item.alias.empty()) return item.alias;
  if (const auto* column = std::get_if<ast::ColumnRef>(&item.expr->node)) return column->name.last();
  if (const auto* column = std::get_if<ast::PositionRef>(&item.expr->node)) {
    return Identifier::quoted(fmt::format("${}", column->position));
  }
  return Identifier::unquoted(item.source);
}

// Each item sees the aliases before it.
std::vector<NamedColumn> bind_items(Binder& binder, const ast::Select& select, const Scope& scope,
                                    std::vector<NamedColumn>& aliases) {
  std::vector<NamedColumn> outputs;
  for (const ast::SelectItem& item : select.items) {
    if (const auto* star = std::get_if<ast::Star>(&item.expr->node)) {
      for (NamedColumn& column : at(item.expr->span, [&] { return expand_star(binder, *star, scope); })) {
        outputs.push_back(std::move(column));
      }
      continue;
    }
    outputs.push_back({name_of(item), bind(binder, *item.expr, scope)});
    if (!item.alias.empty()) aliases.push_back(outputs.back());
  }
  if (outputs.empty()) throw SqlError(errors::kInvalidQuery, "SELECT with no columns");
  return outputs;
}

std::int64_t row_count_in(const ast::Expr& written) {
  const std::optional<Int128> count = parse_decimal(std::get<ast::Literal>(written.node).text, 0);
  constexpr std::int64_t kMoreThanAny = std::int64_t{1} << 60;
  return count && *count < kMoreThanAny ? static_cast<std::int64_t>(*count) : kMoreThanAny;
}

void bind_order_and_limit(Binder& binder, const ast::Query& query, const std::vector<NamedColumn>& outputs, Scope scope,
                          Select& bound) {
  scope.alias_rule = Scope::AliasRule::Always;
  for (const ast::OrderItem& item : query.order_by) {
    ExprPtr expr;
    if (const std::optional<std::size_t> ordinal = ordinal_in(*item.expr, outputs.size(), "ORDER BY")) {
      expr = outputs[*ordinal].expr;
    } else if (const auto* name = std::get_if<ast::ColumnRef>(&item.expr->node); name && name->name.parts.size() == 1) {
      // Of several outputs with one name, the FROM clause may still know which is meant.
      const Identifier& wanted = name->name.last();
      const auto is_wanted = [&](const NamedColumn& output) { return output.answers_to(wanted); };
      if (std::ranges::count_if(outputs, is_wanted) == 1) expr = find_column(outputs, wanted);
    }
    bound.order_by.push_back({expr ? expr : bind(binder, *item.expr, scope), sort_order_of(item)});
  }
  if (query.limit) bound.limit = row_count_in(*query.limit);
  if (query.offset) bound.offset = row_count_in(*query.offset);
}

bool is_made_of(const Expr& expr, const Exprs& parts) {
  if (std::ranges::any_of(parts, [&](const ExprPtr& part) { return same(*part, expr); })) return true;
  return expr.as<ColumnRef>() == nullptr && expr.as<Aggregate>() == nullptr && expr.as<Subquery>() == nullptr &&
         std::ranges::all_of(expr.args, [&](const ExprPtr& arg) { return is_made_of(*arg, parts); });
}

void check_order_of_distinct(const ast::Query& query, const Select& bound) {
  for (std::size_t i = 0; i < bound.order_by.size(); ++i) {
    if (is_made_of(*bound.order_by[i].expr, bound.outputs)) continue;
    throw SqlError({2024, "42601"},
                   "This is not a valid order by expression: with DISTINCT it must be in the select list.",
                   query.order_by[i].expr->span);
  }
}

void check_windows(const ast::Select& select, const Select& bound) {
  if (bound.having && bound.having->has_window) {
    throw errors::misplaced("window function", "the HAVING clause").at(select.having->span);
  }
  const auto has_window = [](const ExprPtr& expr) { return expr->has_window; };
  if (bound.qualify && !bound.qualify->has_window && std::ranges::none_of(bound.outputs, has_window)) {
    throw SqlError(errors::kInvalidQuery, "found QUALIFY clause but no window function.", select.qualify->span);
  }
}

}  // namespace

std::optional<std::size_t> ordinal_in(const ast::Expr& written, std::size_t count, std::string_view clause) {
  const auto* literal = std::get_if<ast::Literal>(&written.node);
  if (literal == nullptr || literal->kind != ast::Literal::Kind::Number ||
      !std::ranges::all_of(literal->text, is_digit)) {
    return std::nullopt;
  }
  const std::int64_t number = row_count_in(written);
  if (number < 1 || std::cmp_greater(number, count)) {
    throw SqlError({2024, "42601"}, fmt::format("{} position {} is not in the select list", clause, number),
                   written.span);
  }
  return number - 1;
}

std::vector<NamedColumn> expand_star(Binder& binder, const ast::Star& star, const Scope& scope) {
  std::vector<NamedColumn> columns = scope.star(star.qualifier);
  const auto named = [&](const Identifier& name) {
    const auto found =
        std::ranges::find_if(columns, [&](const NamedColumn& column) { return column.answers_to(name); });
    if (found == columns.end()) throw errors::invalid_identifier(name.sql());
    return found;
  };
  if (star.ilike) {
    std::erase_if(columns, [&](const NamedColumn& column) {
      return !matches_like(ascii_upper(column.name.text()), ascii_upper(*star.ilike));
    });
  }
  for (const Identifier& name : star.exclude) columns.erase(named(name));
  for (const auto& [expr, name] : star.replace) named(name)->expr = bind(binder, *expr, scope);
  std::vector<NamedColumn> renamed = columns;
  for (const auto& [from, to] : star.rename) renamed[named(from) - columns.begin()] = {to, named(from)->expr};
  return renamed;
}

Query bind_select(Binder& binder, const ast::Select& select, const ast::Query& query, const Scope* outer) {
  const Settings& settings = binder.settings();
  const ColumnId first_column = binder.next_column();
  const Sources sources = select.from ? bind(binder, *select.from, outer) : Sources();
  std::vector<NamedColumn> aliases;
  const Scope scope{&sources, outer, &aliases};
  std::vector<NamedColumn> outputs = bind_items(binder, select, scope, aliases);
  Query result = select_of(sources.relation, outputs);
  auto& bound = std::get<Select>(result.body);

  const auto condition = [&](const ast::Expr& written, const ExprPtr& expr) {
    return at(written.span, [&] { return to_boolean(expr, settings); });
  };
  if (select.where)
    bound.where = condition(*select.where, bind_plain(binder, *select.where, scope, "the WHERE clause"));
  bind_groups(binder, select, scope, bound);
  for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i].expr = bound.outputs[i];
  const Scope after_grouping{&sources, outer, &aliases, Scope::AliasRule::IfAggregate};
  if (select.having) bound.having = condition(*select.having, bind(binder, *select.having, after_grouping));
  if (select.qualify) bound.qualify = condition(*select.qualify, bind(binder, *select.qualify, scope));
  bind_order_and_limit(binder, query, outputs, scope, bound);
  check_windows(select, bound);
  if (select.distinct) check_order_of_distinct(query, bound);

  draw_volatile_calls_once(binder, bound);
  at(query.span, [&] { apply_groups(binder, first_column, bound); });
  if (bound.having && !bound.is_aggregate) {
    bound.where = bound.where ? logic(Logic::Op::And, {bound.where, bound.having}) : bound.having;
    bound.having = nullptr;
  }
  at(query.span, [&] { compute_deferred_calls(binder, bound); });
  if (select.distinct) make_distinct(bound);
  return result;
}

void make_distinct(Select& select) {
  Exprs keys = select.outputs;
  for (ExprPtr& key : keys) key = sort_key(key);
  select.distinct_on = keys == select.outputs ? Exprs() : keys;
}

Query bind_ordered(Binder& binder, const QueryPtr& rows, const ast::Query& query, const Scope* outer) {
  const Sources sources = read_query(binder, rows);
  Query result = select_of(sources.relation, sources.columns);
  auto& bound = std::get<Select>(result.body);
  bind_order_and_limit(binder, query, sources.columns, {&sources, outer}, bound);
  for (const SortKey& key : bound.order_by) {
    if (key.expr->has_aggregate) throw errors::misplaced("aggregate function", "this ORDER BY clause");
  }
  return result;
}

}  // namespace tarn::plan
