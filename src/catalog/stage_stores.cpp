#include "catalog/stage_stores.h"

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "catalog/integrations.h"
#include "catalog/stage_secrets.h"
#include "storage/blocked_locations.h"
#include "storage/bucket_client.h"
#include "storage/cloud_store.h"
#include "storage/local_store.h"

namespace tarn {
namespace {

// Each holds connections and threads.
constexpr std::size_t kMostKeptClients = 32;

CloudLogin login_of(const StorageIntegration& integration) {
  return {.as_server = true,
          .aws_role_arn = integration.aws_role_arn,
          .aws_external_id = integration.aws_external_id,
          .azure_tenant_id = integration.azure_tenant_id};
}

CloudLogin login_of(const BucketOptions& options, std::string_view key) {
  if (!options.aws_role_arn.empty())
    return {.as_server = true, .aws_role_arn = options.aws_role_arn, .aws_external_id = options.aws_external_id};
  if (options.sealed_secrets.empty()) return {};
  const StageSecrets secrets = unseal_secrets(options.sealed_secrets, key);
  if (options.aws_key_id.empty()) return {.azure_sas_token = secrets.token};
  return {.aws_key_id = options.aws_key_id, .aws_secret_key = secrets.aws_secret_key, .aws_token = secrets.token};
}

WriteOptions writes_of(const BucketOptions& options) {
  return {.encryption = options.encryption, .kms_key = options.kms_key};
}

}  // namespace

StageStores::StageStores(const DataDirectory& directory, const StorageOptions& options)
    : directory_(directory), cloud_options_(options.cloud) {
  const auto confined_to = [&](const std::vector<std::string>& folders) {
    return std::make_shared<const Confinement>(folders, directory.root());
  };
  if (options.allowed_folders) confinement_ = confined_to(*options.allowed_folders);
  for (const BucketMapping& mapping : options.mappings) {
    const std::optional<BucketUrl> url = BucketUrl::parse(mapping.url);
    if (!url) throw SqlError(errors::kInvalidOption, "Only the URL of a bucket can be mapped to a folder.");
    const std::string folder = std::filesystem::path(absolute_local_path(mapping.folder)) / "";
    mappings_.push_back(MappedFolder{*url, folder});
    if (confinement_) mappings_.back().confinement = confined_to({folder});
  }
}

std::shared_ptr<const ObjectStore> StageStores::internal(ObjectId stage) const {
  return LocalStore::of_own_folder(directory_.stage_folder(stage));
}

std::shared_ptr<const ObjectStore> StageStores::external(const StageDefinition& stage,
                                                         const CatalogSnapshot& snapshot) const {
  const std::optional<BucketUrl> url = BucketUrl::parse(stage.url);
  if (!url) return in_folder(stage.url);
  const StorageIntegration* integration =
      stage.bucket.integration ? &integration_allowing(*url, *stage.bucket.integration, snapshot) : nullptr;
  std::shared_ptr<const ObjectStore> store = mapped_store(*url, mappings_);
  if (!store) {
    const CloudLogin login =
        integration != nullptr ? login_of(*integration) : login_of(stage.bucket, directory_.secret_key());
    WriteOptions writes = writes_of(stage.bucket);
    if (integration != nullptr) writes.aws_object_acl = integration->aws_object_acl;
    store = in_cloud(*url, stage.bucket.endpoint, login, std::move(writes));
  }
  return integration != nullptr ? without_blocked(store, *url, blocked_locations(*integration)) : store;
}

CloudLogin StageStores::login_for(const VolumeLocation& location) const {
  if (!location.bucket.sealed_secrets.empty()) return login_of(location.bucket, directory_.secret_key());
  return {.as_server = true,
          .aws_role_arn = location.bucket.aws_role_arn,
          .aws_external_id = location.bucket.aws_external_id,
          .azure_tenant_id = location.azure_tenant_id};
}

bool StageStores::have_same_login(const StageDefinition& stage, const VolumeLocation& location,
                                  const CatalogSnapshot& snapshot) const {
  const std::optional<BucketUrl> url = BucketUrl::parse(stage.url);
  if (!url || endpoint_url(stage.bucket.endpoint) != endpoint_url(location.bucket.endpoint)) return false;
  if (!stage.bucket.integration) return login_of(stage.bucket, directory_.secret_key()) == login_for(location);
  // Keys for a whole folder would reach past the locations that the integration blocks.
  const StorageIntegration& integration = integration_allowing(*url, *stage.bucket.integration, snapshot);
  return integration.blocked_locations.empty() && integration.aws_role_arn == location.bucket.aws_role_arn &&
         !integration.aws_role_arn.empty();
}

std::shared_ptr<const ObjectStore> StageStores::of_volume(const VolumeLocation& location) const {
  const std::optional<BucketUrl> url = BucketUrl::parse(location.url);
  if (!url) return in_folder(location.url);
  if (std::shared_ptr<const ObjectStore> store = mapped_store(*url, mappings_)) return store;
  return in_cloud(*url, location.bucket.endpoint, login_for(location), writes_of(location.bucket));
}

std::shared_ptr<const ObjectStore> StageStores::with_login(const BucketUrl& url, const std::string& endpoint,
                                                           const CloudLogin& login) const {
  if (std::shared_ptr<const ObjectStore> store = mapped_store(url, mappings_)) return store;
  return in_cloud(url, endpoint, login, {});
}

bool StageStores::has_mapping_within(const std::string& url) const {
  const std::optional<BucketUrl> outer = BucketUrl::parse(url);
  return outer && std::ranges::any_of(mappings_, [&](const MappedFolder& mapping) {
           return outer->contains(mapping.url) && !mapping.url.contains(*outer);
         });
}

std::shared_ptr<const ObjectStore> StageStores::in_folder(const std::string& url) const {
  const std::string folder = url.substr(kFileScheme.size());
  if (confinement_ && !confinement_->allows(folder)) throw Confinement::refusal(folder);
  return std::make_shared<LocalStore>(folder, LocalStore::MissingFolder::IsError, confinement_);
}

std::shared_ptr<const ObjectStore> StageStores::in_cloud(const BucketUrl& url, const std::string& endpoint,
                                                         const CloudLogin& login, WriteOptions writes) const {
  BucketAddress address = url.address;
  address.endpoint = endpoint_url(endpoint);
  return std::make_shared<CloudStore>(client_for(address, login), url, std::move(writes));
}

std::shared_ptr<BucketClient> StageStores::client_for(const BucketAddress& address, const CloudLogin& login) const {
  std::list<KeptClient> evicted;  // before the lock, since a client's end waits for its requests
  const std::scoped_lock lock(mutex_);
  const auto kept = std::ranges::find_if(
      clients_, [&](const KeptClient& client) { return client.address == address && client.login == login; });
  if (kept != clients_.end()) {
    clients_.splice(clients_.begin(), clients_, kept);
  } else {
    const auto client = std::make_shared<BucketClient>(address, login, cloud_options_);
    clients_.push_front({address, login, client});
    if (clients_.size() > kMostKeptClients) evicted.splice(evicted.end(), clients_, std::prev(clients_.end()));
  }
  return clients_.front().client;
}

std::string endpoint_url(std::string written) {
  while (written.ends_with('/')) written.pop_back();
  return written.empty() || written.contains("://") ? written : "https://" + written;
}

std::string bucket_folder_of(const std::string& stage_url) {
  const std::optional<BucketUrl> url = BucketUrl::parse(stage_url);
  return url ? url->folder : "";
}

}  // namespace tarn
