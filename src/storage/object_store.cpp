#include "storage/object_store.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/binary_text.h"
#include "base/digest.h"

namespace tarn {
namespace {

class OpenWhenAsked final : public ReadPlan {
 public:
  explicit OpenWhenAsked(const ObjectStore& store) : store_(store) {}
  std::shared_ptr<const ObjectReader> open(const ObjectInfo& object) override { return store_.open(object); }

 private:
  const ObjectStore& store_;
};

}  // namespace

std::vector<ObjectInfo> ObjectStore::find_all(const std::vector<std::string>& keys, const Activity& activity) const {
  std::vector<ObjectInfo> found;
  for (const std::string& key : keys) {
    activity.throw_if_cancelled();
    if (std::optional<ObjectInfo> file = find(key)) found.push_back(std::move(*file));
  }
  return found;
}

void ObjectStore::remove_all(const std::vector<std::string>& keys, const Activity& activity) const {
  for (const std::string& key : keys) {
    activity.throw_if_cancelled();
    remove(key);
  }
}

std::unique_ptr<ReadPlan> ObjectStore::plan_reads(std::vector<const ObjectInfo*> /*files*/, ReadOrder /*order*/,
                                                  const Activity& /*activity*/) const {
  return std::make_unique<OpenWhenAsked>(*this);
}

std::optional<std::string> ObjectStore::signed_url(const std::string& /*key*/,
                                                   std::chrono::seconds /*lifetime*/) const {
  return std::nullopt;
}

StaleObject::StaleObject(const std::string& key, bool deleted)
    : SqlError(errors::kStorage, fmt::format("File '{}' was {}.", key, deleted ? "deleted" : "overwritten")),
      deleted_(deleted) {}

std::optional<std::string> content_md5(const ObjectStore& store, const ObjectInfo& object, Activity& activity) {
  if (!object.md5.empty()) return object.md5;
  try {
    const std::unique_ptr<ObjectReader> reader = store.open(object);
    Digest digest(DigestKind::Md5);
    std::string buffer(std::min<std::uint64_t>(object.size, 1 << 18), '\0');
    for (std::uint64_t offset = 0; offset < object.size; offset += buffer.size()) {
      activity.throw_if_cancelled();
      const std::size_t count = reader->read(offset, buffer);
      digest.update({buffer.data(), count});
      activity.finish_bytes(count);
    }
    return to_hex(digest.finish());
  } catch (const StaleObject&) {
    return std::nullopt;
  }
}

}  // namespace tarn
