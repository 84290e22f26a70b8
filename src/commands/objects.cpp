// CREATE, DROP, RENAME and SET, where the kinds of object are alike.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "commands/current_objects.h"
#include "commands/ddl.h"
#include "commands/delta_registration.h"
#include "commands/function_clauses.h"
#include "commands/functions.h"
#include "commands/iceberg/catalog_integrations.h"
#include "commands/iceberg/dropped_tables.h"
#include "commands/iceberg/linked_databases.h"
#include "commands/iceberg/options.h"
#include "commands/iceberg/volumes.h"
#include "commands/integrations.h"
#include "commands/materialized_views.h"
#include "commands/pipelines/pipe_loads.h"
#include "commands/pipelines/stream_commits.h"
#include "commands/pipelines/task_definitions.h"
#include "commands/results.h"
#include "commands/sequences.h"
#include "commands/sharing/mounts.h"
#include "commands/sharing/recipients.h"
#include "commands/table_stage.h"
#include "commands/tables.h"
#include "commands/trino/cluster_options.h"
#include "commands/users.h"
#include "plan/names.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"

namespace tarn {
namespace {

SqlError unknown_option(const Option& option, ObjectKind kind) {
  return errors::unknown_option(option.name, ascii_upper(kind_name(kind))).at(option.span);
}

bool is_retention_option(const Option& option) {
  return option.name == "DATA_RETENTION_TIME_IN_DAYS" || option.name == "MAX_DATA_EXTENSION_TIME_IN_DAYS";
}

void apply(const Command& command, CatalogObject& object, const Options& written, bool creating) {
  Options options = take_comment(object, written);
  // MODIFY is not enough for these, nor is being the user.
  const auto require_ownership = [&] {
    if (!creating) command.rights().require(Privilege::Ownership, object);
  };
  if (object.kind() == ObjectKind::User && options.size() < written.size()) require_ownership();
  const auto managed = std::ranges::find(options, "MANAGED_ACCESS", &Option::name);
  if (object.kind() == ObjectKind::Schema && managed != options.end()) {
    require_ownership();
    object.as<SchemaDefinition>().managed_access = managed->as_bool();
    options.erase(managed);
  }
  const auto set_switch = [&](std::string_view name, auto& member) {
    for (const Option& option : options) {
      if (option.name != name) throw unknown_option(option, object.kind());
      member = option.as_bool();
    }
  };
  std::visit(Overloaded{
      [&](DatabaseDefinition& database) { apply_container_options(database.properties, options, object.kind()); },
      [&](SchemaDefinition& schema) { apply_container_options(schema.properties, options, object.kind()); },
      [&](WarehouseDefinition& warehouse) {
        apply_options(warehouse, apply_cluster_options(command, warehouse, options), creating);
      },
      [&](TableDefinition& table) { apply_options(table, options); },
      [&](SequenceDefinition& sequence) { apply_options(sequence, options, creating); },
      [&](FunctionDefinition& function) {
        if (function.is_procedure && options.size() == 1 && options[0].name == "EXECUTE_AS") {
          function.runs_as_caller = options[0].as_choice({"OWNER", "CALLER"}) == "CALLER";
        } else if (function.remote && !std::ranges::contains(options, "SECURE", &Option::name)) {
          for (const Option& option : options) set_remote_option(command, function, option);
        } else {
          set_switch("SECURE", function.secure);
        }
      },
      [&](UserDefinition&) { apply_user_options(command, object, options, creating); },
      [&]<class Empty>(Empty&)
        requires std::is_empty_v<Empty>
      {
        if (!options.empty()) throw unknown_option(options[0], object.kind());
      },
      [&](ViewDefinition& view) {
        if (view.materialized) options = take_materialized_options(*view.materialized, options);
        set_switch("SECURE", view.secure);
      },
      [&](FileFormatDefinition& format) {
        format.spec = creating ? make_format_spec(options) : alter_format_spec(format.spec, options);
        plan::require_snowflakes_options(format.spec, command.settings());
      },
      [&](StageDefinition&) { apply_options(command, object, options, creating); },
      [&](IntegrationDefinition& integration) { alter_integration(command, integration, options); },
      [&](VolumeDefinition&) { alter_volume(object, options, *command.catalog().snapshot()); },
      [&](CatalogIntegrationDefinition& integration) { alter_catalog_integration(command, integration, options); },
      [](DroppedTableDefinition&) {},
      [](MirrorDefinition&) {},
      [&](ShareDefinition& share) { set_switch("SECURE_OBJECTS_ONLY", share.secure_objects_only); },
      [&](RecipientDefinition& recipient) { apply_options(command, recipient, options); },
      [&](ProviderDefinition& provider) { apply_options(command, provider, options); },
      [&](StreamDefinition&) {
        if (!options.empty()) throw unknown_option(options[0], object.kind());
      },
      [&](TaskDefinition&) { set_task_options(command, object, options); },
      [&](PipeDefinition& pipe) {
        if (options.size() < written.size()) require_ownership();
        set_switch("PIPE_EXECUTION_PAUSED", pipe.is_paused);
      },
      [&](ExternalTableDefinition& table) {
        set_switch("AUTO_REFRESH", table.auto_refresh);
        if (table.auto_refresh == true && command.settings().strict)
          refuse_on_delta(table, "AUTO_REFRESH, under SNOWFLAKE_STRICT,");
        if (table.auto_refresh == true && table.user_specified_partitions) {
          throw errors::unsupported("AUTO_REFRESH with user-specified partitions");
        }
      },
      },
      object.definition);
}

// False if the option is not one that can be unset.
bool unset(const Command& command, CatalogObject& object, const Option& option) {
  if (option.name == "COMMENT") {
    if (object.kind() == ObjectKind::User || object.kind() == ObjectKind::Pipe)
      command.rights().require(Privilege::Ownership, object);
    object.comment.clear();
    return true;
  }
  const auto erase_if = [&](bool known, Properties& properties) {
    properties.erase(option.name);
    return known;
  };
  const bool is_for_containers = is_retention_option(option) || find_inherited_parameter(option.name) != nullptr;
  return std::visit(
      Overloaded{
          [&](DatabaseDefinition& database) { return erase_if(is_for_containers, database.properties); },
          [&](SchemaDefinition& schema) { return erase_if(is_for_containers, schema.properties); },
          [&](WarehouseDefinition& warehouse) {
            return erase_if(is_warehouse_property(option.name), warehouse.properties);
          },
          [&](FunctionDefinition& function) {
            function.secure = false;
            return option.name == "SECURE";
          },
          [&](ViewDefinition& view) {
            if (view.materialized && option.name == "CLUSTER_BY") {
              view.materialized->cluster_by.clear();
              return true;
            }
            view.secure = false;
            return option.name == "SECURE";
          },
          [&](TableDefinition& table) {
            return erase_if(option.name == "CLUSTER_BY" || is_retention_option(option) ||
                                (table.iceberg && unset_iceberg_option(table, option.name)),
                            table.properties);
          },
          [&](UserDefinition&) { return unset_user_option(command, object, option); },
          [&](IntegrationDefinition& integration) { return unset_integration_option(integration, option); },
          [&](TaskDefinition& task) { return unset_task_option(task, option); },
          [&](PipeDefinition& pipe) {
            pipe.is_paused = false;
            return option.name == "PIPE_EXECUTION_PAUSED";
          },
          [](auto&) { return false; },
      },
      object.definition);
}

CatalogObject::Definition empty_definition(const ast::CreateHead& head) {
  switch (head.kind) {
    case ObjectKind::Database: return DatabaseDefinition{head.transient};
    case ObjectKind::Schema: return SchemaDefinition{head.transient};
    case ObjectKind::Warehouse: return WarehouseDefinition();
    case ObjectKind::Sequence: return SequenceDefinition();
    case ObjectKind::FileFormat: return FileFormatDefinition();
    case ObjectKind::User: return UserDefinition();
    case ObjectKind::Role: return RoleDefinition();
    case ObjectKind::DatabaseRole: return DatabaseRoleDefinition();
    case ObjectKind::Share: return ShareDefinition();
    case ObjectKind::Provider: return ProviderDefinition();
    default: throw errors::internal("this kind of object has its own CREATE");
  }
}

void open_database_to(const CatalogObject& role, CatalogTransaction& transaction) {
  CatalogObject database = *transaction.snapshot().get(role.parent);
  database.grants.push_back({Privilege::Usage, role.id, false, role.owner, role.created_nanos});
  transaction.update(std::move(database));
}

Privilege privilege_to_set_options(ObjectKind kind) {
  if (kind == ObjectKind::User) return Privilege::ManageTokens;  // for keys; each property has a check of its own
  if (kind == ObjectKind::Pipe) return Privilege::Operate;
  return std::ranges::contains(privileges_on(kind), Privilege::Modify) ? Privilege::Modify : Privilege::Ownership;
}

RowSourcePtr alter_options(Command& command, const ast::Target& target,
                           const std::function<void(CatalogObject&, CatalogTransaction&)>& change) {
  std::optional<ObjectId> pipe;
  const auto change_and_check = [&](CatalogObject& object, CatalogTransaction& transaction) {
    change(object, transaction);
    if (object.kind() == ObjectKind::Task) check_task_change(command, object, transaction.snapshot());
    if (object.kind() == ObjectKind::Pipe) pipe = object.id;
  };
  RowSourcePtr result = alter(command, target, change_and_check, privilege_to_set_options(target.kind));
  if (pipe) wake_pipe(command, *pipe);
  return result;
}

RowSourcePtr drop_target(Command& command, const ast::Drop& statement) {
  CatalogTransaction transaction(command.catalog());
  const CatalogSnapshot& snapshot = transaction.snapshot();
  const ObjectPtr object = find_target(command, statement.target, snapshot);
  const std::string& name = statement.target.name.last().text();
  if (!object) return status(fmt::format("Drop statement executed successfully ({} already dropped).", name));
  // RESTRICT only concerns foreign keys, which nothing here keeps.
  drop(command, *object, transaction);
  transaction.commit();
  if (object->id == command.session.location.schema)
    make_current(command.session, *snapshot.get(object->parent), snapshot);
  return status(fmt::format("{} successfully dropped.", name));
}

}  // namespace

void apply_container_options(Properties& properties, const Options& options, ObjectKind kind) {
  for (const Option& option : options) {
    const bool is_inherited = find_inherited_parameter(option.name) != nullptr;
    if (!is_inherited && !is_retention_option(option)) throw unknown_option(option, kind);
    properties[option.name] =
        is_inherited ? read_inherited_parameter(option) : std::to_string(option.as_integer(0, 90));
  }
}

RowSourcePtr run(Command& command, const ast::CreateObject& statement) {
  if (statement.head.kind == ObjectKind::ExternalVolume) return create_volume(command, statement);
  if (statement.head.kind == ObjectKind::CatalogIntegration) return create_catalog_integration(command, statement);
  if (RowSourcePtr result = create_linked_database(command, statement)) return result;
  if (RowSourcePtr result = create_linked_schema(command, statement)) return result;
  if (statement.head.kind == ObjectKind::Recipient) return create_recipient(command, statement);
  if (statement.head.kind == ObjectKind::Stage) return create_stage(command, statement);
  if (statement.head.kind == ObjectKind::Integration) return create_integration(command, statement);
  CatalogObject draft = draft_of(command, statement.head, empty_definition(statement.head));
  apply(command, draft, statement.options, true);
  std::optional<ObjectId> created;
  RowSourcePtr result =
      create(command, statement.head, draft, [&](CatalogTransaction& transaction, const CatalogObject& object) {
        created = object.id;
        if (object.kind() == ObjectKind::User) require_own_login_name(transaction.snapshot(), object);
        if (object.kind() == ObjectKind::DatabaseRole) open_database_to(object, transaction);
        if (object.kind() != ObjectKind::Database) return;
        transaction.create({.parent = object.id,
                            .name = kPublicSchemaName,
                            .definition = SchemaDefinition{statement.head.transient},
                            .owner = object.owner});
      });
  const SnapshotPtr snapshot = command.catalog().snapshot();
  if (const ObjectPtr object = created ? snapshot->get(*created) : nullptr)
    make_current(command.session, *object, *snapshot);
  return result;
}

RowSourcePtr run(Command& command, const ast::Drop& statement) {
  const std::unique_ptr<RemoteChange> remote = drop_remotely(command, statement);
  RowSourcePtr result = drop_target(command, statement);
  purge_after_drop(command, statement.target.kind);
  trim_change_logs(command.catalog());
  return result;
}

RowSourcePtr run(Command& command, const ast::Rename& statement) {
  if (RowSourcePtr result = rename_linked(command, statement)) return result;
  return alter(command, statement.target, [&](CatalogObject& object, CatalogTransaction& transaction) {
    command.rights().require(Privilege::Ownership, object);
    const ObjectId parent =
        plan::Names(command.environment, transaction.snapshot()).parent_of(object.kind(), statement.new_name);
    if (std::exchange(object.parent, parent) != parent) {
      if (object.kind() == ObjectKind::DatabaseRole)
        throw errors::unsupported("moving a database role to another database");
      if (object.kind() == ObjectKind::Task || object.kind() == ObjectKind::Pipe)
        throw errors::unsupported("moving a task or a pipe to another schema");
      require_right_to_create(command, object, transaction.snapshot());
    }
    object.name = statement.new_name.last();
    if (is_routine(object.kind())) check_function_name(command, object, transaction.snapshot());
  });
}

RowSourcePtr run(Command& command, const ast::SetOptions& statement) {
  commit_comment(command, statement.target, statement.options, false);
  return alter_options(command, statement.target, [&](CatalogObject& object, CatalogTransaction& transaction) {
    const CatalogObject before = object;
    apply(command, object, statement.options, false);
    forget_stale_directory(transaction, before, object);
    if (holds_rows(object.kind())) set_table_stage(command, transaction, object, object.id, statement.options);
  });
}

RowSourcePtr run(Command& command, const ast::UnsetOptions& statement) {
  commit_comment(command, statement.target, statement.options, true);
  return alter_options(command, statement.target, [&](CatalogObject& object, CatalogTransaction&) {
    for (const Option& option : statement.options) {
      if (!unset(command, object, option)) throw unknown_option(option, object.kind());
    }
  });
}

}  // namespace tarn
