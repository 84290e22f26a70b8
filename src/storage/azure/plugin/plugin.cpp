// The entry of tarn-azure.so.
#include <azure/core/diagnostics/logger.hpp>

#include "storage/azure/plugin/attempt.h"
#include "storage/azure/plugin/container.h"
#include "storage/azure/plugin/storage_queue.h"
#include "storage/cloud_plugin.h"

namespace tarn::azure {
namespace {

class AzurePlugin final : public CloudPlugin {
 public:
  // Whatever AZURE_LOG_LEVEL says.
  AzurePlugin() { Azure::Core::Diagnostics::Logger::SetListener(nullptr); }

  std::unique_ptr<Bucket> open_bucket(const BucketAddress& address, const CloudLogin& login,
                                      const CloudOptions& options) override {
    std::unique_ptr<Bucket> bucket;
    Attempt{}.run([&](const Azure::Core::Context&) {
      bucket =
          open_container(Account::find(Service::Blob, address.host, address.endpoint, login, options), address.bucket);
    });
    return bucket;
  }

  std::unique_ptr<MessageQueue> open_queue(const QueueAddress& address, const CloudLogin& login,
                                           const CloudOptions& options) override {
    std::unique_ptr<MessageQueue> queue;
    Attempt{}.run([&](const Azure::Core::Context&) { queue = open_storage_queue(address.name, login, options); });
    return queue;
  }
};

}  // namespace
}  // namespace tarn::azure

tarn::CloudPlugin* tarn_cloud_plugin() { return new tarn::azure::AzurePlugin(); }
