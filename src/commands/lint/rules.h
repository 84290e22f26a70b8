// What Tarn refuses after parsing, and what it accepts beyond Snowflake, as far as the text alone shows it.
// tests/clients/test_lint.py holds most refusals, and a few of the extensions, to what the statements do when they run.
#pragma once

#include <functional>

#include "commands/lint/findings.h"
#include "sql/session_context.h"

namespace tarn::lint {

// What stands in for the value of a session variable.
inline constexpr std::string_view kUnknownValue = "UNKNOWN_VALUE";

using Report = std::function<void(Finding::Kind kind, SourceSpan place, std::string message)>;

void check_option(const Option& option, const Report& report);
void check_builtin_call(const ParseNotes::Call& call, const Report& report);
void check_statement(const ast::Statement& statement, const Report& report);

}  // namespace tarn::lint
