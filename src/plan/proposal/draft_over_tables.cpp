// A table over the files of Delta or Iceberg, whose metadata names the columns.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "catalog/delta_tables.h"
#include "iceberg/file_cache.h"
#include "iceberg/scan.h"
#include "plan/binder/iceberg_tables.h"
#include "plan/delta_columns.h"
#include "plan/iceberg_definition.h"
#include "plan/proposal/table_drafts.h"
#include "sql/printer.h"
#include "storage/bucket_url.h"

namespace tarn::plan {
namespace {

// The keys of a volume's location at the stage's URL.
std::string volume_location_of(TableDraft& draft) {
  if (draft.stage.is_internal())
    throw errors::unsupported("an Iceberg table over an internal stage, which no external volume can reach");
  const StageDefinition& stage = *draft.stage.definition();
  const std::string scheme = ascii_upper(stage.url.substr(0, stage.url.find(':')));
  if (scheme != "FILE")
    draft.proposal.doubts.emplace_back(
        "Add the volume's role, tenant or CREDENTIALS, unless the server's identity will do.");
  return fmt::format(
      "STORAGE_PROVIDER = '{}' STORAGE_BASE_URL = {}{}", scheme == "FILE" ? "LOCAL" : scheme,
      print_string_literal(stage.url),
      stage.bucket.endpoint.empty() ? "" : " STORAGE_ENDPOINT = " + print_string_literal(stage.bucket.endpoint));
}

std::vector<std::string> creation_over_iceberg(TableDraft& draft, const std::string& metadata_key) {
  const std::string stem = plain_name_for(draft.name.last().text());
  return {
      fmt::format("CREATE EXTERNAL VOLUME {}_VOLUME\nSTORAGE_LOCATIONS = ((NAME = 'files' {}))\nALLOW_WRITES = FALSE",
                  stem, volume_location_of(draft)),
      "CREATE CATALOG INTEGRATION IF NOT EXISTS ICEBERG_FILES\n"
      "CATALOG_SOURCE = OBJECT_STORE TABLE_FORMAT = ICEBERG ENABLED = TRUE",
      fmt::format("CREATE ICEBERG TABLE {} CATALOG = 'ICEBERG_FILES' EXTERNAL_VOLUME = '{}_VOLUME'\n"
                  "METADATA_FILE_PATH = {}",
                  draft.name.sql(), stem, print_string_literal(metadata_key))};
}

}  // namespace

Sources draft_over_delta(TableDraft& draft) {
  const Environment& environment = draft.binder.environment;
  DeltaVersion latest =
      DeltaTable(draft.stage.store(), draft.folder, false, environment.connection, environment.activity)
          .at_time(std::numeric_limits<std::int64_t>::max());
  const delta::Schema schema(latest.state.metadata);
  const InferredColumns inferred = delta_columns(schema);
  TableProposal& proposal = draft.proposal;
  proposal.kind = "DELTA";
  proposal.format = "TYPE = PARQUET";
  if (!inferred.renaming.empty()) proposal.doubts.push_back(inferred.renaming);
  for (const auto& [column, field] : std::views::zip(inferred.columns, schema.fields))
    proposal.columns.push_back({column.name.text(), column.type, "", field.is_partition});
  proposal.statements = {fmt::format("CREATE EXTERNAL TABLE {} LOCATION = {} TABLE_FORMAT = DELTA", draft.name.sql(),
                                     draft.location_sql())};

  const ExternalTableDefinition table{
      .stage = draft.stage.id(),
      .stage_url = draft.stage.definition() != nullptr ? draft.stage.definition()->url : "",
      .path = draft.folder,
      .format = FormatSpec{FileType::Parquet},
      .columns = inferred.columns,
      .delta = ExternalTableDefinition::Delta{true, std::move(latest.state)}};
  draft.object.definition = table;
  return scan_external_table(draft.binder, draft.object, table, std::make_shared<FileSet>(std::move(latest.files)));
}

Sources draft_over_iceberg(TableDraft& draft) {
  const std::shared_ptr<const ObjectStore>& store = draft.stage.store();
  iceberg::TableFiles files(store, store->url(""));
  const std::string key = iceberg::newest_metadata_key(files, draft.folder, draft.binder.environment.activity);
  const iceberg::MetadataPtr metadata = iceberg::read_metadata(files, key);
  files.reroot(metadata->location, draft.folder);
  TableDefinition table{.iceberg =
                            IcebergLink{.source = IcebergLink::Source::Files, .names = IcebergLink::Names::Folded}};
  follow_metadata(table, *metadata);
  draft.proposal.kind = "ICEBERG";
  const std::vector<iceberg::PartitionField>& partition = metadata->spec(metadata->default_spec_id).fields;
  for (const TableColumn& column : table.columns) {
    draft.proposal.columns.push_back(
        {column.name.text(), column.type, "",
         std::ranges::contains(partition, column.number, &iceberg::PartitionField::source_id)});
  }
  draft.proposal.statements = creation_over_iceberg(draft, key);

  draft.object.definition = std::move(table);
  const iceberg::Snapshot* snapshot = metadata->current_snapshot();
  return scan_iceberg_table(
      draft.binder, draft.object,
      std::make_shared<const iceberg::Scan>(iceberg::Table{metadata, key, files, &draft.cache},
                                            snapshot != nullptr ? std::optional(*snapshot) : std::nullopt, nullptr));
}

}  // namespace tarn::plan
