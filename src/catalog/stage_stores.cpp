#include "catalog/stage_stores.h"

#include "storage/local_store.h"

namespace tarn {

StageStores::StageStores(const DataDirectory& directory, const StorageOptions& options)
    : directory_(directory), cloud_options_(options.cloud) {
  if (options.allowed_folders) confinement_ = std::make_shared<Confinement>(*options.allowed_folders, directory.root());
}

std::shared_ptr<const ObjectStore> StageStores::internal(ObjectId stage) const {
  return std::make_shared<LocalStore>(directory_.stage_folder(stage), LocalStore::MissingFolder::IsEmpty);
}

std::shared_ptr<const ObjectStore> StageStores::external(const std::string& url) const {
  constexpr std::string_view kFileScheme = "file://";
  const std::string folder = url.substr(kFileScheme.size());
  if (confinement_ && !confinement_->allows(folder)) throw Confinement::refusal(folder);
  return std::make_shared<LocalStore>(folder, LocalStore::MissingFolder::IsError, confinement_);
}

}  // namespace tarn
