// Cuts a script into statements. Never throws: what is malformed is left for the parser to report.
#pragma once

#include <string_view>
#include <vector>

#include "sql/lexer.h"

namespace tarn {

struct ScriptStatement {
  std::string_view text;    // from its first token to its last, without the semicolon
  bool terminated = false;  // only the last can lack its semicolon
};

// Semicolons in strings, quoted names, comments, $$ bodies and blocks do not cut. Empty statements are dropped.
// An unclosed string or comment runs to the end, and is an unterminated statement.
std::vector<ScriptStatement> split_script(std::string_view script);

// Without its semicolon.
std::string_view first_statement(std::string_view script);
// The statements that ->> chains together, as views of `text`. Most texts are one.
std::vector<std::string_view> split_chain(std::string_view text);
// Whether that BEGIN, a token of `text`, starts a transaction and not a block.
bool begins_transaction(const syntax::Token& begin, std::string_view text);

// Then a quote may be misplaced, and what looks like another statement may be part of a password.
bool has_unclosed_token(std::string_view text);

}  // namespace tarn
