// The Delta Sharing protocol, in its parquet response format and without history.
#include <fmt/format.h>

#include "base/number.h"
#include "base/text.h"
#include "commands/sharing/recipients.h"
#include "commands/sharing/served_shares.h"
#include "commands/sharing/shared_file_urls.h"
#include "server/authorization.h"
#include "server/file_reply.h"
#include "server/json_documents.h"
#include "server/log.h"
#include "server/service.h"
#include "server/statements.h"

namespace tarn::server {
namespace {

using iceberg::Json;
using SharingHandler = std::function<HttpResponse(const ServedShares&, HttpRequest&)>;

HttpResponse sharing_error(int status, std::string_view message) {
  const std::string_view code = status == 401   ? "UNAUTHENTICATED"
                                : status == 403 ? "PERMISSION_DENIED"
                                : status == 404 ? "RESOURCE_DOES_NOT_EXIST"
                                                : "INVALID_PARAMETER_VALUE";
  return json_reply({{"errorCode", code}, {"message", message}}, status);
}

// Never a status of 500 or more, which clients would retry for minutes.
HttpResponse sharing_error(const SqlError& error) {
  const std::string_view state = error.kind().state;
  if (state == "08004" || state == "42501" || state == "02000" || state == "42S02")
    return sharing_error(state == "08004" ? 401 : state == "42501" ? 403 : 404, error.what());
  log(Level::Warning, "share_error", {{"message", error.what()}});
  return sharing_error(422, "The provider could not answer this request. Its log says why.");
}

Route sharing_route(std::string method, const std::string& pattern,
                    const std::function<HttpResponse(HttpRequest&)>& handle) {
  return {std::move(method), std::string(kSharingPath) + pattern, [handle](HttpRequest& request) {
            try {
              return handle(request);
            } catch (const SqlError& error) {
              return sharing_error(error);
            } catch (const HttpError& error) {
              return sharing_error(error.status(), error.what());
            }
          }};
}

std::size_t count_in(const HttpRequest& request, const std::string& name, std::size_t otherwise) {
  const std::string text = request.query(name);
  const std::optional<Int128> count = text.empty() ? std::optional<Int128>(otherwise) : parse_decimal(text, 0);
  if (!count || *count < 0 || *count > INT32_MAX) throw HttpError(400, name + " is not valid.");
  return static_cast<std::size_t>(*count);
}

HttpResponse page_of(const Json& items, const HttpRequest& request) {
  const std::size_t first = std::min(count_in(request, "pageToken", 0), items.size());
  const std::size_t end = std::min(first + count_in(request, "maxResults", items.size()), items.size());
  Json page = {{"items", Json::array()}};
  for (std::size_t i = first; i < end; ++i) page["items"].push_back(items[i]);
  if (end < items.size()) page["nextPageToken"] = std::to_string(end);
  return json_reply(page);
}

ServedShares::TableName table_named_in(const HttpRequest& request) {
  return {request.path_part("share"), request.path_part("schema"), request.path_part("table")};
}

HttpError no_history() {
  return {400, "This table is shared without history: ask for no version, timestamp or changes."};
}

// A view may change at any moment, so every table's version is the time.
HttpResponse table_reply(const std::vector<Json>& lines, const HttpRequest& request) {
  for (const char* name : {"version", "timestamp", "startingTimestamp"}) {
    if (!request.query(name).empty()) throw no_history();
  }
  HttpResponse reply{.content_type = "application/x-ndjson; charset=utf-8",
                     .headers = {{"Delta-Table-Version", std::to_string(current_nanos() / kNanosPerSecond)},
                                 {"Cache-Control", "no-store"}}};
  for (const Json& line : lines) reply.body += iceberg::print_document(line) + "\n";
  return reply;
}

HttpResponse table_version(const ServedShares& shares, HttpRequest& request) {
  shares.require_table(table_named_in(request));
  return table_reply({}, request);
}

// Its hints of predicates and limits may be ignored, and are.
HttpResponse table_files(const ServedShares& shares, HttpRequest& request) {
  const Json body = json_body(request, true);
  for (const char* name : {"version", "timestamp", "startingVersion", "endingVersion"}) {
    if (!iceberg::member(body, name).is_null()) throw no_history();
  }
  const std::string formats = ascii_lower(request.header("delta-sharing-capabilities"));
  if (formats.contains("responseformat=delta") && !formats.contains("parquet"))
    throw HttpError(400, "Only the response format parquet is served.");
  return table_reply(shares.read(table_named_in(request), true), request);
}

}  // namespace

void add_sharing_routes(Routes& routes, const Service& service) {
  const auto add = [&](const char* method, const std::string& pattern, const SharingHandler& handle) {
    routes.push_back(sharing_route(method, "/shares" + pattern, [&service, handle](HttpRequest& request) {
      return handle(ServedShares(service.lake, token_of(request), request.server_url(), service.statements.stopping()),
                    request);
    }));
  };
  using Shares = const ServedShares&;
  const std::string table = "/:share/schemas/:schema/tables/:table";
  add("GET", "", [](Shares shares, HttpRequest& request) { return page_of(shares.shares(), request); });
  add("GET", "/:share", [](Shares shares, HttpRequest& request) {
    return json_reply({{"share", shares.share(request.path_part("share"))}});
  });
  add("GET", "/:share/schemas",
      [](Shares shares, HttpRequest& request) { return page_of(shares.schemas(request.path_part("share")), request); });
  add("GET", "/:share/all-tables", [](Shares shares, HttpRequest& request) {
    return page_of(shares.tables(request.path_part("share"), {}), request);
  });
  add("GET", "/:share/schemas/:schema/tables", [](Shares shares, HttpRequest& request) {
    return page_of(shares.tables(request.path_part("share"), request.path_part("schema")), request);
  });
  add("GET", table, table_version);
  add("GET", table + "/version", table_version);
  add("GET", table + "/metadata", [](Shares shares, HttpRequest& request) {
    return table_reply(shares.read(table_named_in(request), false), request);
  });
  add("POST", table + "/query", table_files);
  add("GET", table + "/changes", [](Shares, HttpRequest&) -> HttpResponse { throw no_history(); });
  routes.push_back(sharing_route("GET", "/files/:name", [&service](HttpRequest& request) {
    return file_reply(open_shared_file(service.lake, request.query("token")));
  }));
}

}  // namespace tarn::server
