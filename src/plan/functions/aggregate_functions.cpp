#include <algorithm>
#include <ranges>

#include "base/cast.h"
#include "base/text.h"
#include "plan/arithmetic.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/functions/families.h"
#include "plan/functions/semi_structured_functions.h"
#include "plan/operators.h"

namespace tarn::plan {
namespace {

constexpr FunctionKind kAggregate = FunctionKind::Aggregate;
constexpr SqlType kCountType = SqlType::number(18, 0);

ExprPtr count(FunctionCall& call) {
  const Value* only = call.args.size() == 1 ? constant_value(*call.args[0]) : nullptr;
  if (only != nullptr && !only->is_null() && !call.distinct) return call.aggregate(kCountType, "count", {}, "*");
  Exprs keys;
  Exprs nulls;
  for (const ExprPtr& arg : call.args) {
    keys.push_back(sort_key(arg));
    nulls.push_back(logic(Logic::Op::IsNull, {arg}));
  }
  if (keys.size() == 1) return call.aggregate(kCountType, "count", keys);
  // A row counts if none of its values is NULL.
  const ExprPtr row =
      case_of({logic(Logic::Op::Or, nulls), null_of(SqlType::array()), array_of(keys, call.settings())});
  return call.aggregate(kCountType, "count", {row});
}

ExprPtr sum(FunctionCall& call) {
  const SqlType& type = call.type(0);
  if (type.is(TypeId::Float)) return call.aggregate(type, "sum", call.args);
  const SqlType widest = SqlType::number(SqlType::kMaxPrecision, type.scale);
  const ExprPtr total = call.aggregate(widest, "sum", call.args);
  // The engine adds in 128 bits, which hold a little more than 38 digits.
  const SqlType result = SqlType::number(std::min(type.precision + 12, SqlType::kMaxPrecision), type.scale);
  const auto check = [result](Int128 value) {
    if (!fits_precision(value, result.precision)) throw errors::number_out_of_range(result);
    return value;
  };
  return call.per_row(result, check, {total});
}

ExprPtr average(FunctionCall& call) {
  if (call.type(0).is(TypeId::Float)) return call.aggregate(SqlType::real(), "avg", call.args);
  return arithmetic(Arithmetic::Divide, sum(call), call.aggregate(kCountType, "count", call.args), call.settings());
}

FunctionBinder extreme(const std::string& function) {
  return [function](FunctionCall& call) {
    call.distinct = false;
    const ExprPtr key = sort_key(call.args[0]);
    if (key == call.args[0]) return call.aggregate(call.type(0), function, call.args);
    return call.aggregate(call.type(0), "arg_" + function, {call.args[0], key});
  };
}

FunctionBinder extreme_by(const std::string& function) {
  return [function](FunctionCall& call) {
    if (call.distinct) throw SqlError(errors::kInvalidQuery, "Function " + call.name + " takes no DISTINCT.");
    if (!call.has(2)) return call.aggregate(call.type(0), function + "_null", {call.args[0], sort_key(call.args[1])});
    const std::int64_t most = call.constant_integer(2);
    if (most < 1 || most > 1000)
      throw SqlError(errors::kInvalidArgument, call.name + " returns from 1 to 1000 values.");
    call.within_group = {{call.args[1], {.descending = function == "arg_max"}}};
    const ExprPtr value = array_of({call.args[0]}, call.settings());
    const ExprPtr ranked = case_of({logic(Logic::Op::IsNull, {call.args[1]}), null_of(value->type), value});
    const auto first_values = [most](VariantView boxes) {
      VariantBuilder values;
      values.begin_array();
      const std::vector<VariantView> all = boxes.elements();
      for (std::size_t i = 0; i < all.size() && std::cmp_less(i, most); ++i) values.add(all[i].at(0));
      values.end_array();
      return values.bytes();
    };
    return call.per_row(SqlType::array(), first_values, {call.aggregate_array(ranked)});
  };
}

ExprPtr array_aggregate(FunctionCall& call) {
  const ExprPtr element = cast(call.args[0], SqlType::variant(), call.settings());
  // With DISTINCT the engine sorts only by the argument itself, and compares it by its bytes.
  const bool has_key = sort_key(call.args[0]) != call.args[0];
  if (!call.distinct || (call.within_group.empty() && !has_key)) return call.aggregate_array(element);
  const std::vector<SortKey> order = std::exchange(call.within_group, {});
  if (order.size() > 1 || (order.size() == 1 && !same(*order[0].expr, *call.args[0]))) {
    throw SqlError(errors::kInvalidQuery, "With DISTINCT, WITHIN GROUP must order by the function's argument.");
  }
  const auto sorted = [](VariantView array, bool descending) {
    std::map<std::string, VariantView> by_key;
    for (const VariantView value : array.elements()) by_key.emplace(variant_sort_key(value), value);
    std::vector<VariantView> values = by_key | std::views::values | std::ranges::to<std::vector>();
    if (descending) std::ranges::reverse(values);
    return encode_array(values);
  };
  return call.per_row(SqlType::array(), sorted,
                      {call.aggregate_array(element), boolean_constant(!order.empty() && order[0].order.descending)});
}

ExprPtr list_aggregate(FunctionCall& call) {
  call.default_to(1, text_constant(""));
  call.constant(1);
  const SqlType type = SqlType::text(SqlType::kMaxTextLength);
  if (!call.distinct || call.within_group.empty()) {
    return coalesce({call.aggregate(type, "string_agg", call.args), text_constant("")}, call.settings());
  }
  // The values are sorted as what they were before they became text.
  if (call.args[0]->as<Cast>() != nullptr && same(*call.args[0]->args[0], *call.within_group[0].expr)) {
    call.args[0] = call.args[0]->args[0];
  }
  const auto join_all = [type, own = call.type(0), settings = call.settings()](VariantView array,
                                                                               std::string_view separator) {
    std::vector<std::string> texts;
    for (const VariantView value : array.elements()) {
      const Value original = cast_value(Value::of_bytes(value.bytes()), SqlType::variant(), own, settings);
      const Value text = cast_value(original, own, type, settings);
      if (!text.is_null()) texts.push_back(text.as_bytes());
    }
    return join(texts, separator);
  };
  const ExprPtr values = array_aggregate(call);
  return kernel_call(type, "join " + call.type(0).sql(), row_kernel(join_all), {values, call.args[1]});
}

ExprPtr object_aggregate(FunctionCall& call) {
  const auto build = [](VariantView pairs) {
    VariantBuilder object;
    object.begin_object();
    for (const VariantView pair : pairs.elements()) {
      if (pair.at(0).is_sql_null() || pair.at(1).is_sql_null()) continue;
      object.key(pair.at(0).text());
      object.add(pair.at(1));
    }
    object.end_object();
    return object.bytes();
  };
  return call.per_row(SqlType::object(), build, {call.aggregate_array(array_of(call.args, call.settings()))});
}

// Between the two values around the position, exactly for NUMBER.
ExprPtr interpolate(FunctionCall& call, const ExprPtr& values, const ExprPtr& fraction, bool descending) {
  const Settings& settings = call.settings();
  const ExprPtr position =
      descending ? arithmetic(Arithmetic::Subtract, number_constant({1, 0}), fraction, settings) : fraction;
  const ExprPtr real_position = cast(position, SqlType::real(), settings);
  if (values->type.is(TypeId::Float)) return call.aggregate(values->type, "quantile_cont", {values, real_position});
  const int scale = std::min(values->type.scale + 3, SqlType::kMaxPrecision - 1);
  const SqlType type = SqlType::number(std::min(values->type.precision + 3, SqlType::kMaxPrecision), scale);
  const auto between = [scale, at = position->type.scale](VariantView array, Int128 where) -> std::optional<Int128> {
    std::vector<Int128> sorted;
    for (const VariantView value : array.elements()) {
      const std::optional<Int128> unscaled = rescale(value.decimal(), scale);
      if (!unscaled) throw errors::number_out_of_range(SqlType::number(SqlType::kMaxPrecision, scale));
      sorted.push_back(*unscaled);
    }
    if (sorted.empty()) return std::nullopt;
    std::ranges::sort(sorted);
    const Int128 place = where * (sorted.size() - 1);
    const auto below = static_cast<std::size_t>(place / power_of_ten(at));
    const Int128 gap = sorted[std::min(below + 1, sorted.size() - 1)] - sorted[below];
    return sorted[below] + multiply({gap, scale}, {place % power_of_ten(at), at}, scale).value_or(0);
  };
  return call.per_row(type, between, {call.aggregate_array(cast(values, SqlType::variant(), settings)), position});
}

// Checks the fraction, and takes the key out of WITHIN GROUP.
SortKey percentile_key(FunctionCall& call) {
  call.args[0] = cast(call.args[0], SqlType::number(18, 12), call.settings());
  const Int128 fraction = call.constant(0).as_integer();
  if (call.within_group.size() != 1 || fraction < 0 || fraction > power_of_ten(12)) {
    throw SqlError(errors::kInvalidArgument,
                   call.name + " needs a fraction from 0 to 1, and WITHIN GROUP (ORDER BY ...) with one key.");
  }
  return std::exchange(call.within_group, {})[0];
}

ExprPtr continuous_percentile(FunctionCall& call) {
  const SortKey key = percentile_key(call);
  const ExprPtr values = to_numeric(key.expr, call.settings());
  if (!values) throw errors::invalid_argument_types(call.name, {key.expr});
  return interpolate(call, values, call.args[0], key.order.descending);
}

ExprPtr discrete_percentile(FunctionCall& call) {
  const SortKey key = percentile_key(call);
  call.within_group = {key};
  const auto pick = [](VariantView array, Int128 fraction) {
    const Int128 rank = (fraction * array.size() + power_of_ten(12) - 1) / power_of_ten(12);
    return array.at(static_cast<std::int64_t>(std::max<Int128>(rank, 1) - 1));
  };
  const ExprPtr values = call.aggregate_array(cast(key.expr, SqlType::variant(), call.settings()));
  return cast(call.per_row(SqlType::variant(), pick, {values, call.args[0]}), key.expr->type, call.settings());
}

// A sum, so that the order of the rows does not matter but their number does.
ExprPtr hash_aggregate(FunctionCall& call) {
  FunctionCall hash("HASH", call.args, call.environment, 0);
  const ExprPtr total =
      call.aggregate(SqlType::number(), "sum", {FunctionRegistry::builtin().find("HASH")->bind(hash)});
  const auto wrapped = [](std::optional<Int128> sum) noexcept { return static_cast<std::int64_t>(sum.value_or(0)); };
  return call.per_row(SqlType::number(19, 0), wrapped, {total});
}

FunctionBinder engine_aggregate(const std::string& function, std::optional<SqlType> result = {}) {
  return [=](FunctionCall& call) { return call.aggregate(result.value_or(call.type(0)), function, call.args); };
}

// The engine's fail on NaN and infinities, so those are counted apart: the sum of x * 0 is NaN if there is one.
FunctionBinder spread_aggregate(const std::string& function) {
  return [=](FunctionCall& call) {
    const SqlType real = SqlType::real();
    const ExprPtr spread =
        call.aggregate(real, function, call.args, "CASE WHEN isfinite({0}) THEN {0} WHEN {0} IS NOT NULL THEN 0 END");
    return native(real, "({0} + {1})", {spread, call.aggregate(real, "sum", call.args, "{0} * 0")});
  };
}

}  // namespace

void add_aggregate_functions(FunctionRegistry& functions) {
  const auto add = [&](std::vector<std::string> names, std::vector<Arg> arguments, FunctionBinder bind) {
    functions.add(
        {.names = std::move(names), .arguments = std::move(arguments), .kind = kAggregate, .bind = std::move(bind)});
  };
  functions.add({.names = {"COUNT"},
                 .arguments = {Arg::Any},
                 .variadic = true,
                 .kind = kAggregate,
                 .star = Function::Star::Columns,
                 .bind = count});
  // Exact, which is within any error that the estimate allows.
  functions.add({.names = {"APPROX_COUNT_DISTINCT", "HLL"},
                 .arguments = {Arg::Any},
                 .variadic = true,
                 .kind = kAggregate,
                 .star = Function::Star::Columns,
                 .bind = [](FunctionCall& call) {
                   call.distinct = true;
                   return count(call);
                 }});
  functions.add({.names = {"HASH_AGG"},
                 .arguments = {Arg::Any},
                 .variadic = true,
                 .kind = kAggregate,
                 .star = Function::Star::Columns,
                 .bind = hash_aggregate});
  add({"COUNT_IF"}, {Arg::Boolean}, engine_aggregate("count_if", SqlType::number(13, 0)));
  add({"SUM"}, {Arg::Numeric}, sum);
  add({"AVG"}, {Arg::Numeric}, average);
  add({"MIN"}, {Arg::Any}, extreme("min"));
  add({"MAX"}, {Arg::Any}, extreme("max"));
  for (const auto& [name, function] : {std::pair{"MIN_BY", "arg_min"}, {"MAX_BY", "arg_max"}}) {
    functions.add({.names = {name},
                   .arguments = {Arg::Any, Arg::Any, Arg::Integer},
                   .optional = 1,
                   .kind = kAggregate,
                   .bind = extreme_by(function)});
  }
  add({"ANY_VALUE"}, {Arg::Any}, engine_aggregate("any_value"));
  add({"MODE"}, {Arg::Any}, engine_aggregate("mode"));
  add({"MEDIAN"}, {Arg::Numeric},
      [](FunctionCall& call) { return interpolate(call, call.args[0], number_constant({5, 1}), false); });
  for (const auto& [name, bind] :
       {std::pair{"PERCENTILE_CONT", continuous_percentile}, {"PERCENTILE_DISC", discrete_percentile}}) {
    functions.add(
        {.names = {name}, .arguments = {Arg::Numeric}, .kind = kAggregate, .takes_within_group = true, .bind = bind});
  }
  add({"STDDEV", "STDDEV_SAMP"}, {Arg::Float}, spread_aggregate("stddev_samp"));
  add({"STDDEV_POP"}, {Arg::Float}, spread_aggregate("stddev_pop"));
  add({"VARIANCE", "VARIANCE_SAMP", "VAR_SAMP"}, {Arg::Float}, spread_aggregate("var_samp"));
  add({"VARIANCE_POP", "VAR_POP"}, {Arg::Float}, spread_aggregate("var_pop"));
  add({"COVAR_SAMP"}, {Arg::Float, Arg::Float}, engine_aggregate("covar_samp"));
  add({"COVAR_POP"}, {Arg::Float, Arg::Float}, engine_aggregate("covar_pop"));
  add({"BOOLAND_AGG"}, {Arg::Boolean}, engine_aggregate("bool_and"));
  add({"BOOLOR_AGG"}, {Arg::Boolean}, engine_aggregate("bool_or"));
  functions.add({.names = {"LISTAGG"},
                 .arguments = {Arg::Text, Arg::Text},
                 .optional = 1,
                 .kind = kAggregate,
                 .takes_within_group = true,
                 .bind = list_aggregate});
  functions.add({.names = {"ARRAY_AGG", "ARRAYAGG"},
                 .arguments = {Arg::Any},
                 .kind = kAggregate,
                 .takes_within_group = true,
                 .bind = array_aggregate});
  add({"ARRAY_UNIQUE_AGG"}, {Arg::Any}, [](FunctionCall& call) {
    call.distinct = true;
    return array_aggregate(call);
  });
  add({"OBJECT_AGG"}, {Arg::Text, Arg::Variant}, object_aggregate);
  functions.add({.names = {"GROUPING", "GROUPING_ID"},
                 .arguments = {Arg::Any},
                 .variadic = true,
                 .bind = returns_native(kCountType, "CAST(GROUPING({*}) AS DECIMAL(18, 0))")});
}

}  // namespace tarn::plan
