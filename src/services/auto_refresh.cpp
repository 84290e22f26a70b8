#include "services/auto_refresh.h"

#include <algorithm>
#include <future>
#include <ranges>

#include "base/pause.h"
#include "catalog/stage_stores.h"
#include "services/follower.h"

namespace tarn::services {
namespace {

constexpr std::chrono::milliseconds kTendingInterval{200};
constexpr std::ptrdiff_t kMostListingsAtOnce = 8;

std::chrono::seconds listing_interval(const CatalogSnapshot& snapshot) {
  return std::chrono::seconds(snapshot.account_number(kListingIntervalParameter, kDefaultListingSeconds));
}

void merge_channel(RefreshStatus::Channel& all, const RefreshStatus::Channel& one) {
  all.name += (all.name.empty() ? "" : ", ") + one.name;
  all.pulled_nanos = std::max(all.pulled_nanos, one.pulled_nanos);
  all.received_nanos = std::max(all.received_nanos, one.received_nanos);
  all.malformed_count += one.malformed_count;
  if (one.error.nanos > all.error.nanos) all.error = one.error;
  all.is_stalled |= one.is_stalled;
}

}  // namespace

class AutoRefresh::Switchboard final : public AutoRefresher {
 public:
  Switchboard(Lake& lake, ReportError report) : lake_(lake), report_(std::move(report)) {
    lake.catalog().set_auto_refresher(this);
  }

  ~Switchboard() override {
    request_stop();
    tender_ = {};
    retired_ = {};
    lake_.catalog().set_auto_refresher(nullptr);
  }

  void request_stop() {
    const std::scoped_lock lock(mutex_);
    stop_.request_stop();
    watcher_.request_stop();
    keep_only({}, {});
  }

  bool catch_up(ObjectId owner, const Activity& activity) override {
    const FollowerPtr follower = follower_of(owner);
    return follower && follower->catch_up(activity);
  }

  std::optional<RefreshStatus> status(ObjectId owner) override {
    const FollowerPtr follower = follower_of(owner);
    if (!follower) return std::nullopt;
    RefreshStatus status = follower->status();
    const std::scoped_lock lock(mutex_);
    for (const QueueAccess& queue : follower->feed().queues) {
      if (readers_.contains(queue)) merge_channel(status.channel, readers_.at(queue)->status(follower->feed().topic));
    }
    return status;
  }

  void apply_s3_hints(const Identity& sender, const Delivery& delivery) {
    const std::unique_lock lock = follow_definitions();
    if (stop_.stop_requested()) delivery.ticket->spoil();
    for (const auto& [id, follower] : followers_) {
      const Feed& feed = follower->feed();
      if (feed.cloud != Cloud::Aws || !std::ranges::contains(delivery.hints, feed.bucket, &Hint::bucket)) continue;
      if (may_refresh(sender, id, snapshot_)) follower->accept({&delivery, 1});
    }
  }

 private:
  using FollowerPtr = std::shared_ptr<Follower>;
  // The queues to read, each with its SNS topics.
  using WantedQueues = std::map<QueueAccess, std::set<std::string>>;

  // Their threads may be waiting for the lock, so they are ended without it.
  struct Retired {
    std::vector<std::unique_ptr<QueueReader>> readers;
    std::vector<FollowerPtr> followers;
  };

  FollowerPtr follower_of(ObjectId owner) {
    const std::unique_lock lock = follow_definitions();
    return followers_.contains(owner) ? followers_.at(owner) : nullptr;
  }

  // Returns the lock, with followers and readers that match the latest definitions.
  std::unique_lock<std::mutex> follow_definitions() {
    std::unique_lock lock(mutex_);
    const SnapshotPtr latest = lake_.catalog().snapshot();
    if (stop_.stop_requested() || latest == snapshot_) return lock;
    if (!snapshot_ || latest->objects() != snapshot_->objects()) rewire(fed_objects(latest, lake_.catalog().stores()));
    snapshot_ = latest;
    return lock;
  }

  void rewire(const std::map<ObjectId, FedObject>& objects) {
    WantedQueues queues;
    for (const FedObject& object : objects | std::views::values) {
      for (const QueueAccess& queue : object.feed.queues) {
        std::set<std::string>& topics = queues[queue];
        if (object.feed.subscribers.contains(queue)) topics.insert(object.feed.topic);
      }
    }
    keep_only(objects, queues);
    for (const auto& [id, object] : objects) {
      if (!followers_.contains(id))
        followers_.emplace(id, std::make_shared<Follower>(lake_, object, watcher_, report_));
      followers_.at(id)->redefine(object);
    }
    for (auto& [queue, topics] : queues) {
      if (!readers_.contains(queue)) {
        readers_.emplace(queue,
                         std::make_unique<QueueReader>(queue, lake_.catalog().stores().cloud_options(),
                                                       std::bind_front(&Switchboard::deliver, this, queue), report_));
      }
      readers_.at(queue)->set_topics(std::move(topics));
    }
  }

  void keep_only(const std::map<ObjectId, FedObject>& objects, const WantedQueues& queues) {
    for (auto& [id, follower] : followers_) {
      if (objects.contains(id) && objects.at(id).feed == follower->feed()) continue;
      follower->request_stop();
      retired_.followers.push_back(std::move(follower));
    }
    for (auto& [queue, reader] : readers_) {
      if (queues.contains(queue)) continue;
      reader->request_stop();
      retired_.readers.push_back(std::move(reader));
    }
    const auto is_retired = [](const auto& entry) { return !entry.second; };
    std::erase_if(followers_, is_retired);
    std::erase_if(readers_, is_retired);
  }

  // By address: if two integrations name one queue, either reader may get any message.
  void deliver(const QueueAccess& queue, std::span<const Delivery> deliveries) {
    const std::unique_lock lock = follow_definitions();
    for (const Delivery& delivery : deliveries) {
      if (!readers_.contains(queue)) delivery.ticket->spoil();
    }
    for (const FollowerPtr& follower : followers_ | std::views::values) {
      if (std::ranges::contains(follower->feed().queues, queue.address, &QueueAccess::address))
        follower->accept(deliveries);
    }
  }

  void tend() {
    Retired retired;  // before the lock
    const std::unique_lock lock = follow_definitions();
    retired = std::exchange(retired_, {});
    const auto followers = followers_ | std::views::values;
    std::ptrdiff_t listings = std::ranges::count_if(followers, &Follower::is_listing);
    for (const FollowerPtr& follower : followers) {
      if (follower->tend(listing_interval(*snapshot_), listings < kMostListingsAtOnce)) ++listings;
    }
  }

  void keep_tending() {
    do {
      try {
        tend();
      } catch (const std::exception& error) {
        report_("", error.what());
      }
    } while (pause_for(kTendingInterval, stop_.get_token()));
  }

  Lake& lake_;
  const ReportError report_;
  std::stop_source stop_;
  FolderWatcher watcher_;
  std::mutex mutex_;
  SnapshotPtr snapshot_;  // that the members below match
  std::map<ObjectId, FollowerPtr> followers_;
  std::map<QueueAccess, std::unique_ptr<QueueReader>> readers_;
  Retired retired_;
  std::jthread tender_{[this] { keep_tending(); }};
};

AutoRefresh::AutoRefresh(Lake& lake, ReportError report)
    : switchboard_(std::make_unique<Switchboard>(lake, std::move(report))) {}

AutoRefresh::~AutoRefresh() = default;

void AutoRefresh::request_stop() { switchboard_->request_stop(); }

bool AutoRefresh::apply_s3_hints(const Identity& sender, std::vector<Hint> hints, std::chrono::seconds patience) {
  const auto outcome = std::make_shared<std::promise<bool>>();
  std::future<bool> is_committed = outcome->get_future();
  TicketPtr ticket = std::make_shared<Ticket>([outcome](bool is_done) { outcome->set_value(is_done); });
  switchboard_->apply_s3_hints(sender, {std::move(hints), std::move(ticket)});
  return is_committed.wait_for(patience) == std::future_status::ready && is_committed.get();
}

}  // namespace tarn::services
