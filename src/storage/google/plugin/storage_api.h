// GCS's JSON API through the SDK's stub, which makes one request for each call. The SDK's Client hides a listing's
// pages and the HTTP status, and lets the environment overrule an endpoint. Thread-safe.
#pragma once

#include <google/cloud/storage/internal/rest/stub.h>

#include "storage/bucket.h"
#include "storage/google/plugin/failures.h"
#include "storage/google/plugin/identity.h"
#include "storage/google/plugin/transfer_watch.h"

namespace tarn::gcp {

namespace gcs = google::cloud::storage;
using Stub = gcs::internal::RestStub;
using google::cloud::rest_internal::RestContext;

class StorageApi {
 public:
  StorageApi(const BucketAddress& address, const CloudLogin& login, const CloudOptions& options);

  const std::string& endpoint() const { return endpoint_; }
  const Identity& identity() const { return identity_; }

  // Every 404 is NoSuchObject.
  template <typename Reply, typename Request>
  Reply call(google::cloud::StatusOr<Reply> (Stub::*method)(RestContext&, const google::cloud::Options&,
                                                            const Request&),
             const Request& request, const std::stop_token& stop, RestContext context = {}) const {
    return guarded([&] {
      if (!identity_.is_anonymous()) context.AddHeader("authorization", identity_.authorization());
      TransferWatch::of_this_thread().reset(stop, stall_limit_);
      return value_of((*stub_.*method)(context, options_, request));
    });
  }

  // Refusals were thrown already, so a status stands for a broken transfer or a garbled reply.
  template <typename Reply>
  static Reply value_of(google::cloud::StatusOr<Reply> reply) {
    if (reply) return *std::move(reply);
    if (TransferWatch::of_this_thread().has_stalled()) throw CloudFailure(Cause::Passing, "the transfer stalled");
    throw CloudFailure(Cause::Passing, "no complete reply: " + reply.status().message());
  }

 private:
  std::string endpoint_;
  Identity identity_;
  std::chrono::milliseconds stall_limit_;
  google::cloud::Options options_;
  std::unique_ptr<Stub> stub_;
};

}  // namespace tarn::gcp
