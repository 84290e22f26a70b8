#include "engine/internal/parquet_schema.h"

#include "base/calendar.h"

namespace tarn::engine {
namespace {

using duckdb::LogicalType;
using duckdb::LogicalTypeId;
using Kind = ParquetNode::Kind;

void adopt_temporal(duckdb::ParquetColumnSchema& column, const duckdb_parquet::SchemaElement& element, Kind kind,
                    ParquetNode& node) {
  if (column.type_info == duckdb::ParquetExtraTypeInfo::IMPALA_TIMESTAMP) {
    node.kind = Kind::Int96;
    column.type = LogicalType::BLOB;
    column.parquet_type = duckdb_parquet::Type::FIXED_LEN_BYTE_ARRAY;
    column.type_length = 12;
  } else {
    node.kind = kind;
    node.nanos_per_unit = column.type_info == duckdb::ParquetExtraTypeInfo::UNIT_MS       ? 1'000'000
                          : column.type_info == duckdb::ParquetExtraTypeInfo::UNIT_MICROS ? 1'000
                                                                                          : 1;
    node.has_converted_type = element.__isset.converted_type;
    node.adjusted_to_utc = !element.__isset.logicalType || element.logicalType.TIMESTAMP.isAdjustedToUTC;
    column.type = column.parquet_type == duckdb_parquet::Type::INT32 ? LogicalType::INTEGER : LogicalType::BIGINT;
  }
  column.type_info = duckdb::ParquetExtraTypeInfo::NONE;
}

void adopt_leaf(duckdb::ParquetColumnSchema& column, const duckdb_parquet::SchemaElement& element,
                const FileFormat& format, ParquetNode& node) {
  switch (column.type.id()) {
    case LogicalTypeId::TIME:
    case LogicalTypeId::TIME_NS:
    case LogicalTypeId::TIME_TZ: return adopt_temporal(column, element, Kind::Time, node);
    case LogicalTypeId::TIMESTAMP:
    case LogicalTypeId::TIMESTAMP_NS:
    case LogicalTypeId::TIMESTAMP_TZ: return adopt_temporal(column, element, Kind::Timestamp, node);
    case LogicalTypeId::VARCHAR:
      node.kind = column.type.IsJSONType() ? Kind::Json : Kind::Text;
      column.type = format.replace_invalid_characters ? LogicalType::BLOB : LogicalType::VARCHAR;
      return;
    case LogicalTypeId::BLOB: node.kind = Kind::Bytes; return;
    case LogicalTypeId::INTERVAL: node.kind = Kind::Unsupported; return;
    default: return;
  }
}

ParquetNode adopt(duckdb::ParquetColumnSchema& column, const duckdb_parquet::FileMetaData& file,
                  const FileFormat& format) {
  // DuckDB renames columns that differ only in case.
  const duckdb_parquet::SchemaElement& element = declaration_of(column, file);
  ParquetNode node{element.name};
  if (element.__isset.field_id) node.field_id = element.field_id;
  const bool is_variant = column.schema_type == duckdb::ParquetColumnSchemaType::VARIANT;
  if (is_variant && column.children.size() == 2) {
    column.schema_type = duckdb::ParquetColumnSchemaType::COLUMN;
    column.type = LogicalType::STRUCT({{"metadata", LogicalType::BLOB}, {"value", LogicalType::BLOB}});
  }
  if (column.schema_type == duckdb::ParquetColumnSchemaType::GEOMETRY) {
    duckdb::ParquetColumnSchema well_known_binary = std::move(column.children[0]);
    column = std::move(well_known_binary);
  }
  if (column.schema_type != duckdb::ParquetColumnSchemaType::COLUMN) {
    node.kind = Kind::Unsupported;
  } else if (column.children.empty()) {
    adopt_leaf(column, file.schema[column.schema_index.GetIndex()], format, node);
  } else {
    duckdb::child_list_t<LogicalType> members;
    for (duckdb::ParquetColumnSchema& child : column.children) {
      node.children.push_back(adopt(child, file, format));
      members.emplace_back(child.name, child.type);
    }
    const LogicalTypeId shape = column.type.id();
    node.kind = shape == LogicalTypeId::STRUCT ? Kind::Struct : shape == LogicalTypeId::MAP ? Kind::Map : Kind::List;
    column.type = node.kind == Kind::Struct ? LogicalType::STRUCT(members) : LogicalType::LIST(members[0].second);
    if (is_variant) node.kind = holds_unshredded_variant(node) ? Kind::Variant : Kind::Unsupported;
  }
  node.type = column.type;
  return node;
}

}  // namespace

const duckdb_parquet::SchemaElement& declaration_of(const duckdb::ParquetColumnSchema& column,
                                                    const duckdb_parquet::FileMetaData& file) {
  const duckdb::optional_idx index =
      column.parent_schema_index.IsValid() ? column.parent_schema_index : column.schema_index;
  return file.schema[index.GetIndex()];
}

bool holds_unshredded_variant(const ParquetNode& node) {
  constexpr std::array<std::string_view, 2> kParts = {"metadata", "value"};
  return node.kind == Kind::Struct && std::ranges::is_permutation(node.children, kParts, {}, &ParquetNode::name) &&
         std::ranges::count(node.children, Kind::Bytes, &ParquetNode::kind) == 2;
}

void adopt_timestamp_type(ParquetNode& node, const SqlType& type) {
  if (node.type.id() == LogicalTypeId::DATE) {  // written before the column was widened
    node.kind = Kind::Timestamp;
    node.nanos_per_unit = kNanosPerDay;
  }
  node.adjusted_to_utc = type.is(TypeId::TimestampLtz);  // some writers do not say
  node.has_declared_zone = true;
}

std::vector<ParquetNode> adopt_schema(duckdb::ParquetReader& reader, const FileFormat& format) {
  return adopt(*reader.root_schema, *reader.GetFileMetadata(), format).children;
}

}  // namespace tarn::engine
