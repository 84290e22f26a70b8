// The entry point of tarn-google.so.
#include "storage/cloud_plugin.h"
#include "storage/google/plugin/gcs_bucket.h"
#include "storage/google/plugin/subscription.h"

namespace tarn::gcp {
namespace {

class GooglePlugin final : public CloudPlugin {
 public:
  std::unique_ptr<Bucket> open_bucket(const BucketAddress& address, const CloudLogin& login,
                                      const CloudOptions& options) override {
    return open_gcs_bucket(address, login, options);
  }

  std::unique_ptr<MessageQueue> open_queue(const QueueAddress& address, const CloudLogin& login,
                                           const CloudOptions& options) override {
    return open_subscription(address, login, options);
  }
};

}  // namespace
}  // namespace tarn::gcp

tarn::CloudPlugin* tarn_cloud_plugin() { return new tarn::gcp::GooglePlugin(); }
