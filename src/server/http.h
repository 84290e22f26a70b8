// HTTP/1.1, with or without TLS, and a thread for each connection. Only http.cpp sees the library behind it.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace tarn::server {

// Thrown by a handler, it becomes a reply with this status and a JSON body that holds the message.
class HttpError : public std::runtime_error {
 public:
  HttpError(int status, const std::string& message) : std::runtime_error(message), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

// Valid during the call of a handler.
class HttpRequest {
 public:
  virtual ~HttpRequest() = default;

  virtual std::string_view method() const = 0;
  // What a part of the route's pattern matched, percent-decoded. It may hold any byte, and "..".
  virtual std::string path_part(const std::string& name) const = 0;
  // Each is empty if it is absent.
  virtual std::string query(const std::string& name) const = 0;
  virtual std::string header(const std::string& name) const = 0;
  // The client's address.
  virtual std::string_view peer() const = 0;
  // As the client reaches this server, as in http://localhost:8080.
  virtual std::string server_url() const = 0;

  // Hands over the body piece by piece, as it was sent: a Content-Encoding is not undone. Once only.
  // Throws what `sink` throws, or HttpError: 413 beyond `most_bytes`, 400 if the body is cut short.
  virtual void read_body(std::uint64_t most_bytes, const std::function<void(std::string_view)>& sink) = 0;
  // The same, in one piece.
  std::string whole_body(std::uint64_t most_bytes) {
    std::string body;
    read_body(most_bytes, [&](std::string_view piece) { body += piece; });
    return body;
  }
};

// A body that is read while it is sent, after the handler has returned. The server answers Range requests from it.
struct StreamedBody {
  std::uint64_t size = 0;
  // Fills all of `out`. An exception ends the connection.
  std::function<void(std::uint64_t offset, std::span<char> out)> read;
};

struct HttpResponse {
  int status = 200;
  std::string content_type = "application/json";
  std::string body;
  std::optional<StreamedBody> stream;  // instead of `body`
  std::vector<std::pair<std::string, std::string>> headers;
};

struct Route {
  std::string method;  // GET, which also answers HEAD; POST; PUT; DELETE
  // ":name" matches one segment, and a last "*name" all the rest: /api/files/:stage/*path.
  // Logs and metrics show the pattern, and never the path or the query.
  std::string pattern;
  std::function<HttpResponse(HttpRequest&)> handle;  // called by many threads at once
};
// The first that matches is taken.
using Routes = std::vector<Route>;

struct HttpOptions {
  std::string host = "127.0.0.1";
  std::uint16_t port = 8080;    // 0: any free one
  std::string tls_certificate;  // PEM files; both or neither
  std::string tls_key;
  std::string public_url;  // empty: from each request's Host header
  std::size_t most_connections = 512;
};

// One request that has been answered.
struct Exchange {
  std::string_view method;
  std::string_view pattern;  // empty if no route was taken
  std::string_view peer;
  int status = 0;
  std::chrono::nanoseconds duration{};
};

class HttpServer {
 public:
  // Listens, but answers nobody yet. Throws SqlError if it cannot.
  explicit HttpServer(const HttpOptions& options);
  ~HttpServer();

  // Of the socket, as in http://127.0.0.1:8080.
  std::string url() const;
  void start(Routes routes, std::function<void(const Exchange&)> observe);
  // Closes every connection, and waits for the running handlers. New clients wait for the next `start`.
  void stop();
  std::size_t open_connections() const;

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace tarn::server
