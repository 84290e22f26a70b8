// The properties of a user. One table drives CREATE, SET and UNSET.
#include "commands/users.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "commands/credentials.h"
#include "commands/key_pairs.h"
#include "commands/login_throttle.h"
#include "commands/parameters.h"
#include "plan/names.h"

namespace tarn {
namespace {

using Kind = OptionValue::Kind;

constexpr std::int64_t kMostDays = 36'500;

struct Change {
  const Command& command;
  CatalogObject& object;
  const Option& option;
  bool unset = false;

  UserDefinition& user() const { return object.as<UserDefinition>(); }
  std::int64_t now() const { return command.environment.now_nanos; }
};

// Who may change a property besides the user's owner.
enum class Access : std::uint8_t {
  OwnerOnly,
  Preference,  // the user
  Password,    // the user, unless a token restricts the session
  Key,         // whoever may manage the user's tokens
};

struct Property {
  Access access;
  void (*change)(const Change&);
};

// The syntax tree does not keep the difference between ABC and "ABC", which matters to a password and to NULL.
bool is_in_double_quotes(const Command& command, const Option& option) {
  return option.value.name.parts.size() == 1 && command.sql.substr(0, option.span.end).ends_with('"');
}

bool is_null(const Command& command, const Option& option) {
  return option.value.kind == Kind::Name && option.value.text == "NULL" && !is_in_double_quotes(command, option);
}

std::string read_text(const Change& change) {
  if (change.unset) return "";
  return change.option.value.kind == Kind::Name ? change.option.value.text : change.option.as_string();
}

ObjectName read_name(const Change& change, std::size_t most_parts) {
  if (read_text(change).empty()) return {};
  ObjectName name = plan::name_in(change.option);
  if (name.parts.size() > most_parts) {
    throw change.option.invalid(most_parts == 1 ? "a name without dots" : "a database, or database.schema");
  }
  return name;
}

Identifier read_identifier(const Change& change) {
  const ObjectName name = read_name(change, 1);
  return name.empty() ? Identifier() : name.last();
}

void keep(const Change& change, const std::string& value) {
  change.user().properties.erase(change.option.name);
  if (!value.empty()) change.user().properties[change.option.name] = value;
}

void change_text(const Change& change) { keep(change, read_text(change)); }

void change_type(const Change& change) {
  keep(change, change.unset ? "" : change.option.as_choice({"PERSON", "SERVICE", "LEGACY_SERVICE"}));
}

void change_login_name(const Change& change) {
  const std::string name = read_text(change);
  change.user().login_name = ascii_upper(name.empty() ? change.object.name.text() : name);
}

void change_password(const Change& change) {
  const Option& option = change.option;
  if (!change.unset && option.value.kind != Kind::String && !is_in_double_quotes(change.command, option)) {
    throw SqlError(errors::kInvalidOption, "A password must be in quotes.");
  }
  set_password(change.user(), read_text(change), change.now());
  if (change.object.id == change.command.environment.principal.user) {
    change.user().properties.erase("MUST_CHANGE_PASSWORD");
  }
}

void change_must_change(const Change& change) { keep(change, !change.unset && change.option.as_bool() ? "true" : ""); }

void change_key(const Change& change, std::string& key, const std::string& time_name) {
  const std::string text = read_text(change);
  key = text.empty() ? "" : read_public_key(text);
  if (!key.empty()) set_time(change.user(), time_name, change.now());
}

void change_disabled(const Change& change) {
  change.user().disabled = !change.unset && change.option.as_bool();
  if (!change.user().disabled) return;
  for (AccessToken& token : change.user().tokens) token.disabled = true;
}

void change_countdown(const Change& change, const std::string& time_name, std::int64_t unit_nanos) {
  const std::int64_t count = change.unset ? 0 : change.option.as_integer(0, kMostDays * (kNanosPerDay / unit_nanos));
  change.user().properties.erase(time_name);
  if (count > 0) set_time(change.user(), time_name, change.now() + count * unit_nanos);
}

void change_secondary_roles(const Change& change) {
  const std::vector<std::string> roles = change.unset ? std::vector<std::string>{"ALL"} : change.option.as_strings();
  if (roles.size() > 1 || (roles.size() == 1 && !equals_ignoring_case(roles[0], "ALL"))) {
    throw change.option.invalid("('ALL') or ()");
  }
  change.user().all_secondary_roles = !roles.empty();
}

void change_parameter(const Change& change) {
  change.user().parameters.erase(change.option.name);
  if (!change.unset) change.user().parameters[change.option.name] = read_parameter(change.option);
}

void refuse(const Change& change) { throw errors::unsupported("the user property " + change.option.name); }

std::optional<Property> find_property(const std::string& name) {
  using enum Access;
  static const std::map<std::string, Property> table = {
      {"LOGIN_NAME", {OwnerOnly, change_login_name}},
      {"TYPE", {OwnerOnly, change_type}},
      {"DISABLED", {OwnerOnly, change_disabled}},
      {"MUST_CHANGE_PASSWORD", {OwnerOnly, change_must_change}},
      {"DAYS_TO_EXPIRY", {OwnerOnly, [](const Change& c) { change_countdown(c, user_time::kExpires, kNanosPerDay); }}},
      {"MINS_TO_UNLOCK",
       {OwnerOnly, [](const Change& c) { change_countdown(c, user_time::kLockedUntil, kNanosPerMinute); }}},
      {"DISPLAY_NAME", {OwnerOnly, change_text}},
      {"FIRST_NAME", {OwnerOnly, change_text}},
      {"MIDDLE_NAME", {OwnerOnly, change_text}},
      {"LAST_NAME", {OwnerOnly, change_text}},
      {"EMAIL", {OwnerOnly, change_text}},
      {"PASSWORD", {Password, change_password}},
      {"RSA_PUBLIC_KEY", {Key, [](const Change& c) { change_key(c, c.user().public_key, user_time::kKeySet); }}},
      {"RSA_PUBLIC_KEY_2",
       {Key, [](const Change& c) { change_key(c, c.user().second_public_key, user_time::kSecondKeySet); }}},
      {"DEFAULT_ROLE", {Preference, [](const Change& c) { c.user().default_role = read_identifier(c); }}},
      {"DEFAULT_WAREHOUSE", {Preference, [](const Change& c) { c.user().default_warehouse = read_identifier(c); }}},
      {"DEFAULT_NAMESPACE", {Preference, [](const Change& c) { c.user().default_namespace = read_name(c, 2); }}},
      {"DEFAULT_SECONDARY_ROLES", {Preference, change_secondary_roles}},
  };
  static constexpr auto kMissing = std::to_array<std::string_view>(
      {"ALLOWED_INTERFACES", "DEFAULT_MFA_METHOD", "DISABLE_MFA", "ENABLE_UNREDACTED_QUERY_SYNTAX_ERROR",
       "ENABLE_UNREDACTED_SECURE_OBJECT_ERROR", "MINS_TO_BYPASS_MFA", "NETWORK_POLICY", "PREVENT_UNLOAD_TO_INLINE_URL",
       "PREVENT_UNLOAD_TO_INTERNAL_STAGES", "RSA_PUBLIC_KEY_FP", "RSA_PUBLIC_KEY_2_FP", "WORKLOAD_IDENTITY"});
  if (table.contains(name)) return table.at(name);
  if (std::ranges::contains(kMissing, name)) return Property{Preference, refuse};
  return is_parameter(name) ? std::optional(Property{Preference, change_parameter}) : std::nullopt;
}

void require_access(const Change& change, Access access) {
  const plan::Environment& environment = change.command.environment;
  const bool is_own = change.object.id == environment.principal.user;
  if (access == Access::Preference && is_own) return;
  require_unrestricted(change.command, change.object);
  if (environment.rights->owns(change.object)) return;
  if (access == Access::Password && is_own) return;
  if (access == Access::Key && environment.rights->has(Privilege::ManageTokens, change.object)) return;
  throw plan::insufficient_privileges(change.object, change.command.snapshot(),
                                      "OWNERSHIP on it to change " + change.option.name);
}

// False if there is no such property.
bool apply(const Change& change, bool creating) {
  const std::optional<Property> property = find_property(change.option.name);
  if (!property) return false;
  try {
    if (!creating) require_access(change, property->access);
    property->change(change);
  } catch (const SqlError& error) {
    throw error.at(change.option.span);
  }
  return true;
}

// Waits for the other checks, so that nobody lifts the lock of another's login name.
void finish_altering(const Command& command, const CatalogObject& user, const Options& options) {
  require_own_login_name(*command.catalog().snapshot(), user);
  if (std::ranges::contains(options, "MINS_TO_UNLOCK", &Option::name)) {
    command.session.lake.login_throttle().unlock(user.as<UserDefinition>().login_name);
  }
}

}  // namespace

void apply_user_options(const Command& command, CatalogObject& object, const Options& options, bool creating) {
  auto& user = object.as<UserDefinition>();
  if (creating) user.login_name = ascii_upper(object.name.text());
  for (const Option& option : options) {
    if (!apply({command, object, option, is_null(command, option)}, creating)) {
      throw errors::unknown_option(option.name, "USER").at(option.span);
    }
  }
  const auto password = std::ranges::find(options, "PASSWORD", &Option::name);
  if (password != options.end() && !user.password_hash.empty() && !has_password(user)) {
    throw SqlError(errors::kInvalidOption,
                   "A user of TYPE = SERVICE cannot have a password. Give it a key pair or an access token.",
                   password->span);
  }
  if (!creating) finish_altering(command, object, options);
}

bool unset_user_option(const Command& command, CatalogObject& user, const Option& option) {
  if (!apply({command, user, option, true}, false)) return false;
  finish_altering(command, user, {option});
  return true;
}

void require_own_login_name(const CatalogSnapshot& snapshot, const CatalogObject& user) {
  const std::string& name = user.as<UserDefinition>().login_name;
  for (const ObjectPtr& object : snapshot.children(kAccountId)) {
    const auto* other = std::get_if<UserDefinition>(&object->definition);
    if (other == nullptr || object->id == user.id || other->login_name != name) continue;
    throw SqlError({2002, "42710"}, fmt::format("Another user has the login name '{}'.", abbreviate(name)));
  }
}

void require_unrestricted(const Command& command, const CatalogObject& user) {
  if (!command.session.only_role || user.id != command.environment.principal.person()) return;
  throw SqlError(errors::kNotAllowed,
                 "Insufficient privileges: a session that an access token restricts to one role cannot change how its "
                 "own user logs in.");
}

void require_current_password(const Command& command, const ast::Statement& statement) {
  if (!command.session.server_url) return;
  const ObjectPtr object = command.snapshot().get(command.environment.principal.person());
  const auto& user = object->as<UserDefinition>();
  if (!must_change_password(user) || !has_password(user)) return;
  const auto* set = std::get_if<ast::SetOptions>(&statement);
  if (set != nullptr && set->target.kind == ObjectKind::User && set->options.size() == 1 &&
      set->options[0].name == "PASSWORD" && (set->target.name.empty() || set->target.name.last() == object->name)) {
    return;
  }
  // Drivers send these by themselves, when they connect and close.
  const auto* parameters = std::get_if<ast::SetParameters>(&statement);
  if ((parameters != nullptr && !parameters->account) || std::holds_alternative<ast::Transaction>(statement)) return;
  throw SqlError({390106, "08004"}, "The password must be changed first: ALTER USER SET PASSWORD = '...'.");
}

}  // namespace tarn
