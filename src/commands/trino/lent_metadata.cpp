#include "commands/trino/lent_metadata.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "iceberg/json.h"
#include "plan/trino_emitter.h"

namespace tarn {
namespace {

using iceberg::Json;

Json without_history(const iceberg::Metadata& table) {
  if (table.format_version > 2) throw plan::not_for_trino("an Iceberg table of version 3");
  Json document = *table.document;
  for (const char* key : {"refs", "snapshot-log", "metadata-log", "statistics", "partition-statistics"})
    document.erase(key);
  document["snapshots"] = Json::array();
  document["current-snapshot-id"] = -1;
  return document;
}

// Version 1 may have only the member for one schema or spec.
void rename_fields(Json& document, const iceberg::Metadata& table) {
  document["schemas"] = document["partition-specs"] = Json::array();
  for (iceberg::Schema schema : table.schemas) {
    for (iceberg::Field& field : schema.fields) field.name = fmt::format("f{}", field.id);
    document["schemas"].push_back(schema.json());
  }
  for (iceberg::PartitionSpec spec : table.specs) {
    for (iceberg::PartitionField& field : spec.fields) field.name = fmt::format("p{}", field.id);
    document["partition-specs"].push_back(spec.json());
  }
  document["current-schema-id"] = table.schema().id;
  document["default-spec-id"] = table.default_spec_id;
}

}  // namespace

iceberg::MetadataPtr metadata_for_reading(const iceberg::Metadata& table, const iceberg::Snapshot* snapshot) {
  Json document = without_history(table);
  rename_fields(document, table);
  for (const char* key : {"snapshots", "statistics"}) {
    for (const Json& entry : iceberg::list_in(*table.document, key)) {
      if (snapshot != nullptr && iceberg::member(entry, "snapshot-id") == snapshot->id) document[key].push_back(entry);
    }
  }
  if (snapshot != nullptr) {
    document["snapshots"][0]["schema-id"] = table.schema().id;
    document["current-snapshot-id"] = snapshot->id;
  }
  return std::make_shared<const iceberg::Metadata>(std::move(document));
}

iceberg::MetadataPtr metadata_for_writing(const iceberg::Metadata& table, const std::string& location) {
  std::set<std::string> names;
  for (const iceberg::Field& field : table.schema().fields) {
    if (!names.insert(ascii_lower(field.name)).second)
      throw plan::not_for_trino("writing columns whose names differ only in case");
  }
  Json document = without_history(table);
  document["location"] = location;
  document["properties"] = {{"write.format.default", "parquet"}, {"write.data.path", location}};
  return std::make_shared<const iceberg::Metadata>(std::move(document));
}

}  // namespace tarn
