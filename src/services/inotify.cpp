#include "services/inotify.h"

#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

namespace tarn::services {

int Inotify::watch(const std::string& path, Listener& listener, const std::string& folder) {
  constexpr std::uint32_t kEvents =
      IN_CREATE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_DELETE | IN_MOVE | IN_DELETE_SELF | IN_MOVE_SELF;
  if (!instance_.is_open()) {
    const int number = ::inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    if (number < 0) return -1;
    instance_ = FileDescriptor(number, "inotify");
  }
  const int number =
      ::inotify_add_watch(instance_.number(), path.c_str(), kEvents | IN_ONLYDIR | IN_DONT_FOLLOW | IN_EXCL_UNLINK);
  if (number >= 0) subscribers_.emplace(number, Subscriber(&listener, folder));
  return number;
}

void Inotify::unwatch(int number, Listener& listener, const std::string& folder) {
  subscribers_.erase(find(number, {&listener, folder}));
  if (!subscribers_.contains(number)) ::inotify_rm_watch(instance_.number(), number);
}

std::multimap<int, Inotify::Subscriber>::iterator Inotify::find(int number, const Subscriber& subscriber) {
  const auto [first, last] = subscribers_.equal_range(number);
  const auto found = std::find_if(first, last, [&](const auto& entry) { return entry.second == subscriber; });
  return found != last ? found : subscribers_.end();
}

bool Inotify::drain() {
  if (!instance_.is_open()) return true;
  // Only what is there now, so that a busy writer cannot keep this going.
  int size = 0;
  if (::ioctl(instance_.number(), FIONREAD, &size) != 0) return false;
  if (size == 0) return true;
  std::string bytes(size, '\0');
  const ssize_t count = ::read(instance_.number(), bytes.data(), bytes.size());
  if (count < 0) return false;
  for (std::string_view rest(bytes.data(), count); !rest.empty();) {
    inotify_event event{};
    std::memcpy(&event, rest.data(), sizeof event);
    if ((event.mask & IN_Q_OVERFLOW) != 0) return false;
    const std::string_view padded = rest.substr(sizeof event, event.len);
    rest.remove_prefix(sizeof event + event.len);
    // A listener may add and remove watches.
    const auto [first, last] = subscribers_.equal_range(event.wd);
    for (const auto& [number, subscriber] : std::vector<std::pair<int, Subscriber>>(first, last)) {
      if (find(number, subscriber) == subscribers_.end()) continue;
      subscriber.first->on_event(subscriber.second, event.mask, padded.substr(0, padded.find('\0')));
    }
  }
  return true;
}

}  // namespace tarn::services
