#include "commands/execution.h"

#include <algorithm>

#include "base/calendar.h"
#include "commands/iceberg/discovery.h"
#include "commands/parameters.h"
#include "commands/results.h"
#include "commands/transactions.h"
#include "commands/trino/placement.h"
#include "commands/users.h"
#include "plan/coercion.h"
#include "plan/constant_results.h"

namespace tarn {
namespace {

bool has_array_of_values(const Bindings& bindings) { return bindings.rows.size() > 1 || !bindings.stage.empty(); }

RowSourcePtr describe(Command& command, const ast::Statement& statement, const StatementType& type) {
  if (const auto* query = std::get_if<ast::RunQuery>(&statement))
    return fixed_rows(result_columns_of(*plan::bind_query(*query->query, command.environment)), {});
  switch (type.kind) {
    case StatementClass::Query:
    case StatementClass::Show:
    case StatementClass::Describe:
    case StatementClass::List: return fixed_rows(run_statement(command, statement)->columns(), {});
    case StatementClass::Insert:
    case StatementClass::Merge: return fixed_rows({{"number of rows inserted", SqlType::number(19, 0)}}, {});
    case StatementClass::Update: return fixed_rows({{"number of rows updated", SqlType::number(19, 0)}}, {});
    case StatementClass::Delete: return fixed_rows({{"number of rows deleted", SqlType::number(19, 0)}}, {});
    default: return fixed_rows(text_columns({"status"}), {});
  }
}

// Between binding and running, another session may replace a table. A statement that changed nothing can start again.
bool is_worth_repeating(Command& command, const StatementType& type, const SqlError& error) {
  // A linked database may not have found the table yet.
  const bool only_looks_up = type.kind == StatementClass::Query || type.kind == StatementClass::Describe ||
                             type.kind == StatementClass::Use || type.changes_rows() ||
                             type.name == "CREATE_TABLE_AS_SELECT";
  if (only_looks_up && error.kind().code == errors::does_not_exist("", "").kind().code)
    return discover_missing(command);
  constexpr std::array kSymptoms{errors::kInternal, errors::kStorage, errors::kUnsupported};
  if (command.session.transaction != SessionState::Transaction::None || !std::ranges::contains(kSymptoms, error.kind()))
    return false;
  if (type.kind != StatementClass::Query && type.kind != StatementClass::Show && !type.changes_rows()) return false;
  if (!command.session.lake.engine().is_usable()) return false;
  const CatalogTransaction after_any_writer(command.catalog());
  return command.catalog().snapshot() != command.environment.snapshot;
}

}  // namespace

RowSourcePtr run_statement(Command& command, const ast::Statement& statement) {
  return std::visit([&](const auto& node) { return run(command, node); }, statement);
}

plan::Environment environment_of(SessionState& session, std::string_view query_id) {
  const SnapshotPtr snapshot = session.lake.catalog().snapshot();
  if (!snapshot->get(session.principal.person()))
    throw SqlError({390111, "08001"}, "The user of this session has been dropped.");
  const auto settings =
      std::make_shared<const Settings>(settings_from(snapshot->account_parameters, session.parameters));
  const auto evaluate = [&session, settings](const plan::ExprPtr& expr) {
    if (std::optional<Value> value = plan::constant_result(expr)) return std::move(*value);
    const plan::Query query{.body = plan::Select{.outputs = {expr}}, .columns = {{{}, expr->type}}};
    return run_plan(session, query, *settings)->rows().at(0).at(0);
  };
  const auto rights = std::make_shared<const plan::Rights>(plan::Rights::of(session.principal, snapshot));
  return {.catalog = session.lake.catalog(),
          .snapshot = snapshot,
          .session = session.id,
          .location = session.location,
          .warehouse = session.warehouse,
          .settings = settings,
          .now_nanos = current_nanos(),
          .history = *session.history,
          .activity = session.activity,
          .connection = *session.connection,
          .evaluate = evaluate,
          .query_log = session.lake.query_log(),
          .sandbox = session.lake.sandbox(),
          .principal = session.principal,
          .iceberg_changes = session.iceberg_changes,
          .session_rights = rights,
          .rights = rights,
          .server_url = session.server_url ? std::string_view(*session.server_url) : "http://localhost",
          .query_id = query_id,
          .began_at = session.transaction != SessionState::Transaction::None ? session.began_at : nullptr,
          .task = session.task,
          .is_in_transaction = [&session] { return session.transaction == SessionState::Transaction::Open; }};
}

void parse(ParsedStatement& parsed, const Variables& variables) {
  const Bindings& bindings = parsed.request.bindings;
  for (const std::vector<TypedValue>& row : bindings.rows) {
    if (row.size() != bindings.names.size())
      throw SqlError(errors::kInvalidArgument, "The arrays of bound values differ in length.");
  }
  parsed.binds = {.may_be_missing = parsed.request.describe_only || !bindings.stage.empty()};
  if (!bindings.rows.empty()) {
    parsed.binds.names = bindings.names;
    parsed.binds.values = bindings.rows[0];
  }
  parsed.statement = parse_statement(parsed.sql, {variables, parsed.binds, parsed.earlier_in_chain});
}

StatementResult execute_parsed(SessionState& session, const ParsedStatement& parsed) {
  constexpr int kMostAttempts = 5;
  const StatementRequest& request = parsed.request;
  const StatementType type = type_of(parsed.statement);
  if (!request.describe_only) before_statement(session, type);
  for (int attempt = 1;; ++attempt) {
    Command command{session, environment_of(session, parsed.query_id), parsed.sql};
    command.consumes_streams = type.consumes_streams();
    session.reading.clear();
    require_current_password(command, parsed.statement);
    if (!request.describe_only) require_place_for(command, type);
    try {
      RowSourcePtr rows = request.describe_only                   ? describe(command, parsed.statement, type)
                          : has_array_of_values(request.bindings) ? run_for_each_row(command, parsed)
                                                                  : run_statement(command, parsed.statement);
      if (type.kind == StatementClass::Unload && !session.reading.empty()) consume_streams(session);
      return {.rows = std::move(rows),
              .settings = command.environment.settings,
              .warnings = std::move(command.warnings),
              .bind_count = parsed.binds.used.size(),
              .question_marks = parsed.binds.question_marks,
              .is_secret = command.is_secret,
              .transfer = std::move(command.transfer)};
    } catch (const SqlError& error) {
      if (attempt == kMostAttempts || !is_worth_repeating(command, type, error)) throw;
    }
  }
}

}  // namespace tarn
