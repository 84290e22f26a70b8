#include "commands/functions.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "commands/ddl.h"
#include "commands/function_clauses.h"
#include "commands/results.h"
#include "commands/scripting/child_statements.h"
#include "plan/binder/user_calls.h"
#include "plan/functions/function.h"
#include "plan/user_functions.h"
#include "sql/parser.h"
#include "sql/secrets.h"

namespace tarn {
namespace {

plan::FunctionParameters bind_names(const std::vector<ast::FunctionParameter>& written, std::string_view what,
                                    const Settings& settings) {
  plan::FunctionParameters bound;
  for (const auto& [name, type, default_source] : written) {
    if (std::ranges::contains(bound, name, &FunctionDefinition::Parameter::name)) {
      throw SqlError({2025, "42S21"}, fmt::format("duplicate {} name '{}'", what, name.text()));
    }
    if (default_source.empty() && !bound.empty() && !bound.back().default_expression.empty()) {
      throw SqlError(errors::kSyntax, fmt::format("The required argument {} follows an optional one.", name.sql()));
    }
    bound.push_back({name, plan::bind_type(type, settings), default_source});
  }
  return bound;
}

void apply_clauses(const Command& command, FunctionDefinition& function, const Options& options) {
  for (const Option& option : options) {
    if (option.name != "LANGUAGE" || function.remote) continue;
    function.is_javascript = option.value.text == "JAVASCRIPT";
    if (option.value.text == "PYTHON") function.python.emplace();
  }
  for (const Option& option : options) {
    if (option.name == "LANGUAGE" && !function.remote) {
      option.as_choice({"SQL", "JAVASCRIPT", "PYTHON"});
    } else if (option.name == "STRICT") {
      function.null_on_null_input = option.as_bool();
    } else if (option.name == "EXECUTE_AS" && function.is_procedure) {
      function.runs_as_caller = option.as_choice({"OWNER", "CALLER"}) == "CALLER";
    } else if (option.name == "NOT_NULL" || option.name == "IMMUTABLE" ||
               (option.name == "MEMOIZABLE" && !function.is_procedure)) {
      if (option.as_bool()) function.properties[option.name] = "true";
    } else if (function.python) {
      set_python_option(function, option);
    } else if (function.remote) {
      set_remote_option(command, function, option);
    } else {
      throw errors::unknown_option(option.name, function.is_procedure ? "PROCEDURE" : "FUNCTION").at(option.span);
    }
  }
}

void check_javascript_types(const FunctionDefinition& function, const Settings& settings) {
  if (function.returns_table || !function.columns.empty()) throw errors::unsupported("RETURNS TABLE in JavaScript");
  const auto is_exact = [](const SqlType& type) { return type.is(TypeId::Number); };
  if (settings.strict && (is_exact(function.result) ||
                          std::ranges::any_of(function.parameters, is_exact, &FunctionDefinition::Parameter::type)))
    throw errors::unsupported("NUMBER as an argument or result of JavaScript, under SNOWFLAKE_STRICT; use FLOAT");
}

void check_block_syntax(std::string_view body) {
  try {
    parse_block(body);
  } catch (const SqlError& error) {
    const std::string place = scripting::place_in(body, error.span().value_or(SourceSpan()));
    throw SqlError(error.kind(), fmt::format("On {} of the body: {}", place, without_secrets(error, body).what()));
  }
}

// As it would be stored, which also finds a cycle.
void check_body(const Command& command, CatalogObject draft) {
  const auto& function = draft.as<FunctionDefinition>();
  if (function.is_javascript) check_javascript_types(function, command.settings());
  if (function.is_procedure && function.is_sql()) check_block_syntax(function.body);
  if (function.remote) check_remote_service(function);
  const plan::Environment environment = with_draft(command.environment, draft);
  plan::check_function(draft, environment);
}

std::vector<std::string> required_types(const CatalogObject& function) {
  const auto& definition = function.as<FunctionDefinition>();
  std::vector<std::string> types(plan::required_count(definition));
  for (std::size_t i = 0; i < types.size(); ++i) types[i] = definition.parameters[i].type.name();
  return types;
}

}  // namespace

void check_function_name(const Command& command, const CatalogObject& function, const CatalogSnapshot& snapshot) {
  constexpr ErrorKind kAmbiguous{949, "42723"};
  if (function.kind() == ObjectKind::Function &&
      plan::FunctionRegistry::builtin().find(function.name.text()) != nullptr) {
    throw SqlError(kAmbiguous, fmt::format("{} is the name of a built-in function.", function.name.sql()));
  }
  for (const ObjectPtr& other :
       plan::overloads_in(function.parent, function.kind(), function.name, snapshot, command.environment)) {
    if (other->signature() == function.signature() || required_types(*other) != required_types(function)) continue;
    throw SqlError(kAmbiguous, fmt::format("Cannot overload {0} '{1}' as it would cause ambiguous {0} overloading.",
                                           ascii_upper(kind_name(function.kind())), function.name.text()));
  }
}

RowSourcePtr describe_function(const FunctionDefinition& function) {
  std::vector<Row> rows = {{text("signature"), text(plan::parameter_list(function.parameters))},
                           {text("returns"), text(plan::result_text(function))},
                           {text("language"), text(plan::language_of(function))}};
  if (!function.is_sql()) {
    rows.push_back({text("null handling"),
                    text(function.null_on_null_input ? "RETURNS NULL ON NULL INPUT" : "CALLED ON NULL INPUT")});
    rows.push_back({text("volatility"), text(plan::volatility_of(function))});
  }
  if (function.is_procedure) rows.push_back({text("execute as"), text(function.runs_as_caller ? "CALLER" : "OWNER")});
  rows.push_back({text("body"), text(function.body)});
  std::ranges::move(foreign_properties(function), std::back_inserter(rows));
  return fixed_rows(text_columns({"property", "value"}), std::move(rows));
}

CatalogObject draft_function(const Command& command, const ast::CreateFunction& statement) {
  FunctionDefinition function{
      .parameters = bind_names(statement.parameters, "argument", command.settings()),
      .result = statement.result ? plan::bind_type(*statement.result, command.settings()) : SqlType(),
      .columns = bind_names(statement.columns, "column", command.settings()),
      .body = statement.body,
      .secure = statement.secure,
      .is_procedure = statement.head.kind == ObjectKind::Procedure};
  function.returns_table = function.is_procedure && !statement.result;
  if (statement.is_external) function.remote.emplace();
  CatalogObject draft = draft_of(command, statement.head, std::move(function));
  apply_clauses(command, draft.as<FunctionDefinition>(), take_comment(draft, statement.options));
  return draft;
}

RowSourcePtr run(Command& command, const ast::CreateFunction& statement) {
  CatalogObject draft = draft_function(command, statement);
  if (RowSourcePtr skipped = skip_creation(command.snapshot(), statement.head, draft)) return skipped;
  plan::at(statement.body_span, [&] { check_body(command, draft); });
  if (draft.as<FunctionDefinition>().python) check_python_handler(command, draft);
  return create(command, statement.head, std::move(draft),
                [&](CatalogTransaction& transaction, const CatalogObject& created) {
                  check_function_name(command, created, transaction.snapshot());
                });
}

}  // namespace tarn
