// The grammar rules that statements share, by the file that holds them. A read_ function starts at the first token
// of its rule and stops after the last; an accept_ function reads nothing if its rule does not start there.
#pragma once

#include <map>
#include <type_traits>

#include "sql/ast_query.h"
#include "sql/operators.h"
#include "sql/token_cursor.h"

namespace tarn::syntax {

// a, b, c
template <typename Read>
auto read_list(TokenCursor& in, Read read_item) {
  std::vector<std::invoke_result_t<Read, TokenCursor&>> items;
  do {
    items.push_back(read_item(in));
  } while (in.accept(","));
  return items;
}

// (a, b, c)
template <typename Read>
auto read_enclosed_list(TokenCursor& in, Read read_item) {
  in.expect("(");
  auto items = read_list(in, read_item);
  if (!in.accept(")")) in.fail("',' or ')'");
  return items;
}

template <typename Read>
auto read_maybe_enclosed_list(TokenCursor& in, Read read_item) {
  return in.at("(") ? read_enclosed_list(in, read_item) : read_list(in, read_item);
}

// Without parentheses, a comma belongs to what is around.
template <typename Read>
auto read_one_or_enclosed_list(TokenCursor& in, Read read_item) {
  return in.at("(") ? read_enclosed_list(in, read_item) : std::vector{read_item(in)};
}

// Nodes are filled in on the heap, which keeps the stack frames of the recursive rules small.
template <typename Node>
ast::ExprPtr make_expr(Node&& node, SourceSpan span) {
  auto expr = std::make_shared<ast::Expr>();
  expr->node = std::forward<Node>(node);
  expr->span = span;
  return expr;
}

// names.cpp
bool at_identifier(const TokenCursor& in);
Identifier read_identifier(TokenCursor& in);
// Reserved words too, as after a dot.
bool at_any_identifier(const TokenCursor& in);
Identifier read_any_identifier(TokenCursor& in);
// Such a name with its case kept.
std::string read_key(TokenCursor& in, std::string_view expected);
// Stops before a dot that no name follows, as in t.* and t.$1.
ObjectName read_dotted_name(TokenCursor& in);
// Also IDENTIFIER('name').
ObjectName read_object_name(TokenCursor& in);
ObjectName read_column_name(TokenCursor& in);
ObjectName read_object_name_in_string(TokenCursor& in);
ast::StageRef read_stage_ref(TokenCursor& in);
// These two take text without SQL's quotes, and throw errors that span all of it.
ObjectName object_name_from_text(std::string_view text);
ast::StageRef stage_ref_from_text(std::string_view text);

// constants.cpp
std::string read_string(TokenCursor& in);
std::size_t read_whole_number(TokenCursor& in, std::string_view what, std::size_t least, std::size_t most);
std::size_t read_position(TokenCursor& in);
// Null if no literal comes next.
ast::ExprPtr accept_literal(TokenCursor& in);

// types.cpp
bool at_type(const TokenCursor& in);
bool at_typed_literal(const TokenCursor& in);
ast::TypeName read_type(TokenCursor& in);

// expressions.cpp
ast::ExprPtr read_expression(TokenCursor& in);
// Stops before an operator that is looser than `weakest`.
ast::ExprPtr read_operand(TokenCursor& in, Precedence weakest);
// (a), (a, b) or (query), which gives one Subquery.
ast::Exprs read_parenthesized(TokenCursor& in);

// primaries.cpp
ast::ExprPtr read_primary(TokenCursor& in);
bool at_star(const TokenCursor& in);
ast::ExprPtr read_star(TokenCursor& in);

// calls.cpp
std::optional<ast::Window> accept_window(TokenCursor& in);
std::vector<ast::Argument> read_arguments(TokenCursor& in);
// From the parenthesis after the name.
ast::ExprPtr read_call(TokenCursor& in, ObjectName name, std::uint32_t begin);
// EXTRACT(p FROM x), [a, b] and the other calls with a syntax of their own; null if none comes next.
ast::ExprPtr accept_special_call(TokenCursor& in);

// queries.cpp
bool at_query(const TokenCursor& in);
// A set operator, ORDER BY or a row limit.
bool at_query_continuation(const TokenCursor& in);
ast::QueryPtr read_query(TokenCursor& in);
ast::QueryPtr read_enclosed_query(TokenCursor& in);
// Only what follows `((SELECT 1)` tells whether the outer parenthesis opened a query. When it did, this reads the
// rest of that query, so nothing is read twice.
ast::QueryPtr read_query_after(TokenCursor& in, const ast::QueryPtr& enclosed);
ast::QueryPtr read_values(TokenCursor& in);
// Empty if there is no such clause.
std::vector<ast::OrderItem> accept_order_by(TokenCursor& in);
// A number literal; null for NULL and the empty string, which set no limit.
ast::ExprPtr read_row_count(TokenCursor& in);

// select.cpp
ast::QueryPtr read_select(TokenCursor& in);

// tables.cpp
ast::TableRefPtr read_from_list(TokenCursor& in);

// options.cpp
// Gathers the options of one statement or group. A repeat is dropped, or is an error if its value differs.
class OptionList {
 public:
  void add(Option option);
  // Reads NAME = value and any comma after it, or steps over a WITH or COPY GRANTS.
  void read_next(TokenCursor& in);
  Options take() { return std::move(options_); }

 private:
  Options options_;
  std::map<std::string, std::size_t> index_by_name_;
};
// What a bare word such as SECURE or HEADER stands for.
Option boolean_option(std::string name, bool value, SourceSpan span);
SqlError conflicting_option(std::string_view name, SourceSpan span);
// Up to the end of the statement, a closing parenthesis or AS.
Options read_options(TokenCursor& in);
// At least one.
Options read_some_options(TokenCursor& in);
// (NAME => value, ...)
Options read_named_options(TokenCursor& in);
// A, B: names without values.
Options read_option_names(TokenCursor& in);
// Tags, policies and contacts, which may be attached to any object or column.
void refuse_governance(const TokenCursor& in);

}  // namespace tarn::syntax
