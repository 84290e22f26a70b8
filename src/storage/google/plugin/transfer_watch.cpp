#include "storage/google/plugin/transfer_watch.h"

#include <utility>

namespace tarn::gcp {

TransferWatch& TransferWatch::of_this_thread() {
  thread_local TransferWatch watch;
  return watch;
}

void TransferWatch::reset(std::stop_token stop, std::chrono::milliseconds stall_limit) {
  *this = {};
  stop_ = std::move(stop);
  stall_ = StallWatch(stall_limit);
}

void TransferWatch::attach(CURL* handle) {
  handle_ = handle;
  curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, &on_request);
  curl_easy_setopt(handle, CURLOPT_PREREQDATA, this);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, &on_progress);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, this);
}

int TransferWatch::on_request(void* self, char* /*peer*/, char* /*local*/, int /*peer_port*/, int /*local_port*/) {
  TransferWatch& watch = *static_cast<TransferWatch*>(self);
  ++watch.requests_;
  watch.stall_.restart();
  curl_easy_setopt(watch.handle_, CURLOPT_NOPROGRESS, 0L);  // only now, since the SDK sets it after `attach`
  return CURL_PREREQFUNC_OK;
}

int TransferWatch::on_progress(void* self, curl_off_t /*to_receive*/, curl_off_t received, curl_off_t /*to_send*/,
                               curl_off_t sent) {
  TransferWatch& watch = *static_cast<TransferWatch*>(self);
  watch.stall_.note(received + sent);
  return watch.has_stalled() || watch.stop_.stop_requested() ? 1 : 0;
}

}  // namespace tarn::gcp
