#include "iceberg/schema.h"

#include <algorithm>
#include <set>

#include "base/structure.h"
#include "base/text.h"
#include "formats/type_names.h"
#include "iceberg/json.h"

namespace tarn::iceberg {
namespace {

constexpr int kHighestUserId = 2'147'483'447;
constexpr std::uint32_t kUuidLength = 36;

struct PlainType {
  std::string_view name;
  Kind kind;
  SqlType sql_type;
};

constexpr auto kPlainTypes = std::to_array<PlainType>({
    {"boolean", Kind::Boolean, SqlType::boolean()},
    {"int", Kind::Int, SqlType::number(10, 0)},
    {"long", Kind::Long, SqlType::number(19, 0)},
    {"float", Kind::Float, SqlType::real()},
    {"double", Kind::Double, SqlType::real()},
    {"date", Kind::Date, SqlType::date()},
    {"time", Kind::Time, SqlType::time(6)},
    {"timestamp", Kind::Timestamp, SqlType::timestamp_ntz(6)},
    {"timestamptz", Kind::TimestampTz, SqlType::timestamp_ltz(6)},
    {"timestamp_ns", Kind::TimestampNs, SqlType::timestamp_ntz(9)},
    {"timestamptz_ns", Kind::TimestampTzNs, SqlType::timestamp_ltz(9)},
    {"string", Kind::String, SqlType::text(SqlType::kMaxTextLength)},
    {"uuid", Kind::Uuid, SqlType::text(kUuidLength)},
    {"binary", Kind::Binary, SqlType::binary(SqlType::kMaxBinaryLength)},
    {"variant", Kind::Variant, SqlType::variant()},
    {"unknown", Kind::Unknown, SqlType::variant()},
});

Field parse_field(const Json& json);

Field parse_type(const Json& type) {
  if (type.is_string()) return Field::of_type(type.get<std::string>());
  const auto part = [&](const std::string& name) {
    Field field = parse_type(member(type, name));
    field.name = name;
    field.id = id_in(type, name + "-id");
    field.required = name == "key" || member(type, name + "-required") == true;
    return field;
  };
  const std::string shape = text_in(type, "type");
  if (shape == "list") return nested_field(shape, {part("element")});
  if (shape == "map") return nested_field(shape, {part("key"), part("value")});
  if (shape != "struct") return Field::of_type(shape);
  Fields children;
  for (const Json& child : list_in(type, "fields")) children.push_back(parse_field(child));
  return nested_field(shape, std::move(children));
}

Field parse_field(const Json& json) {
  const auto text_of = [&](std::string_view key) {
    return member(json, key).is_null() ? "" : print_document(member(json, key));
  };
  Field field = parse_type(member(json, "type"));
  field.id = id_in(json, "id");
  field.name = text_in(json, "name");
  field.required = member(json, "required") == true;
  field.doc = text_in(json, "doc", "");
  field.initial_default = text_of("initial-default");
  field.write_default = text_of("write-default");
  return field;
}

Json fields_json(const Fields& fields);

Json type_json(const Field& field) {
  if (!field.is_nested()) return field.type;
  Json json = {{"type", field.type}};
  if (field.kind == Kind::Struct) json["fields"] = fields_json(field.children);
  for (const Field& part : field.kind == Kind::Struct ? std::span<const Field>() : field.children) {
    json[part.name] = type_json(part);
    json[part.name + "-id"] = part.id;
    if (part.name != "key") json[part.name + "-required"] = part.required;
  }
  return json;
}

Json fields_json(const Fields& fields) {
  Json list = Json::array();
  for (const Field& field : fields) {
    Json json = {{"id", field.id}, {"name", field.name}, {"required", field.required}, {"type", type_json(field)}};
    if (!field.doc.empty()) json["doc"] = field.doc;
    if (!field.initial_default.empty()) json["initial-default"] = parse_document(field.initial_default);
    if (!field.write_default.empty()) json["write-default"] = parse_document(field.write_default);
    list.push_back(std::move(json));
  }
  return list;
}

void check_fields(const Fields& fields, int format_version, std::set<int>& ids) {
  std::set<std::string_view> names;
  for (const Field& field : fields) {
    const auto require = [&](bool holds, std::string_view fault) {
      if (!holds) throw SqlError(kBadChange, fmt::format("The column '{}' {}.", field.name, fault));
    };
    require(names.insert(field.name).second, "is named twice");
    require(field.id >= 0 && field.id <= kHighestUserId && ids.insert(field.id).second, "has no id of its own");
    require(format_version >= 3 || field.kind < Kind::TimestampNs || field.is_nested(),
            fmt::format("has the type {}, which needs ICEBERG_VERSION = 3", field.type));
    require(format_version >= 3 || field.initial_default.empty(), "has a default, which needs ICEBERG_VERSION = 3");
    check_fields(field.children, format_version, ids);
  }
}

NameMapping parse_mapping(const Json& fields) {
  NameMapping parent;
  if (!fields.is_array()) throw malformed("The name mapping");
  for (const Json& json : fields) {
    NameMapping& field = parent.children.emplace_back(parse_mapping(list_in(json, "fields")));
    if (!member(json, "field-id").is_null()) field.id = id_in(json, "field-id");
    field.names = texts_in(json, "names");
  }
  return parent;
}

Field required(Field field) {
  field.required = true;
  return field;
}

}  // namespace

Field Field::of_type(std::string_view type, int id, std::string name) {
  Field field{.id = id, .name = std::move(name), .type = std::string(type)};
  const auto typed = [&](Kind kind, const SqlType& sql_type) {
    field.kind = kind;
    field.sql_type = sql_type;
    return field;
  };
  if (const auto* plain = std::ranges::find(kPlainTypes, type, &PlainType::name); plain != kPlainTypes.end())
    return typed(plain->kind, plain->sql_type);
  if (type.starts_with("geometry") || type.starts_with("geography"))
    return typed(Kind::Geospatial, SqlType::binary(SqlType::kMaxBinaryLength));
  const int length = number_after(type, '[');
  if (type.starts_with("fixed[") && length > 0 && std::cmp_less_equal(length, SqlType::kMaxBinaryLength))
    return typed(Kind::Fixed, SqlType::binary(static_cast<std::uint32_t>(length)));
  if (const std::optional<SqlType> decimal = decimal_type_named(type)) return typed(Kind::Decimal, *decimal);
  throw errors::unsupported(fmt::format("the Iceberg type '{}'", abbreviate(type)));
}

std::int64_t Field::nanos_per_unit() const {
  return kind == Kind::Time || kind == Kind::Timestamp || kind == Kind::TimestampTz ? 1000 : 1;
}

Field nested_field(const std::string& type, Fields children) {
  Field field{.kind = type == "struct" ? Kind::Struct : type == "list" ? Kind::List : Kind::Map, .type = type};
  Structure structure{field.kind == Kind::Struct ? Structure::Kind::Object
                      : field.kind == Kind::List ? Structure::Kind::Array
                                                 : Structure::Kind::Map};
  for (const Field& child : children)
    structure.parts.push_back({field.kind == Kind::Struct ? child.name : "", child.sql_type, child.required});
  if (field.kind == Kind::Map) {
    // A MAP has no other kinds of key.
    const SqlType key = structure.key().type;
    structure.parts[0] = {.type = key.is(TypeId::Number) && key.scale == 0 ? key : Field::of_type("string").sql_type};
  }
  field.sql_type = structured_type(std::move(structure));
  field.children = std::move(children);
  return field;
}

void assign_ids(std::span<Field> fields, int& last_id) {
  for (Field& field : fields) field.id = ++last_id;
  for (Field& field : fields) assign_ids(field.children, last_id);
}

int highest_id(const Fields& fields) {
  int highest = 0;
  for (const Field& field : fields) highest = std::max({highest, field.id, highest_id(field.children)});
  return highest;
}

std::vector<const Field*> path_to(const Fields& fields, int id) {
  for (const Field& field : fields) {
    if (field.id == id) return {&field};
    if (field.kind != Kind::Struct) continue;
    std::vector<const Field*> path = path_to(field.children, id);
    if (path.empty()) continue;
    path.insert(path.begin(), &field);
    return path;
  }
  return {};
}

const Field* field_named(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found != fields.end() ? &*found : nullptr;
}

std::string spell_type(const Field& field) {
  std::vector<std::string> parts;
  parts.reserve(field.children.size());
  for (const Field& child : field.children)
    parts.push_back((field.kind == Kind::Struct ? child.name + ": " : "") + spell_type(child));
  return field.is_nested() ? fmt::format("{}<{}>", field.type, join(parts, ", ")) : field.type;
}

bool can_promote(const Field& from, const Field& to) {
  if (from.kind == Kind::Decimal && to.kind == Kind::Decimal)
    return from.sql_type.scale == to.sql_type.scale && from.sql_type.precision <= to.sql_type.precision;
  return (from.kind == Kind::Int && to.kind == Kind::Long) || (from.kind == Kind::Float && to.kind == Kind::Double) ||
         (!from.is_nested() && from.kind == to.kind && from.sql_type == to.sql_type);
}

Schema Schema::parse(const Json& json) {
  if (!member(json, "fields").is_array()) throw malformed("The schema");
  Schema schema{id_in(json, "schema-id", 0)};
  for (const Json& field : list_in(json, "fields")) schema.fields.push_back(parse_field(field));
  for (const std::int64_t id : integers_in(json, "identifier-field-ids"))
    schema.identifier_ids.push_back(static_cast<int>(id));
  return schema;
}

Json Schema::json() const {
  return {
      {"type", "struct"}, {"schema-id", id}, {"fields", fields_json(fields)}, {"identifier-field-ids", identifier_ids}};
}

void Schema::check(int format_version) const {
  std::set<int> ids;
  check_fields(fields, format_version, ids);
  for (const Field* lineage : {&row_id_field(), &last_updated_field()}) {
    if (format_version >= 3 && field_named(fields, lineage->name) != nullptr)
      throw SqlError(kBadChange, fmt::format("The column name '{}' is reserved in version 3.", lineage->name));
  }
  for (const int id : identifier_ids) {
    const std::vector<const Field*> path = path_to(fields, id);
    if (path.empty()) throw SqlError(kBadChange, fmt::format("The identifier field {} is not in the schema.", id));
    const Field& key = *path.back();
    if (key.required && key.is_ordered() && !key.sql_type.is(TypeId::Float)) continue;
    throw SqlError(kBadChange, fmt::format("The column '{}' cannot be in a PRIMARY KEY: that takes NOT NULL, and a "
                                           "plain type other than float and double.",
                                           key.name));
  }
}

const Field& row_id_field() {
  static const Field field = Field::of_type("long", 2'147'483'540, "_row_id");
  return field;
}

const Field& last_updated_field() {
  static const Field field = Field::of_type("long", 2'147'483'539, "_last_updated_sequence_number");
  return field;
}

const Fields& position_delete_fields() {
  static const Fields fields = {required(Field::of_type("string", 2'147'483'546, "file_path")),
                                required(Field::of_type("long", 2'147'483'545, "pos"))};
  return fields;
}

NameMapping NameMapping::parse(std::string_view json) { return parse_mapping(parse_document(json)); }

const NameMapping* NameMapping::child(std::string_view name) const {
  const auto found = std::ranges::find_if(
      children, [&](const NameMapping& field) { return std::ranges::contains(field.names, name); });
  return found != children.end() ? &*found : nullptr;
}

const NameMapping* NameMapping::child(int wanted) const {
  const auto found = std::ranges::find(children, wanted, &NameMapping::id);
  return found != children.end() ? &*found : nullptr;
}

const Field* match_field(const Fields& fields, std::optional<std::int64_t> id, std::string_view name,
                         const NameMapping* mapping) {
  if (const NameMapping* mapped = !id && mapping != nullptr ? mapping->child(name) : nullptr) id = mapped->id;
  const auto found = std::ranges::find(fields, id, &Field::id);
  return found != fields.end() ? &*found : nullptr;
}

}  // namespace tarn::iceberg
