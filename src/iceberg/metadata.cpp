#include "iceberg/metadata.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <set>

#include "iceberg/json.h"

namespace tarn::iceberg {
namespace {

std::int64_t time_in(const Json& json) {
  constexpr std::int64_t kYear10000Ms = 253'402'300'800'000;
  const std::int64_t ms = integer_in(json, "timestamp-ms");
  if (ms <= -kYear10000Ms || ms >= kYear10000Ms) throw malformed("A snapshot's timestamp-ms");
  return ms;
}

constexpr int kNewestFormat = 3;

void require_own_ids(const Fields& fields, std::set<int>& ids) {
  for (const Field& field : fields) {
    if (!ids.insert(field.id).second) throw SqlError(kBadTable, fmt::format("Two fields have the id {}.", field.id));
    require_own_ids(field.children, ids);
  }
}

void read_schemas(const Json& json, Metadata& metadata) {
  for (const Json& schema : list_in(json, "schemas")) metadata.schemas.push_back(Schema::parse(schema));
  if (metadata.schemas.empty()) metadata.schemas.push_back(Schema::parse(member(json, "schema")));
  const int id = id_in(json, "current-schema-id", metadata.schemas.back().id);
  const auto current = std::ranges::find(metadata.schemas, id, &Schema::id);
  if (current == metadata.schemas.end()) throw malformed("The current schema");
  std::set<int> ids;
  require_own_ids(current->fields, ids);
  metadata.current_schema = static_cast<std::size_t>(current - metadata.schemas.begin());
  metadata.last_column_id = std::max(id_in(json, "last-column-id", 0), highest_id(current->fields));
}

void read_specs(const Json& json, Metadata& metadata) {
  for (const Json& spec : list_in(json, "partition-specs")) metadata.specs.push_back(PartitionSpec::parse(spec));
  if (metadata.specs.empty()) metadata.specs.push_back(PartitionSpec::parse(list_in(json, "partition-spec")));
  metadata.default_spec_id = metadata.spec(id_in(json, "default-spec-id", metadata.specs.back().id)).id;
  metadata.last_partition_id = id_in(json, "last-partition-id", PartitionSpec::kBeforeFirstFieldId);
  for (const PartitionSpec& spec : metadata.specs) {
    for (const PartitionField& field : spec.fields)
      metadata.last_partition_id = std::max(metadata.last_partition_id, field.id);
  }
}

void read_history(const Json& json, Metadata& metadata) {
  for (const Json& snapshot : list_in(json, "snapshots")) metadata.snapshots.push_back(Snapshot::parse(snapshot));
  for (const Json& entry : list_in(json, "snapshot-log"))
    metadata.snapshot_log.push_back({time_in(entry), integer_in(entry, "snapshot-id")});
  for (const auto& [name, reference] : member(json, "refs").items()) {
    metadata.references[name] = {integer_in(reference, "snapshot-id"), text_in(reference, "type") == "tag",
                                 optional_integer(reference, "max-ref-age-ms"),
                                 optional_integer(reference, "min-snapshots-to-keep"),
                                 optional_integer(reference, "max-snapshot-age-ms")};
  }
  const std::int64_t current = optional_integer(json, "current-snapshot-id").value_or(-1);
  if (current != -1) metadata.references[std::string(kMainBranch)].snapshot_id = current;
  if (metadata.references.contains(kMainBranch) && metadata.current_snapshot() == nullptr)
    throw malformed("The current snapshot");
}

}  // namespace

Snapshot Snapshot::parse(const Json& json) {
  Snapshot snapshot{integer_in(json, "snapshot-id"), optional_integer(json, "parent-snapshot-id"),
                    optional_integer(json, "sequence-number").value_or(0), time_in(json)};
  snapshot.manifests = texts_in(json, "manifests");
  snapshot.manifest_list =
      text_in(json, "manifest-list", json.contains("manifests") ? std::optional<std::string>("") : std::nullopt);
  snapshot.summary = properties_in(json, "summary");
  return snapshot;
}

std::optional<std::int64_t> Snapshot::summary_count(const std::string& name) const {
  const auto found = summary.find(name);
  if (found == summary.end()) return std::nullopt;
  const std::string_view text = found->second;
  std::int64_t count = 0;
  return std::from_chars(text.begin(), text.end(), count).ec == std::errc() ? std::optional(count) : std::nullopt;
}

Metadata::Metadata(Json json) : format_version(id_in(json, "format-version")) {
  if (format_version < 1 || format_version > kNewestFormat)
    throw errors::unsupported(fmt::format("version {} of the Iceberg format", format_version));
  uuid = text_in(json, "table-uuid", "");
  location = text_in(json, "location");
  while (location.ends_with('/')) location.pop_back();
  last_sequence = optional_integer(json, "last-sequence-number").value_or(0);
  last_updated_ms = optional_integer(json, "last-updated-ms").value_or(0);
  next_row_id = optional_integer(json, "next-row-id").value_or(0);
  properties = properties_in(json, "properties");
  if (const std::string mapping = property("schema.name-mapping.default"); !mapping.empty())
    name_mapping = NameMapping::parse(mapping);
  read_schemas(json, *this);
  read_specs(json, *this);
  read_history(json, *this);
  document = std::make_shared<const Json>(std::move(json));
}

const PartitionSpec& Metadata::spec(int id) const {
  const auto found = std::ranges::find(specs, id, &PartitionSpec::id);
  if (found == specs.end()) throw malformed(fmt::format("The partition spec {}", id));
  return *found;
}

const Snapshot* Metadata::snapshot(std::int64_t id) const {
  const auto newest_first = std::views::reverse(snapshots);
  const auto found = std::ranges::find(newest_first, id, &Snapshot::id);
  return found != newest_first.end() ? &*found : nullptr;
}

const Snapshot* Metadata::current_snapshot() const {
  const auto main = references.find(kMainBranch);
  return main != references.end() ? snapshot(main->second.snapshot_id) : nullptr;
}

std::vector<const Field*> Metadata::path_to_field(int id) const {
  std::vector<const Field*> path = path_to(schema().fields, id);
  for (auto older = schemas.rbegin(); path.empty() && older != schemas.rend(); ++older)
    path = path_to(older->fields, id);
  return path;
}

Fields Metadata::row_fields(bool with_lineage) const {
  Fields fields = schema().fields;
  if (with_lineage) fields.insert(fields.end(), {row_id_field(), last_updated_field()});
  return fields;
}

Fields Metadata::partition_type(const PartitionSpec& spec) const {
  Fields type;
  for (const PartitionField& field : spec.fields) {
    const std::vector<const Field*> source = path_to_field(field.source_id);
    const bool is_known = !source.empty() && field.transform.name != Transform::Name::Unknown;
    type.push_back(is_known ? field.transform.result_of(*source.back()) : Field::of_type("unknown"));
    type.back().id = field.id;
    type.back().name = field.name;
  }
  return type;
}

std::string Metadata::property(const std::string& name, const std::string& otherwise) const {
  const auto found = properties.find(name);
  return found != properties.end() ? found->second : otherwise;
}

}  // namespace tarn::iceberg
