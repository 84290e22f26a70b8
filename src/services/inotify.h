// One inotify instance, whose watches many listeners may share. For one thread at a time.
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/file_descriptor.h"

namespace tarn::services {

class Inotify {
 public:
  class Listener {
   public:
    // `folder` is what it gave to `watch`. `name` is empty if the event is about the folder itself.
    virtual void on_event(const std::string& folder, std::uint32_t mask, std::string_view name) = 0;

   protected:
    ~Listener() = default;
  };

  // The watch's number, or -1 with errno set. A link is followed only if the path ends in a slash.
  int watch(const std::string& path, Listener& listener, const std::string& folder);
  void unwatch(int number, Listener& listener, const std::string& folder);
  // Hands out the events that have happened so far. False if some were lost.
  bool drain();

 private:
  using Subscriber = std::pair<Listener*, std::string>;

  std::multimap<int, Subscriber>::iterator find(int number, const Subscriber& subscriber);

  FileDescriptor instance_;  // made at first use, since a user may have only a few
  std::multimap<int, Subscriber> subscribers_;
};

}  // namespace tarn::services
