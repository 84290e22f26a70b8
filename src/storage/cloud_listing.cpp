#include "storage/cloud_listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace tarn {
namespace {

// If one page spans more folders than this, a request for each would cost more than it saves.
constexpr std::size_t kMostFoldersInPage = 8;

// A chain of pages, each of which takes the token of the one before.
struct Lane {
  ListRequest request;
  std::string within;             // keys outside it are another lane's
  std::set<std::string> covered;  // by folder: those that another lane has
};

// The folder straight below `prefix` that holds the key, or nothing.
std::string folder_below(const std::string& key, const std::string& prefix) {
  const std::size_t slash = key.find('/', prefix.size());
  return slash == std::string::npos ? "" : key.substr(0, slash + 1);
}

class BucketListing {
 public:
  BucketListing(BucketClient& client, std::string action, Activity& activity)
      : client_(client), action_(std::move(action)), activity_(activity) {}
  BucketListing(const BucketListing&) = delete;
  BucketListing& operator=(const BucketListing&) = delete;
  ~BucketListing() { stop_.request_stop(); }

  std::vector<ObjectInfo> run(const std::string& prefix) {
    ask({.request = {.prefix = prefix}, .within = prefix});
    for (; !asked_.empty(); asked_.pop_front()) {
      Asked& next = asked_.front();
      activity_.throw_if_cancelled();
      await(next.done, &activity_);
      next.done.get();
      take(std::move(next.lane), *next.page);
    }
    std::ranges::sort(found_, {}, &ObjectInfo::key);
    found_.erase(std::ranges::unique(found_, {}, &ObjectInfo::key).begin(), found_.end());
    return std::move(found_);
  }

 private:
  struct Asked {
    Lane lane;
    std::shared_ptr<ListPage> page;
    std::future<void> done;
  };

  void ask(Lane lane) {
    const auto page = std::make_shared<ListPage>();
    std::future<void> done =
        client_.start([&client = client_, action = action_, request = lane.request, stop = stop_.get_token(), page] {
          try {
            client.persist(action, stop, [&](Bucket& bucket) { *page = bucket.list(request, stop); });
          } catch (const CloudFailure& failure) {
            throw access_error(failure, action);
          }
        });
    asked_.push_back({std::move(lane), page, std::move(done)});
  }

  void take(Lane lane, ListPage& page) {
    for (const std::string& folder : page.folders) {
      if (!lane.covered.contains(folder)) ask({.request = {.prefix = folder}, .within = folder});
    }
    bool goes_on = !page.next_token.empty();
    if (std::erase_if(page.objects, [&](const ObjectInfo& object) { return !object.key.starts_with(lane.within); }) > 0)
      goes_on = false;
    if (goes_on && !lane.request.by_folder && lane.request.page_token.empty()) branch(lane, page.objects);
    std::erase_if(page.objects, [](const ObjectInfo& object) { return object.size == 0 && object.key.ends_with('/'); });
    activity_.add_files(page.objects.size());
    std::ranges::move(page.objects, std::back_inserter(found_));
    lane.request.page_token = page.next_token;
    if (goes_on) ask(std::move(lane));
  }

  // Narrows the lane to the folder that its first page ends in, and leaves the later ones to lanes of their own.
  void branch(Lane& lane, const std::vector<ObjectInfo>& objects) {
    if (objects.empty() || !std::ranges::is_sorted(objects, {}, &ObjectInfo::key)) return;
    while (true) {
      std::string last = folder_below(objects.back().key, lane.within);
      std::set<std::string> seen;
      for (const ObjectInfo& object : objects) {
        if (object.key.starts_with(lane.within)) seen.insert(folder_below(object.key, lane.within));
      }
      if (last.empty() || seen.size() > kMostFoldersInPage) return;
      ask({ListRequest{.prefix = lane.within, .by_folder = true}, lane.within, std::move(seen)});
      lane.within = std::move(last);
    }
  }

  BucketClient& client_;
  std::string action_;
  Activity& activity_;
  std::stop_source stop_;
  std::deque<Asked> asked_;
  std::vector<ObjectInfo> found_;
};

}  // namespace

std::vector<ObjectInfo> list_bucket(BucketClient& client, const std::string& root, const std::string& prefix,
                                    Activity& activity) {
  return BucketListing(client, fmt::format("list '{}{}'", root, prefix), activity).run(prefix);
}

}  // namespace tarn
