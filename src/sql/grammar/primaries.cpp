// The operands of operators: columns, CASE, CAST, subqueries; and the star.
#include "sql/grammar/rules.h"
#include "sql/grammar/variables.h"
#include "sql/keywords.h"

namespace tarn::syntax {
namespace {

using ast::ExprPtr;

ExprPtr read_case(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  in.expect("CASE");
  ast::Case node;
  if (!in.at("WHEN")) node.operand = read_expression(in);
  do {
    in.expect("WHEN");
    ExprPtr condition = read_expression(in);
    in.expect("THEN");
    node.branches.emplace_back(std::move(condition), read_expression(in));
  } while (in.at("WHEN"));
  if (in.accept("ELSE")) node.otherwise = read_expression(in);
  in.expect("END");
  return make_expr(std::move(node), in.span_from(begin));
}

ExprPtr read_cast(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  ast::Cast cast{.is_try = in.at("TRY_CAST")};
  in.advance();
  in.expect("(");
  cast.operand = read_expression(in);
  in.expect("AS");
  cast.type = read_type(in);
  in.refuse_any({"COLLATE"});
  in.expect(")");
  return make_expr(std::move(cast), in.span_from(begin));
}

ExprPtr read_exists(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  in.expect("EXISTS");
  ast::Exists node{read_enclosed_query(in)};
  return make_expr(std::move(node), in.span_from(begin));
}

ExprPtr read_group_or_tuple(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  ast::Exprs items = read_parenthesized(in);
  if (items.size() == 1) return items.front();
  return make_expr(ast::Tuple{std::move(items)}, in.span_from(begin));
}

ExprPtr read_position_ref(TokenCursor& in, ObjectName qualifier, std::uint32_t begin) {
  ast::PositionRef node{std::move(qualifier), read_position(in)};
  return make_expr(std::move(node), in.span_from(begin));
}

bool at_keyword_call(const TokenCursor& in) {
  if (!in.at(TokenKind::Word)) return false;
  return in.ahead().at("(") ? is_keyword_function(in.token().text) : is_bare_function(in.token().text);
}

ExprPtr read_keyword_call(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  ObjectName name{{read_any_identifier(in)}};
  if (in.at("(")) return read_call(in, std::move(name), begin);
  return make_expr(ast::Call{.name = std::move(name)}, in.span_from(begin));
}

void require_column_name(const TokenCursor& in) {
  if (in.at("CONNECT_BY_ROOT")) in.refuse("CONNECT_BY_ROOT");
  if (in.at("* *")) in.refuse("the ** operator");
  if (!at_identifier(in) || reservation_of(in.token().text) == Reservation::InExpressions) in.fail("an expression");
}

ExprPtr read_column_or_call(TokenCursor& in) {
  require_column_name(in);
  const std::uint32_t begin = in.position();
  ObjectName name = read_column_name(in);
  if (in.accept(".")) return read_position_ref(in, std::move(name), begin);
  if (in.at("(") && !in.at("( + )")) return read_call(in, std::move(name), begin);
  return make_expr(ast::ColumnRef{std::move(name)}, in.span_from(begin));
}

std::pair<ExprPtr, Identifier> read_replacement(TokenCursor& in) {
  ExprPtr value = read_expression(in);
  in.expect("AS");
  return {std::move(value), read_identifier(in)};
}

std::pair<Identifier, Identifier> read_renaming(TokenCursor& in) {
  Identifier from = read_identifier(in);
  in.expect("AS");
  return {std::move(from), read_identifier(in)};
}

}  // namespace

ExprPtr read_primary(TokenCursor& in) {
  if (in.at("(")) return read_group_or_tuple(in);
  if (ExprPtr literal = accept_literal(in)) return literal;
  if (in.at(TokenKind::Position)) return read_position_ref(in, {}, in.position());
  if (at_session_value(in)) return read_session_value(in);
  if (in.at("CASE")) return read_case(in);
  if (in.at("CAST") || in.at("TRY_CAST")) return read_cast(in);
  if (in.at("EXISTS")) return read_exists(in);
  if (ExprPtr call = accept_special_call(in)) return call;
  return at_keyword_call(in) ? read_keyword_call(in) : read_column_or_call(in);
}

bool at_star(const TokenCursor& in) {
  if (in.at("*")) return !in.at("* *");
  TokenCursor probe = in;
  while (at_any_identifier(probe) && probe.ahead().at(".")) {
    probe = probe.ahead(2);
    probe.accept(".");
  }
  return probe.at("*");
}

ExprPtr read_star(TokenCursor& in) {
  const TokenCursor::Level level(in);
  const std::uint32_t begin = in.position();
  ast::Star star;
  if (!in.accept("*")) {
    star.qualifier = read_column_name(in);
    in.expect(". *");
  }
  if (in.accept("ILIKE")) star.ilike = read_string(in);
  if (in.accept("EXCLUDE")) star.exclude = read_one_or_enclosed_list(in, read_identifier);
  if (in.accept("REPLACE")) star.replace = read_enclosed_list(in, read_replacement);
  if (in.accept("RENAME")) star.rename = read_one_or_enclosed_list(in, read_renaming);
  return make_expr(std::move(star), in.span_from(begin));
}

}  // namespace tarn::syntax
