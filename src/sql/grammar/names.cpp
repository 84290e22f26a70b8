// Identifiers, dotted names and stage references, as tokens and inside strings.
#include "base/text.h"
#include "sql/grammar/rules.h"
#include "sql/grammar/variables.h"
#include "sql/keywords.h"
#include "sql/token_values.h"

namespace tarn::syntax {
namespace {

constexpr std::size_t kObjectParts = 3;
constexpr std::size_t kColumnParts = 4;

void check_parts(const ObjectName& name, std::size_t most, SourceSpan span) {
  if (name.parts.size() > most) throw syntax_error("too many qualifiers in '" + abbreviate(name.sql()) + "'", span);
}

// Reads a name that is no token of its own, where white space and comments have no place and no word is reserved.
class NameText {
 public:
  NameText(std::string_view text, std::string_view what) : text_(text), rest_(text), what_(what) {}

  std::string_view rest() const { return rest_; }
  SourceSpan span() const { return {0, static_cast<std::uint32_t>(text_.size())}; }

  bool accept(char symbol) {
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  // `on_part` is called before each part.
  ObjectName read_name(std::size_t most_parts, auto on_part) {
    ObjectName name;
    do {
      if (name.parts.size() == 1 && accept('.')) name.parts.emplace_back();
      on_part();
      name.parts.push_back(read_part());
    } while (accept('.'));
    check_parts(name, most_parts, span());
    return name;
  }

  void require(bool condition) const {
    if (!condition) throw syntax_error("'" + abbreviate(text_) + "' is not " + std::string(what_), span());
  }

 private:
  Identifier read_part() {
    const std::string_view written = rest_.substr(0, name_length(rest_));
    require(!written.empty());
    rest_.remove_prefix(written.size());
    try {
      return decode_identifier(written);
    } catch (const SqlError& error) {
      throw error.at(span());
    }
  }

  std::string_view text_;
  std::string_view rest_;
  std::string_view what_;
};

ObjectName name_from_text(std::string_view text, std::size_t most_parts) {
  NameText in(trim_spaces(text), "a valid name");
  ObjectName name = in.read_name(most_parts, [] {});
  in.require(in.rest().empty());
  return name;
}

// Errors in the text get the position of what stood for it.
template <typename Parse>
auto parse_session_text(TokenCursor& in, Parse parse) {
  const SourceSpan span = in.span();
  const std::string text = read_session_text(in);
  try {
    return parse(text);
  } catch (const SqlError& error) {
    throw SqlError(error.kind(), error.what(), span);
  }
}

ObjectName read_name_in_string(TokenCursor& in, std::size_t most_parts) {
  if (at_session_value(in))
    return parse_session_text(in, [&](std::string_view text) { return name_from_text(text, most_parts); });
  return in.take(TokenKind::String, "a name in single quotes",
                 [&](std::string_view written) { return name_from_text(decode_string(written), most_parts); });
}

ObjectName read_name(TokenCursor& in, std::size_t most_parts) {
  if (in.accept("IDENTIFIER (")) {
    ObjectName name = read_name_in_string(in, most_parts);
    in.expect(")");
    return name;
  }
  if (!at_identifier(in)) in.fail("a name");
  const std::uint32_t begin = in.position();
  ObjectName name = read_dotted_name(in);
  check_parts(name, most_parts, in.span_from(begin));
  return name;
}

}  // namespace

bool at_identifier(const TokenCursor& in) {
  return in.at(TokenKind::QuotedName) ||
         (in.at(TokenKind::Word) && reservation_of(in.token().text) != Reservation::Everywhere);
}

Identifier read_identifier(TokenCursor& in) {
  if (!at_identifier(in)) in.fail("a name");
  return read_any_identifier(in);
}

bool at_any_identifier(const TokenCursor& in) { return in.at(TokenKind::Word) || in.at(TokenKind::QuotedName); }

Identifier read_any_identifier(TokenCursor& in) {
  return in.take(in.at(TokenKind::QuotedName) ? TokenKind::QuotedName : TokenKind::Word, "a name", decode_identifier);
}

std::string read_key(TokenCursor& in, std::string_view expected) {
  return in.take(in.at(TokenKind::QuotedName) ? TokenKind::QuotedName : TokenKind::Word, expected, decode_path_key);
}

ObjectName read_dotted_name(TokenCursor& in) {
  ObjectName name{{read_any_identifier(in)}};
  if (in.accept(". .")) {
    name.parts.emplace_back();
    name.parts.push_back(read_any_identifier(in));
  }
  while (in.at(".") && at_any_identifier(in.ahead())) {
    in.advance();
    name.parts.push_back(read_any_identifier(in));
  }
  return name;
}

ObjectName read_object_name(TokenCursor& in) {
  ObjectName name = read_name(in, kObjectParts);
  if (in.accept(".")) in.fail("a name");
  return name;
}

ObjectName read_column_name(TokenCursor& in) { return read_name(in, kColumnParts); }

ObjectName read_object_name_in_string(TokenCursor& in) { return read_name_in_string(in, kObjectParts); }

ObjectName object_name_from_text(std::string_view text) { return name_from_text(text, kObjectParts); }

ast::StageRef stage_ref_from_text(std::string_view text) {
  using Kind = ast::StageRef::Kind;
  NameText in(text, "a stage reference such as @stage/path");
  ast::StageRef stage{.span = in.span()};
  in.require(in.accept('@'));
  if (in.accept('~')) {
    stage.kind = Kind::User;
  } else {
    stage.name = in.read_name(kObjectParts, [&] {
      in.require(stage.kind != Kind::Table);  // only the last part may have the mark
      if (in.accept('%')) stage.kind = Kind::Table;
    });
  }
  in.require(in.rest().empty() || in.accept('/'));
  stage.path = in.rest();
  return stage;
}

ast::StageRef read_stage_ref(TokenCursor& in) {
  const SourceSpan span = in.span();
  const bool quoted = in.at(TokenKind::String);
  ast::StageRef stage = at_session_value(in) ? parse_session_text(in, stage_ref_from_text)
                                             : in.take(quoted ? TokenKind::String : TokenKind::Stage,
                                                       "a stage such as @stage/path", [&](std::string_view text) {
                                                         return quoted ? stage_ref_from_text(decode_string(text))
                                                                       : stage_ref_from_text(text);
                                                       });
  stage.span = span;
  return stage;
}

}  // namespace tarn::syntax
