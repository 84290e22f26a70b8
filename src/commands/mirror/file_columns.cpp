#include "commands/mirror/file_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "commands/iceberg/fields.h"
#include "iceberg/json.h"

namespace tarn {
namespace {

using iceberg::Field;
using iceberg::Fields;

void spoil(Field& field, std::string reason) {
  if (field.kind == iceberg::Kind::Unknown) return;
  field.kind = iceberg::Kind::Unknown;
  field.doc = std::move(reason);
}

void merge_columns(Fields& known, const Fields& added, bool has_ids) {
  for (const Field& column : added) {
    auto same = std::ranges::find(known, column.name, &Field::name);
    if (same == known.end()) same = known.insert(known.end(), column);
    if (column.kind == iceberg::Kind::Unknown) spoil(*same, column.doc);
    if (has_ids && column.id <= 0) spoil(*same, "field ids in only some of their parts");
    if (same->id <= 0) same->id = column.id;
    if (column.id > 0 && column.id != same->id) spoil(*same, "different field ids");
    if (same->is_nested() && same->kind == column.kind) {
      merge_columns(same->children, column.children, has_ids);
    } else if (iceberg::can_promote(*same, column)) {
      *same = Field::of_type(column.type, same->id, same->name);
    } else if (!iceberg::can_promote(column, *same)) {
      spoil(*same, fmt::format("both {} and {} values", same->type, column.type));
    }
  }
}

// Null if there is none.
template <class Columns>
auto* column_named(Columns& columns, const std::string& name, bool ignores_case) {
  const auto is_meant = [&](const Field& column) {
    return ignores_case ? equals_ignoring_case(column.name, name) : column.name == name;
  };
  if (std::ranges::count_if(columns, is_meant) > 1)
    throw SqlError(kNotIceberg, "the files spell its name in several ways");
  const auto found = std::ranges::find_if(columns, is_meant);
  return found != columns.end() ? &*found : nullptr;
}

// Whether a cast to `type` leaves each of the column's values what it is.
bool is_read_as_stored(const Field& column, const SqlType& type) {
  const SqlType& stored = column.sql_type;
  if (column.kind == iceberg::Kind::Unknown || type.is(TypeId::Variant)) return true;
  if (column.is_nested()) return type.is(column.kind == iceberg::Kind::List ? TypeId::Array : TypeId::Object);
  if (stored.is_timestamp() && (type.is(TypeId::TimestampNtz) || type.is(TypeId::TimestampLtz)))
    return type.scale >= stored.scale;
  return stored.id == type.id && stored.scale <= type.scale;
}

void require_read_as_stored(const Field& column, const SqlType& type) {
  if (is_read_as_stored(column, type)) return;
  throw SqlError(kNotIceberg,
                 fmt::format("the files hold it as {}, and the table casts it to {}", column.type, type.sql()));
}

// Without its parts.
Field field_like(const delta::Field& column) {
  switch (column.shape) {
    case delta::Field::Shape::Struct: return {.kind = iceberg::Kind::Struct, .type = "struct"};
    case delta::Field::Shape::Array: return {.kind = iceberg::Kind::List, .type = "list"};
    case delta::Field::Shape::Map: return {.kind = iceberg::Kind::Map, .type = "map"};
    case delta::Field::Shape::Primitive: return field_for_values_of(column.type);
  }
  std::unreachable();
}

std::string name_of_part(const delta::Field& whole, std::size_t position) {
  if (whole.shape == delta::Field::Shape::Struct) return whole.children[position].physical_name;
  return whole.shape == delta::Field::Shape::Array ? "element" : position == 0 ? "key" : "value";
}

void expect_declared(Fields& known, const std::string& name, const delta::Field& declared, bool matches_by_id) {
  Field* column = column_named(known, name, true);
  if (column == nullptr) {
    column = &known.emplace_back(field_like(declared));
    column->name = name;
    if (matches_by_id) column->id = static_cast<int>(declared.id.value_or(0));
  }
  require_read_as_stored(*column, declared.type);
  // The log knows better than the files whether a timestamp has a zone.
  if (column->kind != iceberg::Kind::Unknown && column->is_timestamp())
    *column = Field::of_type(field_for_values_of(declared.type).type, column->id, column->name);
  for (std::size_t i = 0; column->is_nested() && i < declared.children.size(); ++i)
    expect_declared(column->children, name_of_part(declared, i), declared.children[i], matches_by_id);
}

void number_columns(Fields& columns, int& last_id, std::set<int>& taken) {
  for (Field& column : columns) {
    if (column.id <= 0) column.id = ++last_id;
    if (!taken.insert(column.id).second)
      throw SqlError(kNotIceberg,
                     fmt::format("its files give the field id {} to columns of different names", column.id));
  }
  for (Field& column : columns) number_columns(column.children, last_id, taken);
}

// `declared` is null for a table that has no log.
Field served_form(Field column, const delta::Field* declared) {
  if (column.kind == iceberg::Kind::Unknown) throw SqlError(kNotIceberg, "the files hold it with " + column.doc);
  const Fields parts = std::exchange(column.children, {});
  for (std::size_t i = 0; i < (declared != nullptr ? declared->children.size() : parts.size()); ++i) {
    if (declared == nullptr) {
      column.children.push_back(served_form(parts[i], nullptr));
      continue;
    }
    column.children.push_back(
        served_form(*column_named(parts, name_of_part(*declared, i), true), &declared->children[i]));
    if (column.kind == iceberg::Kind::Struct) column.children.back().name = declared->children[i].name;
  }
  return column;
}

iceberg::Json mapping_of(const Fields& columns) {
  iceberg::Json entries = iceberg::Json::array();
  for (const Field& column : columns) {
    entries.push_back({{"field-id", column.id}, {"names", iceberg::Json::array({column.name})}});
    if (!column.children.empty()) entries.back()["fields"] = mapping_of(column.children);
  }
  return entries;
}

}  // namespace

Field field_for_values_of(const SqlType& type) {
  constexpr int kDigitsOfDeltasLong = 20;
  if (type.is(TypeId::Number) && type.scale == 0 && type.precision <= kDigitsOfDeltasLong)
    return Field::of_type("long");
  if (type.is(TypeId::TimestampTz) || type.is_semi_structured())
    throw SqlError(kNotIceberg, fmt::format("version 2 of Iceberg has no {}", type.name()));
  return field_of_sql_type(type.is_temporal() ? SqlType{type.id, 0, std::min(type.scale, 6)} : type, "");
}

void FileColumns::add_file(const Fields& columns) {
  merge_columns(columns_, columns, iceberg::highest_id(columns) > 0);
}

void FileColumns::expect(const std::string& name, bool ignores_case, const SqlType& type) {
  if (const Field* column = column_named(columns_, name, ignores_case)) return require_read_as_stored(*column, type);
  columns_.push_back(field_for_values_of(type));
  columns_.back().name = name;
}

void FileColumns::expect(const delta::Field& column, bool matches_by_id) {
  expect_declared(columns_, column.physical_name, column, matches_by_id);
}

void FileColumns::assign_ids() {
  std::set<int> taken;
  last_id_ = iceberg::highest_id(columns_);
  number_columns(columns_, last_id_, taken);
}

Field FileColumns::served(const std::string& name, bool ignores_case) const {
  return served_form(*column_named(columns_, name, ignores_case), nullptr);
}

Field FileColumns::served(const delta::Field& column) const {
  return served_form(*column_named(columns_, column.physical_name, true), &column);
}

iceberg::Json FileColumns::name_mapping() const { return mapping_of(columns_); }

}  // namespace tarn
