// Requests and replies of the open protocols, whose bodies are JSON documents.
#pragma once

#include "iceberg/json.h"
#include "server/http.h"

namespace tarn::server {

// An empty body is an empty object. Throws HttpError or SqlError.
iceberg::Json json_body(HttpRequest& request);
HttpResponse json_reply(const iceberg::Json& body, int status = 200);

}  // namespace tarn::server
