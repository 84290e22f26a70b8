// Joins: plain, lateral and ASOF.
#include <fmt/format.h>

#include <algorithm>

#include "plan/binder/expansion.h"
#include "plan/binder/python_tables.h"
#include "plan/binder/table_clauses.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/operators.h"

namespace tarn::plan {
namespace {

using JoinKind = ast::Join::Kind;

// The columns that one side of a join introduced.
struct Side {
  ColumnId first = 0;
  ColumnId end = 0;

  bool is_read_by(const Expr& expr) const {
    return any_node(expr, [&](const Expr& node) {
      const auto* column = node.as<ColumnRef>();
      return column != nullptr && column->id >= first && column->id < end;
    });
  }
};

std::vector<Identifier> shared_names(const ast::Join& join, const Sources& left, const Sources& right) {
  if (!join.natural) return join.using_columns;
  std::vector<Identifier> names;
  for (const NamedColumn& column : left.columns) {
    if (column.hidden) continue;
    if (find_column(right.columns, column.name)) {
      names.push_back(column.name);
    } else if (!column.alias.empty() && find_column(right.columns, column.alias)) {
      names.push_back(column.alias);
    }
  }
  return names;
}

// The columns of USING come first, once; each side's own stay reachable by qualified name.
ExprPtr merge_columns(const ast::Join& join, const Sources& left, const Sources& right, const Settings& settings,
                      Sources& joined) {
  Exprs conditions;
  std::vector<NamedColumn> merged;
  for (const Identifier& name : shared_names(join, left, right)) {
    const ExprPtr from_left = find_column(left.columns, name);
    const ExprPtr from_right = find_column(right.columns, name);
    if (!from_left || !from_right) throw errors::invalid_identifier(name.sql(), ": USING needs it on both sides");
    conditions.push_back(compare(Comparison::Equal, from_left, from_right, settings));
    merged.push_back({name, join.kind == ast::Join::Kind::Full    ? coalesce({from_left, from_right}, settings)
                            : join.kind == ast::Join::Kind::Right ? from_right
                                                                  : from_left});
    const auto own =
        std::ranges::find_if(left.columns, [&](const NamedColumn& column) { return column.answers_to(name); });
    merged.back().name = own->name;
    merged.back().alias = own->alias;
    std::erase_if(joined.columns, [&](const NamedColumn& column) { return column.answers_to(name); });
  }
  joined.columns.insert(joined.columns.begin(), merged.begin(), merged.end());
  return conditions.empty() ? nullptr : logic(Logic::Op::And, std::move(conditions));
}

bool is_lateral(const ast::TableRef& table) {
  const auto* derived = std::get_if<ast::DerivedTable>(&table.node);
  const auto* join = std::get_if<ast::Join>(&table.node);
  return (derived != nullptr && derived->lateral) || std::holds_alternative<ast::TableFunction>(table.node) ||
         (join != nullptr && (is_lateral(*join->left) || is_lateral(*join->right)));
}

bool has_condition(const ast::Join& join) { return join.on || join.natural || !join.using_columns.empty(); }

// `a, FLATTEN(a.v) JOIN b ON ...` as `(a, FLATTEN(a.v)) JOIN b ON ...`, which has the same rows, and puts the function
// next to the table that it reads.
std::optional<ast::Join> regrouped(const ast::Join& join) {
  const auto* inner = std::get_if<ast::Join>(&join.right->node);
  if (join.kind != JoinKind::Cross || inner == nullptr || !join.right->alias.empty() || !is_lateral(*join.right) ||
      inner->kind == JoinKind::Right || inner->kind == JoinKind::Full || inner->natural ||
      !inner->using_columns.empty()) {
    return std::nullopt;
  }
  ast::Join result = *inner;
  result.left = std::make_shared<ast::TableRef>(
      ast::TableRef{.node = ast::Join{.left = join.left, .right = inner->left}, .span = inner->left->span});
  return result;
}

// Without its relation.
Sources side_by_side(const ast::Join& join, const Sources& left, const Sources& right) {
  Sources joined{nullptr, left.tables, left.columns};
  for (const ScopeTable& table : right.tables) {
    if (!table.name.empty() && std::ranges::contains(left.tables, table.name, &ScopeTable::name)) {
      throw SqlError({2027, "42601"}, fmt::format("duplicate alias '{}'", table.name.last().sql()), join.right->span);
    }
    joined.tables.push_back(table);
  }
  joined.columns.insert(joined.columns.end(), right.columns.begin(), right.columns.end());
  return joined;
}

ExprPtr bind_on(Binder& binder, const ast::Expr& on, const Scope& scope) {
  return to_boolean(bind_plain(binder, on, scope, "the ON clause"), binder.settings());
}

// As in Snowflake, LEFT JOIN keeps no row that the function drops. Snowflake refuses any condition here; Tarn takes
// those whose meaning is beyond doubt.
Sources expand_rows(Binder& binder, const ast::Join& join, const Sources& left, const Sources& expanded,
                    bool keeps_every_row, const Scope* outer) {
  const Sources right = aliased(expanded, *join.right);
  Sources joined = side_by_side(join, left, right);
  const ExprPtr on = join.on ? bind_on(binder, *join.on, {&joined, outer}) : nullptr;
  const bool is_clear = on && !binder.settings().strict &&
                        (join.kind == JoinKind::Inner || (keeps_every_row && same(*on, *boolean_constant(true))));
  if (join.kind == JoinKind::Right || join.kind == JoinKind::Full || (has_condition(join) && !is_clear)) {
    throw errors::unsupported("lateral table function called with OUTER JOIN syntax or a join predicate (ON clause)")
        .at(join.right->span);
  }
  joined.relation = on ? std::make_shared<Relation>(FilteredRelation{right.relation, on}) : right.relation;
  return joined;
}

// Whether it compares something of `first` alone with something of `second` alone, in that order.
bool compares(const Expr& comparison, Side first, Side second) {
  return first.is_read_by(*comparison.args[0]) && !second.is_read_by(*comparison.args[0]) &&
         second.is_read_by(*comparison.args[1]) && !first.is_read_by(*comparison.args[1]);
}

bool is_equalities(const Expr& on, Side left, Side right) {
  if (const auto* chain = on.as<Logic>(); chain != nullptr && chain->op == Logic::Op::And) {
    return std::ranges::all_of(on.args, [&](const ExprPtr& arg) { return is_equalities(*arg, left, right); });
  }
  const auto* comparison = on.as<Compare>();
  return comparison != nullptr && comparison->op == Comparison::Equal &&
         (compares(on, left, right) || compares(on, right, left));
}

ExprPtr bind_match_condition(Binder& binder, const ast::Expr& written, const Scope& scope, Side left, Side right) {
  ExprPtr match = bind_plain(binder, written, scope, "MATCH_CONDITION");
  const auto* comparison = match->as<Compare>();
  if (comparison == nullptr || comparison->op < Comparison::Less || comparison->op > Comparison::GreaterOrEqual ||
      !compares(*match, left, right)) {
    throw SqlError(errors::kInvalidQuery,
                   "MATCH_CONDITION must compare the left table with the right, in that order, by >=, >, <= or <.",
                   written.span);
  }
  if (!match->args[0]->type.is_numeric() && !match->args[0]->type.is_temporal()) {
    throw SqlError(errors::kInvalidQuery, "MATCH_CONDITION compares dates, times, timestamps or numbers.",
                   written.span);
  }
  return match;
}

}  // namespace

Sources bind_join(Binder& binder, const ast::Join& join, const Scope* outer) {
  if (const std::optional<ast::Join> other = regrouped(join)) return bind_join(binder, *other, outer);
  const ColumnId first = binder.next_column();
  const Sources left = bind(binder, *join.left, outer);
  const Side left_side{first, binder.next_column()};
  const Scope beside{&left, outer};
  const Scope* seen = is_lateral(*join.right) && !join.match_condition ? &beside : outer;

  const auto* function = std::get_if<ast::TableFunction>(&join.right->node);
  const std::optional<Expansion> expansion =
      function != nullptr ? at(join.right->span, [&] { return bind_expansion(binder, *function, seen); })
                          : std::nullopt;
  const bool pairs_every_row =
      join.kind != JoinKind::Right && join.kind != JoinKind::Full && !has_condition(join) && !join.match_condition;
  if (expansion && (pairs_every_row || left_side.is_read_by(*expansion->input))) {
    return expand_rows(binder, join, left, expand(binder, *expansion, left.relation), expansion->outer, outer);
  }
  if (const auto call = function != nullptr && !expansion
                            ? at(join.right->span, [&] { return bind_python_table(binder, *function, seen); })
                            : std::nullopt) {
    Sources carried = left;
    const Sources yielded = apply_python_table(binder, *call, carried);
    return expand_rows(binder, join, carried, yielded, false, outer);
  }
  const Sources right =
      expansion ? aliased(expand(binder, *expansion, nullptr), *join.right) : bind(binder, *join.right, seen);
  const Side right_side{left_side.end, binder.next_column()};
  Sources joined = side_by_side(join, left, right);

  JoinRelation relation{.left = left.relation, .right = right.relation};
  if (join.kind != JoinKind::Cross) relation.kind = static_cast<JoinRelation::Kind>(static_cast<int>(join.kind) - 1);
  relation.on = join.on ? bind_on(binder, *join.on, {&joined, outer})
                        : merge_columns(join, left, right, binder.settings(), joined);
  if (join.match_condition) {
    if (relation.on && !is_equalities(*relation.on, left_side, right_side)) {
      throw SqlError(errors::kInvalidQuery,
                     "The ON clause of ASOF JOIN takes only equalities between the two tables, joined by AND.");
    }
    const ExprPtr match = bind_match_condition(binder, *join.match_condition, {&joined}, left_side, right_side);
    relation.kind = JoinRelation::Kind::AsOf;
    relation.on = relation.on ? logic(Logic::Op::And, {relation.on, match}) : match;
  }
  joined.relation = std::make_shared<Relation>(std::move(relation));
  return joined;
}

}  // namespace tarn::plan
