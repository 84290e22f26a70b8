#include "storage/google/plugin/storage_api.h"

#include <google/cloud/internal/curl_handle_factory.h>
#include <google/cloud/internal/curl_rest_client.h>

#include <ranges>

#include "base/environment.h"

namespace tarn::gcp {
namespace {

namespace rest = google::cloud::rest_internal;

constexpr std::size_t kKeptConnections = 64;
constexpr std::size_t kLongestServiceMessage = 500;

std::pair<std::string, EndpointSource> choose_endpoint(const BucketAddress& address) {
  if (!address.endpoint.empty()) return {address.endpoint, EndpointSource::Stage};
  for (const char* name : {"CLOUD_STORAGE_EMULATOR_ENDPOINT", "STORAGE_EMULATOR_HOST"}) {
    const std::string value = environment_variable(name);
    if (!value.empty()) return {value.contains("://") ? value : "http://" + value, EndpointSource::EmulatorVariable};
  }
  return {"https://storage.googleapis.com", EndpointSource::Google};
}

bool is_exempt_from_proxy(std::string_view endpoint) {
  std::string_view host = endpoint.substr(endpoint.find("://") + 3);
  host = host.substr(0, host.find_first_of(":/"));
  std::string names = environment_variable("no_proxy") + "," + environment_variable("NO_PROXY");
  std::erase(names, ' ');
  return std::ranges::any_of(std::views::split(names, ','), [&](const auto& entry) {
    std::string_view name(entry);
    if (name.starts_with('.')) name.remove_prefix(1);
    return !name.empty() && (name == "*" || host == name || host.ends_with("." + std::string(name)));
  });
}

class Connections final : public rest::PooledCurlHandleFactory {
 public:
  Connections(const std::string& endpoint, const google::cloud::Options& options)
      : PooledCurlHandleFactory(kKeptConnections, options), is_direct_(is_exempt_from_proxy(endpoint)) {}

  rest::CurlPtr CreateHandle() override {
    rest::CurlPtr handle = PooledCurlHandleFactory::CreateHandle();
    TransferWatch::of_this_thread().attach(handle.get());
    // The SDK replaces libcurl's list of hosts that need no proxy, and so would ignore NO_PROXY.
    if (is_direct_) curl_easy_setopt(handle.get(), CURLOPT_PROXY, "");
    return handle;
  }

 private:
  bool is_direct_;
};

Cause cause_of_http_status(int status, bool is_anonymous) {
  switch (status) {
    case 401: return is_anonymous ? Cause::Denied : Cause::WrongCredentials;
    case 403: return Cause::Denied;
    case 404: return Cause::NoSuchObject;
    case 412:
    case 416: return Cause::ConditionFailed;  // a range is always within the version that was asked for
    case 409: return Cause::Passing;          // it met another write; the next attempt learns who won
    default: return is_passing_http_status(status) ? Cause::Passing : Cause::Other;
  }
}

// Throws a refusal while its HTTP status is still known.
class RefusalThrowingClient final : public rest::CurlRestClient {
 public:
  using Response = google::cloud::StatusOr<std::unique_ptr<rest::RestResponse>>;
  using Payload = std::vector<absl::Span<const char>>;
  using CurlRestClient::Post;

  RefusalThrowingClient(const std::string& endpoint, const google::cloud::Options& options, bool is_anonymous)
      : CurlRestClient(endpoint, std::make_shared<Connections>(endpoint, options), options),
        is_anonymous_(is_anonymous) {}

  Response Get(RestContext& context, const rest::RestRequest& request) override {
    return checked(CurlRestClient::Get(context, request));
  }
  Response Post(RestContext& context, const rest::RestRequest& request, const Payload& payload) override {
    return checked(CurlRestClient::Post(context, request, payload));
  }
  Response Put(RestContext& context, const rest::RestRequest& request, const Payload& payload) override {
    return checked(CurlRestClient::Put(context, request, payload), rest::kResumeIncomplete);
  }
  Response Delete(RestContext& context, const rest::RestRequest& request) override {
    return checked(CurlRestClient::Delete(context, request), rest::kClientClosedRequest);  // an upload was cancelled
  }

 private:
  Response checked(Response response, int also_fine = rest::kOk) const {
    if (!response) return response;
    const int status = (*response)->StatusCode();
    if (status < rest::kMinNotSuccess || status == also_fine) return response;
    std::string message = rest::AsStatus(std::move(**response)).message().substr(0, kLongestServiceMessage);
    message.erase(message.find_last_not_of("\r\n ") + 1);
    // It may have run into its own first sending. The caller knows to look for that after a passing failure.
    const bool is_unsure = TransferWatch::of_this_thread().was_sent_twice();
    throw CloudFailure(is_unsure ? Cause::Passing : cause_of_http_status(status, is_anonymous_),
                       "HTTP " + std::to_string(status) + ": " + message);
  }

  bool is_anonymous_;
};

}  // namespace

StorageApi::StorageApi(const BucketAddress& address, const CloudLogin& login, const CloudOptions& options)
    : stall_limit_(options.stall_limit()), options_(http_options(options)) {
  EndpointSource source{};
  std::tie(endpoint_, source) = choose_endpoint(address);
  endpoint_.erase(endpoint_.find_last_not_of('/') + 1);
  identity_ = Identity::find(login, source, options);
  options_.set<rest::TargetApiVersionOption>("v1");
  stub_ = std::make_unique<Stub>(
      options_, std::make_shared<RefusalThrowingClient>(endpoint_, options_, identity_.is_anonymous()), nullptr);
}

}  // namespace tarn::gcp
