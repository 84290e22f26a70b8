#include "commands/query_records.h"

#include "base/calendar.h"
#include "sql/secrets.h"

namespace tarn {

plan::QueryRecord start_record(Lake& lake, SessionId session, const SessionValues& values,
                               const ParsedStatement& parsed) {
  const SnapshotPtr snapshot = lake.catalog().snapshot();
  std::string tag;
  for (const ParameterValues* level : {&snapshot->account_parameters, &values.parameters, &parsed.request.parameters}) {
    if (const auto set = level->find("QUERY_TAG"); set != level->end()) tag = set->second;
  }
  return {.id = parsed.query_id,
          .text = without_secrets(parsed.sql),
          .session = session,
          .user_id = values.principal.user,
          .warehouse_id = values.warehouse,
          .user = snapshot->name_of(values.principal.person()),
          .role = snapshot->name_of(values.principal.role),
          .database = snapshot->name_of(values.location.database),
          .schema = snapshot->name_of(values.location.schema),
          .warehouse = snapshot->name_of(values.warehouse),
          .tag = std::move(tag),
          .start_nanos = current_nanos()};
}

StatementResult run_recorded(Lake& lake, History& history, plan::QueryRecord record, const ParsedStatement& parsed,
                             const std::function<StatementResult(plan::QueryRecord::Outcome&)>& execute) {
  lake.query_log().start(std::move(record));
  plan::QueryRecord::Outcome outcome{.type = StatementType().name};
  StatementResult result;
  try {
    result = execute(outcome);
    outcome.rows_produced = result.rows->row_count();
  } catch (const SqlError& error) {
    outcome.error = without_secrets(error, parsed.sql);
  } catch (const std::bad_alloc&) {
    outcome.error = SqlError({606, "53200"}, "The statement ran out of memory.");
  } catch (const std::exception& unexpected) {
    outcome.error = errors::internal(unexpected.what());
  }
  outcome.end_nanos = current_nanos();
  result.is_secret |= std::holds_alternative<ast::ChangeToken>(parsed.statement);
  if (!parsed.request.describe_only) history.add(parsed.query_id, result.is_secret ? nullptr : result.rows);
  lake.query_log().finish(parsed.query_id, outcome);
  if (outcome.error) throw SqlError(*outcome.error);
  result.query_id = parsed.query_id;
  return result;
}

}  // namespace tarn
