// Aggregates and window functions.
#include <fmt/format.h>

#include "base/text.h"
#include "plan/trino/emitter.h"

namespace tarn::plan::trino {
namespace {

std::string function_for(const Aggregate& aggregate) {
  static const std::map<std::string_view, std::string_view> renamed = {{"arg_min_null", "min_by"},
                                                                       {"arg_max_null", "max_by"},
                                                                       {"any_value", "arbitrary"},
                                                                       {"count_if", "sum"},
                                                                       {"string_agg", "array_agg"}};
  static const std::set<std::string_view> alike = {
      "avg",          "bool_and", "bool_or",    "count",      "covar_pop",   "covar_samp", "cume_dist", "dense_rank",
      "first_value",  "lag",      "last_value", "lead",       "max",         "min",        "nth_value", "ntile",
      "percent_rank", "rank",     "row_number", "stddev_pop", "stddev_samp", "sum",        "var_pop",   "var_samp"};
  if (renamed.contains(aggregate.function)) return std::string(renamed.at(aggregate.function));
  if (alike.contains(aggregate.function)) return aggregate.function;
  if (aggregate.gives_list) throw not_for_trino("an aggregate that gathers an ARRAY, such as ARRAY_AGG or MEDIAN");
  throw not_for_trino(aggregate.function == "quantile_cont" ? "a percentile or MEDIAN"
                                                            : "the function " + ascii_upper(aggregate.function));
}

std::string arguments_for(const Aggregate& aggregate, std::span<const ExprPtr> exprs, std::vector<std::string> args) {
  const std::string& function = aggregate.function;
  if (function == "count_if") return as_bigint(args[0]);
  if (function == "string_agg") return args[0];
  if (function == "sum") args[0] = cast_to(args[0], exprs[0]->type);  // a sum of integers would stay within 64 bits
  if (function.starts_with("arg_") && exprs[1]->type.is(TypeId::Float))
    throw not_for_trino("MIN_BY or MAX_BY of a FLOAT");
  std::string text = aggregate.arguments_sql;
  constexpr std::string_view kDuckDbsName = "isfinite";
  if (const std::size_t place = text.find(kDuckDbsName); place != std::string::npos)
    text.replace(place, kDuckDbsName.size(), "is_finite");
  return fill_template(text, args);
}

}  // namespace

std::string sort_keys(const std::string& sql, const SqlType& type, SortOrder order) {
  const std::string key = sql + std::string(order_sql(order));
  return type.is(TypeId::Float) ? fmt::format("is_nan({}){}, {}", sql, order_sql(order), key) : key;
}

std::string Emitter::order_by_sql(std::span<const ExprPtr> keys, const std::vector<SortOrder>& orders) {
  std::vector<std::string> items = each_sql(keys);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = sort_keys(items[i], keys[i]->type, orders[i]);
  return items.empty() ? "" : " ORDER BY " + join(items, ", ");
}

std::string Emitter::window_sql(std::span<const ExprPtr> keys, const Aggregate::Window& window) {
  std::string text =
      window.partition_count > 0 ? "PARTITION BY " + join(each_sql(keys.first(window.partition_count)), ", ") : "";
  text += order_by_sql(keys.subspan(window.partition_count), window.order);
  const auto offset_sql = [&](Decimal offset) {
    if (!window.frame->is_range || keys.back()->type.is(TypeId::Number)) return format_decimal(offset);
    if (keys.back()->type.is(TypeId::Date)) return fmt::format("INTERVAL '{}' DAY", format_decimal(offset));
    throw not_for_trino("a RANGE frame with an offset over a " + keys.back()->type.name());
  };
  return fmt::format(" OVER ({}{})", text, window.frame ? frame_sql(*window.frame, offset_sql) : "");
}

std::string Emitter::aggregate_sql(const Expr& expr, const Aggregate& aggregate) {
  const std::string function = function_for(aggregate);
  const std::span<const ExprPtr> all = expr.args;
  const std::span<const ExprPtr> own = all.first(aggregate.argument_count);
  const std::vector<std::string> args = each_sql(own);
  require_type(expr.type);
  const std::string over =
      aggregate.window ? window_sql(all.subspan(own.size() + aggregate.order.size()), *aggregate.window) : "";
  std::string text = fmt::format("{}({}{}{}){}{}", function, aggregate.distinct ? "DISTINCT " : "",
                                 arguments_for(aggregate, own, args),
                                 order_by_sql(all.subspan(own.size(), aggregate.order.size()), aggregate.order),
                                 aggregate.ignore_nulls ? " IGNORE NULLS" : "", over);
  if (aggregate.function == "string_agg") return fmt::format("array_join({}, {})", text, args[1]);
  if (function == "max" && expr.type.is(TypeId::Float))
    return fmt::format("IF(bool_or(is_nan({})){}, nan(), {})", args[0], over, text);
  return text;
}

}  // namespace tarn::plan::trino
