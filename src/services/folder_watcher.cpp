#include "services/folder_watcher.h"

#include "base/pause.h"

namespace tarn::services {
namespace {

// What happens within this time is handed out, and so committed, together.
constexpr std::chrono::milliseconds kPatrolInterval{100};
constexpr int kPatrolsPerLook = 5;

}  // namespace

FolderWatcher::Watch::Watch(FolderWatcher& watcher, std::shared_ptr<const ObjectStore> store, std::string top,
                            Listener listener)
    : watcher_(watcher), listener_(std::move(listener)) {
  const std::scoped_lock lock(watcher.mutex_);
  tree_.emplace(watcher.inotify_, std::move(store), std::move(top), watcher.stop_.get_token());
  watcher.watches_.push_back(this);
}

FolderWatcher::Watch::~Watch() {
  const std::scoped_lock lock(watcher_.mutex_);
  watcher_.watches_.remove(this);
  tree_.reset();
}

FolderWatcher::Watch::State FolderWatcher::Watch::drain() {
  const std::scoped_lock lock(watcher_.mutex_);
  watcher_.read_events();
  tree_->look();
  watcher_.hand_out_hints();
  return {tree_->unfinished(), tree_->blind_spot()};
}

void FolderWatcher::patrol() {
  for (int round = 0; pause_for(kPatrolInterval, stop_.get_token()); round = (round + 1) % kPatrolsPerLook) {
    const std::scoped_lock lock(mutex_);
    read_events();
    if (round == 0) {
      for (Watch* watch : watches_) watch->tree_->look();
    }
    hand_out_hints();
  }
}

void FolderWatcher::read_events() {
  if (inotify_.drain()) return;
  for (Watch* watch : watches_) watch->tree_->distrust();
}

void FolderWatcher::hand_out_hints() {
  for (Watch* watch : watches_) {
    if (const Delivery delivery{watch->tree_->take_hints()}; !delivery.hints.empty()) watch->listener_(delivery);
  }
}

}  // namespace tarn::services
