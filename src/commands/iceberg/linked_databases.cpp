#include "commands/iceberg/linked_databases.h"

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "catalog/sharing/provider_client.h"
#include "commands/current_objects.h"
#include "commands/ddl.h"
#include "commands/iceberg/discovery.h"
#include "commands/iceberg/fields.h"
#include "commands/iceberg/managed_tables.h"
#include "commands/iceberg/options.h"
#include "commands/iceberg/volumes.h"
#include "commands/results.h"
#include "iceberg/new_files.h"
#include "iceberg/updates.h"
#include "plan/iceberg_access.h"
#include "plan/names.h"

namespace tarn {
namespace {

std::vector<std::string>* namespace_list(CatalogLink& link, const Option& option) {
  if (option.name == "ALLOWED_NAMESPACES") return &link.allowed_namespaces;
  return option.name == "BLOCKED_NAMESPACES" ? &link.blocked_namespaces : nullptr;
}

void set_link_option(const Command& command, CatalogLink& link, const Option& option) {
  if (std::vector<std::string>* list = namespace_list(link, option)) {
    *list = option.as_strings();
  } else if (option.name == "SYNC_INTERVAL_SECONDS") {
    link.sync_seconds = read_interval(command, option);
  } else if (option.name == "ALLOWED_WRITE_OPERATIONS") {
    link.allows_writes = option.as_choice({"ALL", "NONE"}) == "ALL";
  } else {
    throw errors::unknown_option(option.name, "LINKED_CATALOG").at(option.span);
  }
}

std::string read_flatten_delimiter(Options& options) {
  const std::optional<Option> mode = take_option(options, "NAMESPACE_MODE");
  const bool flattens =
      mode && mode->as_choice({"IGNORE_NESTED_NAMESPACE", "FLATTEN_NESTED_NAMESPACE"}).starts_with("FLATTEN");
  if (!flattens) return "";
  const Option delimiter = take_required_option(options, "NAMESPACE_FLATTEN_DELIMITER");
  const auto is_mark = [](char c) { return c > ' ' && std::isalpha(c) == 0; };
  if (delimiter.as_string().empty() || !std::ranges::all_of(delimiter.as_string(), is_mark))
    throw delimiter.invalid("punctuation or digits, with no letter or blank");
  return delimiter.as_string();
}

CatalogLink read_link(const Command& command, const CatalogObject& draft, Options& options) {
  Options members = take_option(options, "LINKED_CATALOG")->as_group();
  const Option named = take_required_option(members, "CATALOG");
  const ObjectPtr object = usable_object(command, ObjectKind::CatalogIntegration, plan::name_in(named));
  const auto& integration = object->as<CatalogIntegrationDefinition>();
  if (!integration.is_rest()) throw named.invalid("the integration of a REST catalog");
  CatalogLink link{object->id};
  link.flatten_delimiter = read_flatten_delimiter(members);
  for (const Option& option : members) set_link_option(command, link, option);
  if (const std::optional<Option> rule = take_option(options, "CATALOG_CASE_SENSITIVITY"))
    link.is_case_sensitive = rule->as_choice({"CASE_INSENSITIVE", "CASE_SENSITIVE"}) == "CASE_SENSITIVE";
  link.volume = take_volume_for(integration, command, draft, options);
  return link;
}

// Null unless the target is a schema or a table in one.
ObjectPtr linked_database_around(const Command& command, const ast::Target& target) {
  if (target.kind != ObjectKind::Schema && !holds_rows(target.kind)) return nullptr;
  const ObjectPtr object = find_target(command, target, command.snapshot());
  return object ? linked_database_of(object->parent, command.snapshot()) : nullptr;
}

void change_list(CatalogLink& link, const Option& option, ast::ChangeCatalogLink::Action action) {
  using Action = ast::ChangeCatalogLink::Action;
  std::vector<std::string>* list = namespace_list(link, option);
  if (list == nullptr) throw errors::unknown_option(option.name, "LINKED_CATALOG").at(option.span);
  if (action == Action::Unset) return list->clear();
  for (const std::string& name : option.as_strings()) {
    std::erase(*list, name);
    if (action == Action::Add) list->push_back(name);
  }
}

}  // namespace

RemoteChange::RemoteChange(Command& command, const CatalogObject& database)
    : command_(command), turn_(command.session.lake.registry_turns(), database.id, command.session.activity) {
  require_remote_writes(database);
  plan::require_link_rights(database, command.environment.snapshot);
  catalog_ =
      command.catalog().iceberg().client(database.as<DatabaseDefinition>().link->integration, command.snapshot());
  command.environment.snapshot = command.catalog().snapshot();
}

void RemoteChange::drop(const CatalogObject& object, bool purge) const {
  command_.rights().require(Privilege::Ownership, object);
  const Activity& activity = command_.session.activity;
  if (object.kind() == ObjectKind::Schema) {
    // Not every catalog refuses this, and its tables' owners have no say.
    const iceberg::Namespace& space = object.as<SchemaDefinition>().remote_namespace;
    if (!catalog_->list_tables(space, activity).empty())
      throw SqlError(iceberg::kBadChange,
                     fmt::format("Schema {} is not empty in its catalog. Drop its tables first.", object.name.sql()));
    return catalog_->drop_namespace(space, activity);
  }
  purge |= inherited_value(object, "PURGE_ON_DROP_TABLE", command_.snapshot()) == "true";
  catalog_->drop_table(remote_name_of(*object.iceberg()), purge, activity);
}

RowSourcePtr create_linked_database(Command& command, const ast::CreateObject& statement) {
  if (statement.head.kind != ObjectKind::Database ||
      !std::ranges::contains(statement.options, "LINKED_CATALOG", &Option::name))
    return nullptr;
  if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter)
    throw errors::unsupported("CREATE OR ALTER of a linked database");
  CatalogObject draft = draft_of(command, statement.head, DatabaseDefinition{statement.head.transient});
  Options options = take_comment(draft, statement.options);
  const CatalogLink link = read_link(command, draft, options);
  draft.as<DatabaseDefinition>().link = link;
  apply_container_options(draft.as<DatabaseDefinition>().properties, options, ObjectKind::Database);
  std::optional<CatalogObject> created;
  RowSourcePtr result =
      create(command, statement.head, draft, [&](CatalogTransaction& transaction, const CatalogObject& database) {
        if (!transaction.snapshot().get(link.integration))
          throw errors::does_not_exist("The catalog integration of", database.name.sql());
        activate_volume(transaction, command.snapshot(), link.volume);
        created = database;
      });
  if (!created) return result;
  discover(command, created->id);
  if (const std::optional<SqlError> error = command.catalog().iceberg().statuses().of(created->id).error)
    command.warnings.emplace_back(error->what());
  make_current(command.session, *created, *command.catalog().snapshot());
  return result;
}

RowSourcePtr create_linked_schema(Command& command, const ast::CreateObject& statement) {
  if (statement.head.kind != ObjectKind::Schema) return nullptr;
  CatalogObject draft = draft_of(command, statement.head, SchemaDefinition{statement.head.transient});
  const ObjectPtr database = linked_database_of(draft.parent, command.snapshot());
  if (!database) return nullptr;
  if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter)
    throw errors::unsupported("CREATE OR ALTER in a linked database");
  const CatalogLink& link = *database->as<DatabaseDefinition>().link;
  const RemoteChange change(command, *database);
  const ObjectPtr holder = plan::Names(command.environment).find(ObjectKind::Schema, statement.head.name);
  draft.name = holder                   ? holder->name
               : link.is_case_sensitive ? draft.name
                                        : Identifier::quoted(lowered_name(draft.name));
  if (RowSourcePtr skipped = skip_creation(command.snapshot(), statement.head, draft)) return skipped;
  auto& schema = draft.as<SchemaDefinition>();
  apply_container_options(schema.properties, take_comment(draft, statement.options), ObjectKind::Schema);
  if (link.flatten_delimiter.empty()) {
    schema.remote_namespace = {draft.name.text()};
  } else {
    for (const auto level : std::views::split(draft.name.text(), link.flatten_delimiter))
      schema.remote_namespace.emplace_back(level.begin(), level.end());
  }
  if (!is_in_scope(link, schema.remote_namespace)) {
    throw SqlError(iceberg::kBadChange,
                   fmt::format("The namespace {} is in the database's BLOCKED_NAMESPACES, or not in its "
                               "ALLOWED_NAMESPACES.",
                               draft.name.sql()));
  }
  if (const ObjectPtr replaced = command.snapshot().find(draft.parent, ObjectKind::Schema, draft.name, std::nullopt))
    change.drop(*replaced, false);
  change.catalog().create_namespace(schema.remote_namespace, command.session.activity);
  return create(command, statement.head, draft, [&](CatalogTransaction& transaction, const CatalogObject& created) {
    make_current(command.session, created, transaction.snapshot());
  });
}

RowSourcePtr rename_linked(Command& command, const ast::Rename& statement) {
  const ObjectPtr database = linked_database_around(command, statement.target);
  if (!database) return nullptr;
  if (statement.target.kind == ObjectKind::Schema) throw errors::unsupported("renaming a schema of a linked database");
  const RemoteChange change(command, *database);
  const ObjectPtr table = find_target(command, statement.target, command.snapshot());
  if (!table) return executed();
  command.rights().require(Privilege::Ownership, *table);
  CatalogObject moved = *table;
  moved.parent = plan::Names(command.environment).parent_of(ObjectKind::Table, statement.new_name);
  const ObjectPtr schema = command.snapshot().get(moved.parent);
  if (schema->parent != database->id) throw errors::unsupported("moving a table out of its linked database");
  if (moved.parent != table->parent) require_right_to_create(command, moved, command.snapshot());
  const Identifier& name = statement.new_name.last();
  const iceberg::TableName to{schema->as<SchemaDefinition>().remote_namespace,
                              lowers_names(moved, command.snapshot()) ? lowered_name(name) : name.text()};
  if (command.snapshot().find(moved.parent, ObjectKind::Table, Identifier::quoted(to.name), std::nullopt))
    throw errors::already_exists(statement.new_name.sql());
  const RegistryTurns::Turn no_commits(command.session.lake.registry_turns(), table->id, command.session.activity);
  change.catalog().rename_table(remote_name_of(*table->iceberg()), to, command.session.activity);
  return alter(command, statement.target, [&](CatalogObject& object, CatalogTransaction&) {
    object.parent = moved.parent;
    object.name = Identifier::quoted(to.name);
    object.as<TableDefinition>().iceberg->remote_namespace = to.space;
    object.as<TableDefinition>().iceberg->remote_name = to.name;
  });
}

std::unique_ptr<RemoteChange> drop_remotely(Command& command, const ast::Drop& statement) {
  const ObjectPtr database = linked_database_around(command, statement.target);
  if (!database && statement.purge && find_target(command, statement.target, command.snapshot()))
    throw errors::unsupported("DROP ... PURGE outside a catalog-linked database");
  if (!database) return nullptr;
  auto change = std::make_unique<RemoteChange>(command, *database);
  if (const ObjectPtr object = find_target(command, statement.target, command.snapshot()))
    change->drop(*object, statement.purge);
  return change;
}

void commit_comment(Command& command, const ast::Target& target, const Options& options, bool unsets) {
  const auto comment = std::ranges::find(options, "COMMENT", &Option::name);
  if (comment == options.end() || !holds_rows(target.kind)) return;
  const ObjectPtr table = find_target(command, target, command.snapshot());
  const IcebergLink* link = table ? table->iceberg() : nullptr;
  if (link == nullptr || (link->source != IcebergLink::Source::Managed && !linked_database_around(command, target)))
    return;
  command.rights().require(Privilege::Ownership, *table);
  require_writable(*table, command.environment.snapshot);
  commit_to_table(command.session, table->id, [&](const OpenedTable&, iceberg::NewFiles&) {
    iceberg::Commit commit;
    if (unsets) commit.update("remove-properties", {{"removals", iceberg::Json::array({"comment"})}});
    if (!unsets) commit.update("set-properties", {{"updates", {{"comment", comment->as_string()}}}});
    return commit;
  });
}

void require_fit_for_parent(const CatalogObject& object, const CatalogSnapshot& snapshot) {
  if (const ObjectPtr mounted = mounted_database_of(object.parent, snapshot))
    throw SqlError({3540, "42501"},
                   fmt::format("Database {} is read-only: it was made from a share.", mounted->name.sql()));
  const ObjectKind kind = object.kind();
  const ObjectPtr database = linked_database_of(object.parent, snapshot);
  const bool is_new = object.id == 0;
  if (!database ||
      (is_new && (kind == ObjectKind::Schema || kind == ObjectKind::IcebergTable || kind == ObjectKind::DatabaseRole)))
    return;
  throw SqlError(
      errors::kUnsupported,
      fmt::format("{} '{}' cannot be put in {}. In a catalog-linked database, only schemas, Iceberg tables and "
                  "database roles can be created.",
                  kind_name(kind), object.name.sql(), database->name.sql()));
}

RowSourcePtr run(Command& command, const ast::ChangeCatalogLink& statement) {
  using Action = ast::ChangeCatalogLink::Action;
  std::optional<ObjectId> changed;
  RowSourcePtr result = alter(command, statement.target, [&](CatalogObject& object, CatalogTransaction&) {
    std::optional<CatalogLink>& link = object.as<DatabaseDefinition>().link;
    if (!link)
      throw SqlError(iceberg::kBadChange, fmt::format("Database {} is not linked to a catalog.", object.name.sql()));
    if (statement.action <= Action::Resume) link->is_suspended = statement.action == Action::Suspend;
    for (const Option& option : statement.options)
      statement.action == Action::Set ? set_link_option(command, *link, option)
                                      : change_list(*link, option, statement.action);
    changed = object.id;
  });
  if (changed) discover_unless_suspended(command, *changed);
  return result;
}

}  // namespace tarn
