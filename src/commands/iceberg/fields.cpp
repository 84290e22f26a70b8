#include "commands/iceberg/fields.h"

#include <algorithm>

#include "base/structure.h"
#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "iceberg/errors.h"
#include "iceberg/values.h"
#include "plan/bind_changes.h"
#include "plan/errors.h"
#include "sql/lexer.h"
#include "sql/parser.h"

namespace tarn {
namespace {

iceberg::Field field_of_tree(const ast::IcebergType& declared) {
  iceberg::Fields children;
  for (const ast::IcebergType& child : declared.children) children.push_back(field_of_tree(child));
  if (declared.type == "map")
    structured_type({Structure::Kind::Map, {{.type = children[0].sql_type}, {.type = children[1].sql_type}}});
  iceberg::Field field = children.empty() ? iceberg::Field::of_type(declared.type)
                                          : iceberg::nested_field(declared.type, std::move(children));
  field.name = declared.name;
  field.required = declared.required;
  return field;
}

ast::IcebergType tree_of_sql_type(const SqlType& type, const std::string& column) {
  const auto refuse = [&](std::string_view advice) {
    return SqlError({91385, "42601"},
                    fmt::format("Unsupported data type '{}' for iceberg tables, in the column '{}'. {}", type.sql(),
                                column, advice));
  };
  if (const Structure* structure = type.structure) {
    const bool is_object = structure->kind == Structure::Kind::Object;
    ast::IcebergType tree{is_object ? "struct" : structure->kind == Structure::Kind::Array ? "list" : "map"};
    for (const Structure::Part& part : structure->parts) {
      ast::IcebergType& child = tree.children.emplace_back(tree_of_sql_type(part.type, column));
      child.name = is_object                   ? part.name
                   : tree.type == "list"       ? "element"
                   : tree.children.size() == 1 ? "key"
                                               : "value";
      child.required = part.not_null || (!is_object && child.name == "key");
    }
    return tree;
  }
  switch (type.id) {
    case TypeId::Null:
    case TypeId::Text: return {"string"};
    case TypeId::Boolean: return {"boolean"};
    case TypeId::Number: return {fmt::format("decimal({}, {})", type.precision, type.scale)};
    case TypeId::Float: return {"double"};
    case TypeId::Binary: return {"binary"};
    case TypeId::Date: return {"date"};
    case TypeId::Variant: return {"variant"};
    case TypeId::Time:
      if (type.scale > 6) throw refuse("Cast it to TIME(6).");
      return {"time"};
    case TypeId::TimestampNtz: return {type.scale > 6 ? "timestamp_ns" : "timestamp"};
    case TypeId::TimestampLtz: return {type.scale > 6 ? "timestamptz_ns" : "timestamptz"};
    case TypeId::TimestampTz: throw refuse("Cast it to TIMESTAMP_LTZ(6).");
    default: throw refuse("Cast it to a structured type, such as ARRAY(INT), or to VARIANT in version 3.");
  }
}

// CURRENT_DATE and its kin are bound as constants too.
bool names_passing_value(std::string_view expression) {
  using syntax::TokenKind;
  constexpr std::array<std::string_view, 6> kPassing = {"CURRENT_",     "LOCALTIME", "SYSDATE",
                                                        "SYSTIMESTAMP", "GETDATE",   "LAST_QUERY_ID"};
  for (auto token = syntax::first_token(expression); token.kind != TokenKind::End;
       token = syntax::token_after(token, expression)) {
    const auto starts_it = [word = ascii_upper(token.text)](std::string_view start) { return word.starts_with(start); };
    if (token.kind == TokenKind::Word && std::ranges::any_of(kPassing, starts_it)) return true;
  }
  return false;
}

}  // namespace

iceberg::Field field_of_declared_type(const std::string& type_source) {
  try {
    return field_of_tree(parse_iceberg_type(type_source));
  } catch (const SqlError& error) {
    throw error.without_span();
  }
}

iceberg::Field field_of_sql_type(const SqlType& type, const std::string& name) {
  return field_of_tree(tree_of_sql_type(type, name));
}

iceberg::Field field_for(const ast::ColumnDefinition& column, iceberg::Field field, bool lowers_name) {
  if (column.expression) throw errors::unsupported("virtual columns in an Iceberg table").at(column.span);
  if (column.identity) throw errors::unsupported("AUTOINCREMENT in an Iceberg table").at(column.span);
  field.name = lowers_name ? lowered_name(column.name) : column.name.text();
  field.required = column.not_null || column.primary_key;
  field.doc = column.comment;
  return field;
}

std::optional<iceberg::Field> narrower_field(const TableColumn& column) {
  constexpr std::array<std::string_view, 6> kNarrow = {"int",  "long",         "float",
                                                       "uuid", "timestamp_ns", "timestamptz_ns"};
  if (!std::ranges::contains(kNarrow, column.source_type) && !column.source_type.starts_with("fixed"))
    return std::nullopt;
  return iceberg::Field::of_type(column.source_type, 0, column.name.text());
}

std::string lowered_name(const Identifier& name) {
  return name.was_written_in_quotes() || name.sql().starts_with('"') ? name.text() : ascii_lower(name.text());
}

bool lowers_names(const CatalogObject& object, const CatalogSnapshot& snapshot) {
  const ObjectPtr database = linked_database_of(object.parent, snapshot);
  return database && !database->as<DatabaseDefinition>().link->is_case_sensitive;
}

std::string constant_default(const Command& command, const CatalogObject& table, const iceberg::Field& field,
                             const std::string& expression) {
  const TableColumn column{
      .name = Identifier::quoted(field.name), .type = field.sql_type, .default_expression = expression};
  const plan::ExprPtr bound = plan::bind_default(table, column, command.environment);
  const Value* value = plan::constant_value(*bound);
  return value == nullptr || names_passing_value(expression) ? "" : iceberg::print_default(*value, field);
}

iceberg::PartitionField partition_field_for(const ast::PartitionTerm& term, const TableDefinition& table,
                                            const iceberg::Schema& schema) {
  const TableColumn* column = table.find_column(term.column);
  const auto source = std::ranges::find(schema.fields, column != nullptr ? column->number : -1, &iceberg::Field::id);
  if (source == schema.fields.end()) throw errors::invalid_identifier(term.column.sql()).at(term.span);
  iceberg::PartitionField field{source->id, 0, source->name, iceberg::Transform::parse(term.transform)};
  if (!field.transform.accepts(*source)) {
    throw SqlError(iceberg::kBadChange,
                   fmt::format("Cannot partition by the transform {} of the column {}, whose type is {}.",
                               term.transform, term.column.sql(), iceberg::spell_type(*source)),
                   term.span);
  }
  using Name = iceberg::Transform::Name;
  if (field.transform.name == Name::Identity) return field;
  field.name +=
      field.transform.width == 0
          ? "_" + term.transform
          : fmt::format("_{}_{}", field.transform.name == Name::Bucket ? "bucket" : "trunc", field.transform.width);
  while (iceberg::field_named(schema.fields, field.name) != nullptr) field.name += "_";
  return field;
}

}  // namespace tarn
