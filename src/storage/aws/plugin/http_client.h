// The SDK's HTTP client, made to notice stalls and stop requests while it waits.
#pragma once

#include <aws/core/http/HttpClientFactory.h>

#include <memory>

namespace tarn::aws {

// Its clients give up when no byte moves for the configuration's `requestTimeoutMs`. A failure that is worth another
// attempt has the type NETWORK_CONNECTION.
std::shared_ptr<Aws::Http::HttpClientFactory> http_client_factory();

}  // namespace tarn::aws
