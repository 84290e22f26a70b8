// The server's own credentials. The SDK's default chain is not used: it ends at the metadata service, and takes a
// source that fails for one that is absent.
#pragma once

#include "storage/aws/plugin/sts.h"

namespace tarn::aws {

// From the first source that is set up: environment, web identity, profile, and if allowed the container or instance.
// They are never empty: it throws CloudFailure instead.
Credentials server_credentials(const CloudOptions& options, const std::stop_token& stop);

}  // namespace tarn::aws
