// The arguments of a table function.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/cast.h"
#include "base/text.h"
#include "plan/binder/binder.h"
#include "plan/errors.h"
#include "plan/names.h"
#include "sql/parser.h"

namespace tarn::plan {

// A call's arguments, matched to the function's parameters by name or position.
class Arguments {
 public:
  Arguments(Binder& binder, const ast::TableFunction& call, const std::vector<std::string>& parameters,
            const Scope* outer = nullptr)
      : binder(binder), function_(call.name.last().text()), outer_(outer) {
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const ast::Argument& argument = call.arguments[i];
      const std::string name = argument.name.empty() && i < parameters.size() ? parameters[i] : argument.name;
      if (!std::ranges::contains(parameters, name) || !values_.try_emplace(name, argument.value).second) {
        throw SqlError({939, "22023"},
                       fmt::format("unexpected argument {} for function {}({})",
                                   name.empty() ? fmt::to_string(i + 1) : name, function_, join(parameters, ", ")),
                       argument.value->span);
      }
    }
  }

  bool has(const std::string& name) const { return values_.contains(name); }

  const ast::Expr& written(const std::string& name) const {
    if (!has(name)) throw SqlError({938, "22023"}, fmt::format("function {} needs the argument {}", function_, name));
    return *values_.at(name);
  }

  TypedValue value(const std::string& name) const {
    constexpr std::string_view kClause = "an argument of a table function";
    // Of the names outside, only a user-defined function's constant arguments have a value yet.
    ExprPtr expr = bind_plain(binder, written(name), {.outer = outer_}, kClause);
    if (reads_column(expr)) throw errors::not_constant(fmt::format("The {} of {}", name, function_));
    if (expr->has_column && outer_ != nullptr) expr = bind_plain(binder, written(name), {}, kClause);
    return {expr->type, binder.environment.evaluate(expr)};
  }

  ObjectPtr object(const std::string& name, ObjectKind kind) const {
    const auto [type, text] = value(name);
    try {
      if (!type.is(TypeId::Text) || text.is_null())
        throw errors::invalid_option_value(name, "NULL", "a name in quotes");
      std::string_view spelled = text.as_bytes();
      if (spelled.starts_with('@')) spelled.remove_prefix(1);
      ObjectPtr found = Names(binder.environment).require(kind, parse_object_name(spelled));
      binder.environment.rights->require_reach(*found);
      return found;
    } catch (const SqlError& error) {
      throw SqlError(error.kind(), error.what(), written(name).span);
    }
  }

  // Empty if it is left out or NULL.
  std::optional<Int128> instant(const std::string& name) const {
    return value_as(name, SqlType::timestamp_ltz()).transform(&Value::as_integer);
  }

  // Likewise.
  std::optional<Value> value_as(const std::string& name, const SqlType& wanted) const {
    if (!has(name)) return std::nullopt;
    const auto [type, given] = value(name);
    Value converted = at(written(name).span, [&] { return cast_value(given, type, wanted, binder.settings()); });
    return converted.is_null() ? std::nullopt : std::optional(std::move(converted));
  }

  std::optional<std::string> text(const std::string& name) const {
    return value_as(name, SqlType::text()).transform([](const Value& given) { return given.as_bytes(); });
  }

  // Of a history.
  std::size_t result_limit() const {
    const Int128 limit = value_as("RESULT_LIMIT", SqlType::number()).transform(&Value::as_integer).value_or(100);
    if (limit >= 1 && limit <= 10'000) return static_cast<std::size_t>(limit);
    throw errors::invalid_option_value("RESULT_LIMIT", fmt::to_string(limit), "a number from 1 to 10000")
        .at(written("RESULT_LIMIT").span);
  }

  Binder& binder;

 private:
  static bool reads_column(const ExprPtr& expr) {
    return expr->as<ColumnRef>() != nullptr || std::ranges::any_of(expr->args, reads_column);
  }

  std::string function_;
  const Scope* outer_;
  std::map<std::string, ast::ExprPtr> values_;
};

}  // namespace tarn::plan
