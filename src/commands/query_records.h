// What each statement leaves in QUERY_HISTORY, and for RESULT_SCAN.
#pragma once

#include "commands/execution.h"
#include "plan/query_log.h"

namespace tarn {

plan::QueryRecord start_record(Lake& lake, SessionId session, const SessionValues& values,
                               const ParsedStatement& parsed);

// Runs `execute`, which gives the outcome its type. Any failure becomes a SqlError that holds no secret.
StatementResult run_recorded(Lake& lake, History& history, plan::QueryRecord record, const ParsedStatement& parsed,
                             const std::function<StatementResult(plan::QueryRecord::Outcome&)>& execute);

}  // namespace tarn
