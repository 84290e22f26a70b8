#include "commands/sharing/shared_table.h"

#include <fmt/format.h>

#include <algorithm>

#include "catalog/sharing/provider_client.h"

namespace tarn {
namespace {

using iceberg::Json;

Json delta_field(const std::string& name, Json type) {
  return {{"name", name}, {"type", std::move(type)}, {"nullable", true}, {"metadata", Json::object()}};
}

// Null if it has none.
Json delta_type_of(const iceberg::Field& field) {
  using enum iceberg::Kind;
  std::vector<Json> parts = field.children | std::views::transform(delta_type_of) | std::ranges::to<std::vector>();
  if (std::ranges::any_of(parts, &Json::is_null)) return {};
  switch (field.kind) {
    case Boolean:
    case Long:
    case Float:
    case Double:
    case Date:
    case String:
    case Binary: return field.type;
    case Int: return "integer";
    case Decimal: return fmt::format("decimal({},{})", field.sql_type.precision, field.sql_type.scale);
    // The protocol's clients do not know timestamp_ntz. The files say which it is.
    case Timestamp:
    case TimestampTz: return "timestamp";
    case List: return {{"type", "array"}, {"elementType", parts[0]}, {"containsNull", true}};
    case Map: return {{"type", "map"}, {"keyType", parts[0]}, {"valueType", parts[1]}, {"valueContainsNull", true}};
    case Struct:
      for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = delta_field(field.children[i].name, parts[i]);
      return {{"type", "struct"}, {"fields", parts}};
    default: return {};
  }
}

}  // namespace

std::optional<std::string> SharedTable::schema_text() const {
  Json fields = Json::array();
  for (const Column& column : columns) {
    fields.push_back(delta_field(column.name, delta_type_of(column.stored)));
    if (fields.back()["type"].is_null()) return std::nullopt;
    fields.back()["metadata"][std::string(kSharedTypeKey)] = column.type.sql();
  }
  return iceberg::print_document({{"type", "struct"}, {"fields", std::move(fields)}});
}

}  // namespace tarn
