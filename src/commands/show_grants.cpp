// SHOW GRANTS and SHOW FUTURE GRANTS.
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "commands/ddl.h"
#include "commands/grants.h"
#include "commands/results.h"
#include "plan/names.h"

namespace tarn {
namespace {

using Link = ast::ShowGrants::Link;

std::string kind_word(ObjectKind kind) {
  return kind_token(kind == ObjectKind::CatalogIntegration ? ObjectKind::Integration : kind);
}

std::vector<Grant> grants_with_ownership(const CatalogObject& object) {
  std::vector<Grant> grants;
  if (object.owner) grants.push_back({Privilege::Ownership, *object.owner, true, object.owner, object.created_nanos});
  grants.insert(grants.end(), object.grants.begin(), object.grants.end());
  return grants;
}

class GrantListing {
 public:
  explicit GrantListing(const Command& command) : environment_(command.environment), snapshot_(command.snapshot()) {}

  RowSourcePtr on(const CatalogObject& object) {
    for (const Grant& grant : grants_with_ownership(object)) add_privilege(object, grant);
    return privileges();
  }

  RowSourcePtr to_role(ObjectId role) {
    for (const ObjectPtr& object : objects_by_name()) {
      for (const Grant& grant : grants_with_ownership(*object)) {
        if (grant.grantee == role) add_privilege(*object, grant);
      }
    }
    return privileges();
  }

  RowSourcePtr to_user(ObjectId user) {
    for (const ObjectPtr& object : objects_by_name()) {
      for (const Grant& grant : object->grants) {
        if (grant.grantee != user) continue;
        add_privilege(*object, grant);
        const bool is_role = object->kind() == ObjectKind::Role || object->kind() == ObjectKind::DatabaseRole;
        rows_.back().insert(rows_.back().begin() + 4, is_role ? name_of(*object) : Value());
      }
    }
    return result({"created_on", "privilege", "granted_on", "name", "role", "granted_to", "grantee_name",
                   "grant_option", "granted_by"});
  }

  RowSourcePtr of(const CatalogObject& role) {
    for (const Grant& grant : role.grants) {
      const ObjectPtr grantee = snapshot_.get(grant.grantee);
      rows_.push_back({shown_time(grant.created_nanos), name_of(role), text(kind_word(grantee->kind())),
                       grantee_name(*grantee), text(environment_.name_of(grant.granted_by))});
    }
    return result({"created_on", role.kind() == ObjectKind::Share ? "share" : "role", "granted_to", "grantee_name",
                   "granted_by"});
  }

  // `target` is the container or the grantee.
  RowSourcePtr future(ObjectId target) {
    for (const ObjectPtr& container : objects_by_name()) {
      for (const auto& [kind, grant] : container->future_grants) {
        if (container->id != target && grant.grantee != target) continue;
        const ObjectPtr grantee = snapshot_.get(grant.grantee);
        rows_.push_back({shown_time(grant.created_nanos), text(privilege_name(grant.privilege)), text(kind_word(kind)),
                         text(snapshot_.full_name(*container).sql() + ".<" + kind_word(kind) + ">"),
                         text(kind_word(grantee->kind())), grantee_name(*grantee), true_or_false(grant.grant_option)});
      }
    }
    return result({"created_on", "privilege", "grant_on", "name", "grant_to", "grantee_name", "grant_option"});
  }

 private:
  Value name_of(const CatalogObject& object) const {
    return text(snapshot_.full_name(object).sql() + object.signature());
  }
  Value grantee_name(const CatalogObject& grantee) const {
    return grantee.kind() == ObjectKind::DatabaseRole ? name_of(grantee) : text(grantee.name.text());
  }

  std::vector<ObjectPtr> objects_by_name() const {
    std::vector<ObjectPtr> objects;
    for (const auto& [id, object] : snapshot_.objects()) {
      if (plan::is_listed(*object, environment_)) objects.push_back(object);
    }
    std::ranges::stable_sort(objects, {}, [&](const ObjectPtr& object) { return snapshot_.full_name(*object).parts; });
    return objects;
  }

  void add_privilege(const CatalogObject& object, const Grant& grant) {
    const ObjectPtr grantee = snapshot_.get(grant.grantee);
    rows_.push_back({shown_time(grant.created_nanos), text(privilege_name(grant.privilege)),
                     text(kind_word(object.kind())), name_of(object), text(kind_word(grantee->kind())),
                     grantee_name(*grantee), true_or_false(grant.grant_option),
                     text(environment_.name_of(grant.granted_by))});
  }

  RowSourcePtr privileges() {
    return result(
        {"created_on", "privilege", "granted_on", "name", "granted_to", "grantee_name", "grant_option", "granted_by"});
  }

  RowSourcePtr result(std::initializer_list<std::string_view> names) {
    std::vector<ColumnInfo> columns = text_columns(names);
    columns[0].type = kShownTime;
    return fixed_rows(std::move(columns), std::move(rows_));
  }

  const plan::Environment& environment_;
  const CatalogSnapshot& snapshot_;
  std::vector<Row> rows_;
};

}  // namespace

RowSourcePtr run(Command& command, const ast::ShowGrants& statement) {
  GrantListing listing(command);
  if (!statement.target) return listing.to_user(plan::own_user(command.session.principal, "The current user"));
  const ObjectPtr target = find_target(command, *statement.target, command.snapshot());
  // Everyone sees the names of roles, but not who has them.
  const bool is_role = target->kind() == ObjectKind::Role || target->kind() == ObjectKind::DatabaseRole;
  if (is_role && !command.rights().includes(target->id) &&
      !controls_grants(command.rights(), *target, command.snapshot())) {
    throw plan::insufficient_privileges(*target, command.snapshot(), "the role itself, its ownership or MANAGE GRANTS");
  }
  switch (statement.link) {
    case Link::On: return listing.on(*target);
    case Link::To:
      return target->kind() == ObjectKind::User ? listing.to_user(target->id) : listing.to_role(target->id);
    case Link::Of:
      if (!is_role && target->kind() != ObjectKind::Share)
        throw errors::unsupported("SHOW GRANTS OF a user or a recipient");
      return listing.of(*target);
    case Link::FutureIn:
    case Link::FutureTo: return listing.future(target->id);
  }
  std::unreachable();
}

}  // namespace tarn
