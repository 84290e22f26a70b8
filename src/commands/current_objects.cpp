#include "commands/current_objects.h"

#include <fmt/format.h>

#include "base/text.h"
#include "commands/ddl.h"
#include "commands/parameters.h"
#include "commands/results.h"
#include "sql/parser.h"

namespace tarn {
namespace {

// Clients also send names as they are, such as my-role.
Identifier name_from_client(const std::string& text, const Identifier& otherwise) {
  if (text.empty()) return otherwise;
  try {
    return parse_object_name(text).last();
  } catch (const SqlError&) {
    return Identifier::quoted(replace_invalid_utf8(text));
  }
}

ObjectId first_role(const SessionStart& start, const UserDefinition& user, const CatalogSnapshot& snapshot) {
  const auto& [user_id, only_role] = start.identity;
  if (start.role.empty() && only_role) return *only_role;
  const Identifier name = name_from_client(start.role, user.default_role);
  const ObjectPtr role = snapshot.find(kAccountId, ObjectKind::Role, name, std::nullopt);
  if (role && plan::is_granted_role(user_id, role->id, snapshot) && only_role.value_or(role->id) == role->id)
    return role->id;
  if (start.role.empty()) return kPublicRoleId;
  throw SqlError({390189, "08004"},
                 fmt::format("Role '{}' specified in the connect string does not exist or not authorized. "
                             "Log in with another role, such as PUBLIC.",
                             abbreviate(name.text())));
}

SqlError restricted_to_one_role() {
  return {{3107, "42501"}, "This session is restricted to one role by its access token."};
}

ObjectId role_to_use(const Command& command, const ast::Target& target) {
  const ObjectPtr role = find_target(command, target, command.snapshot());
  const SessionState& session = command.session;
  if (session.only_role && session.only_role != role->id) throw restricted_to_one_role().at(target.span);
  if (plan::is_granted_role(session.principal.user, role->id, command.snapshot())) return role->id;
  throw SqlError(
      {3013, "42501"},
      fmt::format("Requested role '{}' is not assigned to the executing user. Specify another role to activate.",
                  role->name.sql()),
      target.span);
}

}  // namespace

plan::Rights rights_of(const Identity& asker, const SnapshotPtr& snapshot) {
  plan::Principal principal{.user = asker.user};
  if (asker.only_role) principal = {asker.user, *asker.only_role, std::vector<ObjectId>()};
  return plan::Rights::of(principal, snapshot);
}

void make_current(SessionValues& session, const CatalogObject& object, const CatalogSnapshot& snapshot) {
  if (object.kind() == ObjectKind::Warehouse) session.warehouse = object.id;
  if (object.kind() == ObjectKind::Schema) session.location = {object.parent, object.id};
  if (object.kind() == ObjectKind::Database) {
    const ObjectPtr schema = snapshot.find(object.id, ObjectKind::Schema, kPublicSchemaName, std::nullopt);
    session.location = {object.id, schema ? std::optional(schema->id) : std::nullopt};
  }
}

SessionValues first_values(const SessionStart& start, const SnapshotPtr& snapshot) {
  const ObjectPtr user_object = snapshot->get(start.identity.user);
  if (!user_object) throw errors::does_not_exist("The user", "of this login");
  const auto& user = user_object->as<UserDefinition>();
  SessionValues values{.principal = plan::Principal{user_object->id, first_role(start, user, *snapshot)},
                       .parameters = read_client_parameters(start.parameters)};
  values.parameters.insert(user.parameters.begin(), user.parameters.end());
  if (start.identity.only_role || !user.all_secondary_roles) values.principal.secondary_roles.emplace();

  const plan::Rights rights = plan::Rights::of(values.principal, snapshot);
  const auto find = [&](std::optional<ObjectId> parent, ObjectKind kind, const std::string& asked,
                        const Identifier& otherwise) {
    const ObjectPtr found =
        parent ? snapshot->find(*parent, kind, name_from_client(asked, otherwise), std::nullopt) : nullptr;
    return found && rights.can_reach(*found) ? std::optional(found->id) : std::nullopt;
  };
  const std::vector<Identifier>& home = user.default_namespace.parts;
  values.warehouse = find(kAccountId, ObjectKind::Warehouse, start.warehouse,
                          user.default_warehouse.empty() ? Identifier::quoted("COMPUTE_WH") : user.default_warehouse);
  values.location.database =
      find(kAccountId, ObjectKind::Database, start.database, home.empty() ? Identifier::quoted("TARN") : home[0]);
  values.location.schema = find(values.location.database, ObjectKind::Schema, start.schema,
                                start.database.empty() && home.size() > 1 ? home[1] : kPublicSchemaName);
  return values;
}

RowSourcePtr run(Command& command, const ast::Use& statement) {
  if (statement.target.kind == ObjectKind::Role) {
    command.session.principal.role = role_to_use(command, statement.target);
    return executed();
  }
  const ObjectPtr object = find_target(command, statement.target, command.snapshot());
  command.rights().require_reach(*object);
  make_current(command.session, *object, command.snapshot());
  return executed();
}

RowSourcePtr run(Command& command, const ast::UseSecondaryRoles& statement) {
  if (statement.all && command.session.only_role) throw restricted_to_one_role();
  std::vector<ObjectId> roles;
  roles.reserve(statement.roles.size());
  for (const ast::Target& role : statement.roles) roles.push_back(role_to_use(command, role));
  command.session.principal.secondary_roles = statement.all ? std::nullopt : std::optional(roles);
  return executed();
}

}  // namespace tarn
