#include "commands/credentials.h"

#include <fmt/format.h>

#include "base/binary_text.h"
#include "base/digest.h"
#include "base/text.h"
#include "commands/passwords.h"

namespace tarn {

std::optional<std::int64_t> time_of(const UserDefinition& user, const std::string& name) {
  const auto found = user.properties.find(name);
  return found != user.properties.end() ? std::optional<std::int64_t>(std::stoll(found->second)) : std::nullopt;
}

void set_time(UserDefinition& user, const std::string& name, std::int64_t nanos) {
  user.properties[name] = std::to_string(nanos);
}

std::string type_of_user(const UserDefinition& user) {
  const auto found = user.properties.find("TYPE");
  return found != user.properties.end() ? found->second : "PERSON";
}

bool has_password(const UserDefinition& user) { return !user.password_hash.empty() && type_of_user(user) != "SERVICE"; }

bool must_change_password(const UserDefinition& user) { return user.properties.contains("MUST_CHANGE_PASSWORD"); }

void set_password(UserDefinition& user, std::string_view password, std::int64_t now_nanos) {
  if (count_characters(password) > kMostPasswordCharacters) {
    throw SqlError(errors::kInvalidOption,
                   fmt::format("A password may have at most {} characters.", kMostPasswordCharacters));
  }
  user.password_hash = password.empty() ? "" : hash_password(password);
  if (!password.empty()) set_time(user, user_time::kPasswordSet, now_nanos);
}

ObjectPtr find_by_login_name(const CatalogSnapshot& snapshot, std::string_view login_name) {
  for (const ObjectPtr& object : snapshot.children(kAccountId)) {
    const auto* user = std::get_if<UserDefinition>(&object->definition);
    if (user != nullptr && equals_ignoring_case(user->login_name, login_name)) return object;
  }
  return nullptr;
}

std::string digest_of_token(std::string_view secret) { return to_hex(digest_of(secret, DigestKind::Sha256)); }

}  // namespace tarn
