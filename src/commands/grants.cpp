// GRANT and REVOKE of privileges and of ownership.
#include "commands/grants.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "catalog/sharing/provider_client.h"
#include "commands/ddl.h"
#include "commands/new_grants.h"
#include "commands/results.h"
#include "commands/sharing/share_contents.h"
#include "plan/names.h"

namespace tarn {
namespace {

using Statement = ast::GrantPrivileges;
using Privileges = std::vector<Privilege>;

bool is_managed(const CatalogObject& object) {
  const auto* schema = std::get_if<SchemaDefinition>(&object.definition);
  return schema != nullptr && schema->managed_access;
}

bool lies_within(const CatalogObject& object, ObjectId container, const CatalogSnapshot& snapshot) {
  const ObjectPtr parent = snapshot.get(object.parent);
  return object.id == container || (parent && lies_within(*parent, container, snapshot));
}

Privileges privileges_named(const Statement& statement, ObjectKind kind) {
  const std::span<const Privilege> known = privileges_on(kind);
  if (statement.privileges.empty()) return {known.begin(), known.end()};
  // ALL does not mean these.
  constexpr std::array kForSharing{Privilege::ReferenceUsage, Privilege::ImportedPrivileges};
  Privileges privileges;
  for (const auto& [name, span] : statement.privileges) {
    const std::optional<Privilege> privilege = privilege_named(name);
    if (!privilege) throw errors::unsupported("the privilege " + abbreviate(name)).at(span);
    const bool fits = privilege == Privilege::Ownership
                          ? statement.privileges.size() == 1 && kind != ObjectKind::Account
                          : std::ranges::contains(known, *privilege) ||
                                (kind == ObjectKind::Database && std::ranges::contains(kForSharing, *privilege));
    if (!fits) {
      throw SqlError({3008, "42601"},
                     fmt::format("Invalid object type '{}' for privilege '{}'{}.", ascii_upper(kind_name(kind)), name,
                                 privilege == Privilege::Ownership ? ", which is also granted alone" : ""),
                     span);
    }
    privileges.push_back(*privilege);
  }
  return privileges;
}

auto find_grant(auto& grants, Privilege privilege, ObjectId grantee) {
  return std::ranges::find_if(
      grants, [&](const Grant& grant) { return grant.privilege == privilege && grant.grantee == grantee; });
}

void require_read_with_write(const std::vector<Grant>& grants, ObjectId grantee) {
  if (find_grant(grants, Privilege::Write, grantee) == grants.end() ||
      find_grant(grants, Privilege::Read, grantee) != grants.end())
    return;
  throw SqlError({3038, "55000"},
                 "Privilege order violation for stage grants. READ is granted before or with WRITE, and revoked after "
                 "or with it.");
}

// One statement's changes, in one transaction.
class GrantChange {
 public:
  GrantChange(Command& command, const Statement& statement)
      : command_(command),
        statement_(statement),
        transaction_(command.catalog()),
        grantee_(find_grantee(command, statement.grantee, snapshot())),
        on_(find_target(command, statement.on, snapshot())),
        kind_(statement.reach == Statement::Reach::One ? on_->kind() : statement.kind),
        privileges_(privileges_named(statement, kind_)) {}

  RowSourcePtr run() {
    check_statement();
    if (statement_.reach == Statement::Reach::Future) {
      change_future_grants();
    } else {
      for (const ObjectPtr& object : objects()) is_ownership() ? move_ownership(*object) : change_grants(*object);
    }
    transaction_.commit();
    if (statement_.reach != Statement::Reach::All) return executed();
    return status(fmt::format("Statement executed successfully. {} objects affected.", affected_));
  }

 private:
  const CatalogSnapshot& snapshot() const { return transaction_.snapshot(); }
  const plan::Rights& rights() const { return command_.rights(); }
  bool is_ownership() const { return privileges_ == Privileges{Privilege::Ownership}; }

  void check_statement() const {
    const bool is_future = statement_.reach == Statement::Reach::Future;
    if (grantee_->kind() == ObjectKind::DatabaseRole && !lies_within(*on_, grantee_->parent, snapshot())) {
      throw invalid_grant("a database role has privileges only within its own database");
    }
    const bool creates =
        std::ranges::any_of(privileges_, [](Privilege one) { return privilege_name(one).starts_with("CREATE"); });
    if (grantee_->kind() == ObjectKind::User &&
        (is_ownership() || is_future || (creates && !statement_.privileges.empty()))) {
      throw invalid_grant("ownership, CREATE privileges and future grants go to roles, and not to users");
    }
    if (statement_.reach != Statement::Reach::One) {
      const std::optional<ObjectKind> parent = plan::parent_kind(kind_);
      if (!parent || (parent == ObjectKind::Database && on_->kind() == ObjectKind::Schema)) {
        throw invalid_grant(
            fmt::format("a {} holds no {}", ascii_lower(kind_name(on_->kind())), ascii_lower(kind_name(kind_))));
      }
    }
    check_sharing();
    if (is_ownership() && statement_.revoke && !is_future)
      throw invalid_grant("ownership cannot be revoked, only granted to another role");
    if (is_ownership() ? statement_.grant_option : statement_.current_grants != Statement::CurrentGrants::Unsaid) {
      throw invalid_grant("CURRENT GRANTS is for ownership, and GRANT OPTION for the other privileges");
    }
  }

  void check_sharing() const {
    const auto names = [&](Privilege privilege) { return std::ranges::contains(privileges_, privilege); };
    const bool is_to_share = grantee_->kind() == ObjectKind::Share;
    if (is_to_share && (is_ownership() || statement_.grant_option || statement_.reach == Statement::Reach::Future))
      throw invalid_grant("a share gets no ownership, no GRANT OPTION and no future grants");
    if ((kind_ == ObjectKind::Share) != (grantee_->kind() == ObjectKind::Recipient) ||
        (kind_ == ObjectKind::Share && is_ownership()))
      throw invalid_grant("a recipient gets only SELECT on shares, and nobody else gets anything on one");
    if (names(Privilege::ReferenceUsage) && !is_to_share) throw invalid_grant("REFERENCE_USAGE is only for shares");
    const bool is_received = mounted_database_of(on_->id, snapshot()) != nullptr;
    if (names(Privilege::ImportedPrivileges) && !is_received)
      throw invalid_grant("IMPORTED PRIVILEGES is for a database from a share");
    if (is_received && !is_to_share && privileges_ != Privileges{Privilege::ImportedPrivileges} &&
        (kind_ != ObjectKind::Database || !is_ownership()))
      throw invalid_grant("what a share brings is granted as a whole, by GRANT IMPORTED PRIVILEGES ON DATABASE");
  }

  std::vector<ObjectPtr> objects() const {
    if (statement_.reach == Statement::Reach::One) return {on_};
    std::vector<ObjectPtr> found;
    for (const auto& [id, object] : snapshot().objects()) {
      const bool is_meant =
          object->kind() == kind_ && object->owner && !object->session && lies_within(*object, on_->id, snapshot());
      if (is_meant && rights().can_see(*object)) found.push_back(object);
    }
    return found;
  }

  // The role or user of ours that may pass the privilege on.
  std::optional<ObjectId> holder_of_option(Privilege privilege, const CatalogObject& object) const {
    const ObjectPtr schema = snapshot().get(object.parent);
    if ((schema && is_managed(*schema)) || !rights().can_reach(object)) return std::nullopt;
    for (const Grant& grant : object.grants) {
      if (grant.privilege == privilege && grant.grant_option && rights().includes(grant.grantee)) return grant.grantee;
    }
    return std::nullopt;
  }

  void add(std::vector<Grant>& grants, Privilege privilege, ObjectId grantor) const {
    const auto held = find_grant(grants, privilege, grantee_->id);
    if (held != grants.end()) {
      held->grant_option |= statement_.grant_option;
    } else {
      grants.push_back({privilege, grantee_->id, statement_.grant_option, grantor, command_.environment.now_nanos});
    }
  }

  // What `grantor` passed on by the grant option that it is losing.
  void remove_dependants(std::vector<Grant>& grants, Privilege privilege, ObjectId grantor) const {
    const auto depends = [&](const Grant& grant) {
      return grant.privilege == privilege && grant.granted_by == grantor && grant.grantee != grantor;
    };
    for (auto next = std::ranges::find_if(grants, depends); next != grants.end();
         next = std::ranges::find_if(grants, depends)) {
      if (!statement_.cascade)
        throw invalid_grant("the privilege has been granted on to others. Add CASCADE to revoke those too");
      const Grant removed = *next;
      grants.erase(next);
      if (removed.grant_option) remove_dependants(grants, privilege, removed.grantee);
    }
  }

  void remove(std::vector<Grant>& grants, Privilege privilege, bool may_remove_any) const {
    const auto held = find_grant(grants, privilege, grantee_->id);
    if (held == grants.end()) return;
    if (!held->granted_by) {
      if (statement_.privileges.empty()) return;
      throw invalid_grant("what the system roles start with cannot be revoked");
    }
    if (!may_remove_any && !rights().includes(*held->granted_by)) return;
    const bool had_option = std::exchange(held->grant_option, false);
    if (!statement_.grant_option) grants.erase(held);
    if (had_option) remove_dependants(grants, privilege, grantee_->id);
  }

  void change_grants(CatalogObject object) {
    const bool is_in_control = controls_grants(rights(), object, snapshot());
    const bool is_exact = statement_.reach == Statement::Reach::One && !statement_.privileges.empty();
    bool has_changed = false;
    for (const Privilege privilege : privileges_) {
      if (!applies_to(privilege, object)) {
        if (!is_exact) continue;
        throw SqlError({3038, "55000"},
                       "Cannot grant or revoke USAGE on an internal staging location; use READ and/or WRITE instead.");
      }
      const std::optional<ObjectId> grantor =
          is_in_control ? object.owner.value_or(rights().role()) : holder_of_option(privilege, object);
      if (!grantor && is_exact) throw not_in_control(object);
      if (!grantor) continue;
      if (grantee_->kind() == ObjectKind::User && privilege_name(privilege).starts_with("CREATE")) continue;
      if (grantee_->kind() == ObjectKind::Share && !statement_.revoke)
        require_fit_for_share(command_, object, privilege, *grantee_, snapshot());
      statement_.revoke ? remove(object.grants, privilege, is_in_control) : add(object.grants, privilege, *grantor);
      has_changed = true;
    }
    if (!has_changed && statement_.reach == Statement::Reach::One) throw not_in_control(object);
    if (!has_changed) return;
    require_read_with_write(object.grants, grantee_->id);
    transaction_.update(std::move(object));
    ++affected_;
  }

  SqlError not_in_control(const CatalogObject& object) const {
    return plan::insufficient_privileges(object, snapshot(),
                                         "its ownership, MANAGE GRANTS, or the privilege WITH GRANT OPTION");
  }

  void move_ownership(CatalogObject object) {
    // Procedures trust a temporary object by its owner, who must therefore be who made it.
    if (object.session && statement_.reach != Statement::Reach::One) return;
    if (object.session) throw errors::unsupported("transferring the ownership of a temporary object");
    if (!object.owner) throw invalid_grant("a system role has no owner");
    if (!controls_grants(rights(), object, snapshot()))
      throw plan::insufficient_privileges(object, snapshot(), "its ownership or MANAGE GRANTS");
    if (object.id == grantee_->id) throw invalid_grant("a role cannot own itself");
    const auto* task = std::get_if<TaskDefinition>(&object.definition);
    const auto* pipe = std::get_if<PipeDefinition>(&object.definition);
    if (task != nullptr && task->is_resumed) throw invalid_grant("a task must be suspended before it changes hands");
    if (pipe != nullptr && !pipe->is_paused) throw invalid_grant("a pipe must be paused before it changes hands");
    ++affected_;
    if (object.owner == grantee_->id && statement_.current_grants != Statement::CurrentGrants::Revoke) return;
    check_new_owner(object, grantee_->id, rights(), snapshot());
    switch (statement_.current_grants) {
      case Statement::CurrentGrants::Revoke: object.grants.clear(); break;
      case Statement::CurrentGrants::Unsaid:
        if (object.grants.empty()) break;
        throw SqlError({3036, "23001"},
                       fmt::format("There are grants on '{}'. To transfer its ownership, add COPY CURRENT GRANTS or "
                                   "REVOKE CURRENT GRANTS.",
                                   object.name.sql()));
      case Statement::CurrentGrants::Copy:
        // Or one could keep the use of a view that now runs with another role's rights.
        if (rights().has_on_account(Privilege::ManageGrants) || rights().includes(grantee_->id)) break;
        throw plan::insufficient_privileges(object, snapshot(),
                                            "MANAGE GRANTS or the new owner's role, to copy its grants");
    }
    for (Grant& grant : object.grants) {
      if (grant.granted_by == object.owner) grant.granted_by = grantee_->id;
    }
    object.owner = grantee_->id;
    const ObjectId id = object.id;
    transaction_.update(std::move(object));
    stop_auto_refresh(id);
  }

  // As Snowflake does when an external table or its database changes hands.
  void stop_auto_refresh(ObjectId id) {
    CatalogObject object = *snapshot().get(id);
    if (auto* table = std::get_if<ExternalTableDefinition>(&object.definition);
        table != nullptr && table->auto_refresh != false) {
      table->auto_refresh = false;
      transaction_.update(std::move(object));
    } else if (kind_ == ObjectKind::Database) {
      for (const ObjectPtr& child : snapshot().children(id)) stop_auto_refresh(child->id);
    }
  }

  void change_future_grants() {
    CatalogObject container = *on_;
    if (!rights().has_on_account(Privilege::ManageGrants) && !(is_managed(container) && rights().owns(container))) {
      throw plan::insufficient_privileges(container, snapshot(),
                                          "MANAGE GRANTS, or the ownership of a managed access schema");
    }
    std::vector<Grant> grants;
    for (const FutureGrant& future : container.future_grants) {
      if (future.kind == kind_) grants.push_back(future.grant);
    }
    for (const Privilege privilege : privileges_) {
      statement_.revoke ? remove(grants, privilege, true) : add(grants, privilege, rights().role());
    }
    if (std::ranges::count(grants, Privilege::Ownership, &Grant::privilege) > 1) {
      throw invalid_grant("the future ownership of these objects is already granted. Revoke that first");
    }
    require_read_with_write(grants, grantee_->id);
    std::erase_if(container.future_grants, [&](const FutureGrant& future) { return future.kind == kind_; });
    for (const Grant& grant : grants) container.future_grants.push_back({kind_, grant});
    transaction_.update(std::move(container));
  }

  Command& command_;
  const Statement& statement_;
  CatalogTransaction transaction_;
  const ObjectPtr grantee_;
  const ObjectPtr on_;
  const ObjectKind kind_;
  const Privileges privileges_;
  std::size_t affected_ = 0;
};

}  // namespace

ObjectPtr find_grantee(const Command& command, const ast::Target& target, const CatalogSnapshot& snapshot) {
  const bool is_in_account = !plan::parent_kind(target.kind) && target.name.parts.size() == 1;
  ObjectPtr grantee =
      is_in_account ? snapshot.find(kAccountId, target.kind, target.name.last(), std::nullopt) : nullptr;
  return grantee ? grantee : find_target(command, target, snapshot);
}

bool controls_grants(const plan::Rights& rights, const CatalogObject& object, const CatalogSnapshot& snapshot) {
  const ObjectPtr schema = snapshot.get(object.parent);
  return rights.owns(schema && is_managed(*schema) ? *schema : object) ||
         rights.has_on_account(Privilege::ManageGrants);
}

SqlError invalid_grant(const std::string& reason) {
  return {{3011, "42501"}, fmt::format("Invalid grant: {}.", reason)};
}

RowSourcePtr run(Command& command, const ast::GrantPrivileges& statement) {
  return GrantChange(command, statement).run();
}

}  // namespace tarn
