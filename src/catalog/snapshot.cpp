#include "catalog/snapshot.h"

namespace tarn {
namespace {

std::span<const Grant> role_grants_of(const CatalogObject& object) {
  const bool is_role = object.kind() == ObjectKind::Role || object.kind() == ObjectKind::DatabaseRole;
  return is_role ? object.grants : std::span<const Grant>();
}

}  // namespace

CatalogSnapshot::NameKey CatalogSnapshot::key_of(const CatalogObject& object) {
  return {object.parent, name_space_of(object.kind()), object.name, object.session, object.signature()};
}

ObjectPtr CatalogSnapshot::find(ObjectId parent, ObjectKind kind, const Identifier& name,
                                std::optional<SessionId> session, const std::string& signature) const {
  const auto found = by_name_.find({parent, name_space_of(kind), name, session, signature});
  if (found != by_name_.end()) return found->second;
  return session ? find(parent, kind, name, std::nullopt, signature) : nullptr;
}

ObjectPtr CatalogSnapshot::get(ObjectId id) const {
  const auto found = by_id_.find(id);
  return found != by_id_.end() ? found->second : nullptr;
}

std::vector<ObjectPtr> CatalogSnapshot::children(ObjectId parent) const {
  std::vector<ObjectPtr> found;
  for (auto entry = by_name_.lower_bound({parent, {}, {}, {}, {}});
       entry != by_name_.end() && entry->second->parent == parent; ++entry) {
    found.push_back(entry->second);
  }
  return found;
}

ObjectPtr CatalogSnapshot::database_of(ObjectId id) const {
  ObjectPtr object = get(id);
  while (object && object->kind() != ObjectKind::Database) object = get(object->parent);
  return object;
}

ObjectName CatalogSnapshot::full_name(const CatalogObject& object) const {
  const ObjectPtr parent = get(object.parent);
  ObjectName name = parent ? full_name(*parent) : ObjectName();
  name.parts.push_back(object.name);
  return name;
}

std::vector<ObjectId> CatalogSnapshot::roles_granted_to(ObjectId grantee) const {
  std::vector<ObjectId> roles;
  for (auto entry = role_grants_.lower_bound({grantee, 0}); entry != role_grants_.end() && entry->first == grantee;
       ++entry) {
    roles.push_back(entry->second);
  }
  return roles;
}

RegistryVersion CatalogSnapshot::registry_version(ObjectId owner) const {
  const auto found = registry_versions.find(owner);
  return found != registry_versions.end() ? found->second : RegistryVersion();
}

std::string CatalogSnapshot::name_of(std::optional<ObjectId> id) const {
  const ObjectPtr object = id ? get(*id) : nullptr;
  return object ? object->name.text() : "";
}

std::int64_t CatalogSnapshot::account_number(std::string_view name, std::int64_t otherwise) const {
  const auto found = account_parameters.find(std::string(name));
  return found != account_parameters.end() ? std::stoll(found->second) : otherwise;
}

void CatalogSnapshot::put(ObjectPtr object) {
  erase(object->id);
  by_name_[key_of(*object)] = object;
  for (const Grant& grant : role_grants_of(*object)) role_grants_.emplace(grant.grantee, object->id);
  by_id_[object->id] = std::move(object);
}

void CatalogSnapshot::erase(ObjectId id) {
  const ObjectPtr object = get(id);
  if (!object) return;
  for (const Grant& grant : role_grants_of(*object)) role_grants_.erase({grant.grantee, id});
  by_name_.erase(key_of(*object));
  by_id_.erase(id);
}

}  // namespace tarn
