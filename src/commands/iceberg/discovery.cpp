#include "commands/iceberg/discovery.h"

#include <algorithm>

#include "base/calendar.h"
#include "base/text.h"
#include "catalog/sharing/provider_client.h"
#include "commands/iceberg/commits.h"
#include "commands/new_grants.h"
#include "commands/registry_turns.h"
#include "commands/sharing/mounts.h"
#include "iceberg/errors.h"
#include "plan/iceberg_access.h"

namespace tarn {
namespace {

constexpr std::size_t kDeepestNamespace = 32;

// Whether `inner` is `outer`, or lies within it. Both have dots between their levels.
bool covers(const CatalogLink& link, const std::string& outer, const std::string& inner) {
  const auto folded = [&](const std::string& name) {
    return (link.is_case_sensitive ? name : ascii_lower(name)) + ".";
  };
  return folded(inner).starts_with(folded(outer));
}

class Discovery {
 public:
  Discovery(Command& command, const CatalogObject& database, std::optional<ObjectId> suspect, SyncStatus& status)
      : catalog_(command.catalog()),
        activity_(command.session.activity),
        database_(database),
        link_(*database.as<DatabaseDefinition>().link),
        suspect_(suspect),
        status_(status),
        client_(catalog_.iceberg().client(link_.integration, *catalog_.snapshot())) {}

  void run() {
    std::map<Identifier, iceberg::Namespace> spaces;
    list_within({}, spaces);
    for (const ObjectPtr& schema : catalog_.snapshot()->children(database_.id)) {
      if (schema->kind() == ObjectKind::Schema && !spaces.contains(schema->name)) drop(schema->id);
    }
    for (const auto& [name, space] : spaces)
      noting(name.text(), "NAMESPACE", "DISCOVERY", [&] { follow_tables(*schema_for(name, space)); });
  }

 private:
  void noting(const std::string& entity, std::string_view domain, std::string_view operation,
              const std::function<void()>& step) {
    try {
      step();
    } catch (const SqlError& error) {
      if (error.kind() == errors::kCancelled) throw;
      status_.failures.push_back({entity, domain, operation, error});
    }
  }

  void list_within(const iceberg::Namespace& parent, std::map<Identifier, iceberg::Namespace>& spaces) {
    const std::string& delimiter = link_.flatten_delimiter;
    for (const iceberg::Namespace& space : client_->list_namespaces(parent, activity_)) {
      if (delimiter.empty() ? space.size() > 1 : space.size() > kDeepestNamespace) continue;
      const std::string dotted = join(space, ".");
      if (!delimiter.empty() && space.back().contains(delimiter)) {
        status_.failures.push_back(
            {dotted,
             "NAMESPACE",
             "CREATE",
             {iceberg::kCatalogFailure, "It was skipped: its name holds the NAMESPACE_FLATTEN_DELIMITER."}});
        continue;
      }
      const bool is_wanted = is_in_scope(link_, space);
      if (is_wanted) spaces[Identifier::quoted(join(space, delimiter))] = space;
      const auto lies_within = [&](const std::string& allowed) { return covers(link_, dotted, allowed); };
      if (!delimiter.empty() && (is_wanted || std::ranges::any_of(link_.allowed_namespaces, lies_within)))
        list_within(space, spaces);
    }
  }

  ObjectPtr create(CatalogObject object) {
    CatalogTransaction transaction(catalog_);
    const ObjectPtr database = transaction.snapshot().get(database_.id);
    if (!database || !transaction.snapshot().get(object.parent))
      throw errors::does_not_exist("Database", database_.name.sql());
    object.owner = database->owner;
    apply_future_grants(object, transaction.snapshot());
    ObjectPtr created = transaction.create(std::move(object));
    transaction.commit();
    return created;
  }

  void drop(ObjectId id) {
    CatalogTransaction transaction(catalog_);
    transaction.drop(id);
    transaction.commit();
  }

  ObjectPtr schema_for(const Identifier& name, const iceberg::Namespace& space) {
    if (ObjectPtr known = catalog_.snapshot()->find(database_.id, ObjectKind::Schema, name, std::nullopt)) return known;
    return create({.parent = database_.id, .name = name, .definition = SchemaDefinition{.remote_namespace = space}});
  }

  void follow_tables(const CatalogObject& schema) {
    const iceberg::Namespace& space = schema.as<SchemaDefinition>().remote_namespace;
    const std::vector<std::string> listed = client_->list_tables(space, activity_);
    std::set<std::string> names(listed.begin(), listed.end());
    for (const ObjectPtr& table : catalog_.snapshot()->children(schema.id)) {
      if (!names.contains(table->name.text()) || is_replaced(*table)) {
        drop(table->id);
      } else {
        names.erase(table->name.text());
      }
    }
    for (const std::string& name : names)
      noting(iceberg::TableName{space, name}.text(), "TABLE", "CREATE", [&] { add_table(schema, name); });
  }

  bool is_replaced(const CatalogObject& table) {
    if (table.id != suspect_) return false;
    const std::optional<iceberg::LoadedTable> loaded = client_->load_table(remote_name_of(*table.iceberg()), activity_);
    return loaded && loaded->metadata->uuid != table.iceberg()->uuid;
  }

  void add_table(const CatalogObject& schema, const std::string& name) {
    CatalogObject table{
        .parent = schema.id, .name = Identifier::quoted(name), .definition = linked_table(link_, schema, name)};
    const std::optional<iceberg::LoadedTable> loaded = client_->load_table(remote_name_of(*table.iceberg()), activity_);
    if (!loaded) return;
    const SnapshotPtr snapshot = catalog_.snapshot();
    point_at(table, catalog_.iceberg().with_answer(*table.iceberg(), *loaded, *snapshot, activity_), *snapshot);
    create(std::move(table));
  }

  Catalog& catalog_;
  const Activity& activity_;
  const CatalogObject& database_;
  const CatalogLink& link_;
  std::optional<ObjectId> suspect_;
  SyncStatus& status_;
  std::shared_ptr<iceberg::RestCatalog> client_;
};

}  // namespace

bool is_in_scope(const CatalogLink& link, const std::vector<std::string>& remote_namespace) {
  const auto is_covered_by = [&, dotted = join(remote_namespace, ".")](const std::vector<std::string>& list) {
    return std::ranges::any_of(list, [&](const std::string& outer) { return covers(link, outer, dotted); });
  };
  return !is_covered_by(link.blocked_namespaces) &&
         (link.allowed_namespaces.empty() || is_covered_by(link.allowed_namespaces));
}

TableDefinition linked_table(const CatalogLink& link, const CatalogObject& schema, const std::string& remote_name) {
  return {.iceberg =
              IcebergLink{.source = IcebergLink::Source::Rest,
                          .volume = link.volume,
                          .integration = link.integration,
                          .remote_namespace = schema.as<SchemaDefinition>().remote_namespace,
                          .remote_name = remote_name,
                          .auto_refresh = true,
                          .names = link.is_case_sensitive ? IcebergLink::Names::Exact : IcebergLink::Names::AsStored}};
}

void discover(Command& command, ObjectId id, std::optional<ObjectId> suspect) {
  const RegistryTurns::Turn turn(command.session.lake.registry_turns(), id, command.session.activity);
  const SnapshotPtr snapshot = command.catalog().snapshot();
  const ObjectPtr database = snapshot->get(id);
  if (!database) return;
  SyncStatus status{current_nanos()};
  try {
    plan::require_link_rights(*database, snapshot);
    Discovery(command, *database, suspect, status).run();
  } catch (const SqlError& error) {
    if (error.kind() == errors::kCancelled) throw;
    status.error = error;
    status.failures.push_back({database->name.text(), "NAMESPACE", "CATALOG_CONNECTION", error});
  }
  command.catalog().iceberg().statuses().set(id, std::move(status));
}

void discover_unless_suspended(Command& command, ObjectId id) {
  const ObjectPtr database = command.catalog().snapshot()->get(id);
  const std::optional<CatalogLink> link = database ? database->as<DatabaseDefinition>().link : std::nullopt;
  if (link && !link->is_suspended) discover(command, id);
}

bool discover_missing(Command& command) {
  const std::set<ObjectId> databases = std::exchange(*command.environment.missed_in, {});
  for (const ObjectId id : databases) {
    mounted_database_of(id, command.snapshot()) ? follow_share(command, id) : discover_unless_suspended(command, id);
  }
  return !databases.empty() && command.catalog().snapshot() != command.environment.snapshot;
}

}  // namespace tarn
