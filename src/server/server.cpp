#include "server/server.h"

#include "base/pause.h"
#include "commands/trino/leases.h"
#include "server/log.h"

namespace tarn::server {
namespace {

constexpr std::chrono::seconds kHousekeepingInterval{1};

Routes routes_of(const Service& service) {
  Routes routes;
  add_query_routes(routes, service);
  add_login_routes(routes, service);
  add_sql_api_routes(routes, service);
  add_resource_routes(routes, service);
  add_file_routes(routes, service);
  add_event_routes(routes, service);
  add_iceberg_routes(routes, service);
  add_sharing_routes(routes, service);
  add_health_routes(routes, service);
  add_console_routes(routes);
  return routes;
}

void observe(Metrics& metrics, const Exchange& exchange) {
  metrics.count_request(exchange);
  const std::int64_t microseconds = std::chrono::duration_cast<std::chrono::microseconds>(exchange.duration).count();
  log(exchange.status >= 400 ? Level::Warning : Level::Debug, "request",
      {{"method", exchange.method},
       {"route", exchange.pattern},
       {"status", exchange.status},
       {"peer", exchange.peer},
       {"microseconds", microseconds}});
}

services::ReportError logged_as(std::string_view event) {
  return [event](std::string_view source, std::string_view message) {
    log(Level::Warning, event, {{"source", source}, {"message", message}});
  };
}

}  // namespace

Server::Server(Lake& lake, HttpServer& http, const Limits& limits, Metrics& metrics, std::function<void()> on_fault)
    : http_(http),
      auto_refresh_(lake, logged_as("auto_refresh_error")),
      iceberg_upkeep_(lake, logged_as("iceberg_error")),
      tasks_(lake, logged_as("task_error")),
      pipes_(lake, logged_as("pipe_error")),
      sessions_(limits),
      statements_(lake, limits, metrics),
      service_{lake, http, limits, metrics, sessions_, statements_, auto_refresh_},
      on_fault_(std::move(on_fault)),
      housekeeper_([this](const std::stop_token& stop) { keep_house(stop); }) {
  lake.table_leases().are_served = true;
  http_.start(routes_of(service_), std::bind_front(observe, std::ref(metrics)));
}

Server::~Server() {
  statements_.stop();
  tasks_.request_stop();
  pipes_.request_stop();
  auto_refresh_.request_stop();
  iceberg_upkeep_.request_stop();
  http_.stop();
}

void Server::keep_house(const std::stop_token& stop) {
  while (pause_for(kHousekeepingInterval, stop)) {
    if (!service_.lake.engine().is_usable()) return on_fault_();
    sessions_.close_idle();
    statements_.drop_expired();
  }
}

}  // namespace tarn::server
