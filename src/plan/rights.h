// What a user's roles, or the owner of a view, may do. Immutable. No role bypasses these checks.
#pragma once

#include "catalog/snapshot.h"

namespace tarn::plan {

// Who a session is.
struct Principal {
  ObjectId user = kAdminUserId;
  ObjectId role = kPublicRoleId;
  std::optional<std::vector<ObjectId>> secondary_roles;  // empty: all that the user has, and the user's own grants
  // Set within a procedure that has its owner's rights. `user` is then no object but minus that role's id, so that the
  // procedure gets nothing of what is the caller's own: user stage, password, tokens, results, history.
  std::optional<ObjectId> caller;
  bool is_system = false;  // no person is behind it, and a role stands for the user

  Principal as_owner(ObjectId owner) const { return {-owner, owner, std::vector<ObjectId>(), person(), is_system}; }
  ObjectId person() const { return caller.value_or(user); }
  bool operator==(const Principal&) const = default;
};

class Rights {
 public:
  // Roles that the user no longer has count for nothing.
  static Rights of(const Principal& principal, SnapshotPtr snapshot);
  static Rights of_role(ObjectId role, SnapshotPtr snapshot);

  // What a share holds. Unlike a role, it does not have PUBLIC.
  static Rights of_share(ObjectId share, SnapshotPtr snapshot);

  // The primary role and what it inherits, which is all that CREATE counts.
  Rights primary() const { return of_role(role_, snapshot_); }
  ObjectId role() const { return role_; }
  bool includes(ObjectId role) const { return grantees_.contains(role); }

  bool owns(const CatalogObject& object) const;
  // An owner has every privilege. The object's database and schema must be within reach too.
  bool has(Privilege privilege, const CatalogObject& object) const;
  bool has_on_account(Privilege privilege) const;
  // Whether it has any privilege on the object, and on its database and schema.
  bool can_reach(const CatalogObject& object) const;
  // Whether the object shows that it exists. MANAGE GRANTS sees everything, and everyone sees roles.
  bool can_see(const CatalogObject& object) const;
  // Throws SqlError unless it has one of them.
  void require(std::initializer_list<Privilege> any_of, const CatalogObject& object) const;
  void require(Privilege privilege, const CatalogObject& object) const { require({privilege}, object); }
  void require_reach(const CatalogObject& object) const;

 private:
  Rights(ObjectId role, SnapshotPtr snapshot);
  void require_reach_of_parent(const CatalogObject& object) const;
  bool can_reach_parent(const CatalogObject& object) const;
  bool imports(const CatalogObject& object) const;

  SnapshotPtr snapshot_;
  ObjectId role_;
  std::optional<ObjectId> user_;
  std::set<ObjectId> grantees_;
};

using RightsPtr = std::shared_ptr<const Rights>;

// Directly or through other roles. Everyone has PUBLIC.
bool is_granted_role(ObjectId grantee, ObjectId role, const CatalogSnapshot& snapshot);

// Throws SqlError within a procedure that has its owner's rights. `what` as in "The user's stage".
ObjectId own_user(const Principal& principal, std::string_view what);

// `need` as in "SELECT on it".
SqlError insufficient_privileges(const CatalogObject& object, const CatalogSnapshot& snapshot, std::string_view need);

}  // namespace tarn::plan
