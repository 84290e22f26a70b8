// What the columns of a Parquet file mean in Snowflake's terms.
#pragma once

#include <duckdb.hpp>
#include <parquet_reader.hpp>

#include "formats/file_format.h"

namespace tarn::engine {

// By name, the encoded values of the members that a table has and a file lacks. An empty one is NULL.
using AbsentMembers = std::map<std::string, std::string, std::less<>>;

struct ParquetNode {
  enum class Kind : std::uint8_t {
    Plain,
    Text,
    Json,
    Bytes,
    Uuid,  // as 16 bytes
    Time,
    Timestamp,
    Int96,
    Struct,
    List,
    Map,
    Variant,
    Unsupported
  };

  std::string name;
  Kind kind = Kind::Plain;
  duckdb::LogicalType type;  // of the vectors that it is read into
  std::vector<ParquetNode> children;
  // Time and Timestamp are read as the stored integers.
  std::int64_t nanos_per_unit = 1;
  bool adjusted_to_utc = false;
  bool has_converted_type = false;
  bool has_declared_zone = false;  // its table says whether it is in UTC, whatever the format's options are
  std::optional<std::int64_t> field_id;
  bool is_left_out = false;  // the file's table has no such column
  AbsentMembers absent;      // of a struct
};

// For a list, that is the group around its repeated element.
const duckdb_parquet::SchemaElement& declaration_of(const duckdb::ParquetColumnSchema& column,
                                                    const duckdb_parquet::FileMetaData& file);

// For a column whose table says that it is of this type.
void adopt_timestamp_type(ParquetNode& node, const SqlType& type);

// Whether it is a group of just the two byte strings `metadata` and `value`.
bool holds_unshredded_variant(const ParquetNode& node);

// Describes the top-level columns. It also changes the types that `reader` produces, where DuckDB's own would lose
// nanoseconds or refuse bad text that is to be replaced.
std::vector<ParquetNode> adopt_schema(duckdb::ParquetReader& reader, const FileFormat& format);

}  // namespace tarn::engine
