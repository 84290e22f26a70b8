// Follows the HTTP transfer of the calling thread. The SDK offers no way to stop one, and libcurl's own limit on speed
// is an average that notices a stall five seconds late.
#pragma once

#include <curl/curl.h>

#include <chrono>
#include <stop_token>

#include "storage/stall_watch.h"

namespace tarn::gcp {

class TransferWatch {
 public:
  static TransferWatch& of_this_thread();

  // Before each request.
  void reset(std::stop_token stop, std::chrono::milliseconds stall_limit);
  void attach(CURL* handle);

  bool has_stalled() const { return stall_.has_stalled(); }
  // libcurl sends a request again when a reused connection dies without an answer. The first may have taken effect.
  bool was_sent_twice() const { return requests_ > 1; }

 private:
  static int on_request(void* self, char* peer, char* local, int peer_port, int local_port);
  static int on_progress(void* self, curl_off_t to_receive, curl_off_t received, curl_off_t to_send, curl_off_t sent);

  std::stop_token stop_;
  StallWatch stall_;
  CURL* handle_ = nullptr;
  int requests_ = 0;
};

}  // namespace tarn::gcp
