#include "commands/show_layouts.h"

#include <algorithm>
#include <utility>

#include "base/json_text.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "catalog/integrations.h"
#include "commands/ddl.h"
#include "commands/materialized_views.h"
#include "commands/pipelines/show_pipelines.h"
#include "commands/results.h"
#include "commands/sharing/show_shares.h"
#include "commands/show_common_columns.h"
#include "commands/transactions.h"
#include "plan/functions/iceberg_functions.h"
#include "plan/names.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"
#include "plan/user_functions.h"

namespace tarn {
namespace {

const ShowColumn kIsIceberg{"is_iceberg",
                            [](const Shown& shown) { return yes_or_no(shown.object.iceberg() != nullptr); }};
const ShowColumn kIsDefault = fixed("is_default", text("N"));
const ShowColumn kIsCurrent{"is_current", [](const Shown& shown) {
                              const SessionState& session = shown.command.session;
                              const ObjectId id = shown.object.id;
                              return yes_or_no(id == session.location.database || id == session.location.schema ||
                                               id == session.warehouse || id == session.principal.role);
                            }};

template <class Definition>
ShowColumn retention_column(std::string_view name, const std::string& option, const std::string& default_value) {
  return from<Definition>(name, [=](const Definition& definition) {
    const auto set = definition.properties.find(option);
    return text(set != definition.properties.end() ? set->second : default_value);
  });
}

Value origin_of_database(const Shown& shown) {
  const std::optional<ShareMount>& mount = shown.object.as<DatabaseDefinition>().mount;
  return text(mount ? shown.command.environment.name_of(mount->provider) + "." + mount->share : "");
}

ShowLayout database_columns() {
  using Database = DatabaseDefinition;
  return {
      kCreatedOn,
      kName,
      kIsDefault,
      kIsCurrent,
      {"origin", origin_of_database},
      kOwner,
      kComment,
      from<Database>("options", [](const Database& database) { return text(database.transient ? "TRANSIENT" : ""); }),
      retention_column<Database>("retention_time", "DATA_RETENTION_TIME_IN_DAYS", "1"),
      from<Database>(
          "kind",
          [](const Database& database) {
            return text(database.link ? "CATALOG-LINKED DATABASE" : database.mount ? "IMPORTED DATABASE" : "STANDARD");
          }),
      kOwnerType,
      retention_column<Database>("max_data_extension_time", "MAX_DATA_EXTENSION_TIME_IN_DAYS", "14")};
}

ShowLayout schema_columns() {
  using Schema = SchemaDefinition;
  return {kCreatedOn,
          kName,
          kIsDefault,
          kIsCurrent,
          kDatabase,
          kOwner,
          kComment,
          from<Schema>("options",
                       [](const Schema& schema) {
                         const std::string managed = !schema.managed_access ? ""
                                                     : schema.transient     ? ", MANAGED ACCESS"
                                                                            : "MANAGED ACCESS";
                         return text((schema.transient ? "TRANSIENT" : "") + managed);
                       }),
          retention_column<Schema>("retention_time", "DATA_RETENTION_TIME_IN_DAYS", "1"),
          kOwnerType,
          retention_column<Schema>("max_data_extension_time", "MAX_DATA_EXTENSION_TIME_IN_DAYS", "14")};
}

ShowLayout warehouse_columns() {
  using Warehouse = WarehouseDefinition;
  const auto word = [](std::string_view name, const std::string& option) {
    return from<Warehouse>(
        name, [option](const Warehouse& warehouse) { return text(warehouse_property(warehouse, option)); });
  };
  const auto number = [](std::string_view name, const std::string& option) {
    const auto value = [option](const Warehouse& warehouse) {
      return integer(std::stoll(warehouse_property(warehouse, option)));
    };
    return from<Warehouse>(name, value, SqlType::number());
  };
  const auto of_cluster = [](std::string_view name, std::string TrinoCluster::* member) {
    return from<Warehouse>(name, [member](const Warehouse& warehouse) {
      return warehouse.trino ? text(*warehouse.trino.*member) : Value();
    });
  };
  return {
      kName,
      from<Warehouse>("state",
                      [](const Warehouse& warehouse) { return text(warehouse.suspended ? "SUSPENDED" : "STARTED"); }),
      word("type", "WAREHOUSE_TYPE"),
      word("size", "WAREHOUSE_SIZE"),
      number("min_cluster_count", "MIN_CLUSTER_COUNT"),
      number("max_cluster_count", "MAX_CLUSTER_COUNT"),
      kIsDefault,
      kIsCurrent,
      number("auto_suspend", "AUTO_SUSPEND"),
      word("auto_resume", "AUTO_RESUME"),
      kCreatedOn,
      kOwner,
      kComment,
      word("enable_query_acceleration", "ENABLE_QUERY_ACCELERATION"),
      number("query_acceleration_max_scale_factor", "QUERY_ACCELERATION_MAX_SCALE_FACTOR"),
      word("scaling_policy", "SCALING_POLICY"),
      kOwnerType,
      from<Warehouse>("engine", [](const Warehouse& warehouse) { return text(warehouse.trino ? "TRINO" : "TARN"); }),
      of_cluster("url", &TrinoCluster::url),
      of_cluster("catalog", &TrinoCluster::catalog),
      of_cluster("user", &TrinoCluster::user)};
}

ShowLayout view_columns() {
  using View = ViewDefinition;
  return {kCreatedOn,
          kName,
          fixed("reserved", text("")),
          kDatabase,
          kSchema,
          kOwner,
          kComment,
          from<View>("text", [](const View& view) { return text(view.statement); }),
          from<View>("is_secure", [](const View& view) { return true_or_false(view.secure); }),
          from<View>("is_materialized", [](const View& view) { return true_or_false(view.materialized.has_value()); }),
          kOwnerType,
          fixed("change_tracking", text("OFF"))};
}

Value format_options(const FileFormatDefinition& format) {
  VariantBuilder json;
  json.begin_object();
  for (const FormatProperty& property : format_properties(format.spec)) {
    json.key(property.name);
    std::visit(Overloaded{
                   [&](bool value) { json.add_bool(value); },
                   [&](std::int64_t value) { json.add_decimal({value, 0}); },
                   [&](const std::string& value) { json.add_string(value); },
                   [&](const std::vector<std::string>& values) {
                     json.begin_array();
                     for (const std::string& value : values) json.add_string(value);
                     json.end_array();
                   },
               },
               property.value);
  }
  json.end_object();
  return text(format_json(json.view(), JsonStyle::Compact, {}));
}

ShowLayout file_format_columns() {
  using Format = FileFormatDefinition;
  return {kCreatedOn,
          kName,
          kDatabase,
          kSchema,
          from<Format>("type", [](const Format& format) { return text(file_type_name(format.spec.type)); }),
          kOwner,
          kComment,
          from<Format>("format_options", format_options),
          kOwnerType};
}

Value stage_type(const Shown& shown) {
  const auto& stage = shown.object.as<StageDefinition>();
  const std::string type = stage.url.empty() ? "INTERNAL" : "EXTERNAL";
  if (shown.object.session) return text(type + " TEMPORARY");
  const auto encryption = stage.properties.find("ENCRYPTION");
  return text(encryption != stage.properties.end() && encryption->second == "SNOWFLAKE_SSE" ? type + " NO CSE" : type);
}

Value cloud_name(const std::string& stage_url) {
  const std::optional<BucketUrl> url = BucketUrl::parse(stage_url);
  if (!url) return {};
  return text(url->address.cloud == Cloud::Aws ? "AWS" : url->address.cloud == Cloud::Azure ? "AZURE" : "GCP");
}

ShowLayout stage_columns() {
  using Stage = StageDefinition;
  const auto has_credentials = [](const Stage& stage) {
    return yes_or_no(!stage.bucket.sealed_secrets.empty() || !stage.bucket.aws_role_arn.empty());
  };
  const auto channel = [](const Shown& shown) {
    const auto& stage = shown.object.as<Stage>();
    if (!stage.auto_refresh) return Value();
    return text_or_null(notification_channel(stage.url, stage.events, shown.command.snapshot()));
  };
  const auto integration = [](const Shown& shown) {
    return text_or_null(shown.command.environment.name_of(shown.object.as<Stage>().bucket.integration));
  };
  return {kCreatedOn,
          kName,
          kDatabase,
          kSchema,
          from<Stage>("url", [](const Stage& stage) { return text(stage.url); }),
          from<Stage>("has_credentials", has_credentials),
          fixed("has_encryption_key", text("N")),
          kOwner,
          kComment,
          fixed("region", {}),
          {"type", stage_type},
          from<Stage>("cloud", [](const Stage& stage) { return cloud_name(stage.url); }),
          {"notification_channel", channel},
          {"storage_integration", integration},
          from<Stage>("endpoint", [](const Stage& stage) { return text_or_null(stage.bucket.endpoint); }),
          kOwnerType,
          from<Stage>("directory_enabled", [](const Stage& stage) { return yes_or_no(stage.directory_enabled); })};
}

ShowLayout external_table_columns() {
  using Table = ExternalTableDefinition;
  const auto reason = [](const Shown& shown) {
    return plan::invalid_reason(shown.object.as<Table>(), shown.command.snapshot());
  };
  const auto stage = [](const Shown& shown) {
    const CatalogSnapshot& snapshot = shown.command.snapshot();
    const ObjectPtr found = snapshot.get(shown.object.as<Table>().stage);
    return found ? text(plan::stage_name(*found, snapshot)) : Value();
  };
  const auto location = [](const Table& table) {
    return text(table.stage_url + (table.stage_url.empty() || table.stage_url.ends_with('/') ? "" : "/") + table.path);
  };
  const auto format_name = [](const Shown& shown) {
    const std::optional<ObjectId> id = shown.object.as<Table>().named_format;
    const ObjectPtr format = id ? shown.command.snapshot().get(*id) : nullptr;
    return format ? text(format->name.text()) : Value();
  };
  const auto format_type = [reason](const Shown& shown) {
    return reason(shown) ? Value() : text(file_type_name(plan::format_of(shown.object, shown.command.snapshot()).type));
  };
  const auto channel = [](const Shown& shown) {
    const auto& table = shown.object.as<Table>();
    if (table.auto_refresh == false || table.user_specified_partitions) return Value();
    return text_or_null(notification_channel(table.stage_url, table.events, shown.command.snapshot()));
  };
  const auto refreshed = [](const Shown& shown) {
    const RegistryVersion version = shown.command.snapshot().registry_version(shown.object.id);
    return version.number > 0 ? shown_time(version.refreshed_nanos) : Value();
  };
  return {kCreatedOn,
          kName,
          kDatabase,
          kSchema,
          {"invalid", [reason](const Shown& shown) { return true_or_false(reason(shown).has_value()); }},
          {"invalid_reason", [reason](const Shown& shown) { return text_or_null(reason(shown).value_or("")); }},
          kOwner,
          kComment,
          {"stage", stage},
          from<Table>("location", location),
          {"file_format_name", format_name},
          {"file_format_type", format_type},
          from<Table>("cloud", [](const Table& table) { return cloud_name(table.stage_url); }),
          fixed("region", {}),
          {"notification_channel", channel},
          {"last_refreshed_on", refreshed, kShownTime},
          from<ExternalTableDefinition>("table_format",
                                        [](const auto& table) { return text(table.delta ? "DELTA" : "UNSPECIFIED"); }),
          from<ExternalTableDefinition>("last_refresh_details",
                                        [](const auto& table) {
                                          const bool has_version = table.delta && table.delta->state.version >= 0;
                                          return has_version ? text(R"({"deltaVersion":)" +
                                                                    std::to_string(table.delta->state.version) + "}")
                                                             : Value();
                                        }),
          kOwnerType};
}

// Of both kinds.
ShowLayout table_columns() {
  const auto of_stored = [](std::string_view name, const Value& otherwise,
                            const std::function<Value(const Shown&, const TableDefinition&)>& value,
                            SqlType type = SqlType::text()) {
    return ShowColumn{name,
                      [=](const Shown& shown) {
                        const auto* table = std::get_if<TableDefinition>(&shown.object.definition);
                        return table != nullptr ? value(shown, *table) : otherwise;
                      },
                      type};
  };
  const auto kind = [](const Shown& shown, const TableDefinition& table) {
    return text(shown.object.session ? "TEMPORARY" : table.transient ? "TRANSIENT" : "TABLE");
  };
  const auto cluster_by = [](const Shown&, const TableDefinition& table) {
    return text(table.properties.contains("CLUSTER_BY") ? "LINEAR(" + table.properties.at("CLUSTER_BY") + ")" : "");
  };
  const auto retention = [](const Shown&, const TableDefinition& table) {
    const auto set = table.properties.find("DATA_RETENTION_TIME_IN_DAYS");
    return text(set != table.properties.end() ? set->second : "1");
  };
  const auto rows = [](const Shown& shown, const TableDefinition& table) {
    if (table.iceberg) return table.iceberg->row_count ? integer(*table.iceberg->row_count) : Value();
    if (table.is_received) return Value();
    return integer(count_in_session(shown.command.session, table_storage_name(shown.object.id)));
  };
  return {
      kCreatedOn,
      kName,
      kDatabase,
      kSchema,
      of_stored("kind", text("TABLE"), kind),
      kComment,
      of_stored("cluster_by", text(""), cluster_by),
      of_stored("rows", {}, rows, SqlType::number()),
      {"bytes", [](const Shown&) { return Value(); }, SqlType::number()},
      kOwner,
      of_stored("retention_time", text("0"), retention),
      {"change_tracking",
       [](const Shown& shown) {
         const auto* table = std::get_if<TableDefinition>(&shown.object.definition);
         return text(table != nullptr && table->properties.contains("CHANGE_TRACKING") ? "ON" : "OFF");
       }},
      {"is_external", [](const Shown& shown) { return yes_or_no(shown.object.kind() == ObjectKind::ExternalTable); }},
      kOwnerType,
      kIsIceberg};
}

ShowLayout iceberg_table_columns() {
  const auto of_link = [](std::string_view name, const std::function<Value(const IcebergLink&)>& value,
                          SqlType type = SqlType::text()) {
    return ShowColumn{name, [value](const Shown& shown) { return value(*shown.object.iceberg()); }, type};
  };
  const auto named = [](std::string_view name, std::optional<ObjectId> IcebergLink::* member,
                        std::string_view if_managed) {
    return ShowColumn{name, [=](const Shown& shown) {
                        const IcebergLink& link = *shown.object.iceberg();
                        if (link.*member) return text(shown.command.environment.name_of(link.*member));
                        return link.source == IcebergLink::Source::Managed ? text(if_managed) : Value();
                      }};
  };
  const auto refresh_status = [](const Shown& shown) {
    const bool is_shown = shown.object.iceberg()->auto_refresh && shown.command.rights().owns(shown.object);
    return text(is_shown ? plan::auto_refresh_status(shown.object, shown.command.environment, false) : "");
  };
  using enum IcebergLink::Source;
  using Link = IcebergLink;
  return {kCreatedOn,
          kName,
          kDatabase,
          kSchema,
          kOwner,
          named("external_volume_name", &Link::volume, "SNOWFLAKE_MANAGED"),
          named("catalog_name", &Link::integration, "SNOWFLAKE"),
          of_link("iceberg_table_type",
                  [](const Link& link) { return text(link.source == Managed ? "MANAGED" : "UNMANAGED"); }),
          of_link("catalog_table_name", [](const Link& link) { return text_or_null(link.remote_name); }),
          of_link("catalog_namespace", [](const Link& link) { return text_or_null(join(link.remote_namespace, ".")); }),
          of_link("base_location", [](const Link& link) { return text_or_null(link.folder); }),
          of_link("can_write_metadata", [](const Link& link) { return yes_or_no(link.source <= Rest); }),
          kComment,
          of_link("name_mapping", [](const Link& link) { return text_or_null(link.name_mapping); }),
          kOwnerType,
          fixed("catalog_sync_name", {}),
          {"auto_refresh_status", refresh_status},
          of_link("partition_specs", [](const Link& link) { return text_or_null(link.partition_specs); }),
          of_link(
              "current_partition_spec_id", [](const Link& link) { return integer(link.spec_id); }, SqlType::number()),
          of_link(
              "iceberg_table_format_version", [](const Link& link) { return integer(link.format_version); },
              SqlType::number())};
}

ShowLayout volume_columns() {
  return {kName,
          from<VolumeDefinition>("allow_writes",
                                 [](const VolumeDefinition& volume) { return true_or_false(volume.allows_writes); }),
          kComment};
}

ShowLayout sequence_columns() {
  using Sequence = SequenceDefinition;
  const auto next = [](const Sequence& sequence) {
    return integer(sequence.start + Int128{sequence.drawn} * sequence.step);
  };
  return {kName,
          kDatabase,
          kSchema,
          from<Sequence>("next_value", next, SqlType::number()),
          from<Sequence>(
              "interval", [](const Sequence& sequence) { return integer(sequence.step); }, SqlType::number()),
          kCreatedOn,
          kOwner,
          kComment,
          kOwnerType,
          from<Sequence>("ordered", [](const Sequence& sequence) { return yes_or_no(sequence.ordered); })};
}

Value function_arguments(const Shown& shown) {
  const auto& function = shown.object.as<FunctionDefinition>();
  std::vector<std::string> types;
  types.reserve(function.parameters.size());
  for (const auto& parameter : function.parameters) {
    types.push_back((parameter.default_expression.empty() ? "" : "DEFAULT ") + parameter.type.name());
  }
  return text(
      shown.object.name.text() + "(" + join(types, ", ") + ") RETURN " +
      (function.columns.empty() && !function.returns_table ? function.result.name() : plan::result_text(function)));
}

ShowLayout function_columns() {
  using Function = FunctionDefinition;
  const Value no = text("N");
  const auto description = [](const Shown& shown) {
    return text(shown.object.comment.empty() ? "user-defined " + ascii_lower(kind_name(shown.object.kind()))
                                             : shown.object.comment);
  };
  return {
      kCreatedOn,
      kName,
      kSchema,
      fixed("is_builtin", no),
      fixed("is_aggregate", no),
      fixed("is_ansi", no),
      from<Function>(
          "min_num_arguments", [](const Function& function) { return integer(plan::required_count(function)); },
          SqlType::number()),
      from<Function>(
          "max_num_arguments", [](const Function& function) { return integer(function.parameters.size()); },
          SqlType::number()),
      {"arguments", function_arguments},
      {"description", description},
      {"catalog_name", kDatabase.value},
      from<Function>(
          "is_table_function",
          [](const Function& function) { return yes_or_no(!function.columns.empty() || function.returns_table); }),
      fixed("valid_for_clustering", no),
      from<Function>("is_secure", [](const Function& function) { return yes_or_no(function.secure); }),
      fixed("secrets", {}),
      fixed("external_access_integrations", {}),
      from<Function>("is_external_function",
                     [](const Function& function) { return yes_or_no(function.remote.has_value()); }),
      from<Function>("language", [](const Function& function) { return text(plan::language_of(function)); }),
      from<Function>("is_memoizable",
                     [](const Function& function) { return yes_or_no(function.properties.contains("MEMOIZABLE")); }),
      fixed("is_data_metric", no)};
}

ShowLayout procedure_columns() {
  ShowLayout columns = function_columns();
  columns.erase(std::ranges::find(columns, "is_external_function", &ShowColumn::name), columns.end());
  return columns;
}

ShowLayout role_columns(ObjectKind kind) {
  const auto holders = [](std::string_view name, ObjectKind holder) {
    const auto count = [holder](const Shown& shown) {
      const auto is_of_kind = [&](const Grant& grant) {
        return shown.command.snapshot().get(grant.grantee)->kind() == holder;
      };
      return integer(std::ranges::count_if(shown.object.grants, is_of_kind));
    };
    return ShowColumn{name, count, SqlType::number()};
  };
  const auto held = [](const Shown& shown) {
    return integer(shown.command.snapshot().roles_granted_to(shown.object.id).size());
  };
  const ShowColumn is_inherited{
      "is_inherited", [](const Shown& shown) {
        const plan::Rights& rights = shown.command.rights();
        return yes_or_no(shown.object.id != rights.role() && rights.primary().includes(shown.object.id));
      }};
  if (kind == ObjectKind::DatabaseRole) {
    return {kCreatedOn,
            kName,
            kIsDefault,
            kIsCurrent,
            is_inherited,
            holders("granted_to_roles", ObjectKind::Role),
            holders("granted_to_database_roles", kind),
            {"granted_database_roles", held, SqlType::number()},
            kOwner,
            kComment,
            kOwnerType};
  }
  const auto is_default = [](const Shown& shown) {
    const ObjectPtr user = shown.command.snapshot().get(shown.command.session.principal.person());
    return yes_or_no(user->kind() == ObjectKind::User && user->as<UserDefinition>().default_role == shown.object.name);
  };
  return {kCreatedOn,
          kName,
          {"is_default", is_default},
          kIsCurrent,
          is_inherited,
          holders("assigned_to_users", ObjectKind::User),
          holders("granted_to_roles", kind),
          {"granted_roles", held, SqlType::number()},
          kOwner,
          kComment};
}

}  // namespace

ShowLayout terse_columns(ObjectKind kind) {
  const std::string name = kind_token(kind);
  const std::optional<ObjectKind> parent = plan::parent_kind(kind);
  ShowLayout columns = {
      kCreatedOn, kName,
      fixed("kind", kind == ObjectKind::Task ? Value() : text(kind == ObjectKind::Stream ? "DELTA" : name)),
      parent ? kDatabase : fixed(kDatabase.name, {}), parent == ObjectKind::Schema ? kSchema : fixed(kSchema.name, {})};
  if (kind != ObjectKind::Stream && kind != ObjectKind::Task) return columns;
  const ShowLayout all = columns_of(kind);
  columns.push_back(*std::ranges::find(all, kind == ObjectKind::Task ? "schedule" : "table_name", &ShowColumn::name));
  if (kind == ObjectKind::Stream) columns.back().name = "tableOn";
  return columns;
}

ShowLayout columns_of(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::Database: return database_columns();
    case ObjectKind::Schema: return schema_columns();
    case ObjectKind::Warehouse: return warehouse_columns();
    case ObjectKind::Table: return table_columns();
    case ObjectKind::View: return view_columns();
    case ObjectKind::MaterializedView: return materialized_view_columns();
    case ObjectKind::ExternalTable: return external_table_columns();
    case ObjectKind::FileFormat: return file_format_columns();
    case ObjectKind::Stage: return stage_columns();
    case ObjectKind::Sequence: return sequence_columns();
    case ObjectKind::Function: return function_columns();
    case ObjectKind::Procedure: return procedure_columns();
    case ObjectKind::Role:
    case ObjectKind::DatabaseRole: return role_columns(kind);
    case ObjectKind::IcebergTable: return iceberg_table_columns();
    case ObjectKind::ExternalVolume: return volume_columns();
    case ObjectKind::Stream: return stream_columns();
    case ObjectKind::Task: return task_columns();
    case ObjectKind::Pipe: return pipe_columns();
    case ObjectKind::Recipient: return recipient_columns();
    case ObjectKind::Provider: return provider_columns();
    case ObjectKind::Share:
    case ObjectKind::IcebergMirror:
    case ObjectKind::CatalogIntegration:
    case ObjectKind::DroppedTable:
    case ObjectKind::Integration:
    case ObjectKind::Account:
    case ObjectKind::User: break;
  }
  std::unreachable();
}

ShowLayout relation_columns(bool terse) {
  const ShowColumn kind{"kind",
                        [](const Shown& shown) { return text(is_view(shown.object.kind()) ? "VIEW" : "TABLE"); }};
  if (terse) return {kCreatedOn, kName, kind, kDatabase, kSchema};
  ShowLayout columns = table_columns();
  *std::ranges::find(columns, kind.name, &ShowColumn::name) = kind;
  std::erase_if(columns, [](const ShowColumn& column) {
    return column.name == "change_tracking" || column.name == "is_external" || column.name == kIsIceberg.name;
  });
  for (const std::string_view name : {"is_hybrid", "is_dynamic"}) columns.push_back(fixed(name, text("N")));
  columns.push_back(kIsIceberg);
  return columns;
}

}  // namespace tarn
