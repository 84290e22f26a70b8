// The parser's place in the text. It only moves forward, so parsing takes linear time, and it enforces the limit on
// nesting.
//
// A phrase is a run of keywords and symbols, in upper case with one space between them: "GROUP BY", "ROLLUP (".
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "base/error.h"
#include "sql/lexer.h"

namespace tarn {
struct ParseNotes;
struct SessionContext;
}  // namespace tarn

namespace tarn::syntax {

using Phrases = std::initializer_list<std::string_view>;

SqlError syntax_error(std::string_view detail, SourceSpan span);

class TokenCursor {
 public:
  // Throws unless `source` is valid UTF-8.
  explicit TokenCursor(std::string_view source);

  // Null for stored text.
  const SessionContext* session() const { return session_; }
  // Null unless someone wants them.
  ParseNotes* notes() const;
  void set_session(const SessionContext& session) { session_ = &session; }

  // The columns of an Iceberg table have types of their own.
  bool expects_iceberg_types() const { return expects_iceberg_types_; }
  void expect_iceberg_types() { expects_iceberg_types_ = true; }

  const Token& token() const { return token_; }
  bool at(TokenKind kind) const { return token_.kind == kind; }
  bool at(std::string_view phrase) const;
  bool at_any(Phrases phrases) const;
  bool at_statement_end() const { return at(TokenKind::End) || at(";"); }
  // A copy that stands `tokens` further on, for looking ahead.
  TokenCursor ahead(std::size_t tokens = 1) const;

  Token advance();
  bool accept(std::string_view phrase);
  bool accept_any(Phrases phrases);
  void expect(std::string_view phrase);

  // Moves past a token of this kind, and returns what `decode` makes of it. Errors get the token's position.
  template <typename Decode>
  auto take(TokenKind kind, std::string_view expected, Decode decode) {
    if (!at(kind)) fail(expected);
    const SourceSpan where = span();
    try {
      return decode(advance().text);
    } catch (const SqlError& error) {
      throw SqlError(error.kind(), error.what(), where);
    }
  }

  // Of the current token.
  SourceSpan span() const;
  std::uint32_t position() const { return span().begin; }
  // From `begin` to the end of the last token read.
  SourceSpan span_from(std::uint32_t begin) const { return {begin, read_end_}; }
  std::string text_of(SourceSpan span) const;
  // From the current token to the end.
  std::string_view rest() const { return source_.substr(position()); }

  // Reports the current token as a syntax error, or by name if it belongs to a feature that Tarn lacks.
  [[noreturn]] void fail(std::string_view expected) const;
  [[noreturn]] void refuse(std::string_view feature) const;
  // Refuses whichever of the phrases comes next, naming it by its words after `context`.
  void refuse_any(Phrases phrases, std::string_view context = {}) const;

  // Notes that all that was read at the current level has become the child of a new node, as `a + b` does in
  // `a + b + c`. Such chains deepen the tree though the parser does not recurse.
  void deepen();

  // While one lives, what is read lies a level further down the tree. Parentheses alone make no node, so they are
  // counted apart, by advance().
  class Level {
   public:
    explicit Level(TokenCursor& cursor);
    ~Level();
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;

   private:
    TokenCursor& cursor_;
    std::size_t outer_deepest_;
  };

 private:
  void step();
  void check_nesting(std::size_t depth) const;

  const SessionContext* session_ = nullptr;
  bool expects_iceberg_types_ = false;
  std::string_view source_;
  Token token_;
  std::uint32_t read_end_ = 0;
  std::size_t open_brackets_ = 0;
  std::size_t depth_ = 0;    // of the node being read
  std::size_t deepest_ = 0;  // of any node read since the current level began
};

}  // namespace tarn::syntax
