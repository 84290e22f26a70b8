#include "commands/trino/client.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/binary_text.h"
#include "base/finally.h"
#include "base/sealed_text.h"
#include "base/text.h"
#include "catalog/api_access.h"
#include "iceberg/json.h"
#include "plan/errors.h"

namespace tarn {
namespace {

using iceberg::Json;
using namespace std::chrono_literals;

constexpr auto kSignsOfLostWorker = std::to_array<std::string_view>(
    {"REMOTE_HOST_GONE", "REMOTE_TASK_ERROR", "REMOTE_TASK_MISMATCH", "TOO_MANY_REQUESTS_FAILED",
     "PAGE_TRANSPORT_ERROR", "PAGE_TRANSPORT_TIMEOUT", "NO_NODES_AVAILABLE"});
constexpr auto kSignsOfMissingCatalog = std::to_array<std::string_view>(
    {"CATALOG_NOT_FOUND", "SCHEMA_NOT_FOUND", "TABLE_NOT_FOUND", "INVALID_SESSION_PROPERTY"});
constexpr auto kSignsOfRefusal = std::to_array<std::string_view>(
    {"NOT_SUPPORTED", "UNSUPPORTED_SUBQUERY", "QUERY_TEXT_TOO_LARGE", "QUERY_HAS_TOO_MANY_STAGES", "COMPILER_ERROR"});

class TrinoClient {
 public:
  TrinoClient(const TrinoCall& call, Activity& activity)
      : call_(call), cluster_(*call.warehouse.as<WarehouseDefinition>().trino), activity_(activity) {
    headers_ = {"X-Trino-User: " + cluster_.user,
                "X-Trino-Source: tarn",
                "X-Trino-Time-Zone: UTC",
                "X-Trino-Client-Capabilities: PARAMETRIC_DATETIME",
                "X-Trino-Trace-Token: " + call.trace_token,
                "Content-Type: text/plain; charset=utf-8"};
    if (!call.session_properties.empty()) headers_.push_back("X-Trino-Session: " + join(call.session_properties, ","));
    if (cluster_.sealed_secret.empty()) return;
    const std::optional<std::string> secret = unseal(cluster_.sealed_secret, kTrinoSecretPurpose, call.lake_key);
    if (!secret) throw failure("needs its PASSWORD or TOKEN again, since the lake's secret key has changed");
    headers_.push_back(cluster_.has_token ? "Authorization: Bearer " + *secret
                                          : "Authorization: Basic " + to_base64(cluster_.user + ":" + *secret));
  }

  void run() {
    std::string next;
    const Finally stop_there([&] {
      if (!next.empty()) send_http({.method = "DELETE", .url = next, .headers = headers_, .time_limit = 4s});
    });
    Json page = fetch("POST", cluster_.url + "/v1/statement");
    call_.on_start(iceberg::text_in(page, "id", ""));
    for (std::int64_t counted = 0;; page = fetch("GET", next)) {
      // Whatever host Trino names, the credentials go only to the one that was configured.
      const std::string uri = iceberg::text_in(page, "nextUri", "");
      next = uri.empty() ? "" : origin_of(cluster_.url) + uri.substr(origin_of(uri).size());
      if (const Json& error = iceberg::member(page, "error"); !error.is_null()) throw translated(error);
      const std::int64_t bytes =
          iceberg::optional_integer(iceberg::member(page, "stats"), "physicalInputBytes").value_or(0);
      if (bytes > counted) activity_.finish_bytes(static_cast<std::uint64_t>(bytes - std::exchange(counted, bytes)));
      call_.on_rows(iceberg::list_in(page, "data"));
      if (next.empty()) return;
    }
  }

 private:
  SqlError failure(std::string_view what) const {
    return {kTrinoFailure, fmt::format("Warehouse {} {}.", call_.warehouse.name.sql(), what)};
  }

  // Trino starts a statement only when its first answer is followed up, so even a POST may be repeated.
  Json fetch(const std::string& method, const std::string& url) const {
    const auto give_up = std::chrono::steady_clock::now() + std::min<std::chrono::milliseconds>(call_.time_limit, 10s);
    while (true) {
      const HttpReply reply = send_http({.method = method,
                                         .url = url,
                                         .headers = headers_,
                                         .body = method == "POST" ? call_.query.sql : "",
                                         .time_limit = call_.time_limit,
                                         .is_cancelled = [&] { return activity_.is_cancelled(); }});
      activity_.throw_if_cancelled();
      Json page = reply.status == 200 ? Json::parse(reply.body, nullptr, false) : Json();
      if (page.contains("id")) return page;
      const bool is_down = method == "POST" && !reply.was_sent;
      if (is_down || !reply.may_pass() || std::chrono::steady_clock::now() > give_up)
        throw no_answer(reply, method == "POST");
      std::this_thread::sleep_for(100ms);
    }
  }

  SqlError no_answer(const HttpReply& reply, bool is_first) const {
    if (reply.status == 401 || reply.status == 403)
      return failure(fmt::format("was not let in by Trino at {} ({}). Check its USER, and its PASSWORD or TOKEN",
                                 cluster_.url, reply.describe()));
    if (is_first) return failure(fmt::format("finds no Trino at {}: {}", cluster_.url, reply.describe()));
    return failure(fmt::format("lost Trino's coordinator at {} while the query ran: {}. Nothing was changed",
                               cluster_.url, reply.describe()));
  }

  SqlError translated(const Json& error) const {
    constexpr std::size_t kMostBytes = 1000;
    const std::string name = iceberg::text_in(error, "errorName", "");
    std::string message = replace_invalid_utf8(iceberg::text_in(error, "message", "").substr(0, kMostBytes));
    if (std::optional<SqlError> own = call_.query.failure_for(message)) return *own;
    if (message.ends_with('.')) message.pop_back();
    if (name == "DIVISION_BY_ZERO") return errors::division_by_zero();
    if (name == "NUMERIC_VALUE_OUT_OF_RANGE")
      return {errors::kNumberOutOfRange, "Number out of representable range: " + message};
    if (name == "INVALID_CAST_ARGUMENT" || name == "INVALID_FUNCTION_ARGUMENT")
      return {errors::kInvalidArgument, message};
    if (name == "SUBQUERY_MULTIPLE_ROWS") return errors::several_rows();
    if (name == "CONSTRAINT_VIOLATION") return {{100072, "22000"}, "NULL result in a non-nullable column: " + message};
    if (std::ranges::contains(kSignsOfLostWorker, name))
      return failure(
          fmt::format("lost a Trino worker while the query ran ({}: {}). Nothing was changed", name, message));
    if (std::ranges::contains(kSignsOfMissingCatalog, name)) {
      return failure(
          fmt::format("needs a catalog '{}' in Trino that leads to this server, as `tarn trino-config` prints it ({})",
                      cluster_.catalog, message));
    }
    if (std::ranges::contains(kSignsOfRefusal, name) ||
        (error.contains("errorLocation") && name != "PERMISSION_DENIED"))
      return plan::not_for_trino(fmt::format("this query, of which Trino says \"{}\"", message));
    return failure(fmt::format("got the error {} from Trino: {}", name, message));
  }

  const TrinoCall& call_;
  const TrinoCluster& cluster_;
  Activity& activity_;
  std::vector<std::string> headers_;
};

}  // namespace

void call_trino(const TrinoCall& call, Activity& activity) { TrinoClient(call, activity).run(); }

}  // namespace tarn
