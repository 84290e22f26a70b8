// Function calls, their windows, and the syntax that stands for a call.
#include "base/text.h"
#include "sql/grammar/rules.h"
#include "sql/session_context.h"

namespace tarn::syntax {
namespace {

using ast::ExprPtr;
using BoundKind = ast::FrameBound::Kind;

// A name that a type follows can only be a lambda's parameter.
bool at_lambda(const TokenCursor& in) {
  const bool is_enclosed = in.at("(");
  TokenCursor probe = is_enclosed ? in.ahead() : in;
  while (at_identifier(probe)) {
    if (at_type(probe.ahead())) return true;
    probe.advance();
    if (!is_enclosed || !probe.accept(",")) return probe.at(is_enclosed ? ") ->" : "->");
  }
  return false;
}

ast::Lambda::Parameter read_lambda_parameter(TokenCursor& in) {
  return {read_identifier(in), at_type(in) ? std::optional(read_type(in)) : std::nullopt};
}

ExprPtr read_lambda(TokenCursor& in) {
  const TokenCursor::Level level(in);
  const std::uint32_t begin = in.position();
  ast::Lambda lambda{read_one_or_enclosed_list(in, read_lambda_parameter)};
  in.expect("->");
  lambda.body = read_expression(in);
  return make_expr(std::move(lambda), in.span_from(begin));
}

ExprPtr read_stage_argument(TokenCursor& in) {
  const SourceSpan span = in.span();
  return make_expr(read_stage_ref(in), span);
}

// A query that is the last argument needs no parentheses of its own.
ExprPtr read_query_argument(TokenCursor& in) {
  const TokenCursor::Level level(in);
  const std::uint32_t begin = in.position();
  ast::Subquery node{read_query(in)};
  return make_expr(std::move(node), in.span_from(begin));
}

ExprPtr read_argument_value(TokenCursor& in) {
  if (in.at(TokenKind::Stage)) return read_stage_argument(in);
  if (at_star(in)) return read_star(in);
  if (at_query(in)) return read_query_argument(in);
  if (in.at("TABLE")) in.refuse("TABLE as an argument");
  return at_lambda(in) ? read_lambda(in) : read_expression(in);
}

std::string accept_argument_name(TokenCursor& in) {
  if (!at_any_identifier(in) || !in.ahead().at("=>")) return {};
  std::string name = ascii_upper(read_any_identifier(in).text());
  in.advance();
  return name;
}

ast::Argument read_argument(TokenCursor& in) { return {accept_argument_name(in), read_argument_value(in)}; }

ast::FrameBound read_frame_bound(TokenCursor& in) {
  if (in.accept("UNBOUNDED PRECEDING")) return {BoundKind::UnboundedPreceding};
  if (in.accept("UNBOUNDED FOLLOWING")) return {BoundKind::UnboundedFollowing};
  if (in.accept("CURRENT ROW")) return {BoundKind::CurrentRow};
  ExprPtr offset = read_operand(in, Precedence::Additive);
  if (in.accept("PRECEDING")) return {BoundKind::Preceding, std::move(offset)};
  if (in.accept("FOLLOWING")) return {BoundKind::Following, std::move(offset)};
  in.fail("PRECEDING or FOLLOWING");
}

ast::Frame read_frame(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  ast::Frame frame{.is_range = in.at("RANGE")};
  in.advance();
  const bool has_end = in.accept("BETWEEN");
  frame.start = read_frame_bound(in);
  if (has_end) {
    in.expect("AND");
    frame.end = read_frame_bound(in);
  }
  if (frame.start.kind > frame.end.kind || frame.start.kind == BoundKind::UnboundedFollowing ||
      frame.end.kind == BoundKind::UnboundedPreceding) {
    throw syntax_error("the window frame ends before it starts", in.span_from(begin));
  }
  return frame;
}

void accept_null_treatment(TokenCursor& in, ast::Call& call) {
  if (in.accept("IGNORE NULLS")) {
    call.ignore_nulls = true;
  } else {
    in.accept("RESPECT NULLS");
  }
}

// FIRST and LAST may also be tables, so the words after them decide.
void accept_direction(TokenCursor& in, ast::Call& call) {
  if (!in.at_any({"FROM FIRST", "FROM LAST"})) return;
  if (!in.ahead(2).at_any({"IGNORE NULLS", "RESPECT NULLS", "OVER ("})) return;
  call.from_last = in.accept("FROM LAST");
  if (!call.from_last) in.expect("FROM FIRST");
}

void accept_within_group(TokenCursor& in, ast::Call& call) {
  if (!in.accept("WITHIN GROUP (")) return;
  if (!in.at("ORDER")) in.fail("ORDER BY");
  call.within_group = accept_order_by(in);
  in.expect(")");
}

ExprPtr make_call(std::string_view name, const ast::Exprs& values, SourceSpan span) {
  ast::Call call{.name = {{Identifier::unquoted(name)}}};
  for (const ExprPtr& value : values) call.arguments.push_back({.value = value});
  return make_expr(std::move(call), span);
}

ExprPtr read_date_part(TokenCursor& in) {
  const SourceSpan span = in.span();
  if (!in.at(TokenKind::Word) && !in.at(TokenKind::String)) in.fail("a date or time part");
  std::string part = in.at(TokenKind::Word) ? std::string(in.advance().text) : read_string(in);
  return make_expr(ast::Literal{ast::Literal::Kind::String, std::move(part)}, span);
}

ast::Exprs read_extract_arguments(TokenCursor& in) {
  ExprPtr part = read_date_part(in);
  if (!in.accept(",")) in.expect("FROM");
  return {std::move(part), read_expression(in)};
}

ast::Exprs read_position_arguments(TokenCursor& in) {
  ast::Exprs values{read_operand(in, Precedence::Additive)};
  if (in.accept("IN")) values.push_back(read_expression(in));
  while (in.accept(",")) values.push_back(read_expression(in));
  return values;
}

ast::Exprs read_array_items(TokenCursor& in) { return in.at("]") ? ast::Exprs{} : read_list(in, read_expression); }

ast::Exprs read_object_members(TokenCursor& in) {
  if (in.at("}")) return {};
  if (at_star(in)) return {read_star(in)};
  ast::Exprs values;
  do {
    if (!in.at(TokenKind::String)) in.fail("a key in single quotes");
    values.push_back(accept_literal(in));
    in.expect(":");
    values.push_back(read_expression(in));
  } while (in.accept(","));
  return values;
}

struct SpecialCall {
  std::string_view opener;
  ast::Exprs (*read_values)(TokenCursor&);
  std::string_view closer;
  std::string_view function;
};

constexpr auto kSpecialCalls = std::to_array<SpecialCall>({
    {"EXTRACT (", read_extract_arguments, ")", "DATE_PART"},
    {"POSITION (", read_position_arguments, ")", "POSITION"},
    {"[", read_array_items, "]", "ARRAY_CONSTRUCT"},
    {"{", read_object_members, "}", "OBJECT_CONSTRUCT"},
});

}  // namespace

std::optional<ast::Window> accept_window(TokenCursor& in) {
  if (in.at("OVER") && at_identifier(in.ahead())) in.refuse("named windows");
  if (!in.accept("OVER (")) return std::nullopt;
  ast::Window window;
  if (in.accept("PARTITION")) {
    in.expect("BY");
    window.partition_by = read_list(in, read_expression);
  }
  window.order_by = accept_order_by(in);
  if (in.at("ROWS") || in.at("RANGE")) window.frame = read_frame(in);
  in.expect(")");
  return window;
}

std::vector<ast::Argument> read_arguments(TokenCursor& in) {
  if (in.accept("( )")) return {};
  return read_enclosed_list(in, read_argument);
}

ExprPtr read_call(TokenCursor& in, ObjectName name, std::uint32_t begin) {
  ast::Call call{.name = std::move(name)};
  in.expect("(");
  call.distinct = in.accept("DISTINCT");
  if (call.distinct || in.accept("ALL") || !in.at(")")) call.arguments = read_list(in, read_argument);
  accept_null_treatment(in, call);
  if (!in.accept(")")) in.fail("',' or ')'");
  accept_within_group(in, call);
  accept_direction(in, call);
  accept_null_treatment(in, call);
  call.over = accept_window(in);
  if (ParseNotes* notes = in.notes()) notes->calls.push_back({call.name, {}, in.span_from(begin)});
  return make_expr(std::move(call), in.span_from(begin));
}

ExprPtr accept_special_call(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  for (const SpecialCall& special : kSpecialCalls) {
    if (!in.accept(special.opener)) continue;
    const ast::Exprs values = special.read_values(in);
    in.expect(special.closer);
    return make_call(special.function, values, in.span_from(begin));
  }
  return nullptr;
}

}  // namespace tarn::syntax
