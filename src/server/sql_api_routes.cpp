// Snowflake's SQL API. Each request has a session of its own, which ends with its statements.
#include <fmt/format.h>

#include "base/calendar.h"
#include "base/temporal_text.h"
#include "base/text.h"
#include "server/bindings.h"
#include "server/column_types.h"
#include "server/encoding.h"
#include "server/envelope.h"
#include "server/request_body.h"
#include "server/row_counts.h"
#include "server/service.h"
#include "server/statements.h"

namespace tarn::server {
namespace {

constexpr int kTimeoutCode = 630;
constexpr ErrorKind kSucceeded{90001, "00000"};
constexpr ErrorKind kRunning{333334, "00000"};

HttpResponse reply(int status, ErrorKind kind, std::string_view message, std::string_view handle,
                   const std::function<void(JsonWriter&)>& write_more = {}) {
  JsonWriter json;
  json.object([&] {
    json.member("code", code_text(kind)).member("sqlState", kind.state).member("message", message);
    if (handle.empty()) return;
    json.member("statementHandle", handle).member("statementStatusUrl", fmt::format("/api/v2/statements/{}", handle));
    if (write_more) write_more(json);
  });
  return {.status = status, .body = json.take()};
}

// A format applies only if the request itself set it.
JsonDialect dialect_of(const Statement& statement, const Settings& settings, const HttpRequest& request) {
  JsonDialect dialect{.booleans_as_words = true, .null_as_text = request.query("nullable") == "false"};
  for (const SqlType& type : {SqlType::date(), SqlType::time(), SqlType::timestamp_ntz(), SqlType::timestamp_ltz(),
                              SqlType::timestamp_tz()}) {
    if (statement.parameters.contains(type.name() + "_OUTPUT_FORMAT")) {
      dialect.temporal_formats[type.id] = output_format(type, settings);
    } else if (type.is_timestamp() && statement.parameters.contains("TIMESTAMP_OUTPUT_FORMAT")) {
      dialect.temporal_formats[type.id] = settings.timestamp_output_format;
    }
  }
  return dialect;
}

void write_metadata(JsonWriter& json, const Answer& answer) {
  json.member("numRows", answer.result.rows->row_count()).member("format", "jsonv2");
  write_row_type(json.key("rowType"), answer.result.rows->columns());
  json.key("partitionInfo").array([&] {
    for (const Chunk& chunk : answer.layout.chunks) {
      json.object([&] { json.member("rowCount", chunk.rows).member("uncompressedSize", chunk.bytes); });
    }
  });
}

void write_summary(JsonWriter& json, const Statement& statement, const Answer& answer) {
  json.member("createdOn", statement.start_nanos / kNanosPerMillisecond);
  json.key("resultSetMetaData").object([&] { write_metadata(json, answer); });
  write_row_counts(json, answer.result);
  if (answer.children.empty()) return;
  json.key("statementHandles").array([&] {
    for (const Answer::Child& child : answer.children) json.value(child.id);
  });
}

std::size_t partition_of(const HttpRequest& request, std::size_t count) {
  const std::string text = request.query("partition");
  const std::optional<Int128> number = text.empty() ? 0 : parse_decimal(text, 0);
  if (number && *number >= 0 && *number < count) return static_cast<std::size_t>(*number);
  throw HttpError(400, fmt::format("The partition must be a number from 0 to {}.", count - 1));
}

HttpResponse running_reply(const Statement& statement) {
  return reply(202, kRunning, "Asynchronous execution in progress.", statement.id);
}

HttpResponse status_reply(const Statement& statement, const Outcome* outcome, const HttpRequest& request) {
  if (outcome == nullptr) return running_reply(statement);
  if (!outcome->has_value()) {
    const Failure& failure = outcome->error();
    return reply(failure.kind.code == kTimeoutCode ? 408 : 422, failure.kind, failure.message, statement.id);
  }
  const Answer& answer = outcome->value();
  if (answer.result.transfer) throw errors::unsupported("PUT and GET in the SQL API");
  const Settings& settings = *answer.result.settings;
  const std::size_t partition = partition_of(request, answer.layout.chunks.size());
  return reply(200, kSucceeded, "Statement executed successfully.", statement.id, [&](JsonWriter& json) {
    if (partition == 0) write_summary(json, statement, answer);
    const JsonDialect dialect = dialect_of(statement, settings, request);
    json.key("data").array(
        [&] { json.raw(encode_json(*answer.result.rows, settings, answer.layout.chunks[partition], dialect)); });
  });
}

// The API takes names exactly as SHOW lists them.
std::string exact_name(VariantView name) { return text_of(name).empty() ? "" : enclose(text_of(name), '"'); }

Job job_in(const Service& service, HttpRequest& request) {
  const Identity identity = identify(service, request);
  const RequestBody body(request, service.limits.request_bytes);
  if (body.get("statement").tag() != VariantTag::String) throw HttpError(400, "The request has no \"statement\".");
  SessionStart start{.identity = identity,
                     .role = exact_name(body.get("role")),
                     .database = exact_name(body.get("database")),
                     .schema = exact_name(body.get("schema")),
                     .warehouse = exact_name(body.get("warehouse")),
                     .parameters = parameters_of(body.get("parameters")),
                     .server_url = request.server_url()};
  if (!is_null(body.get("timeout"))) start.parameters["STATEMENT_TIMEOUT_IN_SECONDS"] = text_of(body.get("timeout"));
  return {.client = std::make_shared<Client>(service.lake, start, ""),
          .request = StatementRequest{.sql = text_of(body.get("statement")),
                                      .bindings = read_bindings(body.get("bindings")),
                                      .parameters = start.parameters},
          .request_key = request_key(fmt::format("user {}", identity.user), request.query("requestId"))};
}

HttpResponse submit(const Service& service, HttpRequest& request) {
  const StatementPtr statement = service.statements.submit(job_in(service, request));
  if (equals_ignoring_case(request.query("async"), "true")) return running_reply(*statement);
  return status_reply(*statement, statement->wait(kLongestWait), request);
}

HttpResponse status(const Service& service, HttpRequest& request) {
  const StatementPtr statement = service.statements.get(request.path_part("handle"), identify(service, request));
  const Outcome* outcome = statement->wait();
  if (outcome != nullptr && outcome->has_value() && outcome->value().result.is_secret)
    throw result_not_kept(statement->id);
  return status_reply(*statement, outcome, request);
}

HttpResponse cancel(const Service& service, HttpRequest& request) {
  const StatementPtr statement = service.statements.get(request.path_part("handle"), identify(service, request));
  statement->cancel();
  const Outcome* outcome = statement->wait(kLongestWait);
  if (outcome != nullptr && (outcome->has_value() || outcome->error().kind != errors::kCancelled)) {
    return reply(422, not_executing().kind(), not_executing().what(), statement->id);
  }
  return reply(200, errors::kCancelled, errors::cancelled().what(), statement->id);
}

}  // namespace

void add_sql_api_routes(Routes& routes, const Service& service) {
  const auto add = [&](const char* method, const char* pattern, auto* handle) {
    routes.push_back({method, pattern, [&service, handle](HttpRequest& request) {
                        try {
                          return handle(service, request);
                        } catch (const SqlError& error) {
                          return reply(422, error.kind(), error.what(), {});
                        }
                      }});
  };
  add("POST", "/api/v2/statements", submit);
  add("GET", "/api/v2/statements/:handle", status);
  add("POST", "/api/v2/statements/:handle/cancel", cancel);
}

}  // namespace tarn::server
