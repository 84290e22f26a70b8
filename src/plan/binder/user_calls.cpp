#include "plan/binder/user_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "base/cast.h"
#include "base/text.h"
#include "javascript/scalar_kernel.h"
#include "plan/binder/deferred_calls.h"
#include "plan/binder/overloads.h"
#include "plan/binder/python_tables.h"
#include "plan/binder/stored_text.h"
#include "plan/binder/table_clauses.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/external_calls.h"
#include "plan/names.h"
#include "plan/python_routines.h"
#include "plan/user_functions.h"
#include "sql/function_text.h"
#include "sql/parser.h"

namespace tarn::plan {
namespace {

constexpr ErrorKind kWrongResult{2202, "42P13"};

// It would mean something else inside a subquery, or when written twice.
bool belongs_to_caller(const ExprPtr& arg) { return arg->has_aggregate || arg->has_window || is_volatile(arg); }

SqlError argument_out_of_reach() {
  return errors::unsupported("a random argument for a function that runs a query; draw it in a subquery first");
}

ExprPtr replaced(const ExprPtr& expr, const ExprPtr& column, const ExprPtr& value) {
  if (same(*expr, *column)) return value;
  if (!expr->has_column) return expr;
  Exprs args = expr->args;
  for (ExprPtr& arg : args) arg = replaced(arg, column, value);
  return args == expr->args ? expr : make_expr(expr->type, expr->op, std::move(args));
}

// The engine's lambda names a value, so that it is computed once however often the body reads it.
ExprPtr with_value_once(const ExprPtr& body, const ExprPtr& column, const ExprPtr& value) {
  const ExprPtr variable = native(column->type, fmt::format("argument{}", column->as<ColumnRef>()->id), {});
  return native(body->type, "list_transform([{0}], lambda {1}: {2})[1]",
                {value, variable, replaced(body, column, variable)});
}

ExprPtr with_arguments(ExprPtr body, const std::vector<StandIn>& stand_ins) {
  const bool reads_many_rows = std::ranges::any_of(
      stand_ins, [](const StandIn& stand_in) { return stand_in.value->has_aggregate || stand_in.value->has_window; });
  const bool runs_query = has_subquery(body);
  if (runs_query && !reads_many_rows) throw argument_out_of_reach();
  const bool has_random = std::ranges::any_of(stand_ins, is_volatile, &StandIn::value);
  if (runs_query || (reads_many_rows && has_random)) return deferred_call(body, stand_ins);
  for (const auto& [column, value] : stand_ins) {
    if (!is_volatile(value)) body = replaced(body, column, value);
  }
  // A lambda cannot hold a subquery. A select then draws the repeated value once.
  for (const auto& [column, value] : stand_ins) {
    if (is_volatile(value))
      body = has_subquery(body) ? replaced(body, column, value) : with_value_once(body, column, value);
  }
  return body;
}

// As in Snowflake, the declared length of text is not enforced.
ExprPtr as_declared(const ExprPtr& value, SqlType type, const Settings& settings) {
  if (!type.is(TypeId::Text)) return cast(value, type, settings);
  const ExprPtr text = to_text(value, settings);
  type.length = std::max(type.length, text->type.length);
  return cast(text, type, settings);
}

ExprPtr as_result(const ExprPtr& value, const SqlType& type, const Settings& settings) {
  if (value->type.is(TypeId::Null) || can_cast(value->type, type)) return as_declared(value, type, settings);
  throw SqlError(kWrongResult, fmt::format("Declared return type '{}' is incompatible with actual return type '{}'",
                                           type.sql(), value->type.sql()));
}

template <class Step>
auto inside(Binder& binder, const CatalogObject& function, const Step& step) {
  binder.environment.activity.throw_if_cancelled();
  binder.environment.rights->require(Privilege::Usage, function);
  return in_text_of(binder, function, [&] { return step(function.as<FunctionDefinition>()); });
}

// With the defaults filled in, and each of its parameter's type.
std::vector<NamedColumn> bind_parameters(Binder& binder, const FunctionDefinition& function, const Exprs& args) {
  std::vector<NamedColumn> bound;
  for (const auto& [name, type, default_expression] : function.parameters) {
    ExprPtr arg = args[bound.size()];
    if (!arg) arg = bind_plain(binder, *parse_expression(default_expression), {}, "a DEFAULT");
    bound.push_back({name, as_declared(arg, type, binder.settings())});
  }
  return bound;
}

// Null if a NULL argument is passed on like any other.
ExprPtr skips_body(const FunctionDefinition& function, const Sources& parameters) {
  if (!function.null_on_null_input || parameters.columns.empty()) return nullptr;
  Exprs tests;
  for (const NamedColumn& parameter : parameters.columns) tests.push_back(logic(Logic::Op::IsNull, {parameter.expr}));
  return logic(Logic::Op::Or, std::move(tests));
}

ExprPtr bind_scalar_body(Binder& binder, const FunctionDefinition& function, const Exprs& args) {
  Sources parameters{.columns = bind_parameters(binder, function, args)};
  // Columns stand in for the arguments while the body is bound, so that what is the body's own can be told apart.
  std::vector<StandIn> stand_ins;
  if (std::ranges::any_of(parameters.columns, belongs_to_caller, &NamedColumn::expr)) {
    for (NamedColumn& parameter : parameters.columns) {
      if (!belongs_to_caller(parameter.expr) && !parameter.expr->has_column) continue;
      stand_ins.push_back({binder.new_column(parameter.name, parameter.expr->type).expr, parameter.expr});
      parameter.expr = stand_ins.back().column;
    }
  }
  ExprPtr body = bind_plain(binder, *parse_scalar_body(function.body), {&parameters}, "the body of a function");
  body = as_result(body, function.result, binder.settings());
  if (const ExprPtr skips = skips_body(function, parameters)) body = case_of({skips, null_of(body->type), body});
  return stand_ins.empty() ? body : with_arguments(body, stand_ins);
}

Kernel::Body kernel_of(Binder& binder, const CatalogObject& object) {
  const auto& function = object.as<FunctionDefinition>();
  if (function.python) return python::scalar_kernel(python_runtime(object, binder.environment));
  if (!function.remote)
    return javascript::scalar_kernel(javascript_routine(object), binder.settings(), binder.environment.activity);
  std::map<std::string, std::string> context;
  for (const std::string& name : function.remote->context_headers) {
    const Value value = binder.environment.evaluate(to_text(call_function(binder, name, {}), binder.settings()));
    context[name] = value.is_null() ? "" : value.as_bytes();
  }
  return external_kernel(object, context, binder.environment);
}

// Of a function whose body is not SQL.
ExprPtr bind_foreign_call(Binder& binder, const CatalogObject& object, const Exprs& given) {
  const auto& function = object.as<FunctionDefinition>();
  const Sources parameters{.columns = bind_parameters(binder, function, given)};
  Exprs args;
  for (const NamedColumn& parameter : parameters.columns) args.push_back(parameter.expr);
  const SqlType result = as_returned(function.result);
  const bool is_volatile = !function.properties.contains("IMMUTABLE");
  // The engine would call a service even to explain a query.
  const Kernel kernel{kernel_of(binder, object), true, is_volatile || function.remote.has_value()};
  // Calls of the same columns are one, so that GROUP BY can repeat one.
  const bool is_drawn_anew = is_volatile && std::ranges::none_of(args, &Expr::has_column);
  const std::string identity = fmt::format("function {} {}", object.id, is_drawn_anew ? binder.next_serial++ : 0);
  const ExprPtr call = make_expr(result, KernelCall{identity, std::make_shared<const Kernel>(kernel)}, std::move(args));
  const ExprPtr skips = skips_body(function, parameters);
  return skips ? case_of({skips, null_of(result), call}) : call;
}

std::vector<NamedColumn> as_declared_columns(const Sources& rows, const FunctionDefinition& function,
                                             const Settings& settings) {
  if (rows.columns.size() != function.columns.size()) {
    throw SqlError(kWrongResult, fmt::format("The {} declared {} column(s), but its query produces {} column(s).",
                                             function.is_procedure ? "procedure" : "function", function.columns.size(),
                                             rows.columns.size()));
  }
  std::vector<NamedColumn> outputs;
  outputs.reserve(function.columns.size());
  for (const auto& column : function.columns) {
    outputs.push_back({column.name, as_result(rows.columns[outputs.size()].expr, column.type, settings)});
  }
  return outputs;
}

QueryPtr bind_table_body(Binder& binder, const FunctionDefinition& function, const Exprs& args) {
  const Sources parameters{.columns = bind_parameters(binder, function, args)};
  if (std::ranges::any_of(parameters.columns, belongs_to_caller, &NamedColumn::expr)) throw argument_out_of_reach();
  const Scope scope{&parameters};
  const Sources rows = read_query(binder, bind(binder, *parse_query(function.body), &scope));
  Query query = select_of(rows.relation, as_declared_columns(rows, function, binder.settings()));
  if (const ExprPtr skips = skips_body(function, parameters)) {
    std::get<Select>(query.body).where = logic(Logic::Op::Not, {skips});
  }
  return std::make_shared<Query>(std::move(query));
}

}  // namespace

ExprPtr bind_user_call(Binder& binder, const ast::Call& call, const Scope& scope) {
  const auto chosen = choose_overload(binder, call.name, call.arguments, scope, CallKind::Scalar);
  if (!chosen) return nullptr;
  if (call.over || call.distinct || !call.within_group.empty() || call.ignore_nulls || call.from_last) {
    throw SqlError(errors::kInvalidQuery,
                   fmt::format("Function {} is neither an aggregate nor a window function.", call.name.sql()));
  }
  return inside(binder, *chosen->function, [&](const FunctionDefinition& function) {
    return function.is_sql() ? bind_scalar_body(binder, function, chosen->args)
                             : bind_foreign_call(binder, *chosen->function, chosen->args);
  });
}

QueryPtr bind_user_table(Binder& binder, const ast::TableFunction& call, const Scope* outer) {
  const auto chosen = choose_overload(binder, call.name, call.arguments, {.outer = outer}, CallKind::Table);
  if (!chosen) return nullptr;
  if (call.over) throw errors::unsupported("OVER on a table function in SQL");
  const QueryPtr rows = inside(binder, *chosen->function, [&](const FunctionDefinition& function) {
    return bind_table_body(binder, function, chosen->args);
  });
  return hides_its_text(*chosen->function, *binder.environment.session_rights) ? behind_fence(binder, rows) : rows;
}

std::optional<PythonTableCall> bind_python_table(Binder& binder, const ast::TableFunction& call, const Scope* outer) {
  const auto is_python = [](const ObjectPtr& function) {
    return function->as<FunctionDefinition>().python.has_value();
  };
  if (std::ranges::none_of(overloads_on_path(ObjectKind::Function, call.name, binder.environment) | std::views::join,
                           is_python))
    return std::nullopt;
  const Scope scope{.outer = outer};
  const auto chosen = choose_overload(binder, call.name, call.arguments, scope, CallKind::Table);
  if (!chosen || !is_python(chosen->function)) return std::nullopt;
  PythonTableCall bound{chosen->function};
  if (call.over && call.over->frame) throw errors::unsupported("a window frame on a table function");
  if (call.over) bound.partitions = bind_window(binder, *call.over, scope);
  return inside(binder, *chosen->function, [&](const FunctionDefinition& function) {
    const Sources parameters{.columns = bind_parameters(binder, function, chosen->args)};
    for (const NamedColumn& parameter : parameters.columns) bound.args.push_back(parameter.expr);
    bound.skips_row = skips_body(function, parameters);
    if (!bound.partitions && function.python->has_end_partition) bound.partitions.emplace();
    const auto kernel = bound.partitions ? python::partition_kernel : python::table_kernel;
    bound.kernel = {kernel(python_runtime(*chosen->function, binder.environment)), true, true};
    return bound;
  });
}

BoundCall bind_procedure_call(const ast::CallProcedure& call, const Environment& environment) {
  Binder binder(environment);
  const auto chosen = choose_overload(binder, call.name, call.arguments, {}, CallKind::Procedure);
  if (!chosen && call.name.sql().starts_with("SYSTEM$"))
    return {nullptr, {bind_plain(binder, {ast::Call{call.name, call.arguments}, call.span}, {}, "CALL")}};
  if (!chosen) {
    throw SqlError({2140, "42601"},
                   fmt::format("Unknown procedure {}: it does not exist or is not authorized.", call.name.sql()));
  }
  BoundCall bound{chosen->function};
  const auto bind_all = [&](const FunctionDefinition& procedure) {
    return bind_parameters(binder, procedure, chosen->args);
  };
  for (const NamedColumn& parameter : inside(binder, *chosen->function, bind_all))
    bound.arguments.push_back(parameter.expr);
  return bound;
}

QueryPtr bind_returned_table(const FunctionDefinition& procedure, RowSourcePtr rows, const Environment& environment) {
  Binder binder(environment);
  const Sources source = read_rows(binder, std::move(rows));
  return std::make_shared<Query>(select_of(source.relation, as_declared_columns(source, procedure, binder.settings())));
}

void check_function(const CatalogObject& function, const Environment& environment) {
  Binder binder(environment);
  try {
    inside(binder, function, [&](const FunctionDefinition& definition) {
      Exprs columns;
      Exprs required;
      for (const auto& [name, type, default_expression] : definition.parameters) {
        columns.push_back(binder.new_column(name, type).expr);
        required.push_back(default_expression.empty() ? columns.back() : nullptr);
      }
      bind_parameters(binder, definition, required);
      if (definition.is_procedure || !definition.is_sql()) return true;
      return definition.columns.empty() ? bind_scalar_body(binder, definition, columns) != nullptr
                                        : bind_table_body(binder, definition, columns) != nullptr;
    });
  } catch (const SqlError& error) {
    // A parameter may be a constant in each call, as GENERATOR's ROWCOUNT must be.
    const bool has_parameters = !function.as<FunctionDefinition>().parameters.empty();
    if (!has_parameters || error.kind() != errors::not_constant("").kind()) throw;
  }
}

}  // namespace tarn::plan
