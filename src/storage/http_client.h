// Single HTTP requests, through libcurl in a plugin. It follows no redirect. Thread-safe.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "storage/cloud_access.h"

namespace tarn {

struct HttpCall {
  struct Signing {
    AwsKeys keys;
    std::string region;
    std::string service;
  };

  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;  // as in "Name: value"
  std::string body;
  std::optional<Signing> sigv4;
  std::chrono::milliseconds time_limit{};
  std::function<bool()> is_cancelled;
};

struct HttpReply {
  // Whether the same request may well succeed in a moment.
  bool may_pass() const { return status == 0 || status == 429 || (status >= 502 && status <= 504); }
  std::string describe() const { return status == 0 ? failure : "HTTP status " + std::to_string(status); }

  int status = 0;  // 0 if none came
  std::string body;
  std::string content_md5;  // that header
  std::string failure;      // why none came
  bool was_sent = true;     // if not, the server cannot have acted on it
};

// Throws SqlError only if the plugin cannot be loaded, or a header holds a line end.
HttpReply send_http(const HttpCall& call);

// The plugin's one entry.
extern "C" void tarn_send_http(const HttpCall& call, HttpReply& reply);

}  // namespace tarn
