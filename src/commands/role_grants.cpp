// GRANT ROLE and REVOKE ROLE.
#include <fmt/format.h>

#include <algorithm>

#include "commands/ddl.h"
#include "commands/grants.h"
#include "commands/results.h"
#include "commands/sharing/share_contents.h"

namespace tarn {
namespace {

void check_hierarchy(const CatalogObject& role, const CatalogObject& grantee, const CatalogSnapshot& snapshot) {
  if (grantee.kind() == ObjectKind::Recipient) throw invalid_grant("a recipient gets only SELECT on shares");
  if (grantee.kind() == ObjectKind::DatabaseRole &&
      (role.kind() != ObjectKind::DatabaseRole || role.parent != grantee.parent)) {
    throw invalid_grant("a database role can be granted only the other roles of its database");
  }
  if (plan::is_granted_role(role.id, grantee.id, snapshot) &&
      (grantee.id != kPublicRoleId || role.id == kPublicRoleId)) {
    throw invalid_grant(
        fmt::format("it would make a cycle, because {} already has {}", role.name.sql(), grantee.name.sql()));
  }
}

}  // namespace

RowSourcePtr run(Command& command, const ast::GrantRoles& statement) {
  CatalogTransaction transaction(command.catalog());
  const CatalogSnapshot& snapshot = transaction.snapshot();
  const ObjectPtr grantee = find_grantee(command, statement.grantee, snapshot);
  for (const ast::Target& target : statement.roles) {
    CatalogObject role = *find_target(command, target, snapshot);
    if (role.id == kPublicRoleId) {
      if (statement.revoke) throw invalid_grant("every user and role has PUBLIC");
      continue;
    }
    if (!controls_grants(command.rights(), role, snapshot)) {
      throw plan::insufficient_privileges(role, snapshot, "its ownership or MANAGE GRANTS").at(target.span);
    }
    const auto held = std::ranges::find(role.grants, grantee->id, &Grant::grantee);
    if (statement.revoke == (held == role.grants.end())) continue;
    if (statement.revoke) {
      if (!held->granted_by) throw invalid_grant("what the system roles and ADMIN start with cannot be revoked");
      role.grants.erase(held);
    } else {
      check_hierarchy(role, *grantee, snapshot);
      if (grantee->kind() == ObjectKind::Share)
        require_fit_for_share(command, role, Privilege::Usage, *grantee, snapshot);
      role.grants.push_back(
          {Privilege::Usage, grantee->id, false, command.rights().role(), command.environment.now_nanos});
    }
    transaction.update(std::move(role));
  }
  transaction.commit();
  return executed();
}

}  // namespace tarn
