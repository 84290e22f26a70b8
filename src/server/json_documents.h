// Requests and replies of the open protocols, whose bodies are JSON documents.
#pragma once

#include "iceberg/json.h"
#include "server/http.h"

namespace tarn::server {

// Both throw HttpError, and the second SqlError too.
std::string whole_body(HttpRequest& request, std::uint64_t most_bytes);
// An empty body is an empty object.
iceberg::Json json_body(HttpRequest& request);
HttpResponse json_reply(const iceberg::Json& body, int status = 200);

}  // namespace tarn::server
