#include "plan/binder/overloads.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cast.h"
#include "base/text.h"
#include "plan/errors.h"
#include "plan/user_functions.h"

namespace tarn::plan {
namespace {

// Empty if the argument is not converted implicitly.
std::optional<int> conversion_cost(const SqlType& from, const SqlType& to) {
  if (from.id == to.id || from.is(TypeId::Null)) return 0;
  if (!can_cast(from, to)) return std::nullopt;
  if (to.is_semi_structured()) {
    const bool converts = to.is(TypeId::Variant) ? !from.is(TypeId::Text) : from.is(TypeId::Variant);
    return converts ? std::optional(from.is_semi_structured() ? 1 : 4) : std::nullopt;
  }
  if ((from.is_numeric() && to.is_numeric()) || (from.is_temporal() && to.is_timestamp())) return 1;
  return to.is(TypeId::Text) || to.is(TypeId::Float) ? 2 : 3;
}

struct Match {
  Exprs args;
  int cost = 0;
};

std::optional<Match> match(const FunctionDefinition& function, const std::vector<ast::Argument>& written,
                           const Exprs& given) {
  const FunctionParameters& parameters = function.parameters;
  Match result{Exprs(parameters.size())};
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto named = std::ranges::find_if(parameters, [&](const auto& parameter) {
      return equals_ignoring_case(parameter.name.text(), written[i].name);
    });
    const std::size_t position = written[i].name.empty() ? i : static_cast<std::size_t>(named - parameters.begin());
    if (position >= parameters.size() || result.args[position]) return std::nullopt;
    const std::optional<int> cost = conversion_cost(given[i]->type, parameters[position].type);
    if (!cost) return std::nullopt;
    result.args[position] = given[i];
    result.cost += *cost;
  }
  for (std::size_t i = 0; i < required_count(function); ++i) {
    if (!result.args[i]) return std::nullopt;
  }
  return result;
}

Exprs bind_arguments(Binder& binder, const std::vector<ast::Argument>& written, const Scope& scope, CallKind kind) {
  Exprs given;
  for (const ast::Argument& argument : written) {
    if (argument.name.empty() && !given.empty() && !written[given.size() - 1].name.empty()) {
      throw SqlError(errors::kInvalidQuery, "An argument with no name cannot follow one with a name.",
                     argument.value->span);
    }
    given.push_back(kind == CallKind::Scalar
                        ? bind(binder, *argument.value, scope)
                        : bind_plain(binder, *argument.value, scope,
                                     kind == CallKind::Table ? "a table function's argument" : "CALL"));
  }
  return given;
}

}  // namespace

std::optional<ChosenFunction> choose_overload(Binder& binder, const ObjectName& name,
                                              const std::vector<ast::Argument>& written, const Scope& scope,
                                              CallKind kind) {
  const std::vector<std::vector<ObjectPtr>> path = overloads_on_path(
      kind == CallKind::Procedure ? ObjectKind::Procedure : ObjectKind::Function, name, binder.environment);
  if (path.empty()) return std::nullopt;
  const Exprs given = bind_arguments(binder, written, scope, kind);
  std::vector<std::string> tried;
  for (const std::vector<ObjectPtr>& overloads : path) {
    std::optional<ChosenFunction> best;
    int least_cost = 0;
    for (const ObjectPtr& function : overloads) {
      const auto& definition = function->as<FunctionDefinition>();
      if (kind != CallKind::Procedure && definition.columns.empty() != (kind == CallKind::Scalar)) continue;
      const std::string parameters = parameter_list(definition.parameters);
      if (!std::ranges::contains(tried, parameters)) tried.push_back(parameters);
      std::optional<Match> found = match(definition, written, given);
      if (!found || (best && found->cost >= least_cost)) continue;
      least_cost = found->cost;
      best = ChosenFunction{function, std::move(found->args)};
    }
    if (best) return best;
  }
  if (tried.empty()) {
    throw SqlError(errors::kInvalidQuery,
                   name.sql() + (kind == CallKind::Scalar ? " is a table function: call it in FROM TABLE(...)."
                                                          : " is not a table function."));
  }
  const SqlError error = errors::invalid_argument_types(name.sql(), given);
  throw SqlError(error.kind(), fmt::format("{}; it takes {}", error.what(), join(tried, " or ")));
}

}  // namespace tarn::plan
