// Requests and replies of the open protocols, whose bodies are JSON documents.
#pragma once

#include "iceberg/json.h"
#include "server/http.h"

namespace tarn::server {

// Throws HttpError or SqlError.
iceberg::Json json_body(HttpRequest& request, bool may_be_empty = false);
HttpResponse json_reply(const iceberg::Json& body, int status = 200);

}  // namespace tarn::server
