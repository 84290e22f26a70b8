#include "catalog/stored_form.h"

#include <nlohmann/json.hpp>

#include "base/overloaded.h"
#include "base/structure.h"
#include "base/text.h"
#include "catalog/task_runs.h"

template <>
struct nlohmann::adl_serializer<tarn::FormatSetting> {
  static void to_json(json& stored, const tarn::FormatSetting& setting) {
    std::visit([&](const auto& value) { stored = value; }, setting);
  }
  static void from_json(const json& stored, tarn::FormatSetting& setting) {
    if (stored.is_boolean()) setting = stored.get<bool>();
    if (stored.is_number()) setting = stored.get<std::int64_t>();
    if (stored.is_string()) setting = stored.get<std::string>();
    if (stored.is_array()) setting = stored.get<std::vector<std::string>>();
  }
};

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& stored, const std::optional<T>& value) { stored = value ? json(*value) : json(); }
  static void from_json(const json& stored, std::optional<T>& value) {
    value = stored.is_null() ? std::nullopt : std::optional(stored.get<T>());
  }
};

namespace tarn::delta {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Metadata, schema, partition_columns, column_mapping)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TableState, version, last_etag, metadata)

}  // namespace tarn::delta

namespace tarn {

using Json = nlohmann::json;

void to_json(Json& stored, const Identifier& name) { stored = name.text(); }
void from_json(const Json& stored, Identifier& name) { name = Identifier::quoted(stored.get<std::string>()); }

void to_json(Json& stored, const SqlType& type);
void from_json(const Json& stored, SqlType& type);
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Structure::Part, name, type, not_null)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Structure, kind, parts)

void to_json(Json& stored, const SqlType& type) {
  stored = {{"id", type.id}, {"precision", type.precision}, {"scale", type.scale}, {"length", type.length}};
  if (type.structure != nullptr) stored["structure"] = *type.structure;
}

void from_json(const Json& stored, SqlType& type) {
  if (stored.contains("structure")) {
    type = structured_type(stored.at("structure").get<Structure>());
  } else {
    type = {stored.at("id").get<TypeId>(), stored.at("precision").get<int>(), stored.at("scale").get<int>(),
            stored.at("length").get<std::uint32_t>()};
  }
}

void to_json(Json& stored, Privilege privilege) { stored = privilege_name(privilege); }
void from_json(const Json& stored, Privilege& privilege) {
  const std::optional<Privilege> known = privilege_named(stored.get<std::string>());
  if (!known) throw errors::internal("the catalog holds the unknown privilege " + stored.dump());
  privilege = *known;
}

template <class Definition>
  requires std::is_empty_v<Definition>
void to_json(Json& stored, const Definition& /*empty*/) {
  stored = Json::object();
}
template <class Definition>
  requires std::is_empty_v<Definition>
void from_json(const Json& /*stored*/, Definition& /*empty*/) {}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ObjectName, parts)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FormatSpec, type, settings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CatalogLink, integration, volume, allowed_namespaces,
                                                blocked_namespaces, allows_writes, flatten_delimiter, sync_seconds,
                                                is_case_sensitive, is_suspended)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ShareMount, provider, share)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DatabaseDefinition, transient, properties, link, mount)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SchemaDefinition, transient, properties, managed_access,
                                                remote_namespace)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TrinoCluster, url, catalog, user, sealed_secret, has_token)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(WarehouseDefinition, suspended, properties, trino)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ViewDefinition::Column, name, comment)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ViewContents, digest, version, refreshed_nanos)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Materialization, table, cluster_by, is_suspended, contents)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ViewDefinition, statement, query, columns, secure, materialized)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FileFormatDefinition, spec)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StorageIntegration, provider, allowed_locations, blocked_locations,
                                                aws_role_arn, aws_external_id, aws_object_acl, azure_tenant_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(NotificationIntegration, provider, queue, aws_role_arn, aws_external_id,
                                                azure_tenant_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ApiIntegration, provider, allowed_prefixes, blocked_prefixes,
                                                aws_role_arn, aws_external_id, azure_tenant_id, azure_application_id,
                                                google_audience, sealed_key)

void to_json(Json& stored, const IntegrationDefinition& integration) {
  stored = {{"enabled", integration.enabled}, {"properties", integration.properties}};
  std::visit(Overloaded{[&](const StorageIntegration& storage) { stored["storage"] = storage; },
                        [&](const ApiIntegration& api) { stored["api"] = api; },
                        [&](const NotificationIntegration& notification) { stored["notification"] = notification; }},
             integration.purpose);
}

void from_json(const Json& stored, IntegrationDefinition& integration) {
  stored.at("enabled").get_to(integration.enabled);
  stored.at("properties").get_to(integration.properties);
  if (stored.contains("storage")) {
    integration.purpose = stored.at("storage").get<StorageIntegration>();
  } else if (stored.contains("api")) {
    integration.purpose = stored.at("api").get<ApiIntegration>();
  } else {
    integration.purpose = stored.at("notification").get<NotificationIntegration>();
  }
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(BucketOptions, integration, endpoint, aws_key_id, aws_role_arn,
                                                aws_external_id, sealed_secrets, encryption, kms_key)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(VolumeLocation, name, provider, url, bucket, azure_tenant_id,
                                                properties)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(VolumeDefinition, locations, allows_writes, active)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CatalogIntegrationDefinition, enabled, source, table_format,
                                                default_namespace, refresh_seconds, uri, prefix, catalog_name, api_type,
                                                vends_credentials, authentication, sealed_secret, client_id, scopes,
                                                token_uri, oauth_api_type, role_arn, signing_region, external_id)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(EventChannel, integration, aws_sns_topic)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StageDefinition, url, format_name, format, directory_enabled,
                                                auto_refresh, copy_options, properties, bucket, events)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ExternalColumn, name, type, expression, not_null, primary_key, unique,
                                                comment, partition_index)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ExternalTableDefinition::Partition, location, values)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ExternalTableDefinition::Delta, infers_columns, state)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ExternalTableDefinition, stage, stage_url, path, named_format, format,
                                                columns, pattern, auto_refresh, events, user_specified_partitions,
                                                partitions, delta)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TableColumn, name, type, not_null, primary_key, unique, comment,
                                                default_expression, identity, number, iceberg_type, source_type,
                                                has_iceberg_default, alias)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(IcebergLink, source, volume, integration, folder, metadata_location,
                                                uuid, remote_namespace, remote_name, auto_refresh, names, delta,
                                                format_version, snapshot_id, row_count, partition_by, partition_specs,
                                                spec_id, name_mapping)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ChangeTracking, is_logged, version, trimmed_to)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TableDefinition, transient, columns, next_column_number, properties,
                                                iceberg, changes, is_received)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(SequenceDefinition, start, step, ordered, drawn)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FunctionDefinition::Parameter, name, type, default_expression)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PythonHandler, name, runtime_version, packages, imports, creator,
                                                has_end_partition)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RemoteService, integration, headers, context_headers, max_batch_rows,
                                                compression)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FunctionDefinition, parameters, result, columns, body, secure,
                                                null_on_null_input, properties, is_javascript, is_procedure,
                                                runs_as_caller, returns_table, python, remote)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(StreamDefinition, source, source_kind, mode, offset, shows_initial_rows,
                                                waiting_since_nanos, has_lost_history)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TaskDefinition, body, condition, predecessors, finalizes, options,
                                                parameters, is_resumed, resumed_nanos, suspended_nanos,
                                                suspension_reason, version, graph_digest, failures, last_good_group,
                                                last_good_nanos)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(PipeDefinition, copy, table, stage, stage_url, prefix, pattern,
                                                auto_ingest, is_paused, events)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ShareDefinition, secure_objects_only)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(RecipientDefinition, token_digest, expires_nanos)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ProviderDefinition, endpoint, sealed_token, file_url_prefixes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(MirrorDefinition, volume, volume_url, folder, version, metadata_key,
                                                digest)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(AccessToken, name, digest, only_role, created_nanos, expires_nanos,
                                                disabled, comment, created_by, rotated_to)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(UserDefinition, login_name, password_hash, public_key,
                                                second_public_key, tokens, disabled, default_role, default_warehouse,
                                                default_namespace, all_secondary_roles, parameters, properties)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Grant, privilege, grantee, grant_option, granted_by, created_nanos)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(FutureGrant, kind, grant)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(DroppedTableDefinition, table, schema, name, owner, grants,
                                                dropped_nanos, kept_until_nanos, volume_url)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(CatalogObject, id, parent, name, created_nanos, comment, owner, grants,
                                                future_grants)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TaskRun, task, root, database, schema, name, body, condition, group,
                                                attempt, graph_version, scheduled_from, config, state, query_id,
                                                return_value, error_code, error_message, graph_scheduled_nanos,
                                                scheduled_nanos, started_nanos, completed_nanos, next_scheduled_nanos)

namespace {

// Tries each kind of definition in turn.
template <std::size_t kIndex = 0>
void read_definition(const Json& stored, CatalogObject& object) {
  if constexpr (kIndex == std::variant_size_v<CatalogObject::Definition>) {
    throw errors::internal("the catalog holds an object of the unknown kind " + stored.at("kind").dump());
  } else {
    auto& definition = object.definition.emplace<kIndex>();
    if constexpr (requires { definition.is_procedure; }) definition.is_procedure = stored.at("kind") == "procedure";
    if constexpr (requires { definition.iceberg; }) {
      if (stored.at("kind") == "iceberg table") definition.iceberg.emplace();
    }
    if constexpr (requires { definition.materialized; }) {
      if (stored.at("kind") == "materialized view") definition.materialized.emplace();
    }
    if (stored.at("kind") != ascii_lower(kind_name(object.kind()))) return read_definition<kIndex + 1>(stored, object);
    stored.at("definition").get_to(definition);
  }
}

}  // namespace

std::string to_stored_form(const CatalogObject& object) {
  Json stored = object;
  stored["kind"] = ascii_lower(kind_name(object.kind()));
  std::visit([&](const auto& definition) { stored["definition"] = definition; }, object.definition);
  return stored.dump();
}

std::string to_stored_form(const TaskRun& run) {
  return Json(run).dump(-1, ' ', false, Json::error_handler_t::replace);
}

TaskRun task_run_from_stored_form(std::string_view text) { return Json::parse(text).get<TaskRun>(); }

CatalogObject from_stored_form(std::string_view text) {
  try {
    const Json stored = Json::parse(text);
    auto object = stored.get<CatalogObject>();
    read_definition(stored, object);
    return object;
  } catch (const Json::exception& error) {
    throw errors::internal(std::string("the catalog holds a damaged definition: ") + error.what());
  }
}

}  // namespace tarn
