// Turns what happens in a folder of a local store, at any depth, into hints. For one thread at a time.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <set>
#include <stop_token>

#include "services/hint.h"
#include "services/inotify.h"
#include "storage/object_store.h"

namespace tarn::services {

class WatchedTree final : Inotify::Listener {
 public:
  // `top` is the folder's key: empty, or ending in a slash. It need not exist. Nothing is watched before `look`.
  WatchedTree(Inotify& inotify, std::shared_ptr<const ObjectStore> store, std::string top, std::stop_token stop);
  WatchedTree(const WatchedTree&) = delete;
  WatchedTree& operator=(const WatchedTree&) = delete;
  ~WatchedTree() { forget(top_); }

  // Notices what sends no event: the folder came, went or was replaced, or a writer fell silent.
  void look();
  // Has the next `look` watch everything anew, and hint at all of it.
  void distrust() { identity_.reset(); }
  std::vector<Hint> take_hints() { return std::exchange(hints_, {}); }

  // The files that have been written to and not closed yet. They get their hints later.
  std::set<std::string> unfinished() const;
  // Why files may change here without a hint. Empty if Tarn knows of no way.
  std::string blind_spot() const { return blind_spots_.empty() ? "" : blind_spots_.begin()->second; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Writing {
    Clock::time_point last_heard;
    bool was_modified = false;
  };

  void on_event(const std::string& folder, std::uint32_t mask, std::string_view name) override;
  void on_file_event(const std::string& folder, std::uint32_t mask, const std::string& key);
  void enter(const std::string& folder);
  void forget(const std::string& folder);
  bool is_allowed(const std::string& folder) const;
  void note_link(const std::string& key);
  void finish_where(const std::function<bool(const std::string&, const Writing&)>& is_finished);
  void hint(const std::string& key, bool is_prefix);

  Inotify& inotify_;
  std::shared_ptr<const ObjectStore> store_;
  std::string root_;
  std::string top_;
  std::stop_token stop_;
  std::optional<std::pair<dev_t, ino_t>> identity_;  // of the folder that is watched; zeros while it is missing
  // All by key.
  std::map<std::string, int> watches_;
  std::map<std::string, std::string> blind_spots_;
  std::map<std::string, Writing> writing_;
  std::vector<Hint> hints_;
};

}  // namespace tarn::services
