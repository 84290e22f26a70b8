#include "storage/aws/plugin/settings.h"

#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/client/DefaultRetryStrategy.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/core/config/EndpointResolver.h>
#include <aws/core/platform/Environment.h>

#include <algorithm>

namespace tarn::aws {

using Aws::Utils::StringUtils;

std::string variable(const std::string& name) { return Aws::Environment::GetEnv(name.c_str()); }

std::string setting(const std::string& variable_name, const std::string& profile_key) {
  const std::string value = variable(variable_name);
  return value.empty() ? Aws::Config::GetCachedConfigValue(Aws::Auth::GetConfigProfileName(), profile_key) : value;
}

std::string configured_endpoint(const std::string& service) {
  std::string endpoint = variable("AWS_ENDPOINT_URL_" + service);
  if (endpoint.empty()) endpoint = variable("AWS_ENDPOINT_URL");
  if (endpoint.empty())
    endpoint = Aws::Config::EndpointResolver::EndpointSource(StringUtils::ToLower(service.c_str()),
                                                             Aws::Auth::GetConfigProfileName());
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint;
}

bool is_true(const std::string& text) { return StringUtils::ToLower(text.c_str()) == "true"; }

std::string home_region(std::string_view partition) {
  std::string region = variable("AWS_REGION");
  if (region.empty()) region = setting("AWS_DEFAULT_REGION", "region");
  if (partition == "aws-us-gov" && !region.starts_with("us-gov-")) return "us-gov-west-1";
  if (partition == "aws-cn" && !region.starts_with("cn-")) return "cn-north-1";
  // With aws-global, the SDK would go wherever a reply sends it.
  return region.empty() || region == "aws-global" ? "us-east-1" : region;
}

bool is_region_name(std::string_view name) {
  return !name.empty() && !name.starts_with("aws-") &&
         std::ranges::all_of(name, [](char c) { return StringUtils::IsAlnum(c) || c == '-'; });
}

Arn Arn::parse(const std::string& text, const std::string& service) {
  const auto parts = StringUtils::Split(text, ':', 6, StringUtils::SplitOptions::INCLUDE_EMPTY_ENTRIES);
  if (parts.size() != 6 || parts[0] != "arn" || parts[2] != service || parts[5].empty() ||
      (service != "iam" && !is_region_name(parts[3])))
    throw CloudFailure(CloudFailure::Cause::Other, "'" + text + "' is not of the form arn:aws:" + service +
                                                       (service == "iam" ? "::ACCOUNT:role/" : ":REGION:ACCOUNT:") +
                                                       "NAME");
  return {.partition = parts[1], .region = parts[3], .account = parts[4], .resource = parts[5]};
}

Aws::Client::ClientConfiguration client_configuration(const std::string& region, const std::string& endpoint,
                                                      const CloudOptions& options) {
  Aws::Client::ClientConfiguration configuration(Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  configuration.region = region;
  configuration.endpointOverride = endpoint;
  if (!endpoint.empty()) configuration.useFIPS = configuration.useDualStack = false;  // the SDK refuses both at once
  configuration.retryStrategy = std::make_shared<Aws::Client::DefaultRetryStrategy>(0);
  configuration.followRedirects = Aws::Client::FollowRedirectsPolicy::NEVER;
  configuration.connectTimeoutMs = configuration.requestTimeoutMs = std::max<long>(options.stall_limit().count(), 1);
  configuration.maxConnections = 256;  // opened as they are needed
  configuration.allowSystemProxy = true;
  // Otherwise uploads are in aws-chunked form with a trailer, which many S3-compatible servers refuse or store as is.
  configuration.checksumConfig.requestChecksumCalculation = Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
  configuration.checksumConfig.responseChecksumValidation = Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;
  return configuration;
}

}  // namespace tarn::aws
