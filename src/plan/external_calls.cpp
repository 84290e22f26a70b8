#include "plan/external_calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "base/binary_text.h"
#include "base/cast.h"
#include "base/digest.h"
#include "base/json_text.h"
#include "base/text.h"
#include "catalog/api_access.h"
#include "catalog/stage_stores.h"
#include "formats/compressor.h"
#include "plan/user_functions.h"

namespace tarn::plan {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kRequestBytes = 1 << 20;  // a request ends once it is this long
constexpr std::chrono::milliseconds kFirstPause = 50ms;
constexpr std::chrono::milliseconds kLongestPause = 10s;

// Each such header has a twin in Base64, so the plain one may lose what a header cannot hold.
void add_twin_headers(std::vector<std::string>& headers, const std::string& name, const std::string& value) {
  const auto is_illegal = [](char c) { return c < ' ' || c > '~'; };
  std::string plain = value;
  plain.erase(std::ranges::unique(plain, [&](char a, char b) { return is_illegal(a) && is_illegal(b); }).begin(),
              plain.end());
  std::ranges::replace_if(plain, is_illegal, ' ');
  headers.push_back(fmt::format("{}: {}", name, plain));
  headers.push_back(fmt::format("{}-base64: {}", name, to_base64(value)));
}

std::optional<Compression> compression_of(const RemoteService& remote, const ApiIntegration& api) {
  if (remote.compression == "DEFLATE") return Compression::Deflate;
  const bool is_gzip =
      remote.compression == "GZIP" || (remote.compression == "AUTO" && api.provider.starts_with("AWS"));
  return is_gzip ? std::optional(Compression::Gzip) : std::nullopt;
}

class RemoteCalls {
 public:
  RemoteCalls(const CatalogObject& object, const std::map<std::string, std::string>& context,
              const Environment& environment)
      : name_(object.name.text()),
        function_(object.as<FunctionDefinition>()),
        settings_(*environment.settings),
        activity_(environment.activity) {
    const RemoteService& remote = *function_.remote;
    const ApiIntegration& api = api_allowing(function_.body, remote.integration, *environment.snapshot);
    environment.rights->require(Privilege::Usage, *environment.snapshot->get(remote.integration));
    compression_ = compression_of(remote, api);
    signer_ = gateway_signer(api, function_.body, environment.catalog.stores().cloud_options());
    headers_ = {"Content-Type: application/json", "sf-external-function-format: json",
                "sf-external-function-format-version: 1.0",
                fmt::format("sf-external-function-current-query-id: {}", environment.query_id)};
    add_twin_headers(headers_, "sf-external-function-name", name_);
    add_twin_headers(headers_, "sf-external-function-signature", parameter_list(function_.parameters));
    add_twin_headers(headers_, "sf-external-function-return-type", function_.result.sql());
    for (const auto& [name, value] : remote.headers)
      headers_.push_back("sf-custom-" + name +
                         (value.empty() ? ";" : ": " + value));  // curl drops one that ends in ':'
    if (compression_ == Compression::Deflate) headers_.emplace_back("Accept-Encoding: deflate");
    for (const auto& [name, value] : context) {
      std::string header = "sf-context-" + ascii_lower(name);
      std::ranges::replace(header, '_', '-');
      add_twin_headers(headers_, header, value);
    }
    if (const auto key = api_key_header(api, environment.catalog.directory().secret_key())) headers_.push_back(*key);
  }

  void call(std::span<const ColumnView> arguments, std::size_t rows, ColumnWriter& out) const {
    const auto most_rows = static_cast<std::size_t>(function_.remote->max_batch_rows.value_or(kBatchRows));
    for (std::size_t first = 0; first < rows;) {
      std::string body = R"({"data":[)";
      std::size_t count = 0;
      for (; first + count < rows && count < most_rows && body.size() < kRequestBytes; ++count)
        body += (count > 0 ? "," : "") + row_json(count, arguments, first + count);
      for (const Value& value : results_in(exchange(body + "]}"), count)) out.set_value(first++, value);
    }
  }

 private:
  SqlError failure(std::string_view reason) const {
    return {{100351, "P0000"}, fmt::format("Request failed for external function {}: {}.", name_, reason)};
  }

  std::string row_json(std::size_t number, std::span<const ColumnView> arguments, std::size_t row) const {
    VariantBuilder values;
    values.begin_array();
    values.add_decimal({number});
    for (std::size_t i = 0; i < function_.parameters.size(); ++i) {
      const SqlType& type = function_.parameters[i].type;
      const SqlType sent = type.is_temporal() ? SqlType::text() : type;
      values.add_value(cast_value(arguments[i].value(row), type, sent, settings_), sent);
    }
    values.end_array();
    return format_json(values.view(), JsonStyle::Standard, settings_);
  }

  HttpCall first_request(const std::string& body) const {
    HttpCall request{.method = "POST", .url = function_.body, .headers = headers_};
    request.headers.push_back("sf-external-function-query-batch-id: " + random_uuid());
    request.is_cancelled = [this] { return activity_.is_cancelled(); };
    if (!compression_) {
      request.body = body;
      return request;
    }
    make_compressor(*compression_)->write(body, true, [&](std::string_view bytes) { request.body += bytes; });
    request.headers.emplace_back(compression_ == Compression::Gzip ? "Content-Encoding: gzip"
                                                                   : "Content-Encoding: deflate");
    return request;
  }

  // A batch keeps its id through retries and polls, so that the service can know it again.
  HttpReply exchange(const std::string& body) const {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(settings_.external_function_timeout_seconds);
    HttpCall request = first_request(body);
    std::string last_outcome;
    for (auto pause = kFirstPause; Clock::now() < deadline; pause = std::min(pause * 2, kLongestPause)) {
      request.time_limit = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()) + 4ms;
      if (signer_) request.sigv4 = signer_();
      HttpReply reply = send_http(request);
      activity_.throw_if_cancelled();
      if (reply.status == 200) return reply;
      last_outcome = reply.status == 0 ? reply.failure : fmt::format("remote service status {}", reply.status);
      if (reply.status == 202 && request.method == "POST") {
        request.method = "GET";
        request.body.clear();
        if (compression_) request.headers.pop_back();
      }
      if (reply.status != 0 && reply.status != 202 && reply.status != 429 && reply.status < 500)
        throw failure(last_outcome);
      for (const auto end = std::min(deadline, Clock::now() + pause); Clock::now() < end;
           activity_.throw_if_cancelled())
        std::this_thread::sleep_for(10ms);
    }
    throw failure(fmt::format("no result within EXTERNAL_FUNCTION_TIMEOUT_SECONDS ({}); last, {}",
                              settings_.external_function_timeout_seconds, last_outcome));
  }

  std::vector<Value> results_in(const HttpReply& reply, std::size_t count) const {
    if (!reply.content_md5.empty() && reply.content_md5 != to_base64(digest_of(reply.body, DigestKind::Md5)))
      throw failure("the response does not match its Content-MD5");
    VariantBuilder response;
    if (find_invalid_utf8(reply.body) || parse_json(reply.body, {}, response) ||
        response.view().get("data").tag() != VariantTag::Array)
      throw failure("the response is no JSON object with the array 'data'");
    const std::vector<VariantView> rows = response.view().get("data").elements();
    if (rows.size() != count) throw failure(fmt::format("{} rows were sent, but {} came back", count, rows.size()));
    std::vector<Value> values;
    for (const VariantView row : rows) {
      if (row.elements().size() != 2 || row.at(0).tag() != VariantTag::Integer ||
          row.at(0).decimal().unscaled != values.size())
        throw failure(fmt::format("row {} of the response is not its number and one value, in the order that was sent",
                                  values.size()));
      const bool is_null = row.at(1).is_sql_null() || row.at(1).tag() == VariantTag::Null;
      if (is_null && function_.properties.contains("NOT_NULL"))
        throw failure("it returned NULL, but is declared NOT NULL");
      values.push_back(is_null ? Value()
                               : cast_value(Value::of_bytes(row.at(1).bytes()), SqlType::variant(),
                                            as_returned(function_.result), settings_));
    }
    return values;
  }

  std::string name_;
  FunctionDefinition function_;
  Settings settings_;
  const Activity& activity_;
  std::optional<Compression> compression_;
  std::function<HttpCall::Signing()> signer_;
  std::vector<std::string> headers_;
};

}  // namespace

Kernel::Body external_kernel(const CatalogObject& function, const std::map<std::string, std::string>& context,
                             const Environment& environment) {
  return std::bind_front(&RemoteCalls::call, std::make_shared<const RemoteCalls>(function, context, environment));
}

}  // namespace tarn::plan
