// The pieces of SQL within a block of Snowflake Scripting. Syntax errors are found here, and other faults when they
// run.
#pragma once

#include "sql/ast_script.h"
#include "sql/grammar/rules.h"

namespace tarn::syntax {

// Up to a semicolon, or a comma or one of `stops` that is outside brackets.
ast::script::Fragment read_expression_fragment(TokenCursor& in, Phrases stops = {});
// Up to its semicolon.
ast::script::Sql read_sql_step(TokenCursor& in);
ast::script::Sql read_enclosed_sql(TokenCursor& in);
ast::script::Source read_value_source(TokenCursor& in);
// With or without a colon.
Identifier read_variable_name(TokenCursor& in);
// USING (a, b), or nothing.
std::vector<ast::script::Fragment> accept_using_fragments(TokenCursor& in);

}  // namespace tarn::syntax
