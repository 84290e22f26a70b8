// A query around its SELECTs: WITH, set operators, VALUES, ORDER BY and row limits.
#include <algorithm>
#include <limits>

#include "base/text.h"
#include "sql/grammar/rules.h"
#include "sql/grammar/variables.h"

namespace tarn::syntax {
namespace {

using ast::QueryPtr;
using Op = ast::SetOperation::Op;

struct SetOperator {
  Op op = Op::UnionAll;
  bool by_name = false;
  bool operator==(const SetOperator&) const = default;
};

// EXCEPT, LIMIT, OFFSET and FETCH are not reserved, so each is a name unless its clause follows.
bool at_except(const TokenCursor& in) {
  return in.at("EXCEPT") && (at_query(in.ahead()) || in.ahead().at_any({"(", "ALL", "DISTINCT"}));
}

bool at_row_count(const TokenCursor& in) {
  return in.at(TokenKind::Number) || in.at(TokenKind::String) || in.at("NULL") || at_session_value(in);
}

bool at_row_limit(const TokenCursor& in) {
  return in.at_any({"FETCH FIRST", "FETCH NEXT"}) ||
         (in.at_any({"LIMIT", "OFFSET", "FETCH"}) && at_row_count(in.ahead()));
}

std::optional<SetOperator> accept_intersect(TokenCursor& in) {
  in.refuse_any({"INTERSECT ALL"});
  if (!in.accept("INTERSECT")) return std::nullopt;
  in.accept("DISTINCT");
  return SetOperator{Op::Intersect};
}

std::optional<SetOperator> accept_union_or_except(TokenCursor& in) {
  in.refuse_any({"EXCEPT ALL", "MINUS ALL"});
  if (in.accept("UNION ALL")) return SetOperator{Op::UnionAll, in.accept("BY NAME")};
  if (in.accept_any({"UNION DISTINCT", "UNION"})) return SetOperator{Op::Union, in.accept("BY NAME")};
  if (!in.accept_any({"EXCEPT", "MINUS"})) return std::nullopt;
  in.accept("DISTINCT");
  return SetOperator{Op::Except};
}

// A run of one operator becomes one node, so only a change of operator deepens the tree.
QueryPtr read_chain(TokenCursor& in, QueryPtr left, std::optional<SetOperator> (*accept_operator)(TokenCursor&),
                    QueryPtr (*read_next)(TokenCursor&)) {
  std::optional<SetOperator> next = accept_operator(in);
  while (next) {
    in.deepen();
    const SetOperator current = *next;
    auto query = std::make_shared<ast::Query>();
    ast::SetOperation& chain = query->body.emplace<ast::SetOperation>(current.op, current.by_name);
    chain.operands.push_back(left);
    while (next == current) {
      const TokenCursor::Level level(in);
      chain.operands.push_back(read_next(in));
      query->span = in.span_from(left->span.begin);
      next = accept_operator(in);
    }
    left = std::move(query);
  }
  return left;
}

QueryPtr read_term(TokenCursor& in) {
  if (in.at("(")) return read_enclosed_query(in);
  if (in.at("VALUES")) return read_values(in);
  return read_select(in);
}

QueryPtr read_intersection(TokenCursor& in) { return read_chain(in, read_term(in), accept_intersect, read_term); }

QueryPtr read_set_operations(TokenCursor& in, const QueryPtr& first) {
  return read_chain(in, read_chain(in, first, accept_intersect, read_term), accept_union_or_except, read_intersection);
}

ast::CommonTable read_common_table(TokenCursor& in) {
  const TokenCursor::Level level(in);
  ast::CommonTable table{.name = read_identifier(in)};
  if (in.at("(")) table.columns = read_enclosed_list(in, read_identifier);
  in.expect("AS");
  if (in.at("PROCEDURE")) in.refuse("anonymous procedures");
  table.query = read_enclosed_query(in);
  return table;
}

void accept_with(TokenCursor& in, ast::Query& query) {
  if (!in.accept("WITH")) return;
  query.recursive = in.at("RECURSIVE") && at_identifier(in.ahead());
  if (query.recursive) in.advance();
  query.with = read_list(in, read_common_table);
}

ast::OrderItem read_order_item(TokenCursor& in) {
  ast::OrderItem item{.expr = read_expression(in), .descending = in.accept("DESC")};
  if (!item.descending) in.accept("ASC");
  if (in.accept("NULLS")) {
    item.nulls_first = in.accept("FIRST");
    if (!*item.nulls_first && !in.accept("LAST")) in.fail("FIRST or LAST");
  }
  return item;
}

ast::ExprPtr make_count(std::size_t count, SourceSpan span) {
  return make_expr(ast::Literal{ast::Literal::Kind::Number, std::to_string(count)}, span);
}

ast::ExprPtr read_fetch(TokenCursor& in) {
  const bool implies_one = in.accept_any({"FIRST", "NEXT"}) && in.at_any({"ROW", "ROWS"});
  ast::ExprPtr count = implies_one ? make_count(1, in.span()) : read_row_count(in);
  in.accept_any({"ROW", "ROWS"});
  in.accept("ONLY");
  return count;
}

void accept_row_limit(TokenCursor& in, ast::Query& query) {
  const bool has_limit = in.accept("LIMIT");
  if (has_limit) query.limit = read_row_count(in);
  if (in.accept("OFFSET")) {
    query.offset = read_row_count(in);
    in.accept_any({"ROW", "ROWS"});
  }
  if (!has_limit && in.accept("FETCH")) query.limit = read_fetch(in);
  in.refuse_any({"FOR UPDATE"});
}

bool has_clauses(const ast::Query& query) {
  return !query.with.empty() || !query.order_by.empty() || query.limit || query.offset;
}

// Gives `outer`, which holds the clauses around `body`, that body. A bare SELECT can have only TOP of its own.
void adopt_body(TokenCursor& in, ast::Query& outer, QueryPtr body, bool enclosed) {
  if (enclosed && has_clauses(*body)) {
    in.deepen();
    outer.body = ast::NestedQuery{std::move(body)};
    return;
  }
  if (body->limit && outer.limit) throw syntax_error("a query cannot have both TOP and a limit", outer.limit->span);
  if (body->limit) outer.limit = body->limit;
  outer.body = body->body;
}

// Reads all that follows the first term. `outer` holds the query's start and its WITH clause.
QueryPtr finish_query(TokenCursor& in, std::shared_ptr<ast::Query> outer, const QueryPtr& first, bool enclosed) {
  QueryPtr body = read_set_operations(in, first);
  outer->order_by = accept_order_by(in);
  accept_row_limit(in, *outer);
  if (!has_clauses(*outer)) return body;
  adopt_body(in, *outer, body, enclosed && body == first);
  outer->span = in.span_from(outer->span.begin);
  return outer;
}

// In FROM, a comma may also lead to the next table.
bool at_next_row(const TokenCursor& in) { return in.at(", (") && !at_query(in.ahead(2)); }

}  // namespace

bool at_query(const TokenCursor& in) { return in.at("SELECT") || in.at("WITH") || in.at("VALUES"); }

bool at_query_continuation(const TokenCursor& in) {
  return in.at_any({"UNION", "INTERSECT", "MINUS", "ORDER"}) || at_except(in) || at_row_limit(in);
}

QueryPtr read_query(TokenCursor& in) {
  auto outer = std::make_shared<ast::Query>();
  outer->span = in.span();
  accept_with(in, *outer);
  const bool enclosed = in.at("(");
  const QueryPtr first = read_term(in);
  return finish_query(in, std::move(outer), first, enclosed);
}

QueryPtr read_enclosed_query(TokenCursor& in) {
  in.expect("(");
  QueryPtr query = read_query(in);
  in.expect(")");
  return query;
}

QueryPtr read_query_after(TokenCursor& in, const QueryPtr& enclosed) {
  auto outer = std::make_shared<ast::Query>();
  outer->span = enclosed->span;
  return finish_query(in, std::move(outer), enclosed, true);
}

QueryPtr read_values(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  in.expect("VALUES");
  auto query = std::make_shared<ast::Query>();
  ast::Values& values = query->body.emplace<ast::Values>();
  do {
    values.rows.push_back(read_enclosed_list(in, read_expression));
  } while (at_next_row(in) && in.accept(","));
  query->span = in.span_from(begin);
  return query;
}

std::vector<ast::OrderItem> accept_order_by(TokenCursor& in) {
  in.refuse_any({"ORDER BY ALL"});
  if (!in.accept("ORDER")) return {};
  in.expect("BY");
  return read_list(in, read_order_item);
}

ast::ExprPtr read_row_count(TokenCursor& in) {
  if (in.accept("NULL")) return nullptr;
  if (in.token().text == "''" || in.token().text == "$$$$") {
    in.advance();
    return nullptr;
  }
  const SourceSpan span = in.span();
  if (at_session_value(in)) {
    const std::string count = read_session_text(in);
    if (count.size() > 18 || !std::ranges::all_of(count, is_digit))
      throw syntax_error("a row count is a whole number", span);
    return count.empty() ? nullptr : make_count(std::stoull(count), span);
  }
  return make_count(read_whole_number(in, "row count", 0, std::numeric_limits<std::int64_t>::max()), span);
}

}  // namespace tarn::syntax
