// Works out from the definitions which objects are refreshed by events, and where those come from.
#pragma once

#include "catalog/snapshot.h"
#include "services/queue_reader.h"
#include "storage/object_store.h"

namespace tarn {
class StageStores;
}

namespace tarn::services {

// Where one object's events come from.
struct Feed {
  std::string folder;  // of a local store; empty for a real bucket
  Cloud cloud = Cloud::Aws;
  std::string bucket;
  std::string base;  // what a hint's key has in front of the stage's
  std::string path;  // an external table's, within the stage
  std::set<QueueAccess> queues;
  std::string topic;
  std::set<QueueAccess> subscribers;  // the queues that the object's owner may have the topic deliver to
  bool is_listed = true;              // at the start, and from time to time
  std::string blind_spot;             // why watching the folder is not enough

  bool operator==(const Feed&) const = default;
};

struct FedObject {
  Feed feed;
  std::shared_ptr<const ObjectStore> store;
  // Whether the stage's integration keeps a key, from the bucket's root, from it. May be empty.
  std::function<bool(const std::string&)> is_blocked;
  // The object and its stage. While these are the same, so are the files that it is about.
  std::pair<ObjectPtr, ObjectPtr> definitions;
};

// It leaves out those whose stages cannot be used.
std::map<ObjectId, FedObject> fed_objects(const SnapshotPtr& snapshot, const StageStores& stores);

}  // namespace tarn::services
