// Data types and their synonyms.
#include <algorithm>

#include "base/structure.h"
#include "base/text.h"
#include "sql/grammar/rules.h"

namespace tarn::syntax {
namespace {

constexpr int kMaxNumberScale = 37;
constexpr int kMaxFractionDigits = 9;

struct Spelling {
  std::string_view phrase;
  ast::TypeName name;
  bool has_parameters = true;
};

constexpr ast::TypeName kCharacter{.type = SqlType::text(1), .has_length = true};

// A phrase stands before any shorter one that it starts with.
constexpr auto kSpellings = std::to_array<Spelling>({
    {"NUMBER", {SqlType::number()}},
    {"DECIMAL", {SqlType::number()}},
    {"DEC", {SqlType::number()}},
    {"NUMERIC", {SqlType::number()}},
    {"INT", {SqlType::number()}, false},
    {"INTEGER", {SqlType::number()}, false},
    {"BIGINT", {SqlType::number()}, false},
    {"SMALLINT", {SqlType::number()}, false},
    {"TINYINT", {SqlType::number()}, false},
    {"BYTEINT", {SqlType::number()}, false},
    {"FLOAT", {SqlType::real()}, false},
    {"FLOAT4", {SqlType::real()}, false},
    {"FLOAT8", {SqlType::real()}, false},
    {"DOUBLE PRECISION", {SqlType::real()}, false},
    {"DOUBLE", {SqlType::real()}, false},
    {"REAL", {SqlType::real()}, false},
    {"VARCHAR", {SqlType::text()}},
    {"VARCHAR2", {SqlType::text()}},
    {"NVARCHAR", {SqlType::text()}},
    {"NVARCHAR2", {SqlType::text()}},
    {"STRING", {SqlType::text()}},
    {"TEXT", {SqlType::text()}},
    {"CHAR VARYING", {SqlType::text()}},
    {"CHARACTER VARYING", {SqlType::text()}},
    {"NCHAR VARYING", {SqlType::text()}},
    {"CHAR", kCharacter},
    {"CHARACTER", kCharacter},
    {"NCHAR", kCharacter},
    {"BINARY", {SqlType::binary()}},
    {"VARBINARY", {SqlType::binary()}},
    {"BOOLEAN", {SqlType::boolean()}, false},
    {"DATE", {SqlType::date()}, false},
    {"TIME", {SqlType::time()}},
    {"DATETIME", {SqlType::timestamp_ntz()}},
    {"TIMESTAMP", {.type = SqlType::timestamp_ntz(), .follows_timestamp_mapping = true}},
    {"TIMESTAMP_NTZ", {SqlType::timestamp_ntz()}},
    {"TIMESTAMPNTZ", {SqlType::timestamp_ntz()}},
    {"TIMESTAMP_LTZ", {SqlType::timestamp_ltz()}},
    {"TIMESTAMPLTZ", {SqlType::timestamp_ltz()}},
    {"TIMESTAMP_TZ", {SqlType::timestamp_tz()}},
    {"TIMESTAMPTZ", {SqlType::timestamp_tz()}},
    {"VARIANT", {SqlType::variant()}, false},
    {"OBJECT", {SqlType::object()}, false},
    {"ARRAY", {SqlType::array()}, false},
    {"FILE", {SqlType::object()}, false},
});

const Spelling* find_spelling(const TokenCursor& in) {
  const auto found = std::ranges::find_if(kSpellings, [&](const Spelling& spelling) { return in.at(spelling.phrase); });
  return found == kSpellings.end() ? nullptr : &*found;
}

[[noreturn]] void fail_at_unknown_type(const TokenCursor& in) {
  in.refuse_any({"DECFLOAT", "GEOGRAPHY", "GEOMETRY", "INTERVAL", "UUID", "VECTOR"}, "data type");
  std::vector<std::string> known;
  known.reserve(kSpellings.size());
  for (const Spelling& spelling : kSpellings) known.emplace_back(spelling.phrase);
  in.fail("a data type" + (in.at(TokenKind::Word) ? suggestion(abbreviate(in.token().text), known) : ""));
}

// (p, s), (length) or (s), without the parentheses.
void read_type_parameters(TokenCursor& in, ast::TypeName& name) {
  SqlType& type = name.type;
  if (type.is(TypeId::Number)) {
    type.precision = static_cast<int>(read_whole_number(in, "precision", 1, SqlType::kMaxPrecision));
    const int most_scale = std::min(type.precision, kMaxNumberScale);
    if (in.accept(",")) type.scale = static_cast<int>(read_whole_number(in, "scale", 0, most_scale));
  } else if (type.is_temporal()) {
    type.scale = static_cast<int>(read_whole_number(in, "precision", 0, kMaxFractionDigits));
  } else {
    const std::uint32_t most = type.is(TypeId::Text) ? SqlType::kMaxTextLength : SqlType::kMaxBinaryLength;
    type.length = static_cast<std::uint32_t>(read_whole_number(in, "length", 1, most));
    name.has_length = true;
  }
}

std::optional<TypeId> accept_time_zone(TokenCursor& in) {
  if (in.accept("WITHOUT TIME ZONE")) return TypeId::TimestampNtz;
  if (in.accept("WITH LOCAL TIME ZONE")) return TypeId::TimestampLtz;
  if (in.accept("WITH TIME ZONE")) return TypeId::TimestampTz;
  return std::nullopt;
}

void accept_parameters(TokenCursor& in, ast::TypeName& name) {
  if (!in.accept("(")) return;
  read_type_parameters(in, name);
  in.expect(")");
}

Structure::Part read_part(TokenCursor& in) {
  const ast::TypeName name = read_type(in);
  return {.type = name.type,
          .not_null = in.accept("NOT NULL"),
          .follows_timestamp_mapping = name.follows_timestamp_mapping};
}

Structure::Part read_field(TokenCursor& in) {
  std::string key = read_key(in, "a key");
  Structure::Part field = read_part(in);
  field.name = std::move(key);
  return field;
}

SqlType read_structured_type(TokenCursor& in) {
  const TokenCursor::Level level(in);
  const std::uint32_t begin = in.position();
  Structure structure;
  if (in.accept("OBJECT (")) {
    structure.kind = Structure::Kind::Object;
    if (!in.at(")")) structure.parts = read_list(in, read_field);
  } else if (in.accept("ARRAY (")) {
    structure.parts.push_back(read_part(in));
  } else {
    in.expect("MAP");
    in.expect("(");
    structure.kind = Structure::Kind::Map;
    structure.parts.push_back({.type = read_type(in).type});
    in.expect(",");
    structure.parts.push_back(read_part(in));
  }
  in.expect(")");
  in.refuse_any({"RENAME FIELDS", "ADD FIELDS"});
  try {
    return structured_type(std::move(structure));
  } catch (const SqlError& error) {
    throw error.at(in.span_from(begin));
  }
}

}  // namespace

bool at_type(const TokenCursor& in) { return find_spelling(in) != nullptr || in.at("MAP ("); }

bool at_typed_literal(const TokenCursor& in) {
  if (!in.at(TokenKind::Word) || !in.ahead().at(TokenKind::String)) return false;
  const Spelling* spelling = find_spelling(in);
  return spelling != nullptr && spelling->name.type.is_temporal();
}

ast::TypeName read_type(TokenCursor& in) {
  if (in.at_any({"ARRAY (", "OBJECT (", "MAP"})) return {read_structured_type(in)};
  const Spelling* spelling = find_spelling(in);
  if (spelling == nullptr) fail_at_unknown_type(in);
  in.expect(spelling->phrase);
  ast::TypeName name = spelling->name;
  const bool parameters_first = spelling->has_parameters && in.at("(");
  if (parameters_first) accept_parameters(in, name);
  if (!name.follows_timestamp_mapping) return name;
  if (const std::optional<TypeId> zoned = accept_time_zone(in)) {
    name.type.id = *zoned;
    name.follows_timestamp_mapping = false;
    if (!parameters_first) accept_parameters(in, name);
  }
  return name;
}

}  // namespace tarn::syntax
