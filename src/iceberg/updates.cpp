#include "iceberg/updates.h"

#include <algorithm>

#include "base/digest.h"
#include "iceberg/update_rules.h"

namespace tarn::iceberg {
namespace {

void pair_ids(const Fields& given, const Fields& fresh, std::map<int, int>& new_ids) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    new_ids[given[i].id] = fresh[i].id;
    pair_ids(given[i].children, fresh[i].children, new_ids);
  }
}

Commit creation(const std::string& uuid, int version, const std::string& location, const Schema& schema,
                const PartitionSpec& spec, const Json& order, const Properties& properties) {
  Commit commit;
  commit.update("assign-uuid", {{"uuid", uuid}});
  commit.update("upgrade-format-version", {{"format-version", version}});
  commit.update("set-location", {{"location", location}});
  commit.update("set-properties", {{"updates", properties}});
  commit.update("add-schema", {{"schema", schema.json()}});
  commit.update("set-current-schema", {{"schema-id", kLastAdded}});
  commit.update("add-spec", {{"spec", spec.json()}});
  commit.update("set-default-spec", {{"spec-id", kLastAdded}});
  commit.update("add-sort-order", {{"sort-order", {{"fields", order}}}});
  commit.update("set-default-sort-order", {{"sort-order-id", kLastAdded}});
  return commit;
}

}  // namespace

void Commit::require(const std::string& type, Json members) {
  members["type"] = type;
  requirements.push_back(std::move(members));
}

void Commit::update(const std::string& action, Json members) {
  members["action"] = action;
  updates.push_back(std::move(members));
}

void Commit::set_schema(const Metadata& base, Schema schema) {
  schema.check(base.format_version);
  check_evolution(base.schema().fields, schema.fields);
  check_layouts(base, schema);
  schema.id = std::ranges::max(base.schemas, {}, &Schema::id).id + 1;
  require("assert-current-schema-id", {{"current-schema-id", base.schema().id}});
  require("assert-last-assigned-field-id", {{"last-assigned-field-id", base.last_column_id}});
  update("add-schema",
         {{"schema", schema.json()}, {"last-column-id", std::max(base.last_column_id, highest_id(schema.fields))}});
  update("set-current-schema", {{"schema-id", kLastAdded}});
}

void Commit::set_spec(const Metadata& base, const PartitionSpec& spec) {
  check_spec(spec, base.schema());
  Json json = spec.json();
  json["spec-id"] = std::ranges::max(base.specs, {}, &PartitionSpec::id).id + 1;
  require("assert-default-spec-id", {{"default-spec-id", base.default_spec_id}});
  require("assert-last-assigned-partition-id", {{"last-assigned-partition-id", base.last_partition_id}});
  update("add-spec", {{"spec", std::move(json)}});
  update("set-default-spec", {{"spec-id", kLastAdded}});
}

void Commit::require_reference(const Metadata& base, const std::string& name) {
  const auto old = base.references.find(name);
  require("assert-ref-snapshot-id",
          {{"ref", name}, {"snapshot-id", old != base.references.end() ? Json(old->second.snapshot_id) : Json()}});
}

void Commit::set_reference(const Metadata& base, const std::string& name, const std::optional<Reference>& reference) {
  require_reference(base, name);
  if (!reference) return update("remove-snapshot-ref", {{"ref-name", name}});
  Json json = {
      {"ref-name", name}, {"snapshot-id", reference->snapshot_id}, {"type", reference->is_tag ? "tag" : "branch"}};
  if (reference->max_age_ms) json["max-ref-age-ms"] = *reference->max_age_ms;
  if (reference->max_snapshot_age_ms) json["max-snapshot-age-ms"] = *reference->max_snapshot_age_ms;
  if (reference->min_snapshots_to_keep) json["min-snapshots-to-keep"] = *reference->min_snapshots_to_keep;
  update("set-snapshot-ref", std::move(json));
}

Commit creation_of(const Json& request, const std::string& location) {
  const Schema given = Schema::parse(member(request, "schema"));
  Schema schema = given;
  int last_id = 0;
  assign_ids(schema.fields, last_id);
  std::map<int, int> new_ids;
  pair_ids(given.fields, schema.fields, new_ids);
  const auto renumbered = [&](int id) {
    require_sense(new_ids.contains(id), fmt::format("its schema has no field {}", id));
    return new_ids.at(id);
  };
  for (int& id : schema.identifier_ids) id = renumbered(id);
  PartitionSpec spec = PartitionSpec::parse(member(request, "partition-spec"));
  for (int id = PartitionSpec::kBeforeFirstFieldId; PartitionField& field : spec.fields) {
    field.id = ++id;
    field.source_id = renumbered(field.source_id);
  }
  Json order = list_in(member(request, "write-order"), "fields");
  for (Json& field : order) field["source-id"] = renumbered(id_in(field, "source-id"));
  Properties properties = properties_in(request, "properties");
  const std::string version = properties.try_emplace("format-version", "2").first->second;
  require_sense(version == "2" || version == "3", "its format version must be 2 or 3");

  return creation(random_uuid(), std::stoi(version), location, schema, spec, order, properties);
}

Commit creation_with_ids(const std::string& uuid, const std::string& location, const Schema& schema,
                         const PartitionSpec& spec, const Properties& properties) {
  return creation(uuid, 2, location, schema, spec, Json::array(), properties);
}

}  // namespace tarn::iceberg
