#include "formats/delta/schema.h"

#include <algorithm>
#include <map>

#include "base/json_text.h"
#include "base/text.h"
#include "formats/delta/members.h"
#include "formats/type_names.h"

namespace tarn::delta {
namespace {

// As Snowflake maps them for Iceberg tables over Delta files.
SqlType primitive_type(std::string_view name) {
  static const std::map<std::string_view, SqlType> types = {{"boolean", SqlType::boolean()},
                                                            {"byte", SqlType::number(3, 0)},
                                                            {"short", SqlType::number(5, 0)},
                                                            {"integer", SqlType::number(10, 0)},
                                                            {"long", SqlType::number(20, 0)},
                                                            {"decimal", SqlType::number(10, 0)},
                                                            {"float", SqlType::real()},
                                                            {"double", SqlType::real()},
                                                            {"string", SqlType::text()},
                                                            {"binary", SqlType::binary()},
                                                            {"date", SqlType::date()},
                                                            {"timestamp", SqlType::timestamp_ltz(6)},
                                                            {"timestamp_ntz", SqlType::timestamp_ntz(6)},
                                                            {"variant", SqlType::variant()},
                                                            {"void", SqlType::variant()}};
  if (types.contains(name)) return types.at(name);
  if (const std::optional<SqlType> decimal = decimal_type_named(name); decimal && name.ends_with(')')) return *decimal;
  throw errors::unsupported(fmt::format("the Delta type '{}'", abbreviate(name)));
}

Field named_field(VariantView written, bool is_mapped);

Field field_of_type(VariantView type, bool is_mapped) {
  if (type.tag() == VariantTag::String)
    return {.type = primitive_type(type.text()), .is_single_precision = type.text() == "float"};
  const std::string shape = required_text(type, "type");
  if (shape == "udt") return field_of_type(type.get("sqlType"), is_mapped);
  Field field{.type = SqlType::object()};
  if (shape == "struct") {
    field.shape = Field::Shape::Struct;
    for (const VariantView child : type.get("fields").elements())
      field.children.push_back(named_field(child, is_mapped));
  } else if (shape == "array") {
    field.shape = Field::Shape::Array;
    field.type = SqlType::array();
    field.children.push_back(field_of_type(type.get("elementType"), is_mapped));
  } else if (shape == "map") {
    field.shape = Field::Shape::Map;
    field.children.push_back(field_of_type(type.get("keyType"), is_mapped));
    field.children.push_back(field_of_type(type.get("valueType"), is_mapped));
  } else {
    field.type = primitive_type(shape);
  }
  return field;
}

Field named_field(VariantView written, bool is_mapped) {
  Field field = field_of_type(written.get("type"), is_mapped);
  const VariantView metadata = written.get("metadata");
  field.name = required_text(written, "name");
  if (is_mapped) field.physical_name = text_or_empty(metadata.get("delta.columnMapping.physicalName"));
  if (field.physical_name.empty()) field.physical_name = field.name;
  field.id = integer_in(metadata.get("delta.columnMapping.id"));
  field.is_nullable = written.get("nullable").tag() != VariantTag::False;
  field.comment = text_or_empty(metadata.get("comment"));
  return field;
}

}  // namespace

Schema::Schema(const Metadata& metadata) : matches_by_id(metadata.column_mapping == "id") {
  const bool is_mapped = !metadata.column_mapping.empty();
  if (is_mapped && !matches_by_id && metadata.column_mapping != "name")
    throw errors::unsupported(fmt::format("the Delta column mapping mode '{}'", abbreviate(metadata.column_mapping)));
  VariantBuilder document;
  if (parse_json(metadata.schema, {.allow_duplicate = true}, document) ||
      document.view().get("fields").tag() != VariantTag::Array)
    throw bad_member("schemaString");
  fields = field_of_type(document.view(), is_mapped).children;
  for (const std::string& name : metadata.partition_columns) {
    const auto field = std::ranges::find_if(
        fields, [&](const Field& candidate) { return equals_ignoring_case(candidate.name, name); });
    if (field == fields.end() || field->type.is_semi_structured()) throw bad_member("partitionColumns");
    field->is_partition = true;
  }
}

const Field* Schema::find(std::string_view name) const {
  const auto found = std::ranges::find(fields, name, &Field::name);
  return found != fields.end() ? &*found : nullptr;
}

}  // namespace tarn::delta
