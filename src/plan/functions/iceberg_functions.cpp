#include "plan/functions/iceberg_functions.h"

#include <fmt/format.h>

#include "catalog/iceberg/volume_probe.h"
#include "plan/functions/control_functions.h"
#include "plan/functions/status_json.h"
#include "plan/iceberg_access.h"
#include "plan/names.h"

namespace tarn::plan {
namespace {

using Report = std::string (*)(const CatalogObject&, const Environment&);

std::string error_code(const SqlError& error) { return fmt::format("{:06}", error.kind().code); }

std::string verify_volume(const CatalogObject& object, const Environment& environment) {
  const auto& volume = object.as<VolumeDefinition>();
  const VolumeLocation& location = volume.active_location();
  const auto steps = probe_volume(volume, environment.catalog.stores(), environment.activity);
  StatusJson json;
  bool is_success = true;
  for (const ProbeStep& step : steps) {
    json.text(fmt::format("{}Result", step.name), step.error        ? step.error->what()
                                                  : step.is_skipped ? "SKIPPED"
                                                                    : "PASSED");
    is_success &= !step.error;
  }
  json.member("success").add_bool(is_success);
  json.text("storageLocationSelectionResult", "PASSED");
  json.text("storageLocationName", location.name);
  json.text("location", location.url);
  const std::string& role = location.bucket.aws_role_arn;
  json.member("servicePrincipalProperties")
      .add_string(role.empty() ? "" : "STORAGE_AWS_EXTERNAL_ID: " + location.bucket.aws_external_id);
  const std::string host = BucketUrl::parse(location.url).value_or(BucketUrl()).address.host;
  host.empty() ? json.member("storageAccount").add_null() : json.text("storageAccount", host.substr(0, host.find('.')));
  json.member("region").add_null();
  json.text("awsRoleArnValidationResult",
            !role.empty() && !steps[0].is_skipped && !steps[0].error ? "PASSED" : "SKIPPED");
  json.text("azureGetUserDelegationKeyResult", "SKIPPED");
  return json.finish();
}

std::string verify_integration(const CatalogObject& object, const Environment& environment) {
  if (!object.as<CatalogIntegrationDefinition>().is_rest())
    throw errors::unsupported("verifying an OBJECT_STORE integration");
  std::optional<SqlError> failure;
  try {
    environment.catalog.iceberg().client(object.id, *environment.snapshot)->list_namespaces({}, environment.activity);
  } catch (const SqlError& error) {
    if (error.kind() == errors::kCancelled) throw;
    failure = error;
  }
  StatusJson json;
  json.member("success").add_bool(!failure);
  failure ? json.text("errorCode", error_code(*failure)) : json.member("errorCode").add_null();
  failure ? json.text("errorMessage", failure->what()) : json.member("errorMessage").add_null();
  return json.finish();
}

std::string table_information(const CatalogObject& object, const Environment& environment) {
  const iceberg::Table table = open_iceberg_table(object, environment);
  StatusJson json;
  json.text("metadataLocation", table.files.path_of(table.metadata_key));
  json.text("status", "success");
  return json.finish();
}

std::string link_status(const CatalogObject& database, const Environment& environment) {
  const std::optional<CatalogLink>& link = database.as<DatabaseDefinition>().link;
  if (!link)
    throw SqlError(errors::kInvalidArgument,
                   fmt::format("Database {} is not linked to a catalog.", database.name.sql()));
  const SyncStatus status = environment.catalog.iceberg().statuses().of(database.id);
  StatusJson json;
  json.text("executionState", link->is_suspended ? "SUSPENDED" : status.error ? "FAILED" : "RUNNING");
  if (status.error) json.text("failedExecutionStateReason", status.error->what());
  if (status.error) json.text("failedExecutionStateErrorCode", error_code(*status.error));
  json.time("lastLinkAttemptStartTime", status.started_nanos);
  VariantBuilder& details = json.member("failureDetails");
  details.begin_array();
  for (const SyncStatus::Failure& failure : status.failures) {
    StatusJson detail;
    detail.text("qualifiedEntityName", failure.entity);
    detail.text("entityDomain", failure.domain);
    detail.text("operation", failure.operation);
    detail.text("errorCode", error_code(failure.error));
    detail.text("errorMessage", failure.error.what());
    details.add(detail.finished());
  }
  details.end_array();
  return json.finish();
}

std::string full_refresh_status(const CatalogObject& table, const Environment& environment) {
  return auto_refresh_status(table, environment, true);
}

void add_snapshot_status(const iceberg::Metadata& metadata, StatusJson& json) {
  json.number("currentSchemaId", metadata.schema().id);
  const iceberg::Snapshot* snapshot = metadata.current_snapshot();
  if (snapshot == nullptr) return;
  json.number("currentSnapshotId", snapshot->id);
  json.time("lastSnapshotTime", Int128{snapshot->timestamp_ms} * 1'000'000);
  StatusJson summary;
  for (const auto& [name, value] : snapshot->summary) summary.text(name, value);
  json.member("currentSnapshotSummary").add(summary.finished());
}

// The report is made when the statement runs, and so after any refresh that binding has asked for.
Function reporter(const std::string& name, ObjectKind kind, Privilege enough, Report report) {
  const auto bind = [=](FunctionCall& call) {
    const Environment& environment = call.environment;
    const ObjectPtr object = Names(environment).require_spelled(kind, call.constant_text(0));
    environment.rights->require(enough, *object);
    if (report == link_status || report == full_refresh_status) environment.auto_refreshed->insert(object->id);
    return with_effect(call, [=](std::string_view) { return report(*object, environment); });
  };
  return {.names = {name}, .arguments = {Arg::Text}, .bind = bind};
}

}  // namespace

std::string auto_refresh_status(const CatalogObject& table, const Environment& environment, bool reads_metadata) {
  const IcebergLink& link = *table.iceberg();
  const SyncStatus status = environment.catalog.iceberg().statuses().of(table.id);
  StatusJson json;
  json.text("executionState", !link.auto_refresh ? "STOPPED" : status.error ? "STALLED" : "RUNNING");
  json.text("invalidExecutionStateReason", !link.auto_refresh ? "AUTO_REFRESH is FALSE."
                                           : status.error     ? status.error->what()
                                                              : "");
  json.number("pendingSnapshotCount", 0);  // a refresh goes straight to the newest
  json.time("lastUpdatedTime", status.started_nanos);
  if (link.source == IcebergLink::Source::Delta) {
    json.number("currentSnapshotId", link.delta.version);
    return json.finish();
  }
  json.text("currentMetadataFile", link.metadata_location);
  try {
    if (reads_metadata) add_snapshot_status(*open_iceberg_table(table, environment).metadata, json);
  } catch (const SqlError&) {
    if (!status.error) throw;  // which says why already
  }
  return json.finish();
}

void add_iceberg_functions(FunctionRegistry& functions) {
  using enum ObjectKind;
  functions.add(reporter("SYSTEM$VERIFY_EXTERNAL_VOLUME", ExternalVolume, Privilege::Ownership, verify_volume));
  functions.add(
      reporter("SYSTEM$VERIFY_CATALOG_INTEGRATION", CatalogIntegration, Privilege::Usage, verify_integration));
  functions.add(
      reporter("SYSTEM$GET_ICEBERG_TABLE_INFORMATION", IcebergTable, Privilege::Ownership, table_information));
  functions.add(reporter("SYSTEM$CATALOG_LINK_STATUS", Database, Privilege::Monitor, link_status));
  functions.add(reporter("SYSTEM$AUTO_REFRESH_STATUS", IcebergTable, Privilege::Ownership, full_refresh_status));
}

}  // namespace tarn::plan
