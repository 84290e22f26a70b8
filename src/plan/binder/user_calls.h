// Calls of user-defined functions. A call is replaced by the function's body, with the arguments in it.
#pragma once

#include "plan/binder/binder.h"
#include "sql/ast.h"

namespace tarn::plan {

// These two give nothing if no function has the name.
ExprPtr bind_user_call(Binder& binder, const ast::Call& call, const Scope& scope);
QueryPtr bind_user_table(Binder& binder, const ast::TableFunction& call, const Scope* outer);

struct BoundCall {
  ObjectPtr procedure;  // null for CALL of a system function, which is then the one argument
  Exprs arguments;      // one for each parameter, of its type
};
BoundCall bind_procedure_call(const ast::CallProcedure& call, const Environment& environment);
// The rows, with the names and types that the procedure declares.
QueryPtr bind_returned_table(const FunctionDefinition& procedure, RowSourcePtr rows, const Environment& environment);

// Throws SqlError if a body in SQL, or a default, does not bind.
void check_function(const CatalogObject& function, const Environment& environment);

}  // namespace tarn::plan
