#include <fmt/format.h>

#include "base/text.h"
#include "plan/arithmetic.h"
#include "plan/binder/binder.h"
#include "plan/coercion.h"
#include "plan/date_parts.h"
#include "plan/errors.h"
#include "plan/operators.h"
#include "plan/row_kernel.h"

namespace tarn::plan {
namespace {

using ast::BinaryOp;

Comparison comparison_of(BinaryOp op) {
  return static_cast<Comparison>(static_cast<int>(op) - static_cast<int>(BinaryOp::Equal));
}

ExprPtr number_literal(const std::string& text) {
  if (const std::optional<Decimal> exact = parse_exact_decimal(text)) return number_constant(normalized(*exact));
  // With an exponent, it stays exact for as long as 38 digits hold it.
  const std::optional<double> real = parse_double(text);
  if (!real) throw SqlError(errors::kNumberOutOfRange, fmt::format("Numeric literal '{}' is out of range", text));
  for (int scale = 0; text.find_first_of("eE") != std::string::npos && scale < SqlType::kMaxPrecision; ++scale) {
    const std::optional<Int128> unscaled = parse_decimal(text, scale);
    if (unscaled && parse_double(format_decimal({*unscaled, scale})) == real)
      return number_constant({*unscaled, scale});
  }
  if (text.find_first_of(".eE") == std::string::npos) {
    throw SqlError({1039, "22003"}, fmt::format("Integer literal is out of representable range: {}", abbreviate(text)));
  }
  return constant(SqlType::real(), Value::of_double(*real));
}

class ExpressionBinder {
 public:
  ExpressionBinder(Binder& binder, const Scope& scope) : binder_(binder), scope_(scope), settings_(binder.settings()) {}

  ExprPtr operator()(const ast::Literal& literal) const {
    switch (literal.kind) {
      case ast::Literal::Kind::Null: return null_of({});
      case ast::Literal::Kind::Boolean: return boolean_constant(literal.text == "TRUE");
      case ast::Literal::Kind::Number: return number_literal(literal.text);
      case ast::Literal::Kind::String: return text_constant(literal.text);
      case ast::Literal::Kind::Binary:
        return constant(SqlType::binary(static_cast<std::uint32_t>(std::max<std::size_t>(literal.text.size(), 1))),
                        Value::of_bytes(literal.text));
    }
    std::unreachable();
  }

  ExprPtr operator()(const ast::ColumnRef& column) const {
    const ExprPtr next_value = bind_next_value(binder_, column.name);
    return next_value ? next_value : scope_.column(column.name);
  }
  ExprPtr operator()(const ast::PositionRef& column) const {
    return scope_.position(column.qualifier, column.position);
  }
  ExprPtr operator()(const ast::Call& call) const { return bind_call(binder_, call, scope_); }
  ExprPtr operator()(const ast::IsNull& test) const { return logic(Logic::Op::IsNull, {of(test.operand)}); }
  ExprPtr operator()(const ast::Star&) const { throw errors::misplaced("use of *", "an expression"); }
  ExprPtr operator()(const ast::Tuple&) const { throw errors::misplaced("list of values", "an expression"); }
  ExprPtr operator()(const ast::StageRef&) const { throw errors::misplaced("stage", "an expression"); }
  ExprPtr operator()(const ast::BoundValue& bound) const { return constant(bound.value.type, bound.value.value); }
  ExprPtr operator()(const ast::Lambda&) const { throw errors::misplaced("lambda", "a call of this function"); }
  ExprPtr operator()(const ast::Interval&) const {
    throw errors::unsupported("INTERVAL other than added to or subtracted from a date or time");
  }

  ExprPtr operator()(const ast::Unary& unary) const {
    const ExprPtr operand = of(unary.operand);
    if (unary.op == ast::Unary::Op::Not) return logic(Logic::Op::Not, {to_boolean(operand, settings_)});
    if (unary.op == ast::Unary::Op::Minus) return negate(operand, settings_);
    if (ExprPtr number = to_numeric(operand, settings_)) return number;
    throw errors::invalid_argument_types("+", {operand});
  }

  ExprPtr operator()(const ast::Binary& binary) const {
    if (binary.op == BinaryOp::Add || binary.op == BinaryOp::Subtract) {
      if (const auto* interval = std::get_if<ast::Interval>(&binary.right->node)) {
        return add_interval(of(binary.left), *interval, binary.op == BinaryOp::Add ? 1 : -1);
      }
      const auto* interval = std::get_if<ast::Interval>(&binary.left->node);
      if (interval != nullptr && binary.op == BinaryOp::Add) return add_interval(of(binary.right), *interval, 1);
    }
    if (binary.op == BinaryOp::Equal || binary.op == BinaryOp::NotEqual) {
      if (std::holds_alternative<ast::Tuple>(binary.left->node)) {
        const ExprPtr equal = rows_are_equal(row_of(binary.left), row_of(binary.right));
        return binary.op == BinaryOp::Equal ? equal : logic(Logic::Op::Not, {equal});
      }
    }
    const ExprPtr left = of(binary.left);
    const ExprPtr right = of(binary.right);
    if (binary.op == BinaryOp::Concat) return concatenate({left, right}, settings_);
    if (binary.op < BinaryOp::Concat) return arithmetic(static_cast<Arithmetic>(binary.op), left, right, settings_);
    return compare(comparison_of(binary.op), left, right, settings_);
  }

  ExprPtr operator()(const ast::Logical& logical) const {
    Exprs operands = all_of(logical.operands);
    for (ExprPtr& operand : operands) operand = to_boolean(operand, settings_);
    return logic(logical.is_and ? Logic::Op::And : Logic::Op::Or, std::move(operands));
  }

  ExprPtr operator()(const ast::Between& between) const {
    const ExprPtr operand = of(between.operand);
    return logic(Logic::Op::And, {compare(Comparison::GreaterOrEqual, operand, of(between.low), settings_),
                                  compare(Comparison::LessOrEqual, operand, of(between.high), settings_)});
  }

  ExprPtr operator()(const ast::InList& in) const {
    if (!std::holds_alternative<ast::Tuple>(in.operand->node)) {
      Exprs exprs = {of(in.operand)};
      for (const ast::ExprPtr& item : in.items) exprs.push_back(of(item));
      return is_among(std::move(exprs), settings_);
    }
    const Exprs row = row_of(in.operand);
    Exprs matches;
    for (const ast::ExprPtr& item : in.items) matches.push_back(rows_are_equal(row, row_of(item)));
    return logic(Logic::Op::Or, std::move(matches));
  }

  ExprPtr operator()(const ast::Quantified& quantified) const {
    Exprs row = row_of(quantified.operand);
    if (row.size() > 1) return row_is_among(row, quantified);
    const QueryPtr query =
        project(binder_, subquery(quantified.query, row.size()), [&](std::vector<NamedColumn> columns) {
          for (std::size_t i = 0; i < row.size(); ++i) {
            const Exprs pair = comparable({row[i], columns[i].expr}, settings_);
            row[i] = pair[0];
            columns[i].expr = pair[1];
          }
          return columns;
        });
    const auto kind = quantified.all ? Subquery::Kind::All : Subquery::Kind::Any;
    return make_expr(SqlType::boolean(), Subquery{kind, query, comparison_of(quantified.op)}, row);
  }

  ExprPtr operator()(const ast::Exists& exists) const {
    return make_expr(SqlType::boolean(), Subquery{Subquery::Kind::Exists, bind(binder_, *exists.query, &scope_)});
  }

  ExprPtr operator()(const ast::Subquery& scalar) const {
    QueryPtr query = subquery(scalar.query, 1);
    const auto* select = std::get_if<Select>(&query->body);
    const bool has_one_row = select != nullptr && (!select->from || select->limit.value_or(2) < 2 ||
                                                   (select->is_aggregate && select->groups.empty()));
    if (!has_one_row) query = only_row_of(query);
    return make_expr(query->columns[0].type, Subquery{Subquery::Kind::Scalar, query});
  }

  ExprPtr operator()(const ast::Like& test) const {
    const ExprPtr text = of(test.operand);
    const ExprPtr escape = test.escape ? of(test.escape) : nullptr;
    Exprs matches = all_of(test.patterns);
    for (ExprPtr& pattern : matches) {
      pattern = test.kind == ast::Like::Kind::Regexp
                    ? call_function(binder_, "REGEXP_LIKE", {text, pattern})
                    : like(text, pattern, escape, test.kind == ast::Like::Kind::Ilike, settings_);
    }
    return logic(test.quantifier == ast::Like::Quantifier::All ? Logic::Op::And : Logic::Op::Or, std::move(matches));
  }

  ExprPtr operator()(const ast::Case& cases) const {
    const ExprPtr operand = cases.operand ? of(cases.operand) : nullptr;
    Exprs args;
    for (const auto& [when, then] : cases.branches) {
      args.push_back(operand ? compare(Comparison::Equal, operand, of(when), settings_) : of(when));
      args.push_back(of(then));
    }
    args.push_back(cases.otherwise ? of(cases.otherwise) : null_of({}));
    return choose(std::move(args), settings_);
  }

  ExprPtr operator()(const ast::Cast& written) const {
    const ExprPtr operand = of(written.operand);
    SqlType type = bind_type(written.type, settings_);
    // A plain VARCHAR sets no limit of its own on what is already longer than the default.
    const bool may_be_long = operand->type.is_semi_structured() || operand->type.length > type.length;
    if (type.is(TypeId::Text) && !written.type.has_length && may_be_long) type.length = SqlType::kMaxTextLength;
    if (!written.is_try) return cast(operand, type, settings_);
    if (!operand->type.is(TypeId::Text) && !operand->type.is(TypeId::Null) && operand->type != type) {
      throw SqlError({1065, "22023"}, fmt::format("Function TRY_CAST cannot be used with arguments of types {} and {}: "
                                                  "its input must be a string",
                                                  operand->type.sql(), type.sql()));
    }
    return try_cast(operand, type, settings_);
  }

  ExprPtr operator()(const ast::Subscript& step) const {
    const ExprPtr container = of(step.operand);
    return subscript(container, of(step.key), settings_);
  }

 private:
  ExprPtr of(const ast::ExprPtr& expr) const { return bind(binder_, *expr, scope_); }

  Exprs all_of(const ast::Exprs& exprs) const {
    Exprs bound;
    for (const ast::ExprPtr& expr : exprs) bound.push_back(of(expr));
    return bound;
  }

  Exprs row_of(const ast::ExprPtr& expr) const {
    const auto* tuple = std::get_if<ast::Tuple>(&expr->node);
    return tuple != nullptr ? all_of(tuple->items) : Exprs{of(expr)};
  }

  ExprPtr rows_are_equal(Exprs left, const Exprs& right) const {
    if (left.size() != right.size()) {
      throw SqlError(errors::kInvalidQuery,
                     fmt::format("Cannot compare {} values with {}.", left.size(), right.size()));
    }
    for (std::size_t i = 0; i < left.size(); ++i) left[i] = compare(Comparison::Equal, left[i], right[i], settings_);
    return logic(Logic::Op::And, std::move(left));
  }

  // The engine makes a row with any NULL match none, where SQL lets another column tell two rows apart.
  ExprPtr row_is_among(const Exprs& row, const ast::Quantified& in) const {
    if (in.op != (in.all ? BinaryOp::NotEqual : BinaryOp::Equal)) throw errors::unsupported("this comparison of rows");
    const auto has_null = [](Exprs values) {
      for (ExprPtr& value : values) value = logic(Logic::Op::IsNull, {value});
      return logic(Logic::Op::Or, std::move(values));
    };
    const QueryPtr candidates = subquery(in.query, row.size());
    const auto exists = [&](const std::function<Exprs(const Exprs&, const ExprPtr&)>& conditions) {
      const Sources rows = read_query(binder_, candidates);
      Query query = select_of(rows.relation, rows.columns);
      auto& select = std::get<Select>(query.body);
      select.where = logic(Logic::Op::And, conditions(select.outputs, rows_are_equal(row, select.outputs)));
      return make_expr(SqlType::boolean(), Subquery{Subquery::Kind::Exists, std::make_shared<Query>(query)});
    };
    // Asked in two halves, so that each looks only at the rows that have a NULL.
    const auto unknown = [&](bool in_candidate) {
      return exists([&](const Exprs& candidate, const ExprPtr& equal) {
        return Exprs{has_null(in_candidate ? candidate : row), logic(Logic::Op::IsNull, {equal})};
      });
    };
    const ExprPtr found = exists([](const Exprs&, const ExprPtr& equal) { return Exprs{equal}; });
    return case_of({found, boolean_constant(!in.all), logic(Logic::Op::Or, {unknown(true), unknown(false)}),
                    null_of(SqlType::boolean()), boolean_constant(in.all)});
  }

  ExprPtr add_interval(ExprPtr moment, const ast::Interval& interval, int sign) const {
    if (!moment->type.is_temporal()) moment = cast(moment, SqlType::timestamp_ntz(), settings_);
    for (const IntervalTerm& term : parse_interval(interval.text)) {
      moment = add_to_temporal(moment, term.unit, number_constant({Int128{term.amount} * sign, 0}), settings_);
    }
    return moment;
  }

  QueryPtr subquery(const ast::QueryPtr& query, std::size_t columns) const {
    QueryPtr bound = bind(binder_, *query, &scope_);
    if (bound->columns.size() != columns) {
      throw SqlError(errors::kInvalidQuery, fmt::format("The subquery has {} columns, but {} can stand here.",
                                                        bound->columns.size(), columns));
    }
    return bound;
  }

  QueryPtr only_row_of(const QueryPtr& query) const {
    const Sources rows = read_query(binder_, query);
    const ExprPtr value = rows.columns[0].expr;
    const auto check = [](std::int64_t count) {
      if (count > 1) throw errors::several_rows();
      return true;
    };
    const ExprPtr count = make_expr(SqlType::number(18, 0), Aggregate{"count", "*"});
    const ExprPtr only =
        case_of({kernel_call(SqlType::boolean(), "single row", row_kernel(check), {count}),
                 make_expr(value->type, Aggregate{"any_value", "{0}", 1}, {value}), null_of(value->type)});
    return std::make_shared<Query>(select_of(rows.relation, {{rows.columns[0].name, only}}));
  }

  Binder& binder_;
  const Scope& scope_;
  const Settings& settings_;
};

}  // namespace

ExprPtr bind(Binder& binder, const ast::Expr& expr, const Scope& scope) {
  return at(expr.span, [&] { return std::visit(ExpressionBinder(binder, scope), expr.node); });
}

ExprPtr bind_plain(Binder& binder, const ast::Expr& expr, const Scope& scope, std::string_view clause) {
  ExprPtr bound = bind(binder, expr, scope);
  if (bound->has_aggregate) throw errors::misplaced("aggregate function", clause).at(expr.span);
  if (bound->has_window) throw errors::misplaced("window function", clause).at(expr.span);
  return bound;
}

SortOrder sort_order_of(const ast::OrderItem& item) {
  return {item.descending, item.nulls_first.value_or(item.descending)};
}

}  // namespace tarn::plan
