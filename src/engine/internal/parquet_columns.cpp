// The columns of a Parquet file, with the types that INFER_SCHEMA gives them or with Iceberg's.
#include <fmt/format.h>

#include <deque>
#include <future>

#include "engine/internal/functions.h"
#include "engine/internal/object_file_system.h"
#include "engine/internal/parquet_errors.h"
#include "engine/internal/parquet_footer.h"
#include "engine/internal/parquet_schema.h"
#include "iceberg/schema.h"

namespace tarn::engine {
namespace {

using duckdb::LogicalTypeId;
using Kind = ParquetNode::Kind;

SqlType plain_type(const duckdb::LogicalType& type) {
  switch (type.id()) {
    case LogicalTypeId::BOOLEAN: return SqlType::boolean();
    case LogicalTypeId::FLOAT:
    case LogicalTypeId::DOUBLE: return SqlType::real();
    case LogicalTypeId::DATE: return SqlType::date();
    case LogicalTypeId::UUID: return SqlType::text();
    case LogicalTypeId::DECIMAL:
      return SqlType::number(duckdb::DecimalType::GetWidth(type), duckdb::DecimalType::GetScale(type));
    default: return type.IsIntegral() ? SqlType::number() : SqlType();
  }
}

SqlType inferred_type(const ParquetNode& column, const FileFormat& format) {
  const bool logical_types = format.use_logical_type || format.use_vectorized_scanner;
  switch (column.kind) {
    case Kind::Plain: return plain_type(column.type);
    case Kind::Text: return SqlType::text();
    case Kind::Bytes: return SqlType::binary();
    case Kind::Time: return SqlType::time();
    case Kind::Timestamp:
      return column.adjusted_to_utc && logical_types ? SqlType::timestamp_ltz() : SqlType::timestamp_ntz();
    case Kind::Int96: return format.use_vectorized_scanner ? SqlType::timestamp_ltz() : SqlType::timestamp_ntz();
    default: return SqlType::variant();
  }
}

bool is_required(const duckdb::ParquetColumnSchema& column, const duckdb_parquet::FileMetaData& file) {
  return declaration_of(column, file).repetition_type == duckdb_parquet::FieldRepetitionType::REQUIRED;
}

std::vector<FileColumn> columns_of(duckdb::ParquetReader& reader, const FileFormat& format) {
  const std::vector<ParquetNode> nodes = adopt_schema(reader, format);
  std::vector<FileColumn> columns;
  columns.reserve(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    columns.push_back({nodes[i].name, inferred_type(nodes[i], format),
                       !is_required(reader.root_schema->children[i], *reader.GetFileMetadata())});
  }
  return columns;
}

// Empty if it has none.
std::string plain_iceberg_type(const duckdb::LogicalType& type) {
  switch (type.id()) {
    case LogicalTypeId::BOOLEAN: return "boolean";
    case LogicalTypeId::TINYINT:
    case LogicalTypeId::SMALLINT:
    case LogicalTypeId::INTEGER: return "int";
    case LogicalTypeId::BIGINT: return "long";
    case LogicalTypeId::FLOAT: return "float";
    case LogicalTypeId::DOUBLE: return "double";
    case LogicalTypeId::DATE: return "date";
    case LogicalTypeId::UUID: return "uuid";
    case LogicalTypeId::DECIMAL:
      return fmt::format("decimal({}, {})", duckdb::DecimalType::GetWidth(type), duckdb::DecimalType::GetScale(type));
    default: return "";
  }
}

iceberg::Field beyond_iceberg(std::string what) {
  iceberg::Field field = iceberg::Field::of_type("unknown");
  field.doc = std::move(what);
  return field;
}

iceberg::Field as_iceberg_field(const ParquetNode& node);

iceberg::Field nested_iceberg_field(const std::string& type, const std::vector<ParquetNode>& nodes,
                                    const std::vector<std::string>& fixed_names) {
  iceberg::Field field{.kind = type == "struct" ? iceberg::Kind::Struct
                               : type == "list" ? iceberg::Kind::List
                                                : iceberg::Kind::Map,
                       .type = type};
  for (const ParquetNode& child : nodes) field.children.push_back(as_iceberg_field(child));
  for (std::size_t i = 0; i < fixed_names.size(); ++i) field.children.at(i).name = fixed_names[i];
  return field;
}

iceberg::Field iceberg_type_of(const ParquetNode& node) {
  using iceberg::Field;
  switch (node.kind) {
    case Kind::Plain: {
      const std::string type = plain_iceberg_type(node.type);
      return !type.empty() ? Field::of_type(type) : beyond_iceberg("values of the type " + node.type.ToString());
    }
    case Kind::Text: return Field::of_type("string");
    case Kind::Bytes: return Field::of_type("binary");
    case Kind::Time:
      return node.nanos_per_unit == 1000 ? Field::of_type("time")
                                         : beyond_iceberg("times that are not in microseconds");
    case Kind::Timestamp:
      if (node.nanos_per_unit == 1) return beyond_iceberg("timestamps in nanoseconds");
      return Field::of_type(node.adjusted_to_utc ? "timestamptz" : "timestamp");
    case Kind::Int96: return Field::of_type("timestamptz");
    case Kind::Struct: return nested_iceberg_field("struct", node.children, {});
    case Kind::List: return nested_iceberg_field("list", node.children, {"element"});
    case Kind::Map: return nested_iceberg_field("map", node.children[0].children, {"key", "value"});
    default: return beyond_iceberg("JSON, VARIANT or intervals");
  }
}

iceberg::Field as_iceberg_field(const ParquetNode& node) {
  iceberg::Field field = iceberg_type_of(node);
  field.name = node.name;
  field.id = static_cast<int>(node.field_id.value_or(0));
  return field;
}

template <class Describe>
auto describe_footer(duckdb::ClientContext& client, const ScanSource& source, const ObjectInfo& file,
                     const Describe& describe) {
  try {
    return translating([&] {
      SharedObject object{source.store->open(file), file.size};
      duckdb::ParquetReader reader(client, object.open_info(), duckdb::ParquetOptions(),
                                   read_parquet_footer(client, object));
      return describe(reader);
    });
  } catch (const SqlError& error) {
    if (error.kind() != kMalformedFile) throw;
    throw ScanFault{error, ScanFault::Skipped::File, file.key}.located();
  }
}

}  // namespace

std::vector<FileColumn> read_parquet_columns(duckdb::ClientContext& client, const ScanSource& source,
                                             const ObjectInfo& file) {
  return describe_footer(client, source, file,
                         [&](duckdb::ParquetReader& reader) { return columns_of(reader, source.format); });
}

void read_parquet_footers(duckdb::ClientContext& client, const ScanSource& source, std::span<const ObjectInfo> files,
                          const Activity& activity, const VisitFooter& visit) {
  constexpr std::size_t kMostAtOnce = 16;
  using Footer = std::pair<std::int64_t, iceberg::Fields>;
  const auto summarize = [&](duckdb::ParquetReader& reader) {
    Footer footer;
    for (const auto& group : reader.GetFileMetadata()->row_groups) footer.first += group.num_rows;
    for (const ParquetNode& node : adopt_schema(reader, source.format)) footer.second.push_back(as_iceberg_field(node));
    return footer;
  };
  std::deque<std::future<Footer>> ahead;
  for (std::size_t next = 0; const ObjectInfo& file : files) {
    activity.throw_if_cancelled();
    for (; next < files.size() && ahead.size() < kMostAtOnce; ++next)
      ahead.push_back(std::async(std::launch::async,
                                 [&, next] { return describe_footer(client, source, files[next], summarize); }));
    const auto [rows, columns] = ahead.front().get();
    ahead.pop_front();
    visit(file, rows, columns);
  }
}

}  // namespace tarn::engine
