// What an API integration lets external functions reach, and what it adds to their requests.
#pragma once

#include "catalog/snapshot.h"
#include "storage/http_client.h"

namespace tarn {

// An http:// or https:// URL with nothing in it, such as '..' or a user's name, that could make it lead elsewhere.
bool is_plain_http_url(std::string_view url);
// Its scheme, host and port.
std::string origin_of(std::string_view url);
// Throws SqlError unless the integration is still there, is enabled, and allows `url`.
const ApiIntegration& api_allowing(std::string_view url, ObjectId integration, const CatalogSnapshot& snapshot);

std::string seal_api_key(std::string_view key, std::string_view lake_key);
// As in "x-api-key: ...". Throws SqlError if another lake's key sealed it.
std::optional<std::string> api_key_header(const ApiIntegration& api, std::string_view lake_key);

// Signs as a role that the server assumes, with keys that it renews. Thread-safe.
std::function<HttpCall::Signing()> role_signer(std::string region, std::string service, const std::string& role_arn,
                                               const std::string& external_id, const CloudOptions& options);
// Null unless the integration has a role, and the URL is one of Amazon's API Gateway.
std::function<HttpCall::Signing()> gateway_signer(const ApiIntegration& api, std::string_view url,
                                                  const CloudOptions& options);

}  // namespace tarn
