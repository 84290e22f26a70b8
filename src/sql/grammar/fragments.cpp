#include "sql/grammar/fragments.h"

#include <algorithm>

#include "sql/script.h"
#include "sql/session_context.h"

namespace tarn::syntax {
namespace {

using ast::script::Fragment;
using ast::script::Sql;

void pass_token(TokenCursor& in, Fragment& fragment, bool may_be_variable) {
  if (in.at(TokenKind::Unclosed)) in.fail("");
  if (!may_be_variable || !at_any_identifier(in)) {
    in.advance();
  } else if (Identifier name = read_any_identifier(in); !std::ranges::contains(fragment.names, name)) {
    fragment.names.push_back(std::move(name));
  }
}

int bracket_step(const TokenCursor& in) { return in.at_any({"(", "[", "{"}) ? 1 : in.at_any({")", "]", "}"}) ? -1 : 0; }

template <class Parse>
void check_syntax(std::string_view text, std::uint32_t offset, Parse parse) {
  const Variables none;
  Binds binds{.may_be_missing = true};
  try {
    parse(text, SessionContext{none, binds, errors::kMaxNesting});
  } catch (const SqlError& error) {
    if (error.kind() != errors::kSyntax) return;
    const SourceSpan span = error.span().value_or(SourceSpan());
    throw SqlError(error.kind(), error.what(), SourceSpan{offset + span.begin, offset + span.end});
  }
}

void check_statement(const Fragment& statement) {
  for (const std::string_view part : split_chain(statement.text)) {
    check_syntax(part, statement.span.begin + static_cast<std::uint32_t>(part.data() - statement.text.data()),
                 [](std::string_view text, const SessionContext& session) { parse_statement(text, session); });
  }
}

// Up to the position `end`, or to a bracket that closes an earlier one.
Sql read_static_sql(TokenCursor& in, std::uint32_t end) {
  Sql sql;
  const std::uint32_t begin = in.position();
  const bool takes_into = in.at_any({"SELECT", "WITH", "CALL"});
  SourceSpan into;
  bool follows_colon = false;
  for (int depth = 0; in.position() < end && (depth += bracket_step(in)) >= 0;) {
    if (takes_into && depth == 0 && sql.into.empty() && in.at("INTO")) {
      const std::uint32_t start = in.position();
      in.advance();
      sql.into = read_list(in, read_variable_name);
      into = in.span_from(start);
      continue;
    }
    const bool is_colon = in.at(":");
    pass_token(in, sql.text, follows_colon);
    follows_colon = is_colon;
  }
  if (in.position() == begin) in.fail("a statement");
  sql.text.span = in.span_from(begin);
  sql.text.text = in.text_of(sql.text.span);
  if (!sql.into.empty()) sql.text.text.replace(into.begin - begin, into.end - into.begin, into.end - into.begin, ' ');
  check_statement(sql.text);
  if (ParseNotes* notes = in.notes()) notes->fragments.push_back({sql.text.text, begin, true});
  return sql;
}

bool at_enclosed_word(TokenCursor in, Phrases words) {
  if (!in.accept("(")) return false;
  TokenCursor first = in;
  while (first.at("(")) first = first.ahead();
  if (!first.at_any(words)) return false;
  for (int depth = 1; depth > 0 && !in.at_statement_end(); in.advance()) depth += bracket_step(in);
  return in.at_statement_end();
}

// Empty for an expression that only starts like a query, as ((SELECT 1) + 1) does.
std::optional<Sql> query_ahead(TokenCursor in) {
  try {
    return read_enclosed_sql(in);
  } catch (const SqlError&) {
    return std::nullopt;
  }
}

}  // namespace

Fragment read_expression_fragment(TokenCursor& in, Phrases stops) {
  Fragment fragment;
  const std::uint32_t begin = in.position();
  int cases = 0;
  for (int depth = 0; !in.at_statement_end() && (depth += bracket_step(in)) >= 0;) {
    if (depth == 0 && cases == 0 && (in.at(",") || in.at_any(stops))) break;
    cases += in.at("CASE") ? 1 : cases > 0 && in.at("END") ? -1 : 0;
    pass_token(in, fragment, true);
  }
  if (in.position() == begin) in.fail("an expression");
  fragment.span = in.span_from(begin);
  fragment.text = in.text_of(fragment.span);
  check_syntax(fragment.text, begin,
               [](std::string_view text, const SessionContext& session) { parse_expression(text, session); });
  if (ParseNotes* notes = in.notes()) notes->fragments.push_back({fragment.text, begin});
  return fragment;
}

Sql read_sql_step(TokenCursor& in) {
  in.refuse_any({"ASYNC", "AWAIT", "CANCEL"});
  if (in.at("EXECUTE IMMEDIATE FROM") || !in.accept("EXECUTE IMMEDIATE"))
    return read_static_sql(in, in.position() + static_cast<std::uint32_t>(first_statement(in.rest()).size()));
  Sql sql{.text = read_expression_fragment(in, {"USING"}), .is_dynamic = true};
  sql.arguments = accept_using_fragments(in);
  return sql;
}

Sql read_enclosed_sql(TokenCursor& in) {
  in.refuse_any({"ASYNC"});
  in.expect("(");
  Sql sql = read_sql_step(in);
  in.expect(")");
  return sql;
}

ast::script::Source read_value_source(TokenCursor& in) {
  in.refuse_any({"ASYNC ("});
  if (at_enclosed_word(in, {"SELECT", "WITH"})) {
    std::optional<Sql> query = query_ahead(in);
    if (query && split_chain(query->text.text).size() > 1) return {.statement = read_enclosed_sql(in)};
    return {read_expression_fragment(in), std::move(query)};
  }
  const bool is_statement =
      at_enclosed_word(in, {"ALTER", "CALL",    "COPY",    "CREATE", "DELETE", "DESC",     "DESCRIBE",
                            "DROP",  "EXECUTE", "EXPLAIN", "GRANT",  "INSERT", "LIST",     "LS",
                            "MERGE", "REMOVE",  "REVOKE",  "RM",     "SHOW",   "TRUNCATE", "UPDATE"}) &&
      (in.ahead(2).at(TokenKind::Word) || in.ahead(2).at(TokenKind::Stage) || in.ahead(2).at(TokenKind::String) ||
       in.ahead(2).at(TokenKind::QuotedName));
  if (is_statement) return {.statement = read_enclosed_sql(in)};
  return {read_expression_fragment(in)};
}

Identifier read_variable_name(TokenCursor& in) {
  in.accept(":");
  return read_any_identifier(in);
}

std::vector<Fragment> accept_using_fragments(TokenCursor& in) {
  if (!in.accept("USING")) return {};
  return read_enclosed_list(in, [](TokenCursor& list) { return read_expression_fragment(list); });
}

}  // namespace tarn::syntax
