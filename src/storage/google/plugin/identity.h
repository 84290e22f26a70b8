// Whom Tarn is to Google. Thread-safe.
#pragma once

#include <google/cloud/internal/oauth2_credentials.h>

#include <optional>

#include "storage/cloud_access.h"

namespace tarn::gcp {

// Who says where the service is.
enum class EndpointSource : std::uint8_t { Google, Stage, EmulatorVariable };

// The stall limit and the trusted certificates, for the SDK's HTTP clients.
google::cloud::Options http_options(const CloudOptions& options);

class Identity {
 public:
  Identity() = default;  // anonymous
  // Reads files, and contacts nothing.
  static Identity find(const CloudLogin& login, EndpointSource endpoint, const CloudOptions& options);

  bool is_anonymous() const { return !credentials_; }
  // The value of the Authorization header. Fetches a new token if it must. Not for the anonymous.
  std::string authorization() const;
  std::string email() const;  // empty if unknown
  // Empty without a service account's private key.
  std::optional<std::vector<std::uint8_t>> sign(const std::string& text) const;

 private:
  std::shared_ptr<google::cloud::oauth2_internal::Credentials> credentials_;
};

}  // namespace tarn::gcp
