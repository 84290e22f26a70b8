#include "sql/function_text.h"

#include "sql/grammar/statements.h"
#include "sql/parser.h"

namespace tarn {
namespace {

// Null unless the query is one expression and no clause.
ast::ExprPtr lone_item(const ast::Query& query) {
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select == nullptr || select->items.size() != 1) return nullptr;
  const bool has_clause = select->from || select->where || !select->group_by.empty() || select->having ||
                          select->qualify || !query.with.empty() || !query.order_by.empty() || query.limit ||
                          query.offset;
  return has_clause ? nullptr : select->items[0].expr;
}

}  // namespace

ast::ExprPtr parse_scalar_body(std::string_view text) {
  const syntax::TokenCursor in(text);
  if (in.at_any({"BEGIN", "DECLARE"}) && in.ahead().at(syntax::TokenKind::Word))
    in.refuse("Snowflake Scripting in a function");
  if (!syntax::at_query(in)) return parse_expression(text);
  const ast::QueryPtr query = parse_query(text);
  const ast::ExprPtr item = lone_item(*query);
  return item ? item : syntax::make_expr(ast::Subquery{query}, query->span);
}

ast::Target parse_function_target(std::string_view text, ObjectKind kind) {
  syntax::TokenCursor in(text);
  ast::Target target = syntax::read_target(in, kind);
  if (!in.at(syntax::TokenKind::End)) in.fail("the end of the name");
  return target;
}

}  // namespace tarn
