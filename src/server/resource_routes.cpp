// The routes of Snowflake's REST API for databases, schemas, stages and tasks.
#include "base/text.h"
#include "commands/resources/resource_api.h"
#include "iceberg/json.h"
#include "server/authorization.h"
#include "server/envelope.h"
#include "server/json_documents.h"
#include "server/limits.h"
#include "server/service.h"
#include "server/sessions.h"
#include "server/statements.h"

namespace tarn::server {
namespace {

using ResourceHandler = std::function<iceberg::Json(const ResourceApi&, const Resource&, HttpRequest&)>;

HttpResponse resource_error(int status, ErrorKind kind, std::string_view message) {
  return json_reply({{"message", message}, {"code", code_text(kind)}, {"error_code", code_text(kind)}}, status);
}

int status_for(ErrorKind kind) {
  if (kind.state.starts_with("08")) return 401;
  if (kind.state == "42501") return 403;
  return kind.code == 2003 || kind.code == 2043 ? 404 : kind.code == 2002 ? 409 : 400;
}

// A driver's session has its role and its temporary objects. Any other caller gets a session for the request.
ClientPtr resource_client(const Service& service, const HttpRequest& request) {
  if (const std::string token = token_of(request); Sessions::is_session_token(token))
    return service.sessions.find(token);
  const SessionStart start{.identity = identify(service, request),
                           .role = request.header("X-Snowflake-Role"),
                           .server_url = request.server_url()};
  return std::make_shared<Client>(service.lake, start, "");
}

RowSourcePtr run_to_its_end(const Service& service, const ClientPtr& client, const std::string& sql) {
  const StatementPtr statement = service.statements.submit(
      {.client = client, .request = StatementRequest{.sql = sql, .parameters = {{"MULTI_STATEMENT_COUNT", "1"}}}});
  const Outcome* outcome = nullptr;
  while (outcome == nullptr) outcome = statement->wait(kLongestWait);
  if (!outcome->has_value()) throw SqlError(outcome->error().kind, outcome->error().message);
  return outcome->value().result.rows;
}

// An action follows the name, as in /tasks/load:resume.
std::pair<std::string, std::string> name_and_action(const HttpRequest& request) {
  const std::string part = request.path_part("name");
  const std::size_t colon = part.rfind(':');
  if (colon == std::string::npos || part.ends_with('"')) return {part, ""};
  return {part.substr(0, colon), part.substr(colon + 1)};
}

class ResourceRoutes {
 public:
  ResourceRoutes(Routes& routes, const Service& service, ObjectKind kind, std::string collection)
      : routes_(routes), service_(service), kind_(kind), collection_(std::move(collection)) {}

  void add(const char* method, const std::string& rest, ResourceHandler handle) const {
    const std::string pattern = collection_ + rest;
    routes_.push_back({method, pattern,
                       [&service = service_, kind = kind_, pattern, handle = std::move(handle)](HttpRequest& request) {
                         try {
                           const ResourceApi api(
                               std::bind_front(run_to_its_end, std::cref(service), resource_client(service, request)),
                               [&](const std::string& name) { return request.query(name); });
                           return json_reply(handle(api, resource_in(request, kind, pattern), request));
                         } catch (const SqlError& error) {
                           return resource_error(status_for(error.kind()), error.kind(), error.what());
                         }
                       }});
  }

  void add(const char* method, const std::string& rest,
           iceberg::Json (ResourceApi::*operation)(const Resource&) const) const {
    add(method, rest, [operation](const ResourceApi& api, const Resource& resource, HttpRequest& request) {
      const std::string action = resource.name.empty() ? "" : name_and_action(request).second;
      if (!action.empty()) throw errors::unsupported("the action '" + abbreviate(action) + "'");
      return (api.*operation)(resource);
    });
  }

  void add_common() const {
    const ResourceHandler create = [](const ResourceApi& api, const Resource& resource, HttpRequest& request) {
      return api.create(resource, json_body(request));
    };
    add("GET", "", &ResourceApi::list);
    add("POST", "", create);
    add("GET", "/:name", &ResourceApi::fetch);
    add("PUT", "/:name", create);
    add("DELETE", "/:name", &ResourceApi::drop);
    add("POST", "/:name", [](const ResourceApi& api, const Resource& resource, HttpRequest& request) {
      return api.act(resource, name_and_action(request).second);
    });
  }

 private:
  static Resource resource_in(const HttpRequest& request, ObjectKind kind, const std::string& pattern) {
    Resource resource{kind};
    for (const std::string part : {"database", "schema"}) {
      if (pattern.contains(":" + part)) resource.parent.parts.push_back(resource_name(request.path_part(part)));
    }
    if (pattern.contains(":name")) resource.name = resource_name(name_and_action(request).first);
    return resource;
  }

  Routes& routes_;
  const Service& service_;
  ObjectKind kind_;
  std::string collection_;
};

}  // namespace

void add_resource_routes(Routes& routes, const Service& service) {
  const std::string schema = "/api/v2/databases/:database/schemas/:schema";
  const ResourceRoutes stages(routes, service, ObjectKind::Stage, schema + "/stages");
  const ResourceRoutes tasks(routes, service, ObjectKind::Task, schema + "/tasks");
  ResourceRoutes(routes, service, ObjectKind::Database, "/api/v2/databases").add_common();
  ResourceRoutes(routes, service, ObjectKind::Schema, "/api/v2/databases/:database/schemas").add_common();
  stages.add_common();
  stages.add("GET", "/:name/files", &ResourceApi::files);
  tasks.add_common();
  tasks.add("GET", "/:name/dependents", &ResourceApi::dependents);
}

}  // namespace tarn::server
