// The FROM clause: table references and joins.
#include <ranges>

#include "sql/grammar/rules.h"
#include "sql/grammar/table_clauses.h"
#include "sql/grammar/variables.h"
#include "sql/keywords.h"
#include "sql/session_context.h"

namespace tarn::syntax {
namespace {

using JoinKind = ast::Join::Kind;
using OpenTable = std::shared_ptr<ast::TableRef>;  // still to get its alias

OpenTable read_joins_and_commas(TokenCursor& in);

template <typename Node>
OpenTable make_table(Node&& node) {
  auto table = std::make_shared<ast::TableRef>();
  table->node = std::forward<Node>(node);
  return table;
}

OpenTable make_derived_table(ast::QueryPtr query, bool lateral = false) {
  return make_table(ast::DerivedTable{std::move(query), lateral});
}

bool at_table_name(const TokenCursor& in) {
  return at_identifier(in) && reservation_of(in.token().text) != Reservation::InFrom;
}

void refuse_table_clauses(const TokenCursor& in) {
  in.refuse_any({"AT (", "BEFORE (", "CHANGES (", "MATCH_RECOGNIZE (", "RESAMPLE ("});
}

bool at_bare_alias(const TokenCursor& in) {
  return at_table_name(in) && !at_query_continuation(in) && !at_table_clause(in) &&
         !in.at_any({"ASOF JOIN", "MATCH_CONDITION ("});
}

void accept_alias(TokenCursor& in, ast::TableRef& table) {
  refuse_table_clauses(in);
  if (!in.accept("AS") && !at_bare_alias(in)) return;
  if (!at_table_name(in)) in.fail("an alias");
  table.alias = read_identifier(in);
  if (in.at("(")) table.column_aliases = read_enclosed_list(in, read_identifier);
  refuse_table_clauses(in);
}

OpenTable read_staged_files(TokenCursor& in) {
  ast::StagedFiles files{.stage = read_stage_ref(in)};
  if (in.at("(")) files.options = read_named_options(in);
  return make_table(std::move(files));
}

OpenTable read_directory(TokenCursor& in) {
  const SourceSpan span = in.span();
  ast::TableFunction function{ObjectName{{Identifier::unquoted("DIRECTORY")}},
                              {{.value = make_expr(read_stage_ref(in), span)}}};
  in.expect(")");
  return make_table(std::move(function));
}

OpenTable read_table_function(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  ast::TableFunction function{read_object_name(in), read_arguments(in)};
  if (ParseNotes* notes = in.notes()) {
    auto names = function.arguments | std::views::transform(&ast::Argument::name) | std::ranges::to<std::vector>();
    notes->calls.push_back({function.name, std::move(names), in.span_from(begin), true});
  }
  if (in.at("OVER (")) function.over = accept_window(in);
  return make_table(std::move(function));
}

// After TABLE.
OpenTable read_table_literal_or_function(TokenCursor& in) {
  in.expect("(");
  OpenTable table = in.at(TokenKind::String) || at_session_value(in)
                        ? make_table(ast::NamedTable{read_object_name_in_string(in)})
                        : read_table_function(in);
  in.expect(")");
  return table;
}

OpenTable read_lateral(TokenCursor& in) {
  if (in.at("(")) return make_derived_table(read_enclosed_query(in), true);
  return in.accept("TABLE") ? read_table_literal_or_function(in) : read_table_function(in);
}

OpenTable read_named_table(TokenCursor& in) {
  in.refuse_any({"SEMANTIC_VIEW ("});
  if (!at_table_name(in)) in.fail("a table, a stage or a subquery");
  ast::NamedTable table{read_object_name(in)};
  if (in.at("(")) in.fail("an alias; a table function goes in TABLE(...)");
  return make_table(std::move(table));
}

// VALUES is read as a table rather than a query, because its alias may stand inside the parentheses.
OpenTable read_enclosed_table(TokenCursor& in) {
  in.expect("(");
  OpenTable table = at_query(in) && !in.at("VALUES") ? make_derived_table(read_query(in)) : read_joins_and_commas(in);
  auto* derived = std::get_if<ast::DerivedTable>(&table->node);
  if (derived != nullptr && table->alias.empty() && at_query_continuation(in)) {
    derived->query = read_query_after(in, derived->query);
  }
  in.expect(")");
  return table;
}

OpenTable read_source(TokenCursor& in) {
  if (in.at("(")) return read_enclosed_table(in);
  if (in.at(TokenKind::Stage) || in.at(TokenKind::String) || in.at("?")) return read_staged_files(in);
  if (in.at(TokenKind::Position)) return make_table(read_chained_result(in));
  if (in.at("VALUES")) return make_derived_table(read_values(in));
  if (in.accept("TABLE")) return read_table_literal_or_function(in);
  if (in.accept("LATERAL")) return read_lateral(in);
  if (in.accept("DIRECTORY (")) return read_directory(in);
  return read_named_table(in);
}

ast::Argument read_point_in_time(TokenCursor& in) {
  const bool is_before = in.accept("BEFORE (");
  if (!is_before) in.expect("AT (");
  in.refuse_any({"STREAM"}, "AT with");
  if (is_before) in.refuse_any({"VERSION", "VERSION_TAG", "VERSION_REF"}, "BEFORE with");
  if (!in.at_any({"VERSION", "VERSION_TAG", "VERSION_REF", "TIMESTAMP", "OFFSET", "STATEMENT"}))
    in.fail("TIMESTAMP, OFFSET, STATEMENT, VERSION, VERSION_TAG or VERSION_REF");
  ast::Argument point{read_any_identifier(in).text()};
  in.expect("=>");
  point.value = read_expression(in);
  in.expect(")");
  return point;
}

OpenTable read_table(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  OpenTable table = read_source(in);
  if (auto* named = std::get_if<ast::NamedTable>(&table->node); named != nullptr && in.at_any({"AT (", "BEFORE ("})) {
    named->is_before = in.at("BEFORE");
    named->at = read_point_in_time(in);
  }
  table->span = in.span_from(begin);
  accept_alias(in, *table);
  while (at_table_clause(in)) {
    in.deepen();
    const TokenCursor::Level level(in);
    const ast::TableRefPtr input = std::exchange(table, std::make_shared<ast::TableRef>());
    read_table_clause(in, input, *table);
    table->span = in.span_from(begin);
    accept_alias(in, *table);
  }
  return table;
}

bool at_join(const TokenCursor& in) {
  refuse_table_clauses(in);
  return in.at_any({"JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "NATURAL", "ASOF JOIN"});
}

JoinKind read_join_kind(TokenCursor& in, bool natural) {
  if (!natural && in.accept("CROSS")) return JoinKind::Cross;
  if (in.accept_any({"LEFT OUTER", "LEFT"})) return JoinKind::Left;
  if (in.accept_any({"RIGHT OUTER", "RIGHT"})) return JoinKind::Right;
  if (in.accept_any({"FULL OUTER", "FULL"})) return JoinKind::Full;
  in.accept("INNER");
  return JoinKind::Inner;
}

// From the words of the join to its condition.
void read_keyword_join(TokenCursor& in, ast::Join& join) {
  const bool is_asof = in.accept("ASOF");
  join.natural = in.accept("NATURAL");
  join.kind = is_asof ? JoinKind::Left : read_join_kind(in, join.natural);
  in.accept("DIRECTED");  // fixes the join order, which changes no result
  in.expect("JOIN");
  join.right = read_table(in);
  if (is_asof) {
    if (!in.accept("MATCH_CONDITION (")) in.fail("MATCH_CONDITION (...)");
    join.match_condition = read_expression(in);
    in.expect(")");
  }
  if (join.natural || join.kind == JoinKind::Cross) return;
  if (in.accept("ON")) {
    join.on = read_expression(in);
  } else if (in.accept("USING")) {
    join.using_columns = read_enclosed_list(in, read_identifier);
  }
}

OpenTable extend_with_join(TokenCursor& in, OpenTable left, void (*read_right)(TokenCursor&, ast::Join&)) {
  in.deepen();
  const TokenCursor::Level level(in);
  const std::uint32_t begin = left->span.begin;
  OpenTable table = make_table(ast::Join{.left = std::move(left)});
  read_right(in, std::get<ast::Join>(table->node));
  table->span = in.span_from(begin);
  return table;
}

OpenTable read_joins(TokenCursor& in) {
  OpenTable table = read_table(in);
  while (at_join(in)) table = extend_with_join(in, std::move(table), read_keyword_join);
  return table;
}

void read_comma_join(TokenCursor& in, ast::Join& join) { join.right = read_joins(in); }

OpenTable read_joins_and_commas(TokenCursor& in) {
  OpenTable table = read_joins(in);
  while (in.accept(",")) table = extend_with_join(in, std::move(table), read_comma_join);
  return table;
}

}  // namespace

ast::TableRefPtr read_from_list(TokenCursor& in) { return read_joins_and_commas(in); }

}  // namespace tarn::syntax
