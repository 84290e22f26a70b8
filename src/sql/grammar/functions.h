// What CREATE FUNCTION and the name of a function add to the grammar.
#pragma once

#include "sql/grammar/statements.h"

namespace tarn::syntax {

// From the parenthesis after the name.
ast::CreateFunction read_create_function(TokenCursor& in, ast::CreateHead head, bool secure);
// (NUMBER, VARCHAR)
std::vector<ast::TypeName> read_argument_types(TokenCursor& in);
// EXECUTE AS OWNER | CALLER
Option read_execute_as(TokenCursor& in);

}  // namespace tarn::syntax
