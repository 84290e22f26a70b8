#include "storage/azure/plugin/container.h"

#include <azure/storage/blobs/blob_container_client.hpp>
#include <azure/storage/blobs/blob_sas_builder.hpp>
#include <azure/storage/blobs/blob_service_client.hpp>

#include <mutex>

#include "storage/azure/plugin/attempt.h"
#include "storage/azure/plugin/block_upload.h"

namespace tarn::azure {
namespace {

namespace blobs = Azure::Storage::Blobs;
using Azure::Core::Context;

constexpr int kPageEntries = 1000;
constexpr std::chrono::minutes kClockSkew{5};
// The key that signs it lives a week at most.
constexpr std::chrono::seconds kLongestDelegatedLink = std::chrono::days(7) - 2 * kClockSkew;

std::string unquoted(const Azure::ETag& etag) {
  std::string text = etag.HasValue() ? etag.ToString() : "";
  std::erase(text, '"');
  if (text.empty()) throw garbled("a blob has no ETag");
  return text;
}

// `details` is from a listing or from a HEAD.
ObjectInfo object_info(std::string key, std::int64_t size, const auto& details) {
  const std::chrono::system_clock::time_point modified(details.LastModified);
  ObjectInfo object{.key = std::move(key),
                    .size = static_cast<std::uint64_t>(size),
                    .modified_nanos = std::chrono::nanoseconds(modified.time_since_epoch()).count(),
                    .etag = unquoted(details.ETag)};
  constexpr std::string_view kDigits = "0123456789abcdef";
  for (const std::uint8_t byte : details.HttpHeaders.ContentHash.Value)
    object.md5 += {kDigits[byte >> 4], kDigits[byte & 15]};
  if (object.md5.empty()) object.md5 = object.etag;
  return object;
}

// An account with a hierarchical namespace shows each directory as an empty blob with this mark.
bool is_directory(std::int64_t size, const Azure::Storage::Metadata& metadata) {
  const auto mark = metadata.find("hdi_isfolder");
  return size == 0 && mark != metadata.end() && (mark->second == "true" || mark->second == "True");
}

// The blobs stay in the service's order, which the next page continues. A hierarchical account sorts '/' first.
ListPage page_of(const auto& reply) {
  // The SDK takes any other document for an empty listing.
  if (reply.BlobContainerName.empty()) throw garbled("it is no listing");
  ListPage page{.next_token = reply.NextPageToken.ValueOr("")};
  for (const blobs::Models::BlobItem& blob : reply.Blobs) {
    if (!is_directory(blob.BlobSize, blob.Details.Metadata))
      page.objects.push_back(object_info(blob.Name, blob.BlobSize, blob.Details));
  }
  return page;
}

blobs::BlobServiceClient service_client(const Account& account) {
  blobs::BlobClientOptions options;
  account.configure(options);
  const std::string url = account.url.GetAbsoluteUrl();
  if (account.key) return blobs::BlobServiceClient(url, account.key, options);
  if (account.principal) return blobs::BlobServiceClient(url, account.principal, options);
  return blobs::BlobServiceClient(url, options);
}

class Container final : public Bucket {
 public:
  Container(Account account, const std::string& name)
      : account_(std::move(account)),
        name_(name),
        service_(service_client(account_)),
        container_(service_.GetBlobContainerClient(name)) {}

  ListPage list(const ListRequest& request, const std::stop_token& stop) override {
    ListPage page;
    Attempt{stop}.run([&](const Context& context) {
      blobs::ListBlobsOptions options;
      if (!request.prefix.empty()) options.Prefix = request.prefix;
      if (!request.page_token.empty()) options.ContinuationToken = request.page_token;
      options.PageSizeHint = kPageEntries;
      options.Include = blobs::Models::ListBlobsIncludeFlags::Metadata;
      if (request.by_folder) {
        auto reply = container_.ListBlobsByHierarchy("/", options, context);
        page = page_of(reply);
        page.folders = std::move(reply.BlobPrefixes);
      } else {
        page = page_of(container_.ListBlobs(options, context));
      }
    });
    return page;
  }

  ObjectInfo head(const std::string& key, const std::stop_token& stop) override {
    ObjectInfo object;
    Attempt{stop}.run([&](const Context& context) {
      const blobs::Models::BlobProperties blob = blob_at(key).GetProperties({}, context).Value;
      if (is_directory(blob.BlobSize, blob.Metadata))
        throw CloudFailure(CloudFailure::Cause::NoSuchObject, "it is a directory");
      object = object_info(key, blob.BlobSize, blob);
    });
    return object;
  }

  void read(const std::string& key, const std::string& etag, std::uint64_t offset, std::span<char> out,
            const std::stop_token& stop) override {
    try {
      download(key, etag, offset, out, stop);
    } catch (const CloudFailure& failure) {
      // A missing blob may fail the condition too, and then this throws.
      if (failure.cause() == CloudFailure::Cause::ConditionFailed) head(key, stop);
      throw;
    }
  }

  void put(const std::string& key, std::string_view bytes, const WriteOptions& options,
           const std::stop_token& stop) override {
    Attempt{stop}.run([&](const Context& context) { put_blob(blob_at(key), bytes, options, context); });
  }

  std::unique_ptr<BucketUpload> start_upload(const std::string& key, const WriteOptions& options,
                                             const std::stop_token& stop) override {
    std::unique_ptr<BucketUpload> upload;
    Attempt{stop}.run([&](const Context&) { upload = start_block_upload(blob_at(key), options); });
    return upload;
  }

  void remove(const std::string& key, const std::stop_token& stop) override {
    Attempt{stop}.run([&](const Context& context) { blob_at(key).Delete({}, context); });
  }

  std::optional<std::string> signed_url(const std::string& key, std::chrono::seconds lifetime) override {
    if (!account_.key && !account_.principal) return std::nullopt;
    std::string link;
    Attempt{}.run([&](const Context& context) {
      using Azure::Storage::Sas::SasProtocol;
      Azure::Storage::Sas::BlobSasBuilder sas;
      sas.Protocol = account_.url.GetScheme() == "https" ? SasProtocol::HttpsOnly : SasProtocol::HttpsAndHttp;
      sas.ExpiresOn =
          std::chrono::system_clock::now() + (account_.key ? lifetime : std::min(lifetime, kLongestDelegatedLink));
      sas.Resource = Azure::Storage::Sas::BlobSasResource::Blob;
      sas.BlobContainerName = name_;
      sas.BlobName = key;
      sas.SetPermissions(Azure::Storage::Sas::BlobSasPermissions::Read);
      link = blob_at(key).GetUrl() +
             (account_.key ? sas.GenerateSasToken(*account_.key)
                           : sas.GenerateSasToken(delegation_key(sas.ExpiresOn, context), account_.name));
    });
    return link;
  }

 private:
  // Azure would take a backslash for a slash, and so reach a blob that nobody checked the right to.
  blobs::BlockBlobClient blob_at(const std::string& key) const {
    if (key.contains('\\')) throw CloudFailure(CloudFailure::Cause::Other, "a blob's name cannot hold a backslash");
    return container_.GetBlockBlobClient(key);
  }

  void download(const std::string& key, const std::string& etag, std::uint64_t offset, std::span<char> out,
                const std::stop_token& stop) const {
    Attempt attempt{.stop = stop, .download = out};
    attempt.run([&](const Context& context) {
      blobs::DownloadBlobOptions options;
      options.Range = Azure::Core::Http::HttpRange{static_cast<std::int64_t>(offset), std::ssize(out)};
      options.AccessConditions.IfMatch = Azure::ETag('"' + etag + '"');
      const auto reply = blob_at(key).Download(options, context).Value;
      if (unquoted(reply.Details.ETag) != etag)
        throw CloudFailure(CloudFailure::Cause::ConditionFailed, "another version is there");
      if (std::cmp_not_equal(reply.ContentRange.Offset, offset) || attempt.downloaded != out.size())
        throw garbled("it is not the range that was asked for");
    });
  }

  // It is kept, since a query may sign a URL for each row.
  blobs::Models::UserDelegationKey delegation_key(const Azure::DateTime& until, const Context& context) {
    const std::scoped_lock lock(mutex_);
    if (!delegation_key_ || delegation_key_->SignedExpiresOn < until) {
      blobs::GetUserDelegationKeyOptions options;
      options.StartsOn -= kClockSkew;
      delegation_key_ = service_.GetUserDelegationKey(until + kClockSkew, options, context).Value;
    }
    return *delegation_key_;
  }

  Account account_;
  std::string name_;
  blobs::BlobServiceClient service_;
  blobs::BlobContainerClient container_;
  std::mutex mutex_;
  std::optional<blobs::Models::UserDelegationKey> delegation_key_;
};

}  // namespace

std::unique_ptr<Bucket> open_container(Account account, const std::string& name) {
  return std::make_unique<Container>(std::move(account), name);
}

}  // namespace tarn::azure
