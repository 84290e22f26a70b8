#include "sql/token_cursor.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "sql/session_context.h"

namespace tarn::syntax {
namespace {

bool spells(const Token& token, std::string_view upper) {
  return (token.kind == TokenKind::Word || token.kind == TokenKind::Symbol) && equals_ignoring_case(token.text, upper);
}

std::size_t count_tokens(std::string_view phrase) {
  return static_cast<std::size_t>(std::ranges::count(phrase, ' ')) + 1;
}

// A string may be a secret, so it is never quoted back.
std::string describe(const Token& token) {
  if (token.kind == TokenKind::End) return "end of input";
  if (token.kind == TokenKind::String) return "string";
  return "'" + abbreviate(token.text) + "'";
}

std::string_view describe_unclosed(std::string_view text) {
  if (text.starts_with("/*")) return "comment";
  return text.starts_with('"') || text.starts_with('@') ? "quoted name" : "string";
}

}  // namespace

SqlError syntax_error(std::string_view detail, SourceSpan span) {
  return {errors::kSyntax, fmt::format("syntax error: {}", detail), span};
}

TokenCursor::TokenCursor(std::string_view source) : source_(source) {
  if (source.size() > errors::kMaxValueBytes) throw errors::value_too_large("SQL text").at({});
  if (const std::optional<std::size_t> invalid = find_invalid_utf8(source)) {
    const auto offset = static_cast<std::uint32_t>(*invalid);
    throw syntax_error("the text is not valid UTF-8", {offset, offset + 1});
  }
  token_ = first_token(source);
}

bool TokenCursor::at(std::string_view phrase) const {
  // Most phrases tried differ in their first character. Bit 5 is the case of a letter.
  if (at(TokenKind::End) || ((token_.text.front() ^ phrase.front()) & ~0x20) != 0) return false;
  for (Token token = token_;; token = token_after(token, source_)) {
    const std::size_t space = phrase.find(' ');
    if (!spells(token, phrase.substr(0, space))) return false;
    if (space == std::string_view::npos) return true;
    phrase.remove_prefix(space + 1);
  }
}

bool TokenCursor::at_any(Phrases phrases) const {
  return std::ranges::any_of(phrases, [this](std::string_view phrase) { return at(phrase); });
}

ParseNotes* TokenCursor::notes() const { return session_ != nullptr ? session_->notes : nullptr; }

TokenCursor TokenCursor::ahead(std::size_t tokens) const {
  TokenCursor copy = *this;
  for (; tokens > 0; --tokens) copy.step();
  return copy;
}

void TokenCursor::step() {
  read_end_ = span().end;
  token_ = token_after(token_, source_);
}

Token TokenCursor::advance() {
  const Token passed = token_;
  if (passed.kind == TokenKind::Symbol) {
    const char symbol = passed.text.front();
    if (symbol == '(' || symbol == '[' || symbol == '{') check_nesting(++open_brackets_);
    if (symbol == ')' || symbol == ']' || symbol == '}') --open_brackets_;
  }
  step();
  return passed;
}

bool TokenCursor::accept(std::string_view phrase) {
  if (!at(phrase)) return false;
  for (std::size_t tokens = count_tokens(phrase); tokens > 0; --tokens) advance();
  return true;
}

bool TokenCursor::accept_any(Phrases phrases) {
  return std::ranges::any_of(phrases, [this](std::string_view phrase) { return accept(phrase); });
}

void TokenCursor::expect(std::string_view phrase) {
  while (!phrase.empty()) {
    const std::string_view part = phrase.substr(0, phrase.find(' '));
    if (!accept(part)) fail(name_length(part) > 0 ? std::string(part) : enclose(part, '\''));
    phrase.remove_prefix(std::min(part.size() + 1, phrase.size()));
  }
}

SourceSpan TokenCursor::span() const {
  const auto begin = static_cast<std::uint32_t>(token_.text.data() - source_.data());
  return {begin, begin + static_cast<std::uint32_t>(token_.text.size())};
}

std::string TokenCursor::text_of(SourceSpan span) const {
  return std::string(source_.substr(span.begin, span.end - span.begin));
}

void TokenCursor::fail(std::string_view expected) const {
  if (at(TokenKind::Unclosed)) throw syntax_error(fmt::format("unclosed {}", describe_unclosed(token_.text)), span());
  if (at(TokenKind::Variable)) refuse("a session variable in this place");
  if (at("?") || (at(":") && (ahead().at(TokenKind::Word) || ahead().at(TokenKind::Number))))
    refuse("a bind variable in this place");
  if (at("->>")) refuse("the ->> operator in this place");
  throw syntax_error(fmt::format("unexpected {}, expected {}", describe(token_), expected), span());
}

void TokenCursor::refuse(std::string_view feature) const { throw errors::unsupported(feature).at(span()); }

void TokenCursor::refuse_any(Phrases phrases, std::string_view context) const {
  for (std::string_view phrase : phrases) {
    if (!at(phrase)) continue;
    if (phrase.ends_with(" (")) phrase.remove_suffix(2);
    const std::string feature = fmt::format("{}{}{}", context, context.empty() ? "" : " ", phrase);
    throw errors::unsupported(feature).at(ahead(count_tokens(phrase)).span_from(position()));
  }
}

void TokenCursor::check_nesting(std::size_t depth) const {
  if (depth > errors::kMaxNesting) throw errors::nested_too_deeply("SQL").at(span());
}

void TokenCursor::deepen() { check_nesting(++deepest_); }

TokenCursor::Level::Level(TokenCursor& cursor) : cursor_(cursor), outer_deepest_(cursor.deepest_) {
  cursor.check_nesting(cursor.depth_ + 1);
  cursor.deepest_ = ++cursor.depth_;
}

TokenCursor::Level::~Level() {
  --cursor_.depth_;
  cursor_.deepest_ = std::max(cursor_.deepest_, outer_deepest_);
}

}  // namespace tarn::syntax
