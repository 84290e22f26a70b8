// HTTP for the SDK, on libcurl. The SDK's own transport resends requests unasked, has a fixed stall limit, spends a
// round trip before each upload, and spins for ever if a chunked reply is cut between two chunks.
#pragma once

#include <azure/core/http/transport.hpp>

#include <chrono>
#include <memory>

namespace tarn::azure {

// Thread-safe, and keeps a connection for each thread that uses it at once. Every request needs an Attempt.
std::shared_ptr<Azure::Core::Http::HttpTransport> make_transport(std::chrono::milliseconds stall_limit);

}  // namespace tarn::azure
