#include "plan/functions/function.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "plan/coercion.h"
#include "plan/errors.h"

namespace tarn::plan {
namespace {

std::string identity_of(const Expr& arg) {
  const Value* value = constant_value(arg);
  if (value == nullptr || value->is_null()) return arg.type.sql() + (value == nullptr ? "" : "=null");
  VariantBuilder encoded;
  encoded.add_value(*value, arg.type);
  return arg.type.sql() + "=" + encoded.bytes();
}

// Null if the argument's type does not convert by itself.
ExprPtr cast_argument(Arg kind, const ExprPtr& arg, const Settings& settings) {
  const SqlType& type = arg->type;
  const bool is_loose = type.is(TypeId::Null) || type.is(TypeId::Variant);
  const bool is_textual = is_loose || type.is(TypeId::Text);
  const auto cast_if = [&](bool allowed, const SqlType& target) {
    return allowed ? cast(arg, target, settings) : nullptr;
  };
  const auto container = [&](const SqlType& plain) { return type.is(plain.id) ? arg : cast_if(is_loose, plain); };
  switch (kind) {
    case Arg::Lambda:
    case Arg::Any: return arg;
    case Arg::Boolean: return cast_if(is_textual || type.is(TypeId::Boolean) || type.is_numeric(), SqlType::boolean());
    case Arg::Integer: return cast_if(is_textual || type.is_numeric(), SqlType::number(18, 0));
    case Arg::Numeric: return to_numeric(arg, settings);
    case Arg::Float: return cast_if(is_textual || type.is_numeric(), SqlType::real());
    case Arg::Bytes:
      if (type.is(TypeId::Binary)) return arg;
      [[fallthrough]];
    case Arg::DatePart:
    case Arg::Stage:
    case Arg::Text:
      return type.is(TypeId::Binary) || type.is(TypeId::Array) || type.is(TypeId::Object) ? nullptr
                                                                                          : to_text(arg, settings);
    case Arg::Date: return cast_if(is_textual || type.is(TypeId::Date) || type.is_timestamp(), SqlType::date());
    case Arg::Temporal: return type.is_temporal() ? arg : cast_if(is_textual, SqlType::timestamp_ntz());
    case Arg::Variant: return cast(arg, SqlType::variant(), settings);
    case Arg::Array: return container(SqlType::array());
    case Arg::Object: return container(SqlType::object());
  }
  std::unreachable();
}

void check_count(const Function& function, const std::string& name, std::size_t count) {
  const std::size_t least = function.arguments.size() - function.optional;
  if (count < least) {
    throw SqlError({938, "22023"},
                   fmt::format("not enough arguments for function [{}], expected {}, got {}", name, least, count));
  }
  if (count > function.arguments.size() && !function.variadic) {
    throw SqlError({939, "22023"}, fmt::format("too many arguments for function [{}], expected {}, got {}", name,
                                               function.arguments.size(), count));
  }
}

}  // namespace

Exprs cast_arguments(const Function& function, const std::string& name, Exprs args, const Settings& settings) {
  const bool has_lambda = args.size() > 1 && std::ranges::contains(function.arguments, Arg::Lambda);
  check_count(function, name, args.size() - (has_lambda ? 1 : 0));
  Exprs converted;
  for (const ExprPtr& arg : args) {
    const Arg kind = function.arguments[std::min(converted.size(), function.arguments.size() - 1)];
    converted.push_back(cast_argument(kind, arg, settings));
    if (!converted.back()) throw errors::invalid_argument_types(name, args);
  }
  return converted;
}

FunctionCall::FunctionCall(std::string name, Exprs args, const Environment& environment, std::uint32_t serial)
    : name(std::move(name)), args(std::move(args)), environment(environment), identity_(this->name), serial_(serial) {
  for (const ExprPtr& arg : this->args) identity_ += "," + identity_of(*arg);
}

void FunctionCall::default_to(std::size_t index, ExprPtr value) {
  if (args.size() == index) args.push_back(std::move(value));
}

const Value& FunctionCall::constant(std::size_t index) const {
  const Value* value = constant_value(*args.at(index));
  if (value == nullptr || value->is_null()) {
    throw errors::not_constant(fmt::format("argument {} to function {}", index + 1, name));
  }
  return *value;
}

std::int64_t FunctionCall::constant_integer(std::size_t index) const {
  return static_cast<std::int64_t>(constant(index).as_integer());
}

const std::string& FunctionCall::constant_text(std::size_t index) const { return constant(index).as_bytes(); }

DatePart FunctionCall::date_part(std::size_t index) const {
  const std::optional<DatePart> part = find_date_part(constant_text(index));
  if (!part) {
    throw SqlError({2151, "22023"}, fmt::format("['{}'] is not a valid date/time component for function {}.",
                                                abbreviate(constant_text(index)), name));
  }
  return *part;
}

SqlError FunctionCall::invalid_types() const { return errors::invalid_argument_types(name, args); }

ExprPtr FunctionCall::kernel(const SqlType& result, Kernel kernel, Exprs kernel_args) {
  std::string identity = fmt::format("{} {} {}", kernel.is_volatile ? serial_ : 0, kernels_made_++, identity_);
  KernelCall call{std::move(identity), std::make_shared<const Kernel>(std::move(kernel)), name};
  for (const ExprPtr& arg : args) call.constants.push_back(arg->as<Constant>() != nullptr ? arg : nullptr);
  return kernel_call(result, std::move(call), std::move(kernel_args));
}

ExprPtr FunctionCall::aggregate(const SqlType& result, std::string function, Exprs function_args,
                                std::string arguments_sql) const {
  return make_aggregate(result, {std::move(function), std::move(arguments_sql)}, std::move(function_args));
}

ExprPtr FunctionCall::aggregate_array(const ExprPtr& variant) const {
  return make_aggregate(SqlType::array(), {.function = "list", .arguments_sql = "{0}", .gives_list = true}, {variant});
}

ExprPtr FunctionCall::make_aggregate(const SqlType& result, Aggregate op, Exprs function_args) const {
  op.argument_count = function_args.size();
  op.distinct = distinct;
  op.ignore_nulls = ignore_nulls;
  const auto add_keys = [&](const std::vector<SortKey>& keys, std::vector<SortOrder>& orders) {
    for (const SortKey& key : keys) {
      function_args.push_back(sort_key(key.expr));
      orders.push_back(key.order);
    }
  };
  add_keys(within_group, op.order);
  if (window) {
    op.window = {.partition_count = window->partition_by.size(), .frame = window->frame};
    for (const ExprPtr& key : window->partition_by) function_args.push_back(sort_key(key));
    add_keys(window->order_by, op.window->order);
  }
  return make_expr(result, std::move(op), std::move(function_args));
}

FunctionBinder returns_native(const SqlType& result, const std::string& sql) {
  return [=](FunctionCall& call) { return native(result, sql, call.args); };
}

ExprPtr nullable_text(const std::optional<std::string>& text) {
  return constant(SqlType::text(), text ? Value::of_bytes(*text) : Value());
}

}  // namespace tarn::plan
