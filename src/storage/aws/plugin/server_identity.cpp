#include "storage/aws/plugin/server_identity.h"

#include <aws/core/auth/AWSCredentialsProvider.h>
#include <aws/core/auth/GeneralHTTPCredentialsProvider.h>
#include <aws/core/auth/SSOCredentialsProvider.h>
#include <aws/core/config/ConfigAndCredentialsCacheManager.h>
#include <aws/core/config/EC2InstanceProfileConfigLoader.h>
#include <aws/core/internal/AWSHttpResourceClient.h>

#include <optional>

#include "storage/aws/plugin/failure.h"
#include "storage/aws/plugin/settings.h"

namespace tarn::aws {
namespace {

constexpr int kLongestProfileChain = 8;

// The SDK would send a request unsigned if either key were missing.
Credentials complete(const Credentials& credentials, const std::string& otherwise) {
  if (credentials.GetAWSAccessKeyId().empty() || credentials.GetAWSSecretKey().empty())
    throw CloudFailure(Cause::NoCredentials, otherwise);
  return credentials;
}

Credentials from_environment() {
  return complete({variable("AWS_ACCESS_KEY_ID"), variable("AWS_SECRET_ACCESS_KEY"), variable("AWS_SESSION_TOKEN")},
                  "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
}

// The SDK's would also ask for the region, which goes unused.
struct InstanceClient final : Aws::Internal::EC2MetadataClient {
  using EC2MetadataClient::EC2MetadataClient;
  Aws::String GetCurrentRegion() const override { return {}; }
};

Credentials from_metadata_service(const CloudOptions& options) {
  const std::string advice = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";
  if (!options.instance_credentials)
    throw CloudFailure(Cause::NoCredentials, advice + "; on EC2, ECS or EKS, start Tarn with --instance-credentials");

  const std::string path = variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
  const std::string url = variable("AWS_CONTAINER_CREDENTIALS_FULL_URI");
  if (!path.empty() || !url.empty()) {
    Aws::Auth::GeneralHTTPCredentialsProvider container(path, url, variable("AWS_CONTAINER_AUTHORIZATION_TOKEN"),
                                                        variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"));
    return complete(container.IsValid() ? container.GetAWSCredentials() : Credentials(),
                    "the container's credentials endpoint gave none");
  }

  if (is_true(variable("AWS_EC2_METADATA_DISABLED")))
    throw CloudFailure(Cause::NoCredentials, advice + ", or unset AWS_EC2_METADATA_DISABLED");
  const std::string endpoint = setting("AWS_EC2_METADATA_SERVICE_ENDPOINT", "ec2_metadata_service_endpoint");
  // A client of its own, or the loader would bring back the SDK's shared one.
  const auto client =
      endpoint.empty() ? std::make_shared<InstanceClient>() : std::make_shared<InstanceClient>(endpoint.c_str());
  Aws::Auth::InstanceProfileCredentialsProvider instance(
      std::make_shared<Aws::Config::EC2InstanceProfileConfigLoader>(client));
  return complete(instance.GetAWSCredentials(), "the instance's metadata service gave none; " + advice);
}

class ProfileReader {
 public:
  ProfileReader(const CloudOptions& options, std::stop_token stop) : options_(options), stop_(std::move(stop)) {
    Aws::Config::ReloadCachedConfigFile();  // other tools rotate the keys in them
    Aws::Config::ReloadCachedCredentialsFile();
  }

  // Empty if the profile says nothing about credentials.
  std::optional<Credentials> credentials(const std::string& name, int depth = 0) const {
    const Role role{value(name, "role_arn"), value(name, "external_id"), value(name, "role_session_name")};
    if (role.arn.empty()) return own_credentials(name);
    if (const std::string file = value(name, "web_identity_token_file"); !file.empty())
      return assume_role_with_token(role, file, options_, stop_);
    return assume_role(role, source_credentials(name, depth), options_, stop_);
  }

 private:
  static std::string value(const std::string& name, const std::string& key) {
    const std::string found = Aws::Config::GetCachedCredentialsProfile(name).GetValue(key);
    return found.empty() ? Aws::Config::GetCachedConfigValue(name, key) : found;
  }

  Credentials source_credentials(const std::string& name, int depth) const {
    if (const std::string kind = value(name, "credential_source"); !kind.empty())
      return kind == "Environment" ? from_environment() : from_metadata_service(options_);
    const std::string source = value(name, "source_profile");
    std::optional<Credentials> found;
    if (depth < kLongestProfileChain) found = source == name ? own_credentials(name) : credentials(source, depth + 1);
    return complete(found.value_or(Credentials()),
                    "the source_profile of profile '" + name + "' leads to no credentials");
  }

  std::optional<Credentials> own_credentials(const std::string& name) const {
    const std::string profile = "profile '" + name + "'";
    if (const std::string id = value(name, "aws_access_key_id"); !id.empty())
      return complete({id, value(name, "aws_secret_access_key"), value(name, "aws_session_token")},
                      profile + " has no aws_secret_access_key");
    if (const std::string command = value(name, "credential_process"); !command.empty())
      return complete(Aws::Auth::GetCredentialsFromProcess(command),
                      "the credential_process of " + profile + " gave none");
    if (value(name, "sso_account_id").empty()) return std::nullopt;
    const auto configuration =
        std::make_shared<Aws::Client::ClientConfiguration>(client_configuration(home_region("aws"), "", options_));
    return complete(Aws::Auth::SSOCredentialsProvider(name, configuration).GetAWSCredentials(),
                    "run `aws sso login` for " + profile);
  }

  CloudOptions options_;
  std::stop_token stop_;
};

}  // namespace

Credentials server_credentials(const CloudOptions& options, const std::stop_token& stop) {
  if (!variable("AWS_ACCESS_KEY_ID").empty()) return from_environment();
  if (const std::string file = variable("AWS_WEB_IDENTITY_TOKEN_FILE"); !file.empty()) {
    const Role role{.arn = variable("AWS_ROLE_ARN"), .session_name = variable("AWS_ROLE_SESSION_NAME")};
    if (role.arn.empty()) throw CloudFailure(Cause::NoCredentials, "AWS_WEB_IDENTITY_TOKEN_FILE needs AWS_ROLE_ARN");
    return assume_role_with_token(role, file, options, stop);
  }
  const std::string profile = Aws::Auth::GetConfigProfileName();
  if (std::optional<Credentials> found = ProfileReader(options, stop).credentials(profile)) return *found;
  if (profile != "default" && !Aws::Config::HasCachedConfigProfile(profile))
    throw CloudFailure(Cause::NoCredentials, "AWS_PROFILE names '" + profile + "', and there is no such profile");
  return from_metadata_service(options);
}

}  // namespace tarn::aws
