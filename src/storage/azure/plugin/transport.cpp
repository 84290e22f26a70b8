#include "storage/azure/plugin/transport.h"

#include <curl/curl.h>

#include <array>
#include <cstring>
#include <mutex>

#include "storage/azure/plugin/attempt.h"
#include "storage/certificates.h"
#include "storage/stall_watch.h"

namespace tarn::azure {
namespace {

namespace http = Azure::Core::Http;

constexpr long kTransferBufferBytes = 256 << 10;
constexpr std::size_t kMostReplyBytes = 64 << 20;  // a page of a listing, with all the metadata that it may have
constexpr int kLongestPollMillis = 100;

// The multi handle keeps the socket, and can be woken from another thread.
struct Connection {
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi{curl_multi_init(), curl_multi_cleanup};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy{curl_easy_init(), curl_easy_cleanup};
};

class ReplyBody final : public Azure::Core::IO::BodyStream {
 public:
  explicit ReplyBody(std::vector<std::uint8_t> bytes) : bytes_(std::move(bytes)), stream_(bytes_) {}
  std::int64_t Length() const override { return stream_.Length(); }

 private:
  std::size_t OnRead(std::uint8_t* out, std::size_t size, const Azure::Core::Context& context) override {
    return stream_.Read(out, size, context);
  }

  std::vector<std::uint8_t> bytes_;
  Azure::Core::IO::MemoryBodyStream stream_;
};

// Checked before the SDK parses it, since libxml2 would print its complaints.
bool closes_its_root(std::string_view xml) {
  const std::size_t prolog = xml.find("?>");
  const std::size_t begin = xml.find('<', prolog == std::string_view::npos ? 0 : prolog);
  const std::size_t end = xml.find('>', begin);
  if (end == std::string_view::npos) return false;
  const std::string_view tag = xml.substr(begin + 1, end - begin - 1);
  return tag.ends_with('/') || xml.contains("</" + std::string(tag.substr(0, tag.find_first_of(" \t\r\n"))) + ">");
}

// One request and its reply.
class Exchange {
 public:
  Exchange(Connection& connection, http::Request& request, Attempt& attempt)
      : multi_(connection.multi.get()), easy_(connection.easy.get()), request_(request), attempt_(attempt) {}
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() {
    curl_multi_remove_handle(multi_, easy_);
    curl_easy_reset(easy_);
    curl_slist_free_all(headers_);
  }

  std::unique_ptr<http::RawResponse> run(const std::string& authorities, std::chrono::milliseconds stall_limit) {
    attempt_.status = 0;
    set_connection(authorities, stall_limit);
    set_request();
    check(transfer(stall_limit));
    attempt_.status = status();
    return reply();
  }

 private:
  void set(CURLoption option, auto value) { curl_easy_setopt(easy_, option, value); }

  void set_connection(const std::string& authorities, std::chrono::milliseconds stall_limit) {
    set(CURLOPT_ERRORBUFFER, error_.data());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(stall_limit.count()));
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_BUFFERSIZE, kTransferBufferBytes);
    set(CURLOPT_CAPATH, nullptr);
    if (!authorities.empty()) set(CURLOPT_CAINFO, authorities.c_str());
    set(CURLOPT_PREREQFUNCTION, &Exchange::before_sending);
    set(CURLOPT_PREREQDATA, this);
    set(CURLOPT_WRITEFUNCTION, &Exchange::take_bytes);
    set(CURLOPT_WRITEDATA, this);
  }

  void set_request() {
    set(CURLOPT_URL, request_.GetUrl().GetAbsoluteUrl().c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    const http::HttpMethod& method = request_.GetMethod();
    set(CURLOPT_CUSTOMREQUEST, method.ToString().c_str());
    if (method == http::HttpMethod::Head) set(CURLOPT_NOBODY, 1L);
    if (method == http::HttpMethod::Put || method == http::HttpMethod::Post) {
      set(CURLOPT_UPLOAD, 1L);
      set(CURLOPT_INFILESIZE_LARGE, static_cast<curl_off_t>(request_.GetBodyStream()->Length()));
      set(CURLOPT_READFUNCTION, &Exchange::give_bytes);
      set(CURLOPT_READDATA, request_.GetBodyStream());
    }
    request_.SetHeader("user-agent", "Tarn");  // the SDK's describes the machine
    for (const auto& [name, value] : request_.GetHeaders())
      headers_ = curl_slist_append(headers_, (value.empty() ? name + ";" : name + ": " + value).c_str());
    headers_ = curl_slist_append(headers_, "Expect:");
    set(CURLOPT_HTTPHEADER, headers_);
  }

  CURLcode transfer(std::chrono::milliseconds stall_limit) {
    const std::stop_callback wake(attempt_.stop, [this] { curl_multi_wakeup(multi_); });
    curl_multi_add_handle(multi_, easy_);
    StallWatch watch(stall_limit);
    while (!attempt_.stop.stop_requested()) {
      int count = 0;
      if (curl_multi_perform(multi_, &count) != CURLM_OK) return CURLE_FAILED_INIT;
      if (const CURLMsg* done = curl_multi_info_read(multi_, &count)) return done->data.result;
      watch.note(bytes_moved());
      if (watch.has_stalled()) return CURLE_OPERATION_TIMEDOUT;
      curl_multi_poll(multi_, nullptr, 0, kLongestPollMillis, nullptr);
    }
    return CURLE_ABORTED_BY_CALLBACK;
  }

  void check(CURLcode result) const {
    if (result == CURLE_OK) return;
    std::string text = error_[0] != '\0' ? error_.data() : curl_easy_strerror(result);
    if (sendings_ > 1) text = "the connection was closed with no answer";
    if (result == CURLE_WRITE_ERROR) text = "the reply is longer than what was asked for";
    const bool is_final = result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE ||
                          result == CURLE_URL_MALFORMAT || result == CURLE_UNSUPPORTED_PROTOCOL;
    throw CloudFailure(is_final ? CloudFailure::Cause::Other : CloudFailure::Cause::Passing, text);
  }

  std::unique_ptr<http::RawResponse> reply() {
    auto response = std::make_unique<http::RawResponse>(1, 1, static_cast<http::HttpStatusCode>(status()), "");
    for (curl_header* header = nullptr; (header = curl_easy_nextheader(easy_, CURLH_HEADER, -1, header)) != nullptr;)
      response->SetHeader(header->name, header->value);
    const auto type = response->GetHeaders().find("content-type");
    if (type != response->GetHeaders().end() && type->second.contains("xml")) {
      const bool is_document = request_.GetMethod() == http::HttpMethod::Get && request_.ShouldBufferResponse();
      if (body_.empty() && (status() >= 300 || !is_document)) {
        response->SetHeader("content-type", "");  // or the SDK would parse an error's missing body
      } else if (!closes_its_root({reinterpret_cast<const char*>(body_.data()), body_.size()})) {
        throw garbled("its XML is cut short");
      }
    }
    response->SetBodyStream(std::make_unique<ReplyBody>(std::move(body_)));
    return response;
  }

  int status() const {
    long code = 0;
    curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  curl_off_t bytes_moved() const {
    curl_off_t sent = 0;
    curl_off_t received = 0;
    long header = 0;
    curl_easy_getinfo(easy_, CURLINFO_SIZE_UPLOAD_T, &sent);
    curl_easy_getinfo(easy_, CURLINFO_SIZE_DOWNLOAD_T, &received);
    curl_easy_getinfo(easy_, CURLINFO_HEADER_SIZE, &header);
    return sendings_ + sent + header + received;
  }

  // libcurl would send it again if a kept connection closes, and a conditional write would then run into itself.
  static int before_sending(void* self, char*, char*, int, int) {
    return ++static_cast<Exchange*>(self)->sendings_ == 1 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
  }

  static std::size_t give_bytes(char* out, std::size_t, std::size_t size, void* body) {
    return static_cast<Azure::Core::IO::BodyStream*>(body)->Read(reinterpret_cast<std::uint8_t*>(out), size);
  }

  static std::size_t take_bytes(char* bytes, std::size_t, std::size_t size, void* self) {
    return static_cast<Exchange*>(self)->keep({bytes, size}) ? size : CURL_WRITEFUNC_ERROR;
  }

  bool keep(std::string_view bytes) {
    if (request_.ShouldBufferResponse() || status() >= 300) {
      body_.insert(body_.end(), bytes.begin(), bytes.end());
      return body_.size() <= kMostReplyBytes;
    }
    if (bytes.size() > attempt_.download.size() - attempt_.downloaded) return false;
    std::memcpy(attempt_.download.data() + attempt_.downloaded, bytes.data(), bytes.size());
    attempt_.downloaded += bytes.size();
    return true;
  }

  CURLM* multi_;
  CURL* easy_;
  http::Request& request_;
  Attempt& attempt_;
  curl_slist* headers_ = nullptr;
  std::array<char, CURL_ERROR_SIZE> error_{};
  int sendings_ = 0;
  std::vector<std::uint8_t> body_;
};

class Transport final : public http::HttpTransport {
 public:
  explicit Transport(std::chrono::milliseconds stall_limit) : stall_limit_(stall_limit) {}

  std::unique_ptr<http::RawResponse> Send(http::Request& request, const Azure::Core::Context& context) override {
    Attempt& attempt = Attempt::of(context);
    Connection connection = take_connection();
    try {
      auto response = Exchange(connection, request, attempt).run(authorities_, stall_limit_);
      const std::scoped_lock lock(mutex_);
      idle_.push_back(std::move(connection));
      return response;
    } catch (const CloudFailure&) {
      // Those that have waited longer are likely dead too, and each would cost an attempt.
      const std::scoped_lock lock(mutex_);
      if (!attempt.stop.stop_requested()) idle_.clear();
      throw;
    }
  }

 private:
  Connection take_connection() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return {};
    Connection connection = std::move(idle_.back());
    idle_.pop_back();
    return connection;
  }

  std::chrono::milliseconds stall_limit_;
  std::string authorities_ = certificate_bundle();
  std::mutex mutex_;
  std::vector<Connection> idle_;
};

}  // namespace

std::shared_ptr<http::HttpTransport> make_transport(std::chrono::milliseconds stall_limit) {
  // Never undone, so that a connection may outlive the SDK's own clean-up at exit.
  [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
  return std::make_shared<Transport>(stall_limit);
}

}  // namespace tarn::azure
