#include "formats/avro/schema.h"

#include <fmt/format.h>

#include <map>

#include "base/json_text.h"
#include "base/text.h"
#include "formats/avro/malformed.h"

namespace tarn::avro {
namespace {

constexpr std::pair<std::string_view, Kind> kPrimitives[] = {
    {"null", Kind::Null},   {"boolean", Kind::Boolean}, {"int", Kind::Int},     {"long", Kind::Long},
    {"float", Kind::Float}, {"double", Kind::Double},   {"bytes", Kind::Bytes}, {"string", Kind::String},
};

struct TemporalType {
  std::string_view name;
  Kind stored_as;
  Logical logical;
  std::int64_t nanos_per_unit;
};

constexpr TemporalType kTemporalTypes[] = {
    {"date", Kind::Int, Logical::Date, 1},
    {"time-millis", Kind::Int, Logical::Time, 1'000'000},
    {"time-micros", Kind::Long, Logical::Time, 1'000},
    {"timestamp-millis", Kind::Long, Logical::Instant, 1'000'000},
    {"timestamp-micros", Kind::Long, Logical::Instant, 1'000},
    {"timestamp-nanos", Kind::Long, Logical::Instant, 1},
    {"local-timestamp-millis", Kind::Long, Logical::LocalTimestamp, 1'000'000},
    {"local-timestamp-micros", Kind::Long, Logical::LocalTimestamp, 1'000},
    {"local-timestamp-nanos", Kind::Long, Logical::LocalTimestamp, 1},
};

// Each type in a namespace repeats its name.
constexpr std::size_t kMostNameBytes = 4096;

VariantView require(VariantView object, std::string_view key, VariantTag tag) {
  const VariantView value = object.get(key);
  if (value.tag() != tag) throw malformed(fmt::format("a type in its schema lacks a valid \"{}\"", key));
  return value;
}

std::string full_name(std::string_view name, std::string_view space) {
  if (name.size() + space.size() > kMostNameBytes) throw malformed("a type in its schema has too long a name");
  if (name.starts_with('.')) return std::string(name.substr(1));
  return name.contains('.') || space.empty() ? std::string(name) : fmt::format("{}.{}", space, name);
}

void annotate(Type& type, VariantView json) {
  const VariantView annotation = json.get("logicalType");
  if (annotation.tag() != VariantTag::String) return;
  if (annotation.text() == "decimal" && (type.kind == Kind::Bytes || type.kind == Kind::Fixed)) {
    const std::int64_t precision = integer_in(json.get("precision")).value_or(0);
    const std::int64_t scale = integer_in(json.get("scale")).value_or(0);
    if (precision < 1 || scale < 0 || scale > precision || scale > SqlType::kMaxPrecision) return;
    type.logical = Logical::Decimal;
    type.scale = static_cast<int>(scale);
  }
  for (const TemporalType& temporal : kTemporalTypes) {
    if (temporal.name != annotation.text() || temporal.stored_as != type.kind) continue;
    type.logical = temporal.logical;
    type.nanos_per_unit = temporal.nanos_per_unit;
  }
}

// Recursion is bounded by the JSON parser's limit on nesting.
class SchemaParser {
 public:
  explicit SchemaParser(std::deque<Type>& types) : types_(types) {}

  // `space` is the namespace of the nearest named type around `json`.
  const Type& parse(VariantView json, std::string_view space) {
    switch (json.tag()) {
      case VariantTag::String: return parse_name(json.text(), {}, space);
      case VariantTag::Array: return parse_union(json, space);
      case VariantTag::Object: return parse_object(json, space);
      default: throw malformed("a type in its schema is missing, or is no name, object or array");
    }
  }

 private:
  Type& add(Kind kind) { return types_.emplace_back(Type{.kind = kind}); }

  const Type& parse_name(std::string_view name, VariantView attributes, std::string_view space) {
    for (const auto& [primitive, kind] : kPrimitives) {
      if (name != primitive) continue;
      Type& type = add(kind);
      annotate(type, attributes);
      return type;
    }
    auto found = named_.find(full_name(name, space));
    // Java's writer refers in this way to a type that has no namespace.
    if (found == named_.end()) found = named_.find(name);
    if (found == named_.end()) throw malformed(fmt::format("its schema has no type '{}'", abbreviate(name)));
    return *found->second;
  }

  const Type& parse_union(VariantView json, std::string_view space) {
    Type& type = add(Kind::Union);
    for (const VariantView branch : json.elements()) {
      type.children.push_back(&parse(branch, space));
      if (type.children.back()->kind == Kind::Union) throw malformed("its schema has a union directly inside a union");
    }
    return type;
  }

  const Type& parse_object(VariantView json, std::string_view space) {
    const VariantView kind = json.get("type");
    if (kind.tag() != VariantTag::String) return parse(kind, space);
    const std::string_view name = kind.text();
    if (name == "record" || name == "error") return parse_named(Kind::Record, json, space);
    if (name == "enum") return parse_named(Kind::Enum, json, space);
    if (name == "fixed") return parse_named(Kind::Fixed, json, space);
    if (name != "array" && name != "map") return parse_name(name, json, space);
    Type& type = add(name == "array" ? Kind::Array : Kind::Map);
    type.children.push_back(&parse(json.get(type.kind == Kind::Array ? "items" : "values"), space));
    return type;
  }

  const Type& parse_named(Kind kind, VariantView json, std::string_view space) {
    if (const VariantView own = json.get("namespace"); own.tag() == VariantTag::String) space = own.text();
    const std::string name = full_name(require(json, "name", VariantTag::String).text(), space);
    Type& type = add(kind);
    // Before the fields, which may refer to it.
    named_[name] = &type;
    if (kind == Kind::Record) {
      const std::size_t dot = name.rfind('.');
      parse_fields(type, json, std::string_view(name).substr(0, dot == std::string::npos ? 0 : dot));
    } else if (kind == Kind::Enum) {
      parse_symbols(type, json);
    } else {
      const std::int64_t size = integer_in(json.get("size")).value_or(-1);
      if (size < 0) throw malformed("a type in its schema lacks a valid \"size\"");
      type.size = static_cast<std::size_t>(size);
      annotate(type, json);
    }
    return type;
  }

  void parse_fields(Type& record, VariantView json, std::string_view space) {
    for (const VariantView field : require(json, "fields", VariantTag::Array).elements()) {
      record.names.emplace_back(require(field, "name", VariantTag::String).text());
      record.children.push_back(&parse(field.get("type"), space));
      record.field_ids.push_back(static_cast<int>(integer_in(field.get("field-id")).value_or(-1)));
    }
  }

  static void parse_symbols(Type& type, VariantView json) {
    for (const VariantView symbol : require(json, "symbols", VariantTag::Array).elements()) {
      if (symbol.tag() != VariantTag::String) throw malformed("an enum in its schema has a symbol that is not text");
      type.names.emplace_back(symbol.text());
    }
  }

  std::deque<Type>& types_;
  std::map<std::string, const Type*, std::less<>> named_;
};

}  // namespace

Schema::Schema(std::string_view json) {
  VariantBuilder document;
  // Some writers put comments in their platform's encoding.
  if (const auto fault = parse_json(replace_invalid_utf8(json), {.allow_duplicate = true}, document)) {
    if (fault->error.kind() == errors::kLimitExceeded) throw errors::nested_too_deeply("An Avro schema");
    throw malformed("its schema is not JSON");
  }
  root_ = &SchemaParser(types_).parse(document.view(), "");
}

}  // namespace tarn::avro
