// What the environment and the user's AWS profile say, and the clients' configuration that follows from it.
#pragma once

#include <aws/core/client/ClientConfiguration.h>

#include <string>
#include <string_view>

#include "storage/cloud_access.h"

namespace tarn::aws {

// Each is empty if it is not set.
std::string variable(const std::string& name);
std::string setting(const std::string& variable_name, const std::string& profile_key);
// `service` is S3, STS, SQS or SNS.
std::string configured_endpoint(const std::string& service);

bool is_true(const std::string& text);

// The configured region, or the first of the partition (aws, aws-us-gov or aws-cn) if that is another's.
std::string home_region(std::string_view partition);
// It becomes part of a host name.
bool is_region_name(std::string_view name);

struct Arn {
  // Throws CloudFailure unless it names something of that service.
  static Arn parse(const std::string& text, const std::string& service);

  std::string partition;
  std::string region;
  std::string account;
  std::string resource;
};

// For a client that makes one attempt, and follows no redirect. With no endpoint, it uses Amazon's.
Aws::Client::ClientConfiguration client_configuration(const std::string& region, const std::string& endpoint,
                                                      const CloudOptions& options);

}  // namespace tarn::aws
