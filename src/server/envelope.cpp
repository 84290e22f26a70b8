#include "server/envelope.h"

#include <fmt/format.h>

namespace tarn::server {
namespace {

constexpr ErrorKind kBadRequest{390142, "08P01"};

HttpResponse envelope(bool success, std::string_view code, std::string_view message,
                      const std::function<void(JsonWriter&)>& write_data) {
  JsonWriter json;
  json.object([&] {
    json.member("success", success).name_or_null("code", code).name_or_null("message", message);
    json.key("data").object([&] {
      if (write_data) write_data(json);
    });
  });
  return {.body = json.take()};
}

}  // namespace

std::string code_text(ErrorKind kind) { return fmt::format("{:06}", kind.code); }

HttpResponse succeed(const std::function<void(JsonWriter&)>& write_data, std::string_view code) {
  return envelope(true, code, {}, write_data);
}

HttpResponse fail(const Failure& failure, std::string_view query_id) {
  return envelope(false, code_text(failure.kind), failure.message, [&](JsonWriter& json) {
    json.member("errorCode", code_text(failure.kind)).member("sqlState", failure.kind.state);
    if (!query_id.empty()) json.member("queryId", query_id);
    if (failure.position) json.member("line", failure.position->line).member("pos", failure.position->column);
  });
}

Route driver_route(std::string method, std::string pattern, std::function<HttpResponse(HttpRequest&)> handle) {
  return {std::move(method), std::move(pattern), [handle = std::move(handle)](HttpRequest& request) {
            try {
              return handle(request);
            } catch (const SqlError& error) {
              return fail(failure_of(error));
            } catch (const HttpError& error) {
              if (error.status() == 401) throw;
              return fail({error.status() == 413 ? errors::kLimitExceeded : kBadRequest, error.what()});
            } catch (const std::exception& error) {
              return fail(failure_of(errors::internal(error.what())));
            }
          }};
}

void write_parameters(JsonWriter& json, const SessionFacts& facts) {
  json.key("parameters").array([&] {
    for (const auto& [name, parameter] : facts.parameters) {
      json.object([&] {
        json.member("name", name).key("value");
        const bool is_bare = parameter.type == "BOOLEAN" || parameter.type == "NUMBER";  // drivers expect no fraction
        is_bare ? json.raw(parameter.value) : json.value(parameter.value);
      });
    }
  });
}

}  // namespace tarn::server
