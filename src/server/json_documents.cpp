#include "server/json_documents.h"

#include "iceberg/errors.h"

namespace tarn::server {

iceberg::Json json_body(HttpRequest& request, bool may_be_empty) {
  constexpr std::uint64_t kLargestDocument = 16 << 20;
  const std::string text = request.whole_body(kLargestDocument);
  iceberg::Json body = may_be_empty && text.empty()
                           ? iceberg::Json::object()
                           : iceberg::in_file("request", "body", [&] { return iceberg::parse_document(text); });
  if (!body.is_object()) throw HttpError(400, "The body is not a JSON object.");
  return body;
}

HttpResponse json_reply(const iceberg::Json& body, int status) {
  return {.status = status, .body = iceberg::print_document(body), .headers = {{"Cache-Control", "no-store"}}};
}

}  // namespace tarn::server
