#include "catalog/api_access.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "base/calendar.h"
#include "base/path_pattern.h"
#include "base/percent_encoding.h"
#include "base/sealed_text.h"
#include "base/text.h"
#include "storage/cloud_plugin.h"

namespace tarn {
namespace {

constexpr std::string_view kApiKeyPurpose = "api key";

// Scheme, host and port, in lower case and without a default port; and the rest, decoded.
std::pair<std::string, std::string> origin_and_path(std::string_view url) {
  std::string origin = ascii_lower(origin_of(url));
  const std::string path = percent_decoded(url.substr(origin.size()));
  if (origin.ends_with(origin.starts_with("https") ? ":443" : ":80")) origin.erase(origin.rfind(':'));
  return {origin, path.starts_with('/') ? path : "/" + path};
}

bool lies_under_prefix(std::string_view url, std::string_view prefix) {
  const auto [origin, path] = origin_and_path(url);
  const auto [prefix_origin, prefix_path] = origin_and_path(prefix);
  return origin == prefix_origin && path.starts_with(prefix_path);
}

}  // namespace

bool is_plain_http_url(std::string_view url) {
  if (!PathPattern(R"((?i)https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:[0-9]+)?([/?][!-~&&[^#]]*)?)").matches(url))
    return false;
  const std::string path = origin_and_path(url.substr(0, url.find('?'))).second;
  const std::string folders = path.ends_with('/') ? path : path + "/";
  return !folders.contains("/../") && !folders.contains("/./") && !folders.contains("//") && !folders.contains('\\');
}

std::string origin_of(std::string_view url) {
  return std::string(url.substr(0, url.find_first_of("/?#", url.find("://") + 3)));
}

const ApiIntegration& api_allowing(std::string_view url, ObjectId integration, const CatalogSnapshot& snapshot) {
  constexpr ErrorKind kNotAllowed{2036, "42601"};
  const ObjectPtr object = snapshot.get(integration);
  if (!object) throw SqlError(kNotAllowed, "Its API integration was dropped or replaced.");
  const auto& definition = object->as<IntegrationDefinition>();
  if (!definition.enabled)
    throw SqlError(kNotAllowed, fmt::format("API integration {} is disabled.", object->name.sql()));
  const auto& api = std::get<ApiIntegration>(definition.purpose);
  const auto refuse_if = [&](bool is_refused, std::string_view reason) {
    if (is_refused)
      throw SqlError(kNotAllowed,
                     fmt::format("Its URL is not allowed by integration {}: {}.", object->name.sql(), reason));
  };
  refuse_if(!is_plain_http_url(url),
            "it must be an http:// or https:// URL with no user, and no empty, '.' or '..' part");
  const auto covers = std::bind_front(lies_under_prefix, url);
  refuse_if(std::ranges::none_of(api.allowed_prefixes, covers), "it is under none of the API_ALLOWED_PREFIXES");
  refuse_if(std::ranges::any_of(api.blocked_prefixes, covers), "it is under one of the API_BLOCKED_PREFIXES");
  return api;
}

std::string seal_api_key(std::string_view key, std::string_view lake_key) {
  return seal(key, kApiKeyPurpose, lake_key);
}

std::optional<std::string> api_key_header(const ApiIntegration& api, std::string_view lake_key) {
  if (api.sealed_key.empty()) return std::nullopt;
  const std::optional<std::string> key = unseal(api.sealed_key, kApiKeyPurpose, lake_key);
  if (!key) {
    throw SqlError(
        errors::kStorageAccess,
        "The API_KEY cannot be read, because the data directory's file secret-key was lost or replaced. Set it again.");
  }
  return (api.provider.starts_with("AZURE") ? "Ocp-Apim-Subscription-Key: " : "x-api-key: ") + *key;
}

std::function<HttpCall::Signing()> role_signer(std::string region, std::string service, const std::string& role_arn,
                                               const std::string& external_id, const CloudOptions& options) {
  struct Kept {
    std::mutex mutex;
    HttpCall::Signing signing;
    std::int64_t due_nanos = 0;
  };
  const auto kept = std::make_shared<Kept>();
  kept->signing.region = std::move(region);
  kept->signing.service = std::move(service);
  const CloudLogin login{.as_server = true, .aws_role_arn = role_arn, .aws_external_id = external_id};
  return [kept, login, options] {
    const std::scoped_lock lock(kept->mutex);
    if (current_nanos() >= kept->due_nanos) {
      kept->signing.keys = aws_keys(login, "", "", options);
      kept->due_nanos = current_nanos() + 4 * kNanosPerMinute;
    }
    return kept->signing;
  };
}

std::function<HttpCall::Signing()> gateway_signer(const ApiIntegration& api, std::string_view url,
                                                  const CloudOptions& options) {
  constexpr std::string_view kService = ".execute-api.";
  const std::string origin = origin_and_path(url).first;
  if (api.aws_role_arn.empty() || !origin.contains(kService) || !origin.ends_with(".amazonaws.com")) return nullptr;
  const std::string after = origin.substr(origin.find(kService) + kService.size());
  return role_signer(after.substr(0, after.find('.')), "execute-api", api.aws_role_arn, api.aws_external_id, options);
}

}  // namespace tarn
