// Downloads through file URLs, and the uploads of PUT.
#include <fmt/format.h>

#include <map>

#include "base/percent_encoding.h"
#include "base/text.h"
#include "commands/served_files.h"
#include "server/file_reply.h"
#include "server/service.h"
#include "server/transfer_reply.h"

namespace tarn::server {
namespace {

// Drivers ask for a new URL after a 400, and for a new token after a 401.
int status_for_expiry(const HttpRequest& request) { return request.query("token").empty() ? 401 : 400; }

std::string upload_token(const HttpRequest& request) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string header = request.header("Authorization");
  const std::string token = header.starts_with(kScheme) ? header.substr(kScheme.size()) : request.query("token");
  if (token.empty()) throw HttpError(401, "An upload needs the token that PUT gave.");
  return token;
}

HttpResponse receive(Lake& lake, HttpRequest& request) {
  Upload upload(lake, upload_token(request), request.path_part("name"));
  const bool is_needless = upload.is_needless();
  // A client that is still sending would not hear an early answer.
  request.read_body(kMostUploadBytes, [&](std::string_view bytes) {
    if (!is_needless) upload.write(bytes);
  });
  const bool is_kept =
      is_needless || upload.finish(request.header("x-goog-meta-sfc-digest")) == PutOutcome::AlreadyExists;
  // Only a driver that asks can be told: the others take any refusal for a failure.
  if (is_kept && request.header("x-goog-if-generation-match") == "0") throw HttpError(412, "The file exists.");
  return {.body = "{}"};
}

// Drivers ask whether to skip a file. Those that use GET for that fail unless they are told that it is absent.
HttpResponse probe(Lake& lake, const HttpRequest& request) {
  const Upload upload(lake, upload_token(request), request.path_part("name"));
  if (request.method() != "HEAD" || !upload.is_needless()) throw HttpError(404, "There is no file to keep.");
  return {.body = "{}"};
}

template <class Handler>
Route file_route(std::string method, std::string pattern, Handler handle) {
  const bool needs_login = pattern.starts_with("/api/files/");
  return {std::move(method), std::move(pattern), [=](HttpRequest& request) -> HttpResponse {
            try {
              return handle(request);
            } catch (const SqlError& error) {
              if (is_expired_url(error) && !needs_login) throw HttpError(status_for_expiry(request), error.what());
              const std::string_view state = error.kind().state;
              throw HttpError(state == "42501" ? 403 : state == "02000" ? 404 : 422, error.what());
            }
          }};
}

}  // namespace

void add_file_routes(Routes& routes, const Service& service) {
  routes.push_back(file_route("GET", "/api/files/scoped/:token", [&service](HttpRequest& request) {
    return file_reply(open_scoped_file(service.lake, identify(service, request), request.path_part("token")));
  }));
  routes.push_back(file_route("GET", "/api/files/:database/:schema/:stage/*path", [&service](HttpRequest& request) {
    const std::string stage =
        join({request.path_part("database"), request.path_part("schema"), request.path_part("stage")}, ".");
    return file_reply(open_stage_file(service.lake, identify(service, request), stage, request.path_part("path")));
  }));
  routes.push_back(file_route("GET", "/api/downloads/*name", [&service](HttpRequest& request) {
    return file_reply(open_presigned_file(service.lake, request.query("token"), request.path_part("name")));
  }));
  routes.push_back(
      file_route("GET", kUploadRoute, [&service](HttpRequest& request) { return probe(service.lake, request); }));
  routes.push_back(
      file_route("PUT", kUploadRoute, [&service](HttpRequest& request) { return receive(service.lake, request); }));
}

}  // namespace tarn::server
