#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/overloaded.h"
#include "base/text.h"
#include "plan/trino/emitter.h"

namespace tarn::plan::trino {

void require_short(const std::string& sql) {
  constexpr std::size_t kMostBytes = 1'000'000;
  if (sql.size() > kMostBytes)
    throw not_for_trino("a query that is over 1,000,000 bytes long with the rows that go along");
}

std::vector<std::string> Emitter::each_sql(std::span<const ExprPtr> exprs) {
  std::vector<std::string> texts;
  texts.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) texts.push_back(sql(*expr));
  return texts;
}

Call Emitter::call_of(const Expr& expr) {
  Call call{expr, each_sql(expr.args), settings_, failures_};
  require_type(expr.type);
  return call;
}

std::string Emitter::sql(const Expr& expr) {
  const Overloaded write{
      [&](const Constant& constant) { return literal(expr.type, constant.value); },
      [&](const ColumnRef& column) { return column_sql(column.id); },
      [&](const Cast& cast) { return cast_sql(call_of(expr), cast.is_try); },
      [&](const Path&) -> std::string {
        sql(*expr.args[0]);
        throw not_for_trino("the type VARIANT");
      },
      [&](const Native& native) { return native_sql(expr, native); },
      [&](const Logic& logic) {
        return logic.op == Logic::Op::In ? among_sql(expr) : logic_sql(logic.op, call_of(expr).args);
      },
      [&](const Compare& compare) { return compared(compare.op, call_of(expr)); },
      [&](const KernelCall& kernel) { return kernel_sql(expr, kernel); },
      [&](const Subquery& subquery) { return subquery_sql(expr, subquery); },
      [&](const Aggregate& aggregate) { return aggregate_sql(expr, aggregate); },
      [&](const GroupKey&) { return sql(*expr.args[0]); },
      [&](const Try&) -> std::string { throw not_for_trino("catching an error for each row"); },
  };
  std::string text = std::visit(write, expr.op);
  require_short(text);
  return text;
}

std::string Emitter::column_sql(ColumnId id) {
  if (refused_columns_.contains(id)) throw SqlError(refused_columns_.at(id));
  used_.push_back(id);
  return fmt::format("c{}", id);
}

std::string Emitter::native_sql(const Expr& expr, const Native& native) {
  static const std::map<std::string_view, std::string_view> templates = {
      {"coalesce({*})", "coalesce({*})"},
      {"coalesce({0}, {0})", "coalesce({0}, {0})"},
      {"coalesce({0}, {1})", "coalesce({0}, {1})"},
      {"({0} + {1})", "({0} + {1})"},
      {"({0} LIKE {1})", "({0} LIKE {1})"},
      {"({0} ILIKE {1})", "(lower({0}) LIKE lower({1}))"},
      {"lower({0})", "lower({0})"},
      {"contains({*})", "(strpos({0}, {1}) > 0)"},
      {"prefix({*})", "starts_with({0}, {1})"},
      {"suffix({*})", "starts_with(reverse({0}), reverse({1}))"},
      {"CAST(GROUPING({*}) AS DECIMAL(18, 0))", "GROUPING({*})"},
  };
  if (templates.contains(native.sql)) return call_of(expr).fill(templates.at(native.sql));
  throw not_for_trino("a lambda, or a SQL function of a volatile argument");
}

std::string Emitter::kernel_sql(const Expr& expr, const KernelCall& kernel) {
  if (const Translation* translation = find_translation(kernel.function)) return (*translation)(call_of(expr));
  if (kernel.function.empty())
    throw not_for_trino("a function in Python or JavaScript, an external one, or one that reads files");
  if (ascii_upper(kernel.function) == kernel.function) throw not_for_trino("the function " + kernel.function);
  call_of(expr);  // a step of Tarn's own is best named by the type that needs it
  throw not_for_trino(kernel.function.starts_with("next value") ? "a sequence" : "the step '" + kernel.function + "'");
}

std::string Emitter::among_sql(const Expr& expr) {
  const auto is_plain_number = [](const ExprPtr& item) {
    const Value* value = constant_value(*item);
    return value != nullptr && (value->is_null() || !std::isnan(value->as_double()));
  };
  if (!expr.args[0]->type.is(TypeId::Float) || std::all_of(expr.args.begin() + 1, expr.args.end(), is_plain_number))
    return logic_sql(Logic::Op::In, each_sql(expr.args));
  Exprs tests;
  for (const ExprPtr& item : expr.args | std::views::drop(1))
    tests.push_back(make_expr(expr.type, Compare{}, {expr.args[0], item}));
  return logic_sql(Logic::Op::Or, each_sql(tests));
}

std::string Emitter::subquery_sql(const Expr& expr, const Subquery& subquery) {
  if (subquery.kind == Subquery::Kind::Exists) return fmt::format("(EXISTS ({}))", rows(*subquery.query).sql);
  const std::string query = sql(*subquery.query);
  if (subquery.kind == Subquery::Kind::Scalar) return fmt::format("({})", query);
  if (expr.args.size() > 1) throw not_for_trino("a subquery that is compared with several columns");
  if (expr.args[0]->type.is(TypeId::Float)) throw not_for_trino("IN, ANY or ALL with a subquery of FLOAT");
  return fmt::format("({} {} {} ({}))", sql(*expr.args[0]), comparison_sql(subquery.op),
                     subquery.kind == Subquery::Kind::Any ? "ANY" : "ALL", query);
}

}  // namespace tarn::plan::trino
