#include <fmt/format.h>

#include <algorithm>

#include "base/json_text.h"
#include "base/text.h"
#include "plan/catalog_contents.h"
#include "plan/coercion.h"
#include "plan/functions/families.h"
#include "plan/object_ddl.h"
#include "plan/query_log.h"

namespace tarn::plan {
namespace {

ExprPtr name_of(const FunctionCall& call, std::optional<ObjectId> id) {
  const ObjectPtr object = id ? call.environment.snapshot->get(*id) : nullptr;
  return nullable_text(object ? std::optional(object->name.text()) : std::nullopt);
}

FunctionBinder fixed_text(std::string_view text) {
  return [text](FunctionCall&) { return nullable_text(std::string(text)); };
}

std::vector<std::string> role_names(const Environment& environment, const std::function<bool(ObjectId)>& is_wanted) {
  std::vector<std::string> names;
  for (const ObjectPtr& role : visible_children(kAccountId, ObjectKind::Role, environment)) {
    if (is_wanted(role->id)) names.push_back(role->name.text());
  }
  return names;
}

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

ExprPtr available_roles(FunctionCall& call) {
  Principal principal = call.environment.principal;
  principal.secondary_roles.reset();
  const Rights all = Rights::of(principal, call.environment.snapshot);
  std::vector<std::string> names = role_names(call.environment, [&](ObjectId role) { return all.includes(role); });
  for (std::string& name : names) name = json_string(name);
  return nullable_text("[" + join(names, ",") + "]");
}

ExprPtr secondary_roles(FunctionCall& call) {
  const Environment& environment = call.environment;
  const auto& chosen = environment.principal.secondary_roles;
  const std::vector<ObjectId> roles =
      chosen.value_or(environment.snapshot->roles_granted_to(environment.principal.user));
  const std::string names = join(role_names(environment,
                                            [&](ObjectId role) {
                                              return std::ranges::contains(roles, role) &&
                                                     role != environment.session_rights->role() &&
                                                     environment.session_rights->includes(role);
                                            }),
                                 ",");
  return nullable_text(
      fmt::format(R"({{"roles":{},"value":{}}})", json_string(names), json_string(chosen ? names : "ALL")));
}

ExprPtr is_role_in_session(FunctionCall& call) {
  const Rights& rights = *call.environment.session_rights;
  const std::vector<std::string> names =
      role_names(call.environment, [&](ObjectId role) { return rights.includes(role); });
  return call.per_row(SqlType::boolean(),
                      [names](std::string_view name) noexcept { return std::ranges::contains(names, name); });
}

ExprPtr type_of(FunctionCall& call) {
  constexpr std::array<std::string_view, 6> kStorage = {"SB1", "SB4", "SB8", "SB16", "DOUBLE", "LOB"};
  const SqlType& type = call.type(0);
  return nullable_text(fmt::format("{}[{}]", type.sql(), kStorage[static_cast<std::size_t>(type.physical())]));
}

ExprPtr get_ddl(FunctionCall& call) {
  const bool qualify_names = call.has(2) && call.constant(2).as_bool();
  return nullable_text(object_ddl(call.constant_text(0), call.constant_text(1), qualify_names, call.environment));
}

}  // namespace

void add_context_functions(FunctionRegistry& functions) {
  const auto add = [&](std::string name, FunctionBinder bind) {
    functions.add({.names = {std::move(name)}, .bind = std::move(bind)});
  };
  add("CURRENT_DATABASE", [](FunctionCall& call) { return name_of(call, call.environment.location.database); });
  add("CURRENT_SCHEMA", [](FunctionCall& call) { return name_of(call, call.environment.location.schema); });
  add("CURRENT_WAREHOUSE", [](FunctionCall& call) { return name_of(call, call.environment.warehouse); });
  add("CURRENT_SESSION", [](FunctionCall& call) { return nullable_text(std::to_string(call.environment.session)); });
  add("CURRENT_USER", [](FunctionCall& call) {
    const Principal& principal = call.environment.principal;
    return principal.is_system ? nullable_text("SYSTEM") : name_of(call, principal.person());
  });
  add("CURRENT_STATEMENT", [](FunctionCall& call) {
    const auto own = call.environment.query_log.latest(
        1, [&](const QueryRecord& record) { return record.id == call.environment.query_id; });
    return nullable_text(own.empty() ? "" : own[0].text);
  });
  add("CURRENT_ROLE", [](FunctionCall& call) { return name_of(call, call.environment.session_rights->role()); });
  add("CURRENT_AVAILABLE_ROLES", available_roles);
  add("CURRENT_SECONDARY_ROLES", secondary_roles);
  functions.add({.names = {"IS_ROLE_IN_SESSION"}, .arguments = {Arg::Text}, .bind = is_role_in_session});
  // With this answer, Snowpark leaves it to the server to find packages.
  functions.add({.names = {"SYSTEM$GET_DEFAULT_PYTHON_ARTIFACT_REPOSITORY"},
                 .arguments = {Arg::Text, Arg::Text, Arg::Text},
                 .optional = 3,
                 .bind = fixed_text("snowflake.snowpark.pypi_shared_repository")});
  // A shared view may pick its rows by who reads it.
  add("CURRENT_ACCOUNT", [](FunctionCall& call) {
    const ObjectPtr reader = call.environment.snapshot->get(call.environment.principal.user);
    return nullable_text(reader && reader->kind() == ObjectKind::Recipient ? reader->name.text() : "TARN");
  });
  add("SYSTEM$CLIENT_VERSION_INFO", fixed_text("[]"));  // Tarn asks for no version of any client
  add("CURRENT_VERSION", fixed_text(TARN_VERSION));
  functions.add(
      {.names = {"LAST_QUERY_ID"}, .arguments = {Arg::Integer}, .optional = 1, .bind = [](FunctionCall& call) {
         return nullable_text(call.environment.history.query_id(call.has(0) ? call.constant_integer(0) : -1));
       }});
  functions.add(
      {.names = {"GET_DDL"}, .arguments = {Arg::Text, Arg::Text, Arg::Boolean}, .optional = 1, .bind = get_ddl});
  functions.add({.names = {"SYSTEM$TYPEOF"}, .arguments = {Arg::Any}, .bind = type_of});
}

}  // namespace tarn::plan
