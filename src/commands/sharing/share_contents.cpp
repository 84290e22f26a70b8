#include "commands/sharing/share_contents.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "catalog/sharing/provider_client.h"
#include "commands/grants.h"
#include "commands/show.h"

namespace tarn {
namespace {

bool is_open_view(const CatalogObject& object, const CatalogObject& share) {
  return is_view(object.kind()) && !object.as<ViewDefinition>().secure &&
         share.as<ShareDefinition>().secure_objects_only;
}

bool has_usage_on(const CatalogObject& database, ObjectId share) {
  return std::ranges::any_of(database.grants, [&](const Grant& grant) {
    return grant.grantee == share && grant.privilege == Privilege::Usage;
  });
}

bool is_held_by(const plan::Rights& rights, const CatalogObject& object, const CatalogObject& share,
                const CatalogSnapshot& snapshot) {
  // A database role has USAGE on its database too, which must not outlast a REVOKE of the share's own.
  const ObjectPtr database = snapshot.database_of(object.id);
  if (!database || !has_usage_on(*database, share.id)) return false;
  if (object.kind() == ObjectKind::Database || object.kind() == ObjectKind::Schema)
    return rights.has(Privilege::Usage, object);
  // A view may have stopped being secure since it was granted.
  return std::ranges::contains(kRelationKinds, object.kind()) && !object.session && !is_open_view(object, share) &&
         rights.has(Privilege::Select, object);
}

}  // namespace

std::vector<ObjectPtr> contents_of(const CatalogObject& share, const SnapshotPtr& snapshot) {
  const plan::Rights rights = plan::Rights::of_share(share.id, snapshot);
  std::vector<ObjectPtr> contents;
  for (const auto& [id, object] : snapshot->objects()) {
    if (is_held_by(rights, *object, share, *snapshot)) contents.push_back(object);
  }
  std::ranges::sort(contents, {}, [&](const ObjectPtr& object) { return snapshot->full_name(*object).parts; });
  return contents;
}

bool is_in_share(const CatalogObject& object, const CatalogObject& share, const SnapshotPtr& snapshot) {
  return is_held_by(plan::Rights::of_share(share.id, snapshot), object, share, *snapshot);
}

bool is_recipient_of(ObjectId recipient, const CatalogObject& share) {
  return share.kind() == ObjectKind::Share && std::ranges::contains(share.grants, recipient, &Grant::grantee);
}

void require_fit_for_share(const Command& command, const CatalogObject& object, Privilege privilege,
                           const CatalogObject& share, const CatalogSnapshot& snapshot) {
  if (!controls_grants(command.rights(), share, snapshot))
    throw plan::insufficient_privileges(share, snapshot, "its ownership or MANAGE GRANTS");
  const ObjectKind kind = object.kind();
  const bool is_container =
      kind == ObjectKind::Database || kind == ObjectKind::Schema || kind == ObjectKind::DatabaseRole;
  const bool fits = is_container ? privilege == Privilege::Usage || privilege == Privilege::ReferenceUsage
                                 : privilege == Privilege::Select && std::ranges::contains(kRelationKinds, kind);
  if (!fits) {
    throw invalid_grant(
        fmt::format("a share cannot have {} on a {}. It takes USAGE on a database and its schemas, SELECT on tables "
                    "and secure views, and database roles",
                    privilege_name(privilege), ascii_lower(kind_name(kind))));
  }
  if (object.session) throw invalid_grant("a temporary object cannot be shared");
  if (mounted_database_of(object.id, snapshot)) throw invalid_grant("what another share brings cannot be shared on");
  if (is_open_view(object, share))
    throw invalid_grant("a view must be SECURE, unless the share has SECURE_OBJECTS_ONLY = FALSE");
  if (privilege == Privilege::ReferenceUsage) return;

  const ObjectPtr database = snapshot.database_of(object.id);
  for (const ObjectPtr& other : snapshot.children(kAccountId)) {
    if (other->kind() == ObjectKind::Database && other->id != database->id && has_usage_on(*other, share.id))
      throw invalid_grant(
          fmt::format("a share has one database, and that of {} is {}", share.name.sql(), other->name.sql()));
  }
  if (kind != ObjectKind::Database && !has_usage_on(*database, share.id))
    throw invalid_grant(fmt::format("the share needs USAGE on the database {} first", database->name.sql()));
  if (!is_view(kind)) return;
  plan::Environment environment = command.environment;
  environment.relations_read = std::make_shared<std::set<ObjectId>>();
  plan::bind_view(object, environment);
  require_references_of_share(*environment.relations_read, share, environment.snapshot);
}

void require_references_of_share(const std::set<ObjectId>& relations, const CatalogObject& share,
                                 const SnapshotPtr& snapshot) {
  const plan::Rights rights = plan::Rights::of_share(share.id, snapshot);
  for (const ObjectId id : relations) {
    const ObjectPtr database = snapshot->database_of(id);
    if (database && !rights.has(Privilege::Usage, *database) && !rights.has(Privilege::ReferenceUsage, *database))
      throw invalid_grant(fmt::format("the view reads the database {}, on which the share needs REFERENCE_USAGE",
                                      database->name.sql()));
  }
}

}  // namespace tarn
