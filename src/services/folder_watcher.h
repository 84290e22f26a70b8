// The source of hints for folders, mapped buckets and internal stages. Thread-safe.
#pragma once

#include <list>
#include <mutex>
#include <thread>

#include "services/watched_tree.h"

namespace tarn::services {

class FolderWatcher {
 public:
  // Called with the watcher's lock held, so it must not call back.
  using Listener = std::function<void(const Delivery&)>;

  // Its first hint is about everything. It must not outlive the watcher.
  class Watch {
   public:
    // `top` is the key of a folder in the store, which is local.
    Watch(FolderWatcher& watcher, std::shared_ptr<const ObjectStore> store, std::string top, Listener listener);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    struct State {
      std::set<std::string> unfinished;
      std::string blind_spot;
    };
    // Returns once the listener has had the hints for all that happened before the call.
    State drain();

   private:
    friend class FolderWatcher;

    FolderWatcher& watcher_;
    std::optional<WatchedTree> tree_;  // made and ended under the watcher's lock
    Listener listener_;
  };

  void request_stop() { stop_.request_stop(); }
  ~FolderWatcher() { request_stop(); }

 private:
  void patrol();
  void read_events();
  void hand_out_hints();

  std::mutex mutex_;
  Inotify inotify_;
  std::list<Watch*> watches_;
  std::stop_source stop_;
  std::jthread patrol_{[this] { patrol(); }};
};

}  // namespace tarn::services
