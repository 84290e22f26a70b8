#include "javascript/scalar_kernel.h"

#include <mutex>

namespace tarn::javascript {
namespace {

class InstancePool {
 public:
  InstancePool(Routine routine, Settings settings, const Activity& activity)
      : routine_(std::move(routine)), settings_(std::move(settings)), activity_(activity) {}

  void call(std::span<const ColumnView> arguments, std::size_t rows, ColumnWriter& out) {
    std::unique_ptr<Instance> instance = take();
    const std::vector<Value> results =
        instance->call(rows, [&](std::size_t row, std::size_t parameter) { return arguments[parameter].value(row); });
    for (std::size_t row = 0; row < rows; ++row) out.set_value(row, results[row]);
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(instance));
  }

 private:
  std::unique_ptr<Instance> take() {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) {
      lock.unlock();
      return std::make_unique<Instance>(routine_, settings_, activity_);
    }
    std::unique_ptr<Instance> instance = std::move(idle_.back());
    idle_.pop_back();
    return instance;
  }

  const Routine routine_;
  const Settings settings_;
  const Activity& activity_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Instance>> idle_;
};

}  // namespace

std::function<void(std::span<const ColumnView>, std::size_t, ColumnWriter&)> scalar_kernel(Routine routine,
                                                                                           Settings settings,
                                                                                           const Activity& activity) {
  return std::bind_front(&InstancePool::call,
                         std::make_shared<InstancePool>(std::move(routine), std::move(settings), activity));
}

}  // namespace tarn::javascript
