// Versions 2 and 3. The names and ids of the members are the specification's.
#include <algorithm>
#include <cmath>

#include "base/binary_text.h"
#include "base/text.h"
#include "formats/avro/encoder.h"
#include "iceberg/json.h"
#include "iceberg/manifest.h"
#include "iceberg/values.h"

namespace tarn::iceberg {
namespace {

Json avro_field(const std::string& name, int id, const Json& type) {
  return {{"name", name}, {"field-id", id}, {"type", type}};
}

Json optional_field(const std::string& name, int id, const Json& type) {
  Json field = avro_field(name, id, Json::array({"null", type}));
  field["default"] = nullptr;
  return field;
}

Json avro_record(const std::string& name, const std::vector<Json>& fields) {
  return {{"type", "record"}, {"name", name}, {"fields", fields}};
}

Json list_field(const std::string& name, int id, int element_id, const Json& element) {
  return optional_field(name, id, {{"type", "array"}, {"items", element}, {"element-id", element_id}});
}

Json map_field(const std::string& name, int id, int key_id, const char* value_type) {
  const Json pair = avro_record(fmt::format("k{}_v{}", key_id, key_id + 1),
                                {avro_field("key", key_id, "int"), avro_field("value", key_id + 1, value_type)});
  return optional_field(name, id, {{"type", "array"}, {"logicalType", "map"}, {"items", pair}});
}

// Avro's names have only letters, digits and underscores.
std::string avro_name(const std::string& name) {
  std::string safe = name.empty() || is_digit(name[0]) ? "_" : "";
  for (const char c : name) {
    const bool is_plain = is_digit(c) || c == '_' || is_ascii_letter(c);
    safe += is_plain ? std::string(1, c) : "_x" + ascii_upper(to_hex({&c, 1}));
  }
  return safe;
}

Json avro_type(const Field& field) {
  const auto fixed = [&](std::size_t size) {
    return Json{{"type", "fixed"}, {"name", fmt::format("fixed_{}", field.id)}, {"size", size}};
  };
  const auto logical = [](Json type, const char* name, const Json& more = Json::object()) {
    type["logicalType"] = name;
    type.update(more);
    return type;
  };
  const SqlType& sql = field.sql_type;
  switch (field.kind) {
    case Kind::Decimal:
      return logical(fixed(decimal_width(sql.precision)), "decimal",
                     {{"precision", sql.precision}, {"scale", sql.scale}});
    case Kind::Date: return logical({{"type", "int"}}, "date");
    case Kind::Time: return logical({{"type", "long"}}, "time-micros");
    case Kind::Uuid: return logical(fixed(16), "uuid");
    case Kind::Fixed: return fixed(sql.length);
    case Kind::Binary: return "bytes";
    case Kind::Unknown: throw errors::unsupported(fmt::format("writing the partition field '{}'", field.name));
    default: break;
  }
  if (!field.is_timestamp()) return field.type;
  return logical({{"type", "long"}}, sql.scale == 9 ? "timestamp-nanos" : "timestamp-micros",
                 {{"adjust-to-utc", sql.is(TypeId::TimestampLtz)}});
}

std::string entry_schema(const Fields& partition_type, int format_version) {
  std::vector<Json> partition;
  for (const Field& field : partition_type)
    partition.push_back(optional_field(avro_name(field.name), field.id, avro_type(field)));
  std::vector<Json> file = {avro_field("content", 134, "int"),
                            avro_field("file_path", 100, "string"),
                            avro_field("file_format", 101, "string"),
                            avro_field("partition", 102, avro_record("r102", partition)),
                            avro_field("record_count", 103, "long"),
                            avro_field("file_size_in_bytes", 104, "long"),
                            map_field("column_sizes", 108, 117, "long"),
                            map_field("value_counts", 109, 119, "long"),
                            map_field("null_value_counts", 110, 121, "long"),
                            map_field("nan_value_counts", 137, 138, "long"),
                            map_field("lower_bounds", 125, 126, "bytes"),
                            map_field("upper_bounds", 128, 129, "bytes"),
                            optional_field("key_metadata", 131, "bytes"),
                            list_field("split_offsets", 132, 133, "long"),
                            list_field("equality_ids", 135, 136, "int"),
                            optional_field("sort_order_id", 140, "int"),
                            optional_field("referenced_data_file", 143, "string")};
  if (format_version >= 3) {
    file.insert(file.end(), {optional_field("first_row_id", 142, "long"), optional_field("content_offset", 144, "long"),
                             optional_field("content_size_in_bytes", 145, "long")});
  }
  return print_document(
      avro_record("manifest_entry",
                  {avro_field("status", 0, "int"), optional_field("snapshot_id", 1, "long"),
                   optional_field("sequence_number", 3, "long"), optional_field("file_sequence_number", 4, "long"),
                   avro_field("data_file", 2, avro_record("r2", file))}));
}

std::string list_schema(int format_version) {
  const Json summary =
      avro_record("r508", {avro_field("contains_null", 509, "boolean"), optional_field("contains_nan", 518, "boolean"),
                           optional_field("lower_bound", 510, "bytes"), optional_field("upper_bound", 511, "bytes")});
  std::vector<Json> fields = {
      avro_field("manifest_path", 500, "string"),     avro_field("manifest_length", 501, "long"),
      avro_field("partition_spec_id", 502, "int"),    avro_field("content", 517, "int"),
      avro_field("sequence_number", 515, "long"),     avro_field("min_sequence_number", 516, "long"),
      avro_field("added_snapshot_id", 503, "long"),   avro_field("added_files_count", 504, "int"),
      avro_field("existing_files_count", 505, "int"), avro_field("deleted_files_count", 506, "int"),
      avro_field("added_rows_count", 512, "long"),    avro_field("existing_rows_count", 513, "long"),
      avro_field("deleted_rows_count", 514, "long"),  list_field("partitions", 507, 508, summary),
      optional_field("key_metadata", 519, "bytes")};
  if (format_version >= 3) fields.push_back(optional_field("first_row_id", 520, "long"));
  return print_document(avro_record("manifest_file", fields));
}

void add_optional_bytes(const std::optional<std::string>& bytes, avro::Encoder& out) {
  if (out.add_presence(bytes.has_value())) out.add_sized(*bytes);
}

void add_optional_integers(const std::vector<std::int64_t>& numbers, avro::Encoder& out) {
  if (!out.add_presence(!numbers.empty())) return;
  out.add_long(std::ssize(numbers));
  for (const std::int64_t number : numbers) out.add_long(number);
  out.add_long(0);
}

void add_partition_value(const Value& value, const Field& field, avro::Encoder& out) {
  if (!out.add_presence(!value.is_null())) return;
  if (field.kind == Kind::Decimal) {
    out.bytes += to_big_endian(value.as_integer(), decimal_width(field.sql_type.precision));
  } else if (field.kind == Kind::String || field.kind == Kind::Binary) {
    out.add_sized(value.as_bytes());
  } else if (value.has_form(Physical::Int64)) {
    out.add_long(static_cast<std::int64_t>(value.as_integer()));
  } else {
    out.bytes += encode_bound(value, field);
  }
}

void add_entry(const ManifestEntry& entry, const Manifest& manifest, const Fields& partition_type, int format_version,
               avro::Encoder& out) {
  const DataFile& file = *entry.file;
  const bool inherits = entry.status == Status::Added;
  out.add_long(std::to_underlying(entry.status));
  out.add_optional(entry.status == Status::Existing ? file.snapshot_id : manifest.snapshot_id);
  out.add_optional(inherits ? std::nullopt : std::optional(file.sequence));
  out.add_optional(inherits ? std::nullopt : std::optional(file.file_sequence.value_or(file.sequence)));
  out.add_long(std::to_underlying(file.content));
  out.add_sized(file.path);
  out.add_sized(file.format);
  for (std::size_t i = 0; i < partition_type.size(); ++i)
    add_partition_value(file.partition[i], partition_type[i], out);
  out.add_long(file.records);
  out.add_long(file.size);
  for (std::size_t kind = 0; kind < Metrics::kKinds; ++kind) {
    const std::string_view map = file.metrics.encoded(static_cast<Metrics::Kind>(kind));
    if (out.add_presence(!map.empty())) out.bytes += map;
  }
  add_optional_bytes(file.key_metadata, out);
  add_optional_integers(file.split_offsets, out);
  add_optional_integers(file.equality_ids, out);
  out.add_optional(file.sort_order_id);
  add_optional_bytes(file.referenced_path, out);
  if (format_version < 3) return;
  for (const auto& number : {file.first_row_id, file.blob_offset, file.blob_size}) out.add_optional(number);
}

Manifest::Summary summarize(std::span<const ManifestEntry> entries, std::size_t place, const Field& field) {
  Manifest::Summary summary{false, false};
  const Value* least = nullptr;
  const Value* most = nullptr;
  const auto is_less = [&](const Value& left, const Value& right) {
    if (field.sql_type.is(TypeId::Float)) return std::is_lt(std::strong_order(left.as_double(), right.as_double()));
    return std::is_lt(order_of(left, right, field.sql_type.physical()));
  };
  for (const ManifestEntry& entry : entries) {
    const Value& value = entry.file->partition[place];
    if (value.is_null()) {
      summary.has_null = true;
    } else if (value.has_form(Physical::Double) && std::isnan(value.as_double())) {
      summary.has_nan = true;
    } else {
      if (least == nullptr || is_less(value, *least)) least = &value;
      if (most == nullptr || is_less(*most, value)) most = &value;
    }
  }
  if (least != nullptr) summary.least = encode_bound(*least, field);
  if (most != nullptr) summary.most = encode_bound(*most, field);
  return summary;
}

void add_summaries(const std::vector<Manifest::Summary>& summaries, avro::Encoder& out) {
  if (!summaries.empty()) out.add_long(std::ssize(summaries));
  for (const Manifest::Summary& summary : summaries) {
    out.add_boolean(summary.has_null);
    if (out.add_presence(summary.has_nan.has_value())) out.add_boolean(*summary.has_nan);
    add_optional_bytes(summary.least, out);
    add_optional_bytes(summary.most, out);
  }
  out.add_long(0);
}

void add_manifest(const Manifest& manifest, const Metadata& metadata, avro::Encoder& out) {
  out.add_sized(manifest.path);
  for (const std::int64_t number :
       {manifest.length, std::int64_t{*manifest.spec_id}, std::int64_t{manifest.has_deletes}, manifest.sequence,
        manifest.least_sequence, manifest.snapshot_id})
    out.add_long(number);
  for (const Manifest::Counts& counts : {manifest.files, manifest.rows}) {
    for (const Status status : {Status::Added, Status::Existing, Status::Deleted})
      out.add_long(*counts[std::to_underlying(status)]);
  }
  // Java takes a list for complete, even an empty one.
  if (out.add_presence(!manifest.summaries.empty() || metadata.spec(*manifest.spec_id).fields.empty()))
    add_summaries(manifest.summaries, out);
  add_optional_bytes(manifest.key_metadata, out);
  if (metadata.format_version >= 3) out.add_optional(manifest.first_row_id);
}

}  // namespace

std::string write_manifest(std::span<const ManifestEntry> entries, const Metadata& metadata, Manifest& manifest) {
  const PartitionSpec& spec = metadata.spec(*manifest.spec_id);
  const Fields partition_type = metadata.partition_type(spec);
  avro::ContainerWriter writer(entry_schema(partition_type, metadata.format_version),
                               {{"schema", print_document(metadata.schema().json())},
                                {"schema-id", std::to_string(metadata.schema().id)},
                                {"partition-spec", print_document(spec.json()["fields"])},
                                {"partition-spec-id", std::to_string(spec.id)},
                                {"format-version", std::to_string(metadata.format_version)},
                                {"content", manifest.has_deletes ? "deletes" : "data"}});
  manifest.files = manifest.rows = {0, 0, 0};
  manifest.least_sequence = manifest.sequence;
  for (const ManifestEntry& entry : entries) {
    add_entry(entry, manifest, partition_type, metadata.format_version, writer.next_record());
    *manifest.files[std::to_underlying(entry.status)] += 1;
    *manifest.rows[std::to_underlying(entry.status)] += entry.file->records;
    if (entry.status == Status::Existing)
      manifest.least_sequence = std::min(manifest.least_sequence, entry.file->sequence);
  }
  for (std::size_t i = 0; i < partition_type.size(); ++i)
    manifest.summaries.push_back(summarize(entries, i, partition_type[i]));
  // Java orders UUIDs as signed numbers, so no range but a single value suits every reader.
  for (std::size_t i = 0; i < manifest.summaries.size(); ++i) {
    if (partition_type[i].kind == Kind::Uuid && manifest.summaries[i].least != manifest.summaries[i].most)
      manifest.summaries.clear();
  }
  std::string bytes = writer.finish();
  manifest.length = std::ssize(bytes);
  return bytes;
}

std::string write_manifest_list(const std::vector<Manifest>& manifests, const Snapshot& snapshot,
                                const Metadata& metadata) {
  Properties header = {{"snapshot-id", std::to_string(snapshot.id)},
                       {"parent-snapshot-id", snapshot.parent_id ? std::to_string(*snapshot.parent_id) : "null"},
                       {"sequence-number", std::to_string(snapshot.sequence)},
                       {"format-version", std::to_string(metadata.format_version)}};
  if (metadata.format_version >= 3) header["first-row-id"] = std::to_string(metadata.next_row_id);
  avro::ContainerWriter writer(list_schema(metadata.format_version), std::move(header));
  for (const Manifest& manifest : manifests) add_manifest(manifest, metadata, writer.next_record());
  return writer.finish();
}

}  // namespace tarn::iceberg
