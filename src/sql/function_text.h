// Parses the parts of a user-defined function that are given in strings. Errors have a span in that text.
#pragma once

#include "sql/ast.h"

namespace tarn {

// An expression, or a query as a subquery. `SELECT x` alone becomes `x`.
ast::ExprPtr parse_scalar_body(std::string_view text);
// db.schema.f(NUMBER, VARCHAR)
ast::Target parse_function_target(std::string_view text, ObjectKind kind);

}  // namespace tarn
