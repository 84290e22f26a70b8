// What the routes share for as long as one lake is open. Thread-safe.
#pragma once

#include "commands/session.h"
#include "server/http.h"

namespace tarn::services {
class AutoRefresh;
}

namespace tarn::server {

struct Limits;
class Metrics;
class Sessions;
class Statements;

struct Service {
  Lake& lake;
  const HttpServer& http;
  const Limits& limits;
  Metrics& metrics;
  Sessions& sessions;
  Statements& statements;
  services::AutoRefresh& auto_refresh;
};

// Who sent a request, by its Authorization header: `Snowflake Token="..."` or `Bearer ...`, with a session's token,
// a key-pair JWT or an access token. Throws HttpError 401.
Identity identify(const Service& service, const HttpRequest& request);

// Each family of routes has a function like these, which server.cpp calls. `service` outlives the routes.
void add_login_routes(Routes& routes, const Service& service);
void add_query_routes(Routes& routes, const Service& service);
void add_sql_api_routes(Routes& routes, const Service& service);
void add_resource_routes(Routes& routes, const Service& service);
void add_file_routes(Routes& routes, const Service& service);
void add_event_routes(Routes& routes, const Service& service);
void add_iceberg_routes(Routes& routes, const Service& service);
void add_sharing_routes(Routes& routes, const Service& service);
void add_health_routes(Routes& routes, const Service& service);
void add_console_routes(Routes& routes);

}  // namespace tarn::server
