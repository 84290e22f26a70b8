// The SDK's errors as CloudFailure.
#pragma once

#include <aws/core/AmazonWebServiceRequest.h>
#include <aws/core/auth/AWSCredentials.h>
#include <aws/core/client/AWSError.h>
#include <aws/core/client/CoreErrors.h>

#include <stop_token>

#include "storage/cloud_access.h"

namespace tarn::aws {

using Cause = CloudFailure::Cause;
using SdkError = Aws::Client::AWSError<Aws::Client::CoreErrors>;

// The secrets of `used` are left out, should the service repeat them.
CloudFailure failure_of(const SdkError& error, const Aws::Auth::AWSCredentials& used);

inline int status_of(const SdkError& error) { return static_cast<int>(error.GetResponseCode()); }

inline void stop_with(Aws::AmazonWebServiceRequest& request, const std::stop_token& stop) {
  request.SetContinueRequestHandler([stop](const Aws::Http::HttpRequest*) { return !stop.stop_requested(); });
}

}  // namespace tarn::aws
