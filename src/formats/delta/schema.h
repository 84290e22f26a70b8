// The columns of a Delta table, and how its data files name them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/sql_type.h"

namespace tarn::delta {

// What a reader needs of the latest `metaData` action.
struct Metadata {
  std::string schema;  // JSON text
  std::vector<std::string> partition_columns;
  std::string column_mapping;  // empty, "name" or "id"

  bool operator==(const Metadata&) const = default;
};

struct Field {
  enum class Shape : std::uint8_t { Primitive, Struct, Array, Map };

  std::string name;
  std::string physical_name;  // in data files, partition values and statistics
  std::optional<std::int64_t> id;
  Shape shape = Shape::Primitive;
  SqlType type;                 // ARRAY for an array; OBJECT for a struct or a map
  std::vector<Field> children;  // a struct's fields; an array's element; a map's key and value
  bool is_single_precision = false;
  bool is_nullable = true;
  bool is_partition = false;
  std::string comment;
};

struct Schema {
  // Throws SqlError if it is malformed, or has a type that Tarn lacks.
  explicit Schema(const Metadata& metadata);

  // Null if there is none.
  const Field* find(std::string_view name) const;

  std::vector<Field> fields;
  bool matches_by_id = false;
};

}  // namespace tarn::delta
