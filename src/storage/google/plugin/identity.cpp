#include "storage/google/plugin/identity.h"

#include <google/cloud/credentials.h>
#include <google/cloud/internal/oauth2_decorate_credentials.h>
#include <google/cloud/internal/oauth2_google_application_default_credentials_file.h>
#include <google/cloud/internal/oauth2_google_credentials.h>
#include <google/cloud/internal/rest_client.h>
#include <nlohmann/json.hpp>

#include <fstream>

#include "storage/certificates.h"
#include "storage/google/plugin/failures.h"

namespace tarn::gcp {
namespace {

namespace oauth = google::cloud::oauth2_internal;

// The file that the SDK's default credentials would read. Without one they ask the metadata server.
std::string credentials_file(EndpointSource endpoint) {
  std::string named = oauth::GoogleAdcFilePathFromEnvVarOrEmpty();
  // A developer's own gcloud login is not for an emulator to see.
  if (!named.empty() || endpoint == EndpointSource::EmulatorVariable) return named;
  const std::string of_gcloud = oauth::GoogleAdcFilePathFromWellKnownPathOrEmpty();
  return access(of_gcloud.c_str(), F_OK) == 0 ? of_gcloud : "";
}

// Workload identity federation can take its token from AWS's or Azure's metadata service.
bool fetches_from_machine(const nlohmann::json& file) {
  if (!file.is_object()) return false;
  const nlohmann::json source = file.value("credential_source", nlohmann::json());
  return source.contains("url") || source.contains("environment_id") ||
         fetches_from_machine(file.value("source_credentials", nlohmann::json()));
}

void check_credentials_file(const std::string& path, const CloudOptions& options) {
  std::ifstream file(path);
  if (!file) throw CloudFailure(Cause::NoCredentials, "cannot read the credentials file " + path);
  if (!options.instance_credentials && fetches_from_machine(nlohmann::json::parse(file, nullptr, false)))
    throw CloudFailure(Cause::NoCredentials, path + " names a metadata service, which takes --instance-credentials");
}

std::shared_ptr<oauth::Credentials> default_credentials(const CloudOptions& options) {
  auto found = oauth::GoogleDefaultCredentials(http_options(options), [](const google::cloud::Options& http) {
    return google::cloud::rest_internal::MakeDefaultRestClient("", http);
  });
  if (!found) throw CloudFailure(Cause::WrongCredentials, found.status().message());
  return oauth::WithCaching(*std::move(found));
}

// One that a catalog has vended.
class GivenToken final : public oauth::Credentials {
 public:
  explicit GivenToken(std::string token) : token_(std::move(token)) {}
  google::cloud::StatusOr<google::cloud::AccessToken> GetToken(std::chrono::system_clock::time_point now) override {
    return google::cloud::AccessToken{token_, now + std::chrono::hours(1)};
  }

 private:
  std::string token_;
};

}  // namespace

google::cloud::Options http_options(const CloudOptions& options) {
  namespace rest = google::cloud::rest_internal;
  const auto limit = std::max(std::chrono::ceil<std::chrono::seconds>(options.stall_limit()), std::chrono::seconds(1));
  google::cloud::Options http;
  http.set<rest::TransferStallTimeoutOption>(limit).set<rest::TransferStallMinimumRateOption>(1);
  http.set<rest::DownloadStallTimeoutOption>(limit).set<rest::DownloadStallMinimumRateOption>(1);
  if (const std::string bundle = certificate_bundle(); !bundle.empty())
    http.set<google::cloud::CARootsFilePathOption>(bundle);
  return http;
}

Identity Identity::find(const CloudLogin& login, EndpointSource endpoint, const CloudOptions& options) {
  if (!login.google_token.empty()) {
    Identity identity;
    identity.credentials_ = std::make_shared<GivenToken>(login.google_token);
    return identity;
  }
  if (!login.as_server) return {};
  try {
    if (const std::string file = credentials_file(endpoint); !file.empty()) {
      check_credentials_file(file, options);
    } else if (!options.instance_credentials || endpoint == EndpointSource::EmulatorVariable) {
      if (endpoint != EndpointSource::Google) return {};
      throw CloudFailure(Cause::NoCredentials,
                         "set GOOGLE_APPLICATION_CREDENTIALS to a key file, run `gcloud auth application-default "
                         "login`, or on Google Cloud start Tarn with --instance-credentials");
    }
    Identity identity;
    identity.credentials_ = default_credentials(options);
    return identity;
  } catch (const CloudFailure&) {
    throw;
  } catch (const std::exception&) {
    throw CloudFailure(Cause::WrongCredentials, "the credentials file is malformed");
  }
}

std::string Identity::authorization() const {
  using enum google::cloud::StatusCode;
  const auto token = credentials_->GetToken(std::chrono::system_clock::now());
  if (token) return "Bearer " + token->token;
  const google::cloud::StatusCode code = token.status().code();
  const bool is_refused = code == kInvalidArgument || code == kUnauthenticated || code == kNotFound;
  const Cause cause = code == kPermissionDenied ? Cause::Denied : is_refused ? Cause::WrongCredentials : Cause::Passing;
  // The SDK quotes a reply that it finds incomplete, token and all.
  const std::string& message = token.status().message();
  throw CloudFailure(cause, "no access token: " + (message.contains("access_token") ? "a malformed reply" : message));
}

std::string Identity::email() const {
  return credentials_ ? guarded([&] { return credentials_->AccountEmail(); }) : "";
}

std::optional<std::vector<std::uint8_t>> Identity::sign(const std::string& text) const {
  if (!credentials_) return std::nullopt;
  auto signature = credentials_->SignBlob(std::nullopt, text);
  if (!signature) return std::nullopt;
  return *std::move(signature);
}

}  // namespace tarn::gcp
