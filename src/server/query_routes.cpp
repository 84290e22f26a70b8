// The routes by which drivers run statements, follow them and fetch their results.
#include <fmt/format.h>

#include "base/calendar.h"
#include "commands/authentication.h"
#include "server/authorization.h"
#include "server/bindings.h"
#include "server/encoding.h"
#include "server/envelope.h"
#include "server/query_reply.h"
#include "server/request_body.h"
#include "server/secrets.h"
#include "server/service.h"
#include "server/statements.h"

namespace tarn::server {
namespace {

ClientPtr client_of(const Service& service, const HttpRequest& request) {
  return service.sessions.find(token_of(request));
}

std::string key_within(const Client& client, std::string_view request_id) {
  return request_key(fmt::format("session {}", client.session.id()), request_id);
}

StatementRequest statement_in(const RequestBody& body) {
  StatementRequest statement{.sql = text_of(body.get("sqlText")),
                             .bindings = read_bindings(body.get("bindings")),
                             .describe_only = is_true(body.get("describeOnly")),
                             .parameters = parameters_of(body.get("parameters"))};
  statement.bindings.stage = text_of(body.get("bindStage"));
  return statement;
}

HttpResponse submit(const Service& service, HttpRequest& request) {
  const ClientPtr client = client_of(service, request);
  const RequestBody body(request, service.limits.request_bytes);
  const StatementPtr statement =
      service.statements.submit({.client = client,
                                 .request = statement_in(body),
                                 .request_key = key_within(*client, request.query("requestId")),
                                 .client_moves_files = true});
  return is_true(body.get("asyncExec")) ? accepted_reply(*statement) : await_reply(*statement, *client, request);
}

HttpResponse result(const Service& service, HttpRequest& request) {
  const ClientPtr client = client_of(service, request);
  const StatementPtr statement = service.statements.get(request.path_part("id"), client->identity);
  if (statement->session != client->session.id()) require_current_password(service.lake, client->identity);
  return await_reply(*statement, *client, request);
}

HttpResponse abort_request(const Service& service, HttpRequest& request) {
  const ClientPtr client = client_of(service, request);
  const RequestBody body(request, service.limits.request_bytes);  // it repeats the statement's text
  const StatementPtr statement = service.statements.find_request(key_within(*client, text_of(body.get("requestId"))));
  if (!statement) throw not_executing();
  statement->cancel();
  return succeed();
}

HttpResponse abort_statement(const Service& service, HttpRequest& request) {
  service.statements.get(request.path_part("id"), client_of(service, request)->identity)->cancel();
  return succeed();
}

void write_status(JsonWriter& json, const Statement& statement, const Outcome* outcome) {
  const std::int64_t start = statement.start_nanos / kNanosPerMillisecond;
  const std::int64_t end = statement.end_nanos() / kNanosPerMillisecond;
  json.member("id", statement.id).member("sessionId", statement.session).member("startTime", start);
  json.member("endTime", end).member("totalDuration", std::max<std::int64_t>(end - start, 0));
  json.member("status", outcome == nullptr ? "RUNNING" : outcome->has_value() ? "SUCCESS" : "FAILED_WITH_ERROR");
  if (outcome == nullptr || outcome->has_value()) return;
  json.member("errorCode", code_text(outcome->error().kind)).member("errorMessage", outcome->error().message);
}

HttpResponse monitor(const Service& service, HttpRequest& request) {
  const ClientPtr client = client_of(service, request);
  const StatementPtr statement = service.statements.find(request.path_part("id"));
  return succeed([&](JsonWriter& json) {
    const bool is_known = statement && statement->is_visible_to(client->identity);
    const Outcome* outcome = is_known ? statement->wait() : nullptr;
    if (outcome != nullptr && !outcome->has_value()) json.member("sqlState", outcome->error().kind.state);
    json.key("queries").array([&] {
      if (is_known) json.object([&] { write_status(json, *statement, outcome); });
    });
  });
}

// A refusal is 404, which drivers do not retry.
HttpResponse chunk(const Service& service, HttpRequest& request) try {
  const StatementPtr statement = service.statements.find(request.path_part("id"));
  const Outcome* outcome = statement ? statement->wait() : nullptr;
  if (outcome == nullptr || !outcome->has_value() ||
      !is_same_secret(request.header(kChunkKeyHeader), statement->chunk_key)) {
    throw result_not_kept(request.path_part("id"));
  }
  const auto& [result, layout, children] = outcome->value();
  const std::optional<Int128> number = parse_decimal(request.path_part("chunk"), 0);
  const std::string format = request.path_part("format");
  if (!number || *number < 0 || *number >= layout.chunks.size() || (format != "json" && format != "arrow")) {
    throw HttpError(404, "The result has no such chunk.");
  }
  const Chunk& wanted = layout.chunks[static_cast<std::size_t>(*number)];
  if (format == "json") {
    // Without its outer brackets it is not JSON, and Node.js would fail to parse it as such.
    return {.content_type = "text/plain; charset=utf-8", .body = encode_json(*result.rows, *result.settings, wanted)};
  }
  return {.content_type = "application/vnd.apache.arrow.stream",
          .body = encode_arrow(*result.rows, *result.settings, layout, wanted)};
} catch (const SqlError& error) {
  throw HttpError(404, error.what());
}

}  // namespace

void add_query_routes(Routes& routes, const Service& service) {
  const auto add = [&](const char* method, const char* pattern, auto* handle) {
    routes.push_back(driver_route(method, pattern, std::bind_front(handle, std::cref(service))));
  };
  add("POST", "/queries/v1/query-request", submit);
  add("POST", "/queries/v1/abort-request", abort_request);
  add("POST", "/queries/:id/abort-request", abort_statement);
  add("GET", "/queries/:id/result", result);
  add("GET", "/monitoring/queries/:id", monitor);
  routes.push_back({"GET", kChunkRoute, std::bind_front(chunk, std::cref(service))});
}

}  // namespace tarn::server
