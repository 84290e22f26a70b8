#include "sql/script.h"

#include <algorithm>

#include "base/text.h"
#include "sql/lexer.h"

namespace tarn {
namespace {

using syntax::Token;
using syntax::TokenKind;

bool is_any_of(const Token& token, std::initializer_list<std::string_view> spellings) {
  return std::ranges::any_of(spellings, [&](std::string_view text) { return equals_ignoring_case(token.text, text); });
}

// Follows the blocks of one statement. It is no parser, so that a mistake within a block does not end it, and leave the
// rest to run as statements of their own.
class BlockTracker {
 public:
  explicit BlockTracker(std::string_view text) : text_(text) {}

  bool is_inside() const {
    return std::ranges::any_of(open_, [](Open open) { return open != Open::CaseExpression; });
  }

  void pass(const Token& token) {
    if (token.kind == TokenKind::Word && !is_any_of(previous_, {".", ":"})) pass_word(token);
    if (token.text == ";") {
      defines_routine_ = false;
      while (is_in(Open::CaseExpression)) open_.pop_back();
    }
    previous_ = token;
  }

 private:
  enum class Open : std::uint8_t { Declarations, Block, CaseStatement, CaseExpression };

  bool is_in(Open open) const { return !open_.empty() && open_.back() == open; }

  bool at_start_of_step() const {
    if (previous_.text.empty() || (defines_routine_ && is_any_of(previous_, {"AS"}))) return true;
    return is_inside() && !is_in(Open::CaseExpression) &&
           is_any_of(previous_, {";", "DECLARE", "BEGIN", "THEN", "ELSE", "DO", "LOOP", "REPEAT"});
  }

  void pass_word(const Token& token) {
    if (is_any_of(token, {"PROCEDURE", "FUNCTION", "TASK"})) {
      defines_routine_ |=
          is_inside() || is_any_of(previous_, {"CREATE", "REPLACE", "ALTER", "SECURE", "TEMP", "TEMPORARY", "AS"});
    } else if (is_any_of(token, {"DECLARE"}) && at_start_of_step()) {
      open_.push_back(Open::Declarations);
    } else if (is_any_of(token, {"BEGIN"}) && at_start_of_step() && !begins_transaction(token, text_)) {
      if (is_in(Open::Declarations) && !is_any_of(previous_, {"AS"})) open_.pop_back();
      open_.push_back(Open::Block);
    } else if (is_any_of(token, {"CASE"}) && !is_any_of(previous_, {"END"})) {
      open_.push_back(at_start_of_step() ? Open::CaseStatement : Open::CaseExpression);
    } else if (is_any_of(token, {"END"}) && !open_.empty() && (is_in(Open::CaseExpression) || ends_block(token))) {
      open_.pop_back();
    }
  }

  bool ends_block(const Token& end) const {
    const Token next = token_after(end, text_);
    if (is_any_of(next, {"IF", "FOR", "WHILE", "LOOP", "REPEAT"})) return false;
    if (is_any_of(previous_, {";", "BEGIN"})) return true;
    // The last step lacks its semicolon.
    return next.text == ";" && (previous_.kind == TokenKind::Number || previous_.kind == TokenKind::String);
  }

  std::string_view text_;
  Token previous_;
  std::vector<Open> open_;
  bool defines_routine_ = false;
};

// Leaves `token` at the semicolon, or at the end.
ScriptStatement read_statement_from(Token& token, std::string_view script) {
  ScriptStatement statement{.text = token.text};
  BlockTracker blocks(script);
  for (; token.kind != TokenKind::End; token = token_after(token, script)) {
    statement.terminated = token.text == ";" && !blocks.is_inside();
    if (statement.terminated) break;
    blocks.pass(token);
    statement.text = {statement.text.begin(), token.text.end()};
  }
  return statement;
}

}  // namespace

bool begins_transaction(const syntax::Token& begin, std::string_view text) {
  const Token next = token_after(begin, text);
  return next.kind == TokenKind::End || is_any_of(next, {";", "->>"}) ||
         (is_any_of(next, {"WORK", "TRANSACTION", "NAME"}) && token_after(next, text).text != ":");
}

std::vector<ScriptStatement> split_script(std::string_view script) {
  std::vector<ScriptStatement> statements;
  for (Token token = syntax::first_token(script); token.kind != TokenKind::End; token = token_after(token, script)) {
    if (token.text != ";") statements.push_back(read_statement_from(token, script));
  }
  return statements;
}

std::string_view first_statement(std::string_view script) {
  Token token = syntax::first_token(script);
  return read_statement_from(token, script).text;
}

std::vector<std::string_view> split_chain(std::string_view text) {
  constexpr std::string_view kArrow = "->>";
  if (!text.contains(kArrow) || find_invalid_utf8(text) || has_unclosed_token(text)) return {text};
  std::vector<std::string_view> statements;
  const char* start = text.data();
  int depth = 0;
  BlockTracker blocks(text);
  for (Token token = syntax::first_token(text); token.kind != TokenKind::End; token = token_after(token, text)) {
    blocks.pass(token);
    depth += token.text == "(" ? 1 : token.text == ")" ? -1 : 0;
    if (depth != 0 || token.text != kArrow || blocks.is_inside()) continue;
    statements.emplace_back(start, token.text.data());
    start = token.text.data() + kArrow.size();
  }
  statements.emplace_back(start, text.data() + text.size());
  return statements;
}

bool has_unclosed_token(std::string_view text) {
  Token token = syntax::first_token(text);
  while (token.kind != TokenKind::End && token.kind != TokenKind::Unclosed) token = token_after(token, text);
  return token.kind == TokenKind::Unclosed;
}

}  // namespace tarn
