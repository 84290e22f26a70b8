#include "plan/rights.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "catalog/sharing/provider_client.h"

namespace tarn::plan {
namespace {

void collect_roles(ObjectId grantee, const CatalogSnapshot& snapshot, std::set<ObjectId>& found) {
  std::vector<ObjectId> waiting = {grantee};
  while (!waiting.empty()) {
    const ObjectId next = waiting.back();
    waiting.pop_back();
    if (found.insert(next).second) std::ranges::copy(snapshot.roles_granted_to(next), std::back_inserter(waiting));
  }
}

std::set<ObjectId> roles_of(ObjectId grantee, const CatalogSnapshot& snapshot) {
  std::set<ObjectId> roles;
  collect_roles(grantee, snapshot, roles);
  collect_roles(kPublicRoleId, snapshot, roles);
  return roles;
}

}  // namespace

Rights::Rights(ObjectId role, SnapshotPtr snapshot)
    : snapshot_(std::move(snapshot)), role_(role), grantees_(roles_of(role, *snapshot_)) {}

Rights Rights::of_role(ObjectId role, SnapshotPtr snapshot) { return {role, std::move(snapshot)}; }

Rights Rights::of_share(ObjectId share, SnapshotPtr snapshot) {
  Rights rights(share, std::move(snapshot));
  rights.grantees_.clear();
  collect_roles(share, *rights.snapshot_, rights.grantees_);
  return rights;
}

Rights Rights::of(const Principal& principal, SnapshotPtr snapshot) {
  if (principal.caller) return of_role(principal.role, std::move(snapshot));
  std::set<ObjectId> held = roles_of(principal.user, *snapshot);
  Rights rights(held.contains(principal.role) ? principal.role : kPublicRoleId, std::move(snapshot));
  rights.user_ = principal.user;
  if (!principal.secondary_roles) {
    rights.grantees_ = std::move(held);
    return rights;
  }
  for (const ObjectId role : *principal.secondary_roles) {
    if (held.contains(role)) collect_roles(role, *rights.snapshot_, rights.grantees_);
  }
  return rights;
}

bool Rights::can_reach_parent(const CatalogObject& object) const {
  if (object.parent == kAccountId) return true;
  const ObjectPtr parent = snapshot_->get(object.parent);
  return parent && can_reach(*parent);
}

// What a share brings has no owner, and whoever may use its database may read it.
bool Rights::imports(const CatalogObject& object) const {
  const ObjectPtr database =
      object.owner && object.parent != kAccountId ? nullptr : mounted_database_of(object.id, *snapshot_);
  return database && has(Privilege::ImportedPrivileges, *database);
}

bool Rights::owns(const CatalogObject& object) const {
  return object.owner && includes(*object.owner) && can_reach_parent(object);
}

bool Rights::has(Privilege privilege, const CatalogObject& object) const {
  const auto gives_it = [&](const Grant& grant) { return grant.privilege == privilege && includes(grant.grantee); };
  return owns(object) || (std::ranges::any_of(object.grants, gives_it) && can_reach_parent(object)) ||
         ((privilege == Privilege::Select || privilege == Privilege::Usage) && imports(object));
}

bool Rights::has_on_account(Privilege privilege) const { return has(privilege, *snapshot_->get(kAccountObjectId)); }

bool Rights::can_reach(const CatalogObject& object) const {
  const auto is_ours = [&](const Grant& grant) { return includes(grant.grantee); };
  const bool is_held = (object.owner && includes(*object.owner)) || std::ranges::any_of(object.grants, is_ours);
  return is_held ? can_reach_parent(object) : imports(object);
}

bool Rights::can_see(const CatalogObject& object) const {
  const ObjectKind kind = object.kind();
  if (kind == ObjectKind::Role || kind == ObjectKind::Account || object.id == user_) return true;
  if (kind == ObjectKind::DatabaseRole && can_reach_parent(object)) return true;
  return can_reach(object) || has_on_account(Privilege::ManageGrants);
}

void Rights::require(std::initializer_list<Privilege> any_of, const CatalogObject& object) const {
  std::vector<std::string> names;
  for (const Privilege privilege : any_of) {
    if (has(privilege, object)) return;
    names.emplace_back(privilege_name(privilege));
  }
  require_reach_of_parent(object);
  throw insufficient_privileges(object, *snapshot_, join(names, " or ") + " on it");
}

void Rights::require_reach(const CatalogObject& object) const {
  if (can_reach(object)) return;
  require_reach_of_parent(object);
  throw insufficient_privileges(object, *snapshot_, "a privilege on it, such as USAGE");
}

void Rights::require_reach_of_parent(const CatalogObject& object) const {
  if (const ObjectPtr parent = snapshot_->get(object.parent)) require_reach(*parent);
}

bool is_granted_role(ObjectId grantee, ObjectId role, const CatalogSnapshot& snapshot) {
  return roles_of(grantee, snapshot).contains(role);
}

ObjectId own_user(const Principal& principal, std::string_view what) {
  if (principal.is_system) throw SqlError(errors::kNotAllowed, fmt::format("{} is out of reach in a task.", what));
  if (!principal.caller) return principal.user;
  throw SqlError(errors::kNotAllowed, fmt::format("{} is out of reach in a procedure with its owner's rights.", what));
}

SqlError insufficient_privileges(const CatalogObject& object, const CatalogSnapshot& snapshot, std::string_view need) {
  return {errors::kNotAllowed,
          fmt::format("Insufficient privileges to operate on {} '{}'. This needs {}.",
                      ascii_lower(kind_name(object.kind())), snapshot.full_name(object).sql(), need)};
}

}  // namespace tarn::plan
