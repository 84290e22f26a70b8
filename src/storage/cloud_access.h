// Where a cloud service is, whom Tarn is to it, and how it fails. The plugins use this, so it has no code to link.
#pragma once

#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <string>

namespace tarn {

enum class Cloud : std::uint8_t { Aws, Azure, Google };

// With no member set, requests are anonymous.
struct CloudLogin {
  // What the SDK finds in the server's environment and its user's files.
  bool as_server = false;
  std::string aws_role_arn;  // assumed by the server
  std::string aws_external_id;
  std::string azure_tenant_id;

  std::string aws_key_id;
  std::string aws_secret_key;
  std::string aws_token;
  std::string azure_sas_token;
  std::string google_token;

  auto operator<=>(const CloudLogin&) const = default;
};

struct AwsKeys {
  std::string id;
  std::string secret;
  std::string token;
  std::int64_t expires_ms = 0;  // 0 if they do not
};

// What the operator decides for the whole server.
struct CloudOptions {
  // For one operation, with all its attempts.
  std::chrono::milliseconds deadline = std::chrono::seconds(60);
  // Whether the SDKs may ask the machine's or the container's metadata service for credentials.
  bool instance_credentials = false;

  // An attempt is given up when it takes this long to connect, or when no byte moves for this long.
  std::chrono::milliseconds stall_limit() const { return deadline / 4; }
};

// One attempt failed. The text is the service's own code and message, and holds no secret.
class CloudFailure : public std::runtime_error {
 public:
  enum class Cause : std::uint8_t {
    Passing,  // worth another attempt: 429, 5xx, a reset, a stall, a body cut short
    NoSuchObject,
    NoSuchPlace,       // the bucket, container or queue
    ConditionFailed,   // another version is there, or one is there already
    NoCredentials,     // the server has no identity for this cloud; the text says what to set
    WrongCredentials,  // unknown, mistyped or expired
    Denied,
    Other,
  };

  CloudFailure(Cause cause, const std::string& text) : std::runtime_error(text), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

constexpr bool is_passing_http_status(int status) {
  return status == 408 || status == 429 || (status >= 500 && status != 501);
}

}  // namespace tarn
