// CALL.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "commands/ddl.h"
#include "commands/functions.h"
#include "commands/scripting/child_statements.h"
#include "commands/scripting/interpreter.h"
#include "commands/scripting/javascript_host.h"
#include "commands/scripting/python_host.h"
#include "commands/transactions.h"
#include "plan/binder/user_calls.h"
#include "plan/names.h"
#include "plan/user_functions.h"
#include "sql/parser.h"

namespace tarn {
namespace {

constexpr ErrorKind kWrongReturn{100177, "P0000"};

// While it lives, the session is as the procedure is to see it.
class ProcedureScope {
 public:
  ProcedureScope(SessionState& session, const CatalogObject& procedure, const CatalogSnapshot& snapshot)
      : session_(session),
        callers_history_(session.history),
        was_callers_transaction_(
            std::exchange(session.is_callers_transaction, session.transaction != SessionState::Transaction::None)) {
    if (procedure.as<FunctionDefinition>().runs_as_caller) return;
    callers_values_ = session;
    session.principal = session.principal.as_owner(*procedure.owner);
    session.location = plan::location_of(procedure, snapshot);
    session.variables.clear();
    session.history = &history_.emplace(session.lake.results(), session.principal.user, std::nullopt);
  }
  ProcedureScope(const ProcedureScope&) = delete;
  ProcedureScope& operator=(const ProcedureScope&) = delete;

  ~ProcedureScope() {
    if (!session_.is_callers_transaction) roll_back(session_);
    session_.is_callers_transaction = was_callers_transaction_;
    session_.history = callers_history_;
    if (callers_values_) static_cast<SessionValues&>(session_) = std::move(*callers_values_);
  }

 private:
  SessionState& session_;
  History* callers_history_;
  bool was_callers_transaction_;
  std::optional<SessionValues> callers_values_;
  std::optional<History> history_;
};

scripting::Returned run_body(Command& command, const CatalogObject& procedure,
                             const std::vector<TypedValue>& arguments) {
  const auto& definition = procedure.as<FunctionDefinition>();
  if (definition.is_javascript)
    return {TypedValue{definition.result, scripting::run_javascript(command, procedure, arguments)}};
  if (definition.python) return scripting::run_python(command, procedure, arguments);
  Variables variables;
  for (std::size_t i = 0; i < arguments.size(); ++i) variables[definition.parameters[i].name] = arguments[i];
  try {
    return scripting::run_block(command, *parse_block(definition.body), definition.body, variables);
  } catch (const SqlError& error) {
    throw error.without_span();
  }
}

RowSourcePtr as_declared_result(Command& command, const CatalogObject& procedure, const scripting::Returned& returned) {
  const auto& definition = procedure.as<FunctionDefinition>();
  if (definition.returns_table != (returned.table != nullptr)) {
    throw SqlError(kWrongReturn,
                   fmt::format("Procedure {} is declared to return {}, but it {}.", procedure.name.sql(),
                               definition.returns_table ? "a table" : definition.result.sql(),
                               definition.returns_table ? "ended without RETURN TABLE" : "returned a table"));
  }
  if (definition.returns_table) {
    if (definition.columns.empty()) return returned.table;
    return run_query(command, *plan::bind_returned_table(definition, returned.table, command.environment));
  }
  if (returned.value.value.is_null() && definition.properties.contains("NOT_NULL"))
    throw SqlError({100072, "22000"},
                   fmt::format("Procedure {} returned NULL, but is declared NOT NULL.", procedure.name.sql()));
  const SqlType type = plan::as_returned(definition.result);
  return fixed_rows({{procedure.name.text(), type}},
                    {{scripting::converted(returned.value, type, command.settings())}});
}

plan::Environment with_anonymous(const Command& command, const ast::CreateFunction& procedure) {
  CatalogObject draft = draft_function(command, procedure);
  draft.as<FunctionDefinition>().runs_as_caller = true;
  return with_draft(command.environment, draft);
}

}  // namespace

RowSourcePtr run(Command& command, const ast::CallProcedure& statement) {
  ObjectPtr procedure;
  const std::vector<TypedValue> arguments = scripting::compute(command, [&] {
    const plan::Environment environment =
        statement.anonymous ? with_anonymous(command, *statement.anonymous) : command.environment;
    plan::BoundCall call = plan::at(statement.span, [&] { return plan::bind_procedure_call(statement, environment); });
    procedure = call.procedure;
    return call.arguments;
  });
  if (!procedure) return fixed_rows({{statement.name.last().text(), arguments[0].type}}, {{arguments[0].value}});
  const auto& definition = procedure->as<FunctionDefinition>();
  if (definition.null_on_null_input && !definition.returns_table &&
      std::ranges::contains(arguments, Value(), &TypedValue::value))
    return fixed_rows({{procedure->name.text(), definition.result}}, {{Value()}});
  scripting::Returned returned;
  {
    const ProcedureScope scope(command.session, *procedure, command.snapshot());
    returned = run_body(command, *procedure, arguments);
    if (!command.session.is_callers_transaction) require_transaction_ended(command.session);
  }
  return as_declared_result(command, *procedure, returned);
}

}  // namespace tarn
