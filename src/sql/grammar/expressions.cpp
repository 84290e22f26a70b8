// Operators, by precedence climbing.
#include "sql/grammar/rules.h"

namespace tarn::syntax {
namespace {

using ast::ExprPtr;

// What has been read to the left of an operator. `begin` includes any parentheses, which the node's span does not.
struct Left {
  ExprPtr expr;
  std::uint32_t begin = 0;
};

ExprPtr negate(TokenCursor& in, ExprPtr operand) {
  in.deepen();
  const SourceSpan span = operand->span;
  return make_expr(ast::Unary{ast::Unary::Op::Not, std::move(operand)}, span);
}

const BinaryOperator* find_binary_operator(const TokenCursor& in) {
  for (const BinaryOperator& candidate : kBinaryOperators) {
    if (in.at(candidate.spelling)) return &candidate;
  }
  return nullptr;
}

bool at_negatable_predicate(const TokenCursor& in) {
  return in.at_any({"IN", "BETWEEN", "LIKE", "ILIKE", "RLIKE", "REGEXP"});
}

// A dot continues a path, but does not start one: a.b is a column.
bool at_postfix(const TokenCursor& in, const ast::Expr& left) {
  return in.at_any({"::", ":", "["}) || (in.at(".") && std::holds_alternative<ast::Subscript>(left.node));
}

std::optional<Precedence> next_precedence(const TokenCursor& in, const ast::Expr& left) {
  if (in.at(",") || in.at(")")) return std::nullopt;
  if (const BinaryOperator* binary = find_binary_operator(in)) return binary->precedence;
  if (in.at("OR")) return Precedence::Or;
  if (in.at("AND")) return Precedence::And;
  if (at_postfix(in, left)) return Precedence::Postfix;
  if (in.at("IS") || at_negatable_predicate(in.at("NOT") ? in.ahead() : in)) return Precedence::Comparison;
  if (in.at("COLLATE") && in.ahead().at(TokenKind::String)) in.refuse("COLLATE");
  if (in.at("( + )")) in.refuse("outer joins with (+)");
  return std::nullopt;
}

ExprPtr read_logical(TokenCursor& in, const Left& left, Precedence precedence) {
  ast::Logical chain{.is_and = precedence == Precedence::And, .operands = {left.expr}};
  while (in.accept(chain.is_and ? "AND" : "OR")) chain.operands.push_back(read_operand(in, tighter_than(precedence)));
  return make_expr(std::move(chain), in.span_from(left.begin));
}

ExprPtr read_quantified(TokenCursor& in, const Left& left, ast::BinaryOp op) {
  const bool all = in.at("ALL");
  in.advance();
  ast::Quantified node{left.expr, op, all, read_enclosed_query(in)};
  return make_expr(std::move(node), in.span_from(left.begin));
}

ExprPtr read_binary(TokenCursor& in, const Left& left, const BinaryOperator& binary) {
  const bool may_quantify = binary.precedence == Precedence::Comparison && in.at(TokenKind::Symbol);
  in.expect(binary.spelling);
  if (may_quantify && (in.at("ALL") || in.at("ANY") || in.at("SOME"))) return read_quantified(in, left, binary.op);
  ast::Binary node{binary.op, left.expr, read_operand(in, tighter_than(binary.precedence))};
  return make_expr(std::move(node), in.span_from(left.begin));
}

ExprPtr read_is(TokenCursor& in, const Left& left) {
  in.expect("IS");
  const bool negated = in.accept("NOT");
  if (in.at_any({"TRUE", "FALSE"})) {
    ast::Binary node{negated ? ast::BinaryOp::Distinct : ast::BinaryOp::NotDistinct, left.expr, accept_literal(in)};
    return make_expr(std::move(node), in.span_from(left.begin));
  }
  if (in.accept("DISTINCT")) in.fail("FROM");
  if (!in.accept("NULL")) in.fail("NULL, TRUE, FALSE or DISTINCT FROM");
  ExprPtr test = make_expr(ast::IsNull{left.expr}, in.span_from(left.begin));
  return negated ? negate(in, std::move(test)) : test;
}

ExprPtr read_between(TokenCursor& in, const Left& left) {
  ast::Between node{.operand = left.expr, .low = read_operand(in, Precedence::Additive)};
  in.expect("AND");
  node.high = read_operand(in, Precedence::Additive);
  return make_expr(std::move(node), in.span_from(left.begin));
}

ExprPtr make_in_query(const Left& left, ast::QueryPtr query, const TokenCursor& in) {
  return make_expr(ast::Quantified{.operand = left.expr, .query = std::move(query)}, in.span_from(left.begin));
}

ExprPtr read_in_list(TokenCursor& in, const Left& left) {
  const TokenCursor::Level level(in);
  ast::Exprs items = read_parenthesized(in);
  const auto* subquery = items.size() == 1 ? std::get_if<ast::Subquery>(&items.front()->node) : nullptr;
  if (subquery != nullptr) return make_in_query(left, subquery->query, in);
  return make_expr(ast::InList{left.expr, std::move(items)}, in.span_from(left.begin));
}

bool at_enclosed_query(const TokenCursor& in) { return in.at("(") && at_query(in.ahead()); }

ExprPtr read_in(TokenCursor& in, const Left& left) {
  return at_enclosed_query(in) ? make_in_query(left, read_enclosed_query(in), in) : read_in_list(in, left);
}

void read_like_patterns(TokenCursor& in, ast::Like& like) {
  if (in.accept("ALL")) {
    like.quantifier = ast::Like::Quantifier::All;
  } else if (in.accept_any({"ANY", "SOME"})) {
    like.quantifier = ast::Like::Quantifier::Any;
  } else {
    like.patterns.push_back(read_operand(in, Precedence::Additive));
    return;
  }
  if (at_enclosed_query(in)) in.refuse("LIKE ANY or ALL with a subquery");
  like.patterns = read_enclosed_list(in, read_expression);
}

// ESCAPE is not reserved: with no character after it, it is an alias.
ExprPtr accept_escape(TokenCursor& in) {
  if (!in.at("ESCAPE") || !(in.ahead().at(TokenKind::String) || in.ahead().at("NULL"))) return nullptr;
  in.advance();
  return accept_literal(in);
}

ExprPtr read_like(TokenCursor& in, const Left& left) {
  ast::Like like{.operand = left.expr};
  if (in.at("RLIKE") || in.at("REGEXP")) {
    in.advance();
    like.kind = ast::Like::Kind::Regexp;
    like.patterns.push_back(read_operand(in, Precedence::Additive));
  } else {
    like.kind = in.at("ILIKE") ? ast::Like::Kind::Ilike : ast::Like::Kind::Like;
    in.advance();
    read_like_patterns(in, like);
    like.escape = accept_escape(in);
  }
  return make_expr(std::move(like), in.span_from(left.begin));
}

ExprPtr read_predicate(TokenCursor& in, const Left& left) {
  if (in.at("IS")) return read_is(in, left);
  if (in.accept("NOT")) return negate(in, read_predicate(in, left));
  if (in.accept("IN")) return read_in(in, left);
  if (in.accept("BETWEEN")) return read_between(in, left);
  return read_like(in, left);
}

ExprPtr read_path_key(TokenCursor& in) {
  const SourceSpan span = in.span();
  return make_expr(ast::Literal{ast::Literal::Kind::String, read_key(in, "a field name")}, span);
}

ExprPtr read_postfix(TokenCursor& in, const Left& left) {
  if (in.accept("::")) {
    ast::Cast cast{left.expr, read_type(in)};
    return make_expr(std::move(cast), in.span_from(left.begin));
  }
  const bool bracketed = in.advance().text == "[";
  ast::Subscript step{left.expr, bracketed ? read_expression(in) : read_path_key(in)};
  if (bracketed) in.expect("]");
  return make_expr(std::move(step), in.span_from(left.begin));
}

ExprPtr read_infix(TokenCursor& in, const Left& left, Precedence precedence) {
  if (precedence <= Precedence::And) return read_logical(in, left, precedence);
  if (precedence == Precedence::Postfix) return read_postfix(in, left);
  if (const BinaryOperator* binary = find_binary_operator(in)) return read_binary(in, left, *binary);
  return read_predicate(in, left);
}

ExprPtr read_unary(TokenCursor& in, ast::Unary::Op op, Precedence precedence) {
  const std::uint32_t begin = in.position();
  in.advance();
  ast::Unary node{op, read_operand(in, precedence)};
  return make_expr(std::move(node), in.span_from(begin));
}

ExprPtr read_prefixed(TokenCursor& in) {
  if (in.at("NOT")) return read_unary(in, ast::Unary::Op::Not, Precedence::Not);
  if (in.at("-")) return read_unary(in, ast::Unary::Op::Minus, Precedence::Sign);
  if (in.at("+")) return read_unary(in, ast::Unary::Op::Plus, Precedence::Sign);
  return read_primary(in);
}

// Stays on the caller's level.
ExprPtr read_operators(TokenCursor& in, Precedence weakest) {
  Left left{.begin = in.position()};
  left.expr = read_prefixed(in);
  while (true) {
    const std::optional<Precedence> precedence = next_precedence(in, *left.expr);
    if (!precedence || *precedence < weakest) return left.expr;
    in.deepen();
    left.expr = read_infix(in, left, *precedence);
  }
}

ast::Exprs close_subquery(TokenCursor& in, ast::QueryPtr query, std::uint32_t begin) {
  in.expect(")");
  return {make_expr(ast::Subquery{std::move(query)}, in.span_from(begin))};
}

}  // namespace

ExprPtr read_expression(TokenCursor& in) { return read_operand(in, Precedence::Or); }

ExprPtr read_operand(TokenCursor& in, Precedence weakest) {
  const TokenCursor::Level level(in);
  return read_operators(in, weakest);
}

ast::Exprs read_parenthesized(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  in.expect("(");
  if (at_query(in)) return close_subquery(in, read_query(in), begin);
  ast::Exprs items;
  items.push_back(read_operators(in, Precedence::Or));
  const auto* subquery = std::get_if<ast::Subquery>(&items.front()->node);
  if (subquery != nullptr && at_query_continuation(in)) {
    return close_subquery(in, read_query_after(in, subquery->query), begin);
  }
  if (in.at(",")) in.deepen();
  while (in.accept(",")) items.push_back(read_expression(in));
  in.expect(")");
  return items;
}

}  // namespace tarn::syntax
