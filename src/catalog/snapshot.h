// The definitions as of one commit. Immutable once published, so threads may share it.
#pragma once

#include <map>
#include <set>

#include "catalog/objects.h"

namespace tarn {

// Which list of files a directory table or external table has.
struct RegistryVersion {
  std::int64_t number = 0;  // 0 before the first refresh
  std::int64_t refreshed_nanos = 0;
  std::int64_t last_addition = 0;  // the last version that added a file, or a later one
  std::int64_t last_change = 0;    // likewise, that added or removed one
};

class CatalogSnapshot {
 public:
  // Null if there is none. The session's temporary objects hide permanent ones.
  ObjectPtr find(ObjectId parent, ObjectKind kind, const Identifier& name, std::optional<SessionId> session,
                 const std::string& signature = "") const;
  ObjectPtr get(ObjectId id) const;
  // Of all kinds and sessions.
  std::vector<ObjectPtr> children(ObjectId parent) const;
  const std::map<ObjectId, ObjectPtr>& objects() const { return by_id_; }
  ObjectName full_name(const CatalogObject& object) const;
  // The object itself, or the one that it lies in. Null if there is none.
  ObjectPtr database_of(ObjectId id) const;
  // The roles and database roles that were granted straight to this user or role.
  std::vector<ObjectId> roles_granted_to(ObjectId grantee) const;
  RegistryVersion registry_version(ObjectId owner) const;
  // Empty if there is no such object.
  std::string name_of(std::optional<ObjectId> id) const;
  // Of an account parameter that is a whole number.
  std::int64_t account_number(std::string_view name, std::int64_t otherwise) const;

  void put(ObjectPtr object);
  void erase(ObjectId id);

  std::map<ObjectId, RegistryVersion> registry_versions;
  std::map<std::string, std::string> account_parameters;
  ObjectId next_id = kAdminUserId;

 private:
  using NameKey = std::tuple<ObjectId, ObjectKind, Identifier, std::optional<SessionId>, std::string>;
  static NameKey key_of(const CatalogObject& object);

  std::map<ObjectId, ObjectPtr> by_id_;
  std::map<NameKey, ObjectPtr> by_name_;
  std::set<std::pair<ObjectId, ObjectId>> role_grants_;  // grantee and role
};

using SnapshotPtr = std::shared_ptr<const CatalogSnapshot>;

}  // namespace tarn
