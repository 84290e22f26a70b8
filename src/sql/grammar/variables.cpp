#include "sql/grammar/variables.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/number.h"
#include "base/text.h"

namespace tarn::syntax {
namespace {

TypedValue read_variable(TokenCursor& in) {
  if (in.session() == nullptr) in.refuse("session variables in a stored definition");
  const SourceSpan span = in.span();
  const Identifier name = Identifier::unquoted(in.advance().text.substr(1));
  const auto found = in.session()->variables.find(name);
  if (found == in.session()->variables.end()) {
    throw SqlError({2211, "02000"}, fmt::format("Session variable '${}' does not exist", name.text()), span);
  }
  return found->second;
}

// Its place among the values, if it has one.
std::optional<std::size_t> read_bind(TokenCursor& in) {
  if (in.session() == nullptr) in.refuse("bind variables in a stored definition");
  Binds& binds = in.session()->binds;
  const std::uint32_t begin = in.position();
  const bool is_question_mark = in.advance().text == "?";
  const std::string name = is_question_mark           ? std::to_string(++binds.question_marks)
                           : in.at(TokenKind::Number) ? std::string(in.advance().text)
                                                      : read_any_identifier(in).text();
  binds.used.insert(name);
  auto found = std::ranges::find(binds.names, name);
  if (found == binds.names.end())
    found =
        std::ranges::find_if(binds.names, [&](const std::string& given) { return equals_ignoring_case(given, name); });
  if (found != binds.names.end()) return found - binds.names.begin();
  if (binds.may_be_missing) return std::nullopt;
  const SourceSpan span = in.span_from(begin);
  throw SqlError({2049, "42601"}, fmt::format("Bind variable {} not set.", in.text_of(span)), span);
}

TypedValue read_bound_text(TokenCursor& in) {
  const SourceSpan span = in.span();
  const std::optional<std::size_t> place = read_bind(in);
  if (!place)
    throw SqlError({2128, "42601"}, "This bind variable is needed to compile the statement, and is not set.", span);
  in.session()->binds.is_used_as_text = true;
  return in.session()->binds.values[*place];
}

}  // namespace

bool at_session_value(const TokenCursor& in) {
  return in.at(TokenKind::Variable) || in.at("?") ||
         (in.at(":") && (at_any_identifier(in.ahead()) || in.ahead().at(TokenKind::Number)));
}

ast::ExprPtr read_session_value(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  if (in.at(TokenKind::Variable)) {
    ast::BoundValue variable{read_variable(in)};
    return make_expr(std::move(variable), in.span_from(begin));
  }
  const std::optional<std::size_t> place = read_bind(in);
  const Binds& binds = in.session()->binds;
  if (!place || !binds.as_columns)
    return make_expr(ast::BoundValue{place ? binds.values[*place] : TypedValue()}, in.span_from(begin));
  return make_expr(ast::ColumnRef{{{Identifier::quoted(kBoundRows), Identifier::quoted(binds.names[*place])}}},
                   in.span_from(begin));
}

std::string read_session_text(TokenCursor& in) {
  const SourceSpan span = in.span();
  const auto [type, value] = in.at(TokenKind::Variable) ? read_variable(in) : read_bound_text(in);
  if (value.is_null()) return "";
  if (type.is(TypeId::Number)) return format_decimal({value.as_integer(), type.scale});
  if (type.is(TypeId::Text)) return value.as_bytes();
  if (type.is(TypeId::Boolean)) return value.as_bool() ? "TRUE" : "FALSE";
  throw syntax_error(fmt::format("a value of type {} cannot stand here", type.name()), span);
}

ast::TableFunction read_chained_result(TokenCursor& in) {
  const SourceSpan span = in.span();
  const std::string back(in.advance().text.substr(1));
  const std::size_t earlier = in.session() != nullptr ? in.session()->earlier_in_chain : 0;
  if (back.size() > 9 || std::stoul(back) < 1 || std::stoul(back) > earlier) {
    throw syntax_error(fmt::format("${} names no earlier statement of a chain made with ->>", back), span);
  }
  const ast::ExprPtr count = make_expr(ast::Literal{ast::Literal::Kind::Number, back}, span);
  return {{{Identifier::quoted("RESULT_SCAN")}}, {{"", make_expr(ast::Unary{ast::Unary::Op::Minus, count}, span)}}};
}

ast::Statement read_set_variables(TokenCursor& in) {
  ast::SetVariables set{read_one_or_enclosed_list(in, read_identifier)};
  in.expect("=");
  const ast::ExprPtr value = read_expression(in);
  if (const auto* subquery = std::get_if<ast::Subquery>(&value->node)) {
    set.values = subquery->query;
    return set;
  }
  const auto* tuple = std::get_if<ast::Tuple>(&value->node);
  ast::Select select;
  for (const ast::ExprPtr& item : tuple != nullptr ? tuple->items : ast::Exprs{value}) select.items.push_back({item});
  set.values = std::make_shared<ast::Query>(ast::Query{.body = std::move(select), .span = value->span});
  return set;
}

ast::Statement read_unset_variables(TokenCursor& in) {
  return ast::SetVariables{read_one_or_enclosed_list(in, read_identifier)};
}

}  // namespace tarn::syntax
