// The Iceberg REST catalog, at the path and with the OAuth exchange that Snowflake has.
#include <ranges>

#include "base/percent_encoding.h"
#include "base/text.h"
#include "commands/iceberg/catalog_tokens.h"
#include "commands/iceberg/served_catalog.h"
#include "commands/trino/leases.h"
#include "server/authorization.h"
#include "server/json_documents.h"
#include "server/service.h"
#include "server/statements.h"

namespace tarn::server {
namespace {

using iceberg::Json;
using CatalogHandler = std::function<Json(ServedCatalog&, HttpRequest&)>;

const std::string kCatalogRoot = "/polaris/api/catalog/v1/";
// The same catalog for Trino, which puts every name in lower case. Here are also the tables that statements lend it.
const std::string kTrinoCatalogRoot = "/trino/catalog/v1/";
constexpr std::uint64_t kLargestTokenRequest = 64 << 10;

HttpResponse catalog_error(int status, std::string_view type, std::string_view message) {
  return json_reply({{"error", {{"message", message}, {"type", type}, {"code", status}}}}, status);
}

// After 500 and 503 a client takes a commit's outcome for unknown, and keeps its files.
HttpResponse catalog_error(const SqlError& error) {
  const ErrorKind kind = error.kind();
  const auto reply = [&](int status, std::string_view type) { return catalog_error(status, type, error.what()); };
  if (const auto* absent = dynamic_cast<const NotServed*>(&error)) {
    return reply(404, absent->missing == ObjectKind::Table    ? "NoSuchTableException"
                      : absent->missing == ObjectKind::Schema ? "NoSuchNamespaceException"
                                                              : "NoSuchWarehouseException");
  }
  if (kind == iceberg::kCommitFailed) return reply(409, "CommitFailedException");
  if (kind == kPropertyNotKept) return reply(406, "UnsupportedOperationException");
  if (kind == kSetAndRemoved) return reply(422, "UnprocessableEntityException");
  if (kind.state == "2BP01") return reply(409, "NamespaceNotEmptyException");
  if (kind == errors::already_exists("").kind()) return reply(409, "AlreadyExistsException");
  if (kind.state == "08004" || kind.state == "08001") return reply(401, "NotAuthorizedException");
  if (kind.state == "42501" || kind.state == "02000") return reply(403, "ForbiddenException");
  if (kind == errors::kStorageAccess) return reply(503, "ServiceUnavailableException");
  if (kind == errors::kInternal || kind == iceberg::kCommitUnknown) return reply(500, "CommitStateUnknownException");
  return reply(400, "BadRequestException");
}

SessionStart catalog_asker(const Service& service, const HttpRequest& request) {
  const std::optional<SessionStart> start = read_catalog_token(service.lake, token_of(request));
  return start ? *start : SessionStart{identify(service, request)};
}

// A handler that returns null answers with no content.
Route authorized_route(const Service& service, std::string method, std::string pattern,
                       const std::function<Json(const SessionStart&, HttpRequest&)>& handle) {
  return {std::move(method), std::move(pattern), [&service, handle](HttpRequest& request) -> HttpResponse {
            try {
              const Json answer = handle(catalog_asker(service, request), request);
              return answer.is_null() || request.method() == "HEAD" ? HttpResponse{.status = 204} : json_reply(answer);
            } catch (const SqlError& error) {
              return catalog_error(error);
            } catch (const HttpError& error) {
              return catalog_error(error.status(),
                                   error.status() == 401 ? "NotAuthorizedException" : "BadRequestException",
                                   error.what());
            }
          }};
}

Route catalog_route(const Service& service, std::string method, const std::string& root, const std::string& pattern,
                    const CatalogHandler& handle) {
  return authorized_route(
      service, std::move(method), root + pattern, [=, &service](const SessionStart& asker, HttpRequest& request) {
        const std::string database = pattern == "config" ? request.query("warehouse") : request.path_part("prefix");
        if (database.empty()) throw HttpError(400, "Name a database as the warehouse.");
        const bool wants_credentials =
            request.method() != "HEAD" && request.header("X-Iceberg-Access-Delegation").contains("vended-credentials");
        ServedCatalog catalog(service.lake, asker, database, {wants_credentials, root == kTrinoCatalogRoot},
                              service.statements.stopping());
        return handle(catalog, request);
      });
}

void add_lease_routes(Routes& routes, const Service& service) {
  const std::string pattern = fmt::format("{}:prefix/namespaces/{}/tables/:table", kTrinoCatalogRoot, kLeaseNamespace);
  TableLeases& leases = service.lake.table_leases();
  routes.push_back(authorized_route(service, "GET", pattern, [&leases](const SessionStart&, HttpRequest& request) {
    return leases.load(request.path_part("table"));
  }));
  routes.push_back(authorized_route(service, "POST", pattern, [&leases](const SessionStart&, HttpRequest& request) {
    return leases.commit(request.path_part("table"), json_body(request));
  }));
  routes.push_back(authorized_route(service, "POST",
                                    kTrinoCatalogRoot + ":prefix/namespaces/:namespace/tables/:table/metrics",
                                    [](const SessionStart&, HttpRequest&) { return Json(); }));
}

std::map<std::string, std::string> form_fields(std::string body) {
  std::ranges::replace(body, '+', ' ');
  std::map<std::string, std::string> fields;
  for (const auto part : std::views::split(body, '&')) {
    const std::string_view field(part.begin(), part.end());
    const std::size_t mark = std::min(field.find('='), field.size());
    fields[percent_decoded(field.substr(0, mark))] = percent_decoded(field.substr(std::min(mark + 1, field.size())));
  }
  return fields;
}

HttpResponse exchange_token(Lake& lake, HttpRequest& request) {
  constexpr std::string_view kRoleScope = "session:role:";
  const auto refusal = [](int status, std::string_view error, std::string_view description) {
    return json_reply({{"error", error}, {"error_description", description}}, status);
  };
  std::map<std::string, std::string> form = form_fields(request.whole_body(kLargestTokenRequest));
  const bool renews = form["grant_type"] == "urn:ietf:params:oauth:grant-type:token-exchange";
  if (!renews && form["grant_type"] != "client_credentials")
    return refusal(400, "unsupported_grant_type", "The grant_type must be client_credentials or token-exchange.");
  const std::string& scope = form["scope"];
  const bool names_role = ascii_lower(scope).starts_with(kRoleScope) && scope.size() > kRoleScope.size();
  // Clients send "catalog" unless they are told otherwise.
  if (!names_role && !scope.empty() && scope != "catalog")
    return refusal(400, "invalid_scope", "The scope must be session:role:ROLE.");
  try {
    const std::string role = names_role ? scope.substr(kRoleScope.size()) : "";
    const std::string token = renews ? renew_catalog_token(lake, form["subject_token"], role)
                                     : issue_catalog_token(lake, form["client_secret"], role);
    return json_reply({{"access_token", token},
                       {"token_type", "bearer"},
                       {"issued_token_type", "urn:ietf:params:oauth:token-type:access_token"},
                       {"expires_in", kCatalogTokenSeconds}});
  } catch (const SqlError& error) {
    constexpr int kRoleNotGranted = 390189;
    return error.kind().code == kRoleNotGranted ? refusal(400, "invalid_scope", error.what())
                                                : refusal(401, "invalid_client", error.what());
  }
}

struct CatalogOperation {
  std::string method;
  std::string path;  // after the prefix, as the protocol spells it
  CatalogHandler handle;
};

std::vector<CatalogOperation> catalog_operations() {
  using Catalog = ServedCatalog;
  const auto space = [](const HttpRequest& request) { return request.path_part("namespace"); };
  const auto table = [](const HttpRequest& request) { return request.path_part("table"); };
  const std::string one_namespace = "namespaces/{namespace}";
  const std::string one_table = one_namespace + "/tables/{table}";
  return {
      {"GET", "namespaces",
       [](Catalog& catalog, HttpRequest& request) { return catalog.list_namespaces(request.query("parent")); }},
      {"POST", "namespaces",
       [](Catalog& catalog, HttpRequest& request) { return catalog.create_namespace(json_body(request)); }},
      {"GET", one_namespace,
       [=](Catalog& catalog, HttpRequest& request) { return catalog.load_namespace(space(request)); }},
      {"DELETE", one_namespace,
       [=](Catalog& catalog, HttpRequest& request) {
         catalog.drop_namespace(space(request));
         return Json();
       }},
      {"POST", one_namespace + "/properties",
       [=](Catalog& catalog, HttpRequest& request) {
         return catalog.update_namespace(space(request), json_body(request));
       }},
      {"GET", one_namespace + "/tables",
       [=](Catalog& catalog, HttpRequest& request) { return catalog.list_tables(space(request)); }},
      {"POST", one_namespace + "/tables",
       [=](Catalog& catalog, HttpRequest& request) {
         return catalog.create_table(space(request), json_body(request));
       }},
      {"GET", one_table,
       [=](Catalog& catalog, HttpRequest& request) { return catalog.load_table(space(request), table(request)); }},
      {"POST", one_table,
       [=](Catalog& catalog, HttpRequest& request) {
         return catalog.commit(space(request), table(request), json_body(request));
       }},
      {"DELETE", one_table,
       [=](Catalog& catalog, HttpRequest& request) {
         catalog.drop_table(space(request), table(request));
         return Json();
       }},
      {"POST", "tables/rename",
       [](Catalog& catalog, HttpRequest& request) {
         catalog.rename_table(json_body(request));
         return Json();
       }},
  };
}

void add_catalog_routes(Routes& routes, const Service& service, const std::string& root) {
  routes.push_back({"POST", root + "oauth/tokens",
                    [&service](HttpRequest& request) { return exchange_token(service.lake, request); }});
  std::vector<std::string> endpoints;
  for (auto& [method, path, handle] : catalog_operations()) {
    endpoints.push_back(method + " /v1/{prefix}/" + path);
    if (method == "GET" && path.ends_with('}')) endpoints.push_back("HEAD /v1/{prefix}/" + path);
    std::erase(path, '}');
    std::ranges::replace(path, '{', ':');
    routes.push_back(catalog_route(service, method, root, ":prefix/" + path, handle));
  }
  routes.push_back(catalog_route(service, "GET", root, "config", [endpoints](ServedCatalog& catalog, HttpRequest&) {
    return Json{{"defaults", Json::object()},
                {"overrides", {{"prefix", percent_encoded(catalog.database_name())}}},
                {"endpoints", endpoints}};
  }));
  for (const char* method : {"GET", "POST", "DELETE"}) {
    routes.push_back({method, root + "*rest", [](HttpRequest& request) {
                        const bool is_about_view =
                            request.method() != "POST" && request.path_part("rest").contains("/views");
                        return is_about_view
                                   ? catalog_error(404, "NoSuchViewException", "Views are not served.")
                                   : catalog_error(406, "UnsupportedOperationException",
                                                   "Tarn's catalog does not support this operation, such as register.");
                      }});
  }
}

}  // namespace

void add_iceberg_routes(Routes& routes, const Service& service) {
  add_lease_routes(routes, service);
  add_catalog_routes(routes, service, kCatalogRoot);
  add_catalog_routes(routes, service, kTrinoCatalogRoot);
}

}  // namespace tarn::server
