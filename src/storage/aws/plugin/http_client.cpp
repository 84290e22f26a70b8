#include "storage/aws/plugin/http_client.h"

#include <aws/core/http/HttpResponse.h>
#include <aws/core/http/curl/CurlHttpClient.h>
#include <aws/core/http/standard/StandardHttpRequest.h>
#include <aws/core/http/standard/StandardHttpResponse.h>

#include <algorithm>
#include <array>

#include "storage/aws/plugin/settings.h"
#include "storage/certificates.h"
#include "storage/stall_watch.h"

namespace tarn::aws {
namespace {

using Aws::Client::CoreErrors;
using Aws::Http::HttpRequest;
using Aws::Http::HttpResponse;

struct Transfer {
  const HttpRequest& request;
  StallWatch watch;
  std::array<char, CURL_ERROR_SIZE> error{};
};

// The SDK's hook for curl's options is not told the request, but runs on its thread.
thread_local Transfer* current_transfer = nullptr;

// curl calls this at least once a second, and ends the transfer unless it returns 0.
int watch_transfer(void* data, curl_off_t /*to_receive*/, curl_off_t received, curl_off_t /*to_send*/,
                   curl_off_t sent) {
  Transfer& transfer = *static_cast<Transfer*>(data);
  transfer.watch.note(received + sent);
  const auto& goes_on = transfer.request.GetContinueRequestHandler();
  return transfer.watch.has_stalled() || (goes_on && !goes_on(&transfer.request)) ? 1 : 0;
}

// A line end in a key's id, say, would start a header of the user's choice.
bool has_control_character(const HttpRequest& request) {
  return std::ranges::any_of(request.GetHeaders(), [](const auto& header) {
    return std::ranges::any_of(header.second, [](unsigned char c) { return c < ' '; });
  });
}

// The SDK keeps curl's code only in its message.
bool is_about_certificates(const std::string& message) {
  return std::ranges::any_of(std::array{CURLE_PEER_FAILED_VERIFICATION, CURLE_SSL_CACERT_BADFILE}, [&](CURLcode code) {
    return message.starts_with("curlCode: " + std::to_string(code) + ",");
  });
}

void explain(HttpResponse& response, const Transfer& transfer) {
  std::string reason = transfer.error.data();
  if (transfer.watch.has_stalled())
    reason = "no byte moved for " + std::to_string(transfer.watch.limit().count()) + " ms";
  if (is_about_certificates(response.GetClientErrorMessage())) {
    response.SetClientErrorType(CoreErrors::VALIDATION);
    reason += "; AWS_CA_BUNDLE or SSL_CERT_FILE can name the authorities to trust";
  }
  if (!reason.empty()) response.SetClientErrorMessage(reason);
}

// When told to keep keys' empty parts, the SDK signs the path "/" as "//" for all services but S3. It sends no path
// as "/" too, and signs that rightly.
Aws::Http::URI signable(const Aws::Http::URI& uri) {
  if (uri.GetPath() != "/") return uri;
  Aws::Http::URI bare;
  bare.SetScheme(uri.GetScheme());
  bare.SetAuthority(uri.GetAuthority());
  bare.SetPort(uri.GetPort());
  bare.SetQueryString(uri.GetQueryString());
  return bare;
}

class WatchfulClient final : public Aws::Http::CurlHttpClient {
 public:
  explicit WatchfulClient(const Aws::Client::ClientConfiguration& configuration)
      : CurlHttpClient(configuration),
        stall_limit_(configuration.requestTimeoutMs > 0 ? configuration.requestTimeoutMs : 3000),
        authorities_(setting("AWS_CA_BUNDLE", "ca_bundle")) {
    if (authorities_.empty()) authorities_ = certificate_bundle();
  }

  std::shared_ptr<HttpResponse> MakeRequest(const std::shared_ptr<HttpRequest>& request,
                                            Aws::Utils::RateLimits::RateLimiterInterface* reads,
                                            Aws::Utils::RateLimits::RateLimiterInterface* writes) const override {
    if (has_control_character(*request)) {
      auto refusal = std::make_shared<Aws::Http::Standard::StandardHttpResponse>(request);
      refusal->SetClientErrorType(CoreErrors::VALIDATION);
      refusal->SetClientErrorMessage("a credential or an option holds a control character");
      return refusal;
    }
    Transfer transfer{.request = *request, .watch = StallWatch(stall_limit_)};
    current_transfer = &transfer;
    std::shared_ptr<HttpResponse> response = CurlHttpClient::MakeRequest(request, reads, writes);
    current_transfer = nullptr;
    if (response->HasClientError()) explain(*response, transfer);
    return response;
  }

 private:
  // The SDK resets these when the request is over.
  void OverrideOptionsOnConnectionHandle(CURL* handle) const override {
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, watch_transfer);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, current_transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, current_transfer->error.data());
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, 0L);  // it averages over seconds, and so is late
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, 256L << 10);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    if (authorities_.empty()) return;
    curl_easy_setopt(handle, CURLOPT_CAINFO, authorities_.c_str());
    curl_easy_setopt(handle, CURLOPT_PROXY_CAINFO, authorities_.c_str());
  }

  std::chrono::milliseconds stall_limit_;
  std::string authorities_;
};

class WatchfulClientFactory final : public Aws::Http::HttpClientFactory {
 public:
  std::shared_ptr<Aws::Http::HttpClient> CreateHttpClient(
      const Aws::Client::ClientConfiguration& configuration) const override {
    return std::make_shared<WatchfulClient>(configuration);
  }

  std::shared_ptr<HttpRequest> CreateHttpRequest(const Aws::String& uri, Aws::Http::HttpMethod method,
                                                 const Aws::IOStreamFactory& streams) const override {
    return CreateHttpRequest(Aws::Http::URI(uri), method, streams);
  }

  std::shared_ptr<HttpRequest> CreateHttpRequest(const Aws::Http::URI& uri, Aws::Http::HttpMethod method,
                                                 const Aws::IOStreamFactory& streams) const override {
    auto request = std::make_shared<Aws::Http::Standard::StandardHttpRequest>(signable(uri), method);
    request->SetResponseStreamFactory(streams);
    return request;
  }

  void InitStaticState() override { Aws::Http::CurlHttpClient::InitGlobalState(); }
};

}  // namespace

std::shared_ptr<Aws::Http::HttpClientFactory> http_client_factory() {
  return std::make_shared<WatchfulClientFactory>();
}

}  // namespace tarn::aws
