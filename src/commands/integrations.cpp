#include "commands/integrations.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "catalog/api_access.h"
#include "catalog/integrations.h"
#include "commands/ddl.h"
#include "plan/names.h"

namespace tarn {
namespace {

using Category = ast::IntegrationCategory;

// `lacking` are Snowflake's other choices.
std::string supported_choice(const Option& option, const std::vector<std::string>& choices,
                             const std::vector<std::string>& lacking) {
  const std::string word = ascii_upper(option.value.text);
  if (std::ranges::contains(lacking, word))
    throw errors::unsupported(fmt::format("integrations with {} = {}", option.name, word)).at(option.span);
  return option.as_choice(choices);
}

// Takes out the options that say what kind of integration it is, which no ALTER can change.
IntegrationDefinition blank_integration(Category category, Options& options) {
  if (category == Category::Api) {
    const std::string provider = supported_choice(
        required_option(options, "API_PROVIDER"),
        {"AWS_API_GATEWAY", "AWS_PRIVATE_API_GATEWAY", "AWS_GOV_API_GATEWAY", "AWS_GOV_PRIVATE_API_GATEWAY",
         "AZURE_API_MANAGEMENT", "AZURE_PRIVATE_API_MANAGEMENT", "GOOGLE_API_GATEWAY"},
        {"GIT_HTTPS_API"});
    std::erase_if(options, [](const Option& option) { return option.name == "API_PROVIDER"; });
    return {.purpose = ApiIntegration{provider}};
  }
  std::vector<std::string> types;
  if (category != Category::Notification) types.emplace_back("EXTERNAL_STAGE");
  if (category != Category::Storage) types.emplace_back("QUEUE");
  const bool is_queue =
      supported_choice(required_option(options, "TYPE"), types,
                       {"EMAIL", "WEBHOOK", "POSTGRES_EXTERNAL_STORAGE", "POSTGRES_INTERNAL_STORAGE"}) == "QUEUE";
  const Option provider = required_option(options, is_queue ? "NOTIFICATION_PROVIDER" : "STORAGE_PROVIDER");
  std::erase_if(options, [&](const Option& option) {
    if (!is_queue || option.name != "DIRECTION") return option.name == "TYPE" || option.name == provider.name;
    supported_choice(option, {"INBOUND"}, {"OUTBOUND"});
    return true;
  });
  if (!is_queue) return {.purpose = StorageIntegration{provider.as_choice({"S3", "S3GOV", "S3CHINA", "AZURE", "GCS"})}};
  return {.purpose = NotificationIntegration{supported_choice(
              provider, {"AWS_SQS", "AZURE_STORAGE_QUEUE", "GCP_PUBSUB"}, {"AWS_SNS", "AZURE_EVENT_GRID"})}};
}

// A list in one pair of quotes would block nothing.
std::vector<std::string> read_locations(const Option& option, const std::string& provider, bool allows_any) {
  std::vector<std::string> locations = option.as_strings();
  for (const std::string& location : locations) {
    if (allows_any && location == kAnyLocation) continue;
    const std::optional<BucketUrl> url = BucketUrl::parse(location);
    if (url && equals_ignoring_case(url->address.scheme, provider) && !url->folder.contains("://")) continue;
    throw errors::invalid_option_value(option.name, "...",
                                       fmt::format("{}:// URLs, each in quotes of its own", ascii_lower(provider)));
  }
  return locations;
}

template <class Purpose>
bool set_setting(Purpose& purpose, const Option& option) {
  for (const IntegrationSetting<Purpose>& setting : settings_of(purpose)) {
    if (setting.name != option.name) continue;
    purpose.*setting.member = text_of_shape(option, setting.shape, setting.example);
    return true;
  }
  return false;
}

bool set_own_option(StorageIntegration& storage, const Option& option) {
  if (option.name == "STORAGE_ALLOWED_LOCATIONS") {
    storage.allowed_locations = read_locations(option, storage.provider, true);
    if (storage.allowed_locations.empty()) throw option.invalid("at least one location");
  } else if (option.name == "STORAGE_BLOCKED_LOCATIONS") {
    storage.blocked_locations = read_locations(option, storage.provider, false);
  } else {
    return set_setting(storage, option);
  }
  return true;
}

bool set_own_option(NotificationIntegration& notification, const Option& option) {
  if (option.name == "GCP_PUBSUB_TOPIC_NAME") throw errors::unsupported("outbound notification integrations");
  return set_setting(notification, option);
}

bool set_own_option(ApiIntegration& api, const Option& option) {
  const bool allows = option.name == "API_ALLOWED_PREFIXES";
  if (!allows && option.name != "API_BLOCKED_PREFIXES") return set_setting(api, option);
  std::vector<std::string>& prefixes = allows ? api.allowed_prefixes : api.blocked_prefixes;
  prefixes = option.as_strings();
  if ((allows && prefixes.empty()) || !std::ranges::all_of(prefixes, is_plain_http_url))
    throw errors::invalid_option_value(option.name, "...", "http:// or https:// URLs, each in quotes of its own");
  return true;
}

template <class Purpose>
void set_options(IntegrationDefinition& integration, Purpose& purpose, const Options& options) {
  for (const Option& option : options) {
    try {
      if (option.name == "ENABLED") {
        integration.enabled = option.as_bool();
      } else if (option.name == "USE_PRIVATELINK_ENDPOINT") {
        integration.properties[option.name] = option.as_bool() ? "true" : "false";
      } else if (!set_own_option(purpose, option)) {
        throw errors::unknown_option(option.name, purpose.provider + " INTEGRATION");
      }
    } catch (const SqlError& error) {
      throw error.at(option.span);
    }
  }
  if (!purpose.aws_role_arn.empty() && purpose.aws_external_id.empty()) purpose.aws_external_id = new_external_id();
}

template <class Purpose>
void require_settings(const Purpose& purpose, bool strict) {
  using Need = IntegrationSetting<Purpose>::Need;
  for (const IntegrationSetting<Purpose>& setting : settings_of(purpose)) {
    const bool is_needed = setting.need == Need::Always || (strict && setting.need == Need::IfStrict);
    if (is_needed && (purpose.*setting.member).empty()) throw missing_option(setting.name);
  }
}

}  // namespace

RowSourcePtr create_integration(Command& command, const ast::CreateObject& statement) {
  if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter)
    throw errors::unsupported("CREATE OR ALTER INTEGRATION");
  CatalogObject draft = draft_of(command, statement.head, IntegrationDefinition());
  Options options = take_comment(draft, statement.options);
  auto& integration = draft.as<IntegrationDefinition>() = blank_integration(statement.head.category, options);
  alter_integration(command, integration, options);
  required_option(options, "ENABLED");
  if (is_in_category(draft, Category::Storage)) required_option(options, "STORAGE_ALLOWED_LOCATIONS");
  if (const auto* api = std::get_if<ApiIntegration>(&integration.purpose)) {
    required_option(options, "API_ALLOWED_PREFIXES");
    if (!api->azure_application_id.empty() || !api->google_audience.empty())
      command.warnings.emplace_back("Tarn sends no Azure or Google identity token with requests. An API_KEY is sent.");
  }
  std::visit([&](const auto& purpose) { require_settings(purpose, command.settings().strict); }, integration.purpose);
  return create(command, statement.head, std::move(draft));
}

void alter_integration(const Command& command, IntegrationDefinition& integration, const Options& options) {
  Options rest = options;
  auto* api = std::get_if<ApiIntegration>(&integration.purpose);
  if (const std::optional<Option> key = api != nullptr ? take_option(rest, "API_KEY") : std::nullopt)
    api->sealed_key =
        seal_api_key(text_of_shape(*key, "[!-~]+", "a key without blanks"), command.catalog().directory().secret_key());
  std::visit([&](auto& purpose) { set_options(integration, purpose, rest); }, integration.purpose);
}

bool unset_integration_option(IntegrationDefinition& integration, const Option& option) {
  auto* storage = std::get_if<StorageIntegration>(&integration.purpose);
  auto* api = std::get_if<ApiIntegration>(&integration.purpose);
  if (option.name == "ENABLED") {
    integration.enabled = true;
  } else if (api != nullptr && option.name == "API_KEY") {
    api->sealed_key.clear();
  } else if (api != nullptr && option.name == "API_BLOCKED_PREFIXES") {
    api->blocked_prefixes.clear();
  } else if (option.name == "USE_PRIVATELINK_ENDPOINT") {
    integration.properties.erase(option.name);
  } else if (storage != nullptr && option.name == "STORAGE_BLOCKED_LOCATIONS") {
    storage->blocked_locations.clear();
  } else if (storage != nullptr && option.name == "STORAGE_AWS_OBJECT_ACL") {
    storage->aws_object_acl.clear();
  } else {
    return false;
  }
  return true;
}

Category category_of(const IntegrationDefinition& integration) {
  return std::array{Category::Storage, Category::Notification, Category::Api}.at(integration.purpose.index());
}

std::string_view category_name(Category category) {
  return category == Category::Storage ? "STORAGE" : category == Category::Api ? "API" : "NOTIFICATION";
}

bool is_in_category(const CatalogObject& object, Category category) {
  if (category == Category::Any || object.kind() == ObjectKind::CatalogIntegration) return category == Category::Any;
  return category_of(object.as<IntegrationDefinition>()) == category;
}

void require_category(const CatalogObject& object, Category category) {
  if (is_in_category(object, category)) return;
  throw SqlError({2203, "42809"},
                 fmt::format("Integration {} is not a {} integration.", object.name.sql(), category_name(category)));
}

ObjectPtr usable_integration(const Command& command, const Option& option, Category category) {
  ObjectPtr integration = find_target(
      command,
      {.kind = ObjectKind::Integration, .name = plan::name_in(option), .span = option.span, .category = category},
      command.snapshot());
  command.rights().require(Privilege::Usage, *integration);
  return integration;
}

}  // namespace tarn
