// One statement, from its text to its result.
#pragma once

#include "commands/command.h"
#include "commands/session.h"

namespace tarn {

// A statement of a request, parsed with the first of its rows of bound values.
struct ParsedStatement {
  const StatementRequest& request;
  std::string_view sql;
  std::size_t earlier_in_chain = 0;
  std::string query_id;
  ast::Statement statement;
  Binds binds;
};

// Calls the `run` of its kind.
RowSourcePtr run_statement(Command& command, const ast::Statement& statement);
// Of the latest snapshot.
plan::Environment environment_of(SessionState& session, std::string_view query_id);
// Fills `statement` and `binds`. Throws SqlError.
void parse(ParsedStatement& parsed, const Variables& variables);
// Throws SqlError. The result has no id or type yet.
StatementResult execute_parsed(SessionState& session, const ParsedStatement& parsed);

// bound_rows.cpp
// For a request with an array of values.
RowSourcePtr run_for_each_row(Command& command, const ParsedStatement& parsed);

}  // namespace tarn
