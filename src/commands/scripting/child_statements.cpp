#include "commands/scripting/child_statements.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cast.h"
#include "base/digest.h"
#include "base/text.h"
#include "commands/query_records.h"
#include "commands/transactions.h"
#include "plan/coercion.h"
#include "plan/constant_results.h"
#include "sql/script.h"

namespace tarn::scripting {
namespace {

constexpr int kMostNestedCalls = 64;
constexpr std::size_t kMostWarnings = 100;

void require_allowed_in_call(const SessionState& session, const ast::Statement& statement, const StatementType& type) {
  using enum StatementClass;
  if (type.kind == Put || type.kind == Get) throw errors::unsupported("PUT and GET within another statement");
  if (session.principal.caller && (type.kind == Use || type.kind == Session)) {
    throw SqlError({90236, "42601"}, fmt::format("Unsupported statement type '{}' in a procedure with its owner's "
                                                 "rights. Create it with EXECUTE AS CALLER.",
                                                 type.name));
  }
  if (!session.is_callers_transaction) return;
  if (type.name == "BEGIN_TRANSACTION")
    throw errors::unsupported("a procedure's own transaction while its caller has one open");
  const auto* parameters = std::get_if<ast::SetParameters>(&statement);
  const bool sets_autocommit =
      parameters != nullptr && std::ranges::contains(parameters->options, "AUTOCOMMIT", &Option::name);
  if (type.kind == Transaction || (type.kind == Definition && !defines_aside(session)) || sets_autocommit) {
    throw SqlError({90230, "25000"},
                   fmt::format("Modifying a transaction that has started at a different scope is not allowed: {} "
                               "would end the transaction of the procedure's caller.",
                               type.name));
  }
}

StatementResult execute_child(SessionState& session, ParsedStatement& parsed, plan::QueryRecord::Outcome& outcome) {
  if (session.call_depth >= kMostNestedCalls) {
    throw SqlError(errors::kLimitExceeded,
                   fmt::format("Procedures and blocks are nested too deeply: the limit is {}.", kMostNestedCalls));
  }
  parse(parsed, session.variables);
  const StatementType type = type_of(parsed.statement);
  outcome.type = type.name;
  require_allowed_in_call(session, parsed.statement, type);
  const auto finish = [&](bool has_failed) {
    --session.call_depth;
    after_statement(session, has_failed);
  };
  ++session.call_depth;
  StatementResult result;
  try {
    result = execute_parsed(session, parsed);
  } catch (...) {
    finish(true);
    throw;
  }
  finish(false);
  result.type = type;
  return result;
}

}  // namespace

StatementResult run_child(Command& parent, std::string_view sql, Bindings bindings) {
  return run_child(parent, StatementRequest{.sql = std::string(sql), .bindings = std::move(bindings)});
}

StatementResult run_child(Command& parent, const StatementRequest& request) {
  SessionState& session = parent.session;
  StatementResult result;
  std::size_t earlier = 0;
  for (const std::string_view part : split_chain(request.sql)) {
    session.activity.throw_if_cancelled();
    const bool has_id = earlier == 0 && !request.query_id.empty();
    ParsedStatement parsed{request, part, earlier++, has_id ? request.query_id : random_uuid()};
    plan::QueryRecord record = start_record(session.lake, session.id, session, parsed);
    record.stop = session.stop;
    result = run_recorded(session.lake, *session.history, std::move(record), parsed,
                          [&](plan::QueryRecord::Outcome& outcome) { return execute_child(session, parsed, outcome); });
    parent.is_secret |= result.is_secret;
    for (std::string& warning : result.warnings) {
      if (parent.warnings.size() < kMostWarnings) parent.warnings.push_back(std::move(warning));
    }
  }
  return result;
}

Bindings by_position(std::vector<TypedValue> values) {
  Bindings bindings;
  for (std::size_t i = 1; i <= values.size(); ++i) bindings.names.push_back(std::to_string(i));
  bindings.rows.push_back(std::move(values));
  return bindings;
}

std::vector<TypedValue> compute(Command& command, const std::function<plan::Exprs()>& bind) {
  const plan::QueryPtr query = bind_current(command, [&] {
    plan::Query bound{.body = plan::Select{.outputs = bind()}};
    for (const plan::ExprPtr& expr : std::get<plan::Select>(bound.body).outputs)
      bound.columns.push_back({{}, expr->type});
    return std::make_shared<const plan::Query>(std::move(bound));
  });
  std::vector<TypedValue> values;
  std::optional<Row> computed;
  for (const plan::ExprPtr& expr : std::get<plan::Select>(query->body).outputs) {
    const std::optional<Value> known = plan::constant_result(expr);
    if (!known && !computed) computed = run_query(command, *query)->rows().at(0);
    values.push_back({expr->type, known ? *known : computed->at(values.size())});
  }
  return values;
}

Value converted(const TypedValue& value, const SqlType& type, const Settings& settings) {
  if (value.value.is_null() || value.type == type) return value.value;
  plan::cast(plan::null_of(value.type), type, settings);  // for its error, if there is no such cast
  return cast_value(value.value, value.type, type, settings);
}

std::string place_in(std::string_view text, SourceSpan span) {
  const std::string_view before = text.substr(0, span.begin);
  return fmt::format("line {} at position {}", std::ranges::count(before, '\n') + 1,
                     count_characters(before.substr(before.rfind('\n') + 1)));
}

}  // namespace tarn::scripting
