
#include "plan/binder/binder.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/functions/lambda_functions.h"
#include "plan/structured.h"

namespace tarn::plan {

void bind_lambda(Binder& binder, const ast::Expr& written, const Scope& scope, Exprs& args) {
  const auto* lambda = std::get_if<ast::Lambda>(&written.node);
  if (lambda == nullptr || lambda->parameters.size() != 1) {
    throw SqlError(errors::kInvalidQuery, "This argument is a lambda with one parameter, as in x -> x + 1.",
                   written.span);
  }
  const auto& [name, type] = lambda->parameters[0];
  const ExprPtr parameter = lambda_parameter(binder.lambda_parameters);
  ExprPtr element = element_value(parameter);
  if (const SqlType& array = args[0]->type; is_structured(array, Structure::Kind::Array)) {
    element = as_declared_part(element, array.structure->element().type, binder.settings());
  }
  if (type) element = cast(element, bind_type(*type, binder.settings()), binder.settings());
  const Sources sources{.columns = {{name, element}}};
  ++binder.lambda_parameters;
  const ExprPtr body = bind_plain(binder, *lambda->body, {.sources = &sources, .outer = &scope}, "a lambda");
  --binder.lambda_parameters;
  if (has_subquery(body)) throw errors::misplaced("subquery", "a lambda").at(written.span);
  args.insert(args.end(), {parameter, body});
}

}  // namespace tarn::plan
