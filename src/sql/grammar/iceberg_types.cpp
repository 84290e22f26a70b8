// In the DDL of an Iceberg table, INT has 32 bits and FLOAT single precision, and Iceberg's own names are types.
#include <fmt/format.h>

#include "sql/grammar/iceberg.h"

namespace tarn::syntax {
namespace {

constexpr auto kIcebergSpellings = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"INT", "int"},
    {"INTEGER", "int"},
    {"SMALLINT", "int"},
    {"TINYINT", "int"},
    {"BYTEINT", "int"},
    {"LONG", "long"},
    {"BIGINT", "long"},
    {"FLOAT", "float"},
    {"UUID", "uuid"},
    {"TIMESTAMPTZ", "timestamptz"},
    {"TIMESTAMP_NS", "timestamp_ns"},
    {"TIMESTAMPTZ_NS", "timestamptz_ns"},
});

ast::IcebergType read_child(TokenCursor& in, std::string name) {
  ast::IcebergType child = read_iceberg_type(in);
  child.name = std::move(name);
  child.required = child.name == "key" || in.accept("NOT NULL");
  return child;
}

ast::IcebergType read_struct_field(TokenCursor& in) {
  std::string name = read_key(in, "a key");
  ast::IcebergType typed = read_child(in, "");
  typed.name = std::move(name);
  return typed;
}

ast::IcebergType read_nested_type(TokenCursor& in) {
  const TokenCursor::Level level(in);
  ast::IcebergType nested;
  if (in.accept("OBJECT (")) {
    nested = {"struct", read_list(in, read_struct_field)};
  } else if (in.accept("ARRAY (")) {
    nested.type = "list";
    nested.children.push_back(read_child(in, "element"));
  } else {
    in.expect("MAP (");
    nested.type = "map";
    nested.children.push_back(read_child(in, "key"));
    in.expect(",");
    nested.children.push_back(read_child(in, "value"));
  }
  in.expect(")");
  return nested;
}

std::string read_snowflake_type(TokenCursor& in) {
  const std::uint32_t begin = in.position();
  const ast::TypeName name = read_type(in);
  const SqlType& type = name.type;
  const SourceSpan span = in.span_from(begin);
  const auto require = [&](bool holds, std::string_view advice) {
    if (holds) return;
    throw SqlError({91385, "42601"},
                   fmt::format("Unsupported data type '{}' for iceberg tables. {}", in.text_of(span), advice), span);
  };
  const int scale = in.text_of(span).contains('(') ? type.scale : 6;
  switch (type.id) {
    case TypeId::Boolean: return "boolean";
    case TypeId::Number: return fmt::format("decimal({}, {})", type.precision, type.scale);
    case TypeId::Float: return "double";
    case TypeId::Date: return "date";
    case TypeId::Variant: return "variant";
    case TypeId::Text:
      require(!name.has_length || type.length >= SqlType::kDefaultTextLength, "Use STRING: Iceberg keeps no length.");
      return "string";
    case TypeId::Binary:
      return name.has_length && type.length < SqlType::kDefaultBinaryLength ? fmt::format("fixed[{}]", type.length)
                                                                            : "binary";
    case TypeId::Time: require(scale == 6, "Use TIME(6)."); return "time";
    case TypeId::TimestampNtz:
    case TypeId::TimestampLtz:
      require(scale == 6 || scale == 9, "The precision must be 6, or 9 in version 3.");
      return fmt::format("timestamp{}{}", type.is(TypeId::TimestampLtz) ? "tz" : "", scale == 9 ? "_ns" : "");
    default:
      require(false,
              type.is(TypeId::TimestampTz) ? "Use TIMESTAMP_LTZ." : "Name the types within it, as in ARRAY(INT).");
      return {};
  }
}

}  // namespace

ast::IcebergType read_iceberg_type(TokenCursor& in) {
  if (in.at_any({"OBJECT (", "ARRAY (", "MAP ("})) return read_nested_type(in);
  for (const auto& [word, type] : kIcebergSpellings) {
    if (in.accept(word)) return {std::string(type)};
  }
  if (!in.accept("FIXED (")) return {read_snowflake_type(in)};
  const auto length = read_whole_number(in, "length", 1, SqlType::kMaxBinaryLength);
  in.expect(")");
  return {fmt::format("fixed[{}]", length)};
}

}  // namespace tarn::syntax
