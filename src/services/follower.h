// Applies hints to the registry of one directory table or external table. Hints that arrive during one commit make up
// the next. It has threads only while it has work, and shares none, so it holds up no other. Thread-safe.
#pragma once

#include "commands/background_refresh.h"
#include "services/back_off.h"
#include "services/feeds.h"
#include "services/folder_watcher.h"

namespace tarn::services {

class Follower {
 public:
  using Clock = std::chrono::steady_clock;

  Follower(Lake& lake, const FedObject& object, FolderWatcher& watcher, ReportError report);
  ~Follower();

  ObjectId id() const { return id_; }
  const Feed& feed() const { return feed_; }

  // It ignores the hints that are not about its files.
  void accept(std::span<const Delivery> deliveries);
  // For a change of definition, which may have emptied the registry or mended what failed.
  void redefine(const FedObject& object);
  // To be called often: tries again after a failure, and starts a listing if one is due and `may_list`. An interval of
  // zero is never. Returns whether it started one.
  bool tend(std::chrono::seconds listing_interval, bool may_list);
  bool is_listing() const;
  void request_stop();

  // As AutoRefresher's.
  bool catch_up(const Activity& activity);
  RefreshStatus status();

 private:
  struct Batch {
    Suspects suspects;
    std::vector<TicketPtr> tickets;
    RefreshStatus::Note oldest;
  };

  // These need the lock.
  void take(const Delivery& delivery);
  void suspect(const std::string& key, bool is_prefix, std::int64_t nanos);
  void suspect_everything();
  void start_worker();
  void note_error(std::string message);
  void note_failure(std::string message);
  void note_commit(const RegistryChange& change);
  bool is_known_failure(const ObjectInfo& file) const;

  void work();
  void amend(RegistryChange& change);
  void survey();

  Lake& lake_;
  const ObjectId id_;
  const Feed feed_;
  const ReportError report_;
  std::stop_source stop_;

  mutable std::mutex mutex_;
  std::condition_variable has_progressed_;
  std::pair<ObjectPtr, ObjectPtr> definitions_;
  std::function<bool(const std::string&)> is_blocked_;
  // Anyone may put a stage on any bucket. Until its login has shown files, it learns nothing of events and keeps none.
  bool has_reached_store_ = false;
  Batch pending_;
  Batch running_;  // the worker reads its suspects without the lock
  std::uint64_t batches_started_ = 0;
  std::uint64_t batches_committed_ = 0;
  bool is_working_ = false;
  bool is_surveying_ = false;
  std::optional<Clock::time_point> surveyed_at_;
  Clock::time_point retry_at_;
  BackOff back_off_;
  std::map<std::string, std::string> failed_etags_;  // by key: what the history already shows as REGISTER_FAILED
  RefreshStatus status_;

  std::optional<FolderWatcher::Watch> watch_;
  std::jthread worker_;
  std::jthread surveyor_;
};

}  // namespace tarn::services
