#include "storage/azure/plugin/block_upload.h"

#include <azure/core/base64.hpp>
#include <azure/core/cryptography/hash.hpp>
#include <azure/core/uuid.hpp>
#include <azure/storage/common/storage_exception.hpp>

#include "storage/azure/plugin/attempt.h"

namespace tarn::azure {
namespace {

namespace blobs = Azure::Storage::Blobs;

const std::uint8_t* as_octets(std::string_view bytes) { return reinterpret_cast<const std::uint8_t*>(bytes.data()); }

blobs::BlobAccessConditions conditions_of(const WriteOptions& options) {
  if (!options.encryption.empty())
    throw CloudFailure(CloudFailure::Cause::Other, "Azure has no encryption of type " + options.encryption);
  blobs::BlobAccessConditions conditions;
  if (options.if_exists == IfExists::Keep) conditions.IfNoneMatch = Azure::ETag::Any();
  return conditions;
}

class BlockUpload final : public BucketUpload {
 public:
  BlockUpload(blobs::BlockBlobClient blob, const WriteOptions& options) : blob_(std::move(blob)) {
    commit_.AccessConditions = conditions_of(options);
  }

  void add_part(int number, std::string_view bytes, const std::stop_token& stop) override {
    if (std::cmp_less_equal(number, blocks_.size())) return;  // `finish` is being repeated
    Attempt{stop}.run([&](const Azure::Core::Context& context) {
      Azure::Core::IO::MemoryBodyStream body(as_octets(bytes), bytes.size());
      blob_.StageBlock(block_id(number), body, {}, context);
      blocks_.push_back(block_id(number));
      md5_.Append(as_octets(bytes), bytes.size());
    });
  }

  void finish(int number, std::string_view bytes, const std::stop_token& stop) override {
    add_part(number, bytes, stop);
    Attempt{stop}.run([&](const Azure::Core::Context& context) {
      std::vector<std::uint8_t>& digest = commit_.HttpHeaders.ContentHash.Value;
      if (digest.empty()) digest = md5_.Final();
      try {
        blob_.CommitBlockList(blocks_, commit_, context);
      } catch (const Azure::Storage::StorageException& error) {
        if (error.ErrorCode != "InvalidBlockList") throw;
        // Whoever writes a blob discards the blocks that others have staged for it.
        const bool keeps = commit_.AccessConditions.IfNoneMatch.HasValue();
        throw CloudFailure(keeps ? CloudFailure::Cause::ConditionFailed : CloudFailure::Cause::Other,
                           "InvalidBlockList: another client wrote this blob meanwhile");
      }
    });
  }

  // There is no request for it: Azure drops the blocks after a week.
  void abandon() override {}

 private:
  // All of a blob's ids must be equally long.
  std::string block_id(int number) const {
    const std::string id = upload_id_ + std::to_string(100'000'000'000 + number);
    return Azure::Core::Convert::Base64Encode({id.begin(), id.end()});
  }

  blobs::BlockBlobClient blob_;
  blobs::CommitBlockListOptions commit_;
  std::string upload_id_ = Azure::Core::Uuid::CreateUuid().ToString();
  std::vector<std::string> blocks_;
  Azure::Core::Cryptography::Md5Hash md5_;
};

}  // namespace

void put_blob(const blobs::BlockBlobClient& blob, std::string_view bytes, const WriteOptions& options,
              const Azure::Core::Context& context) {
  blobs::UploadBlockBlobOptions upload;
  upload.AccessConditions = conditions_of(options);
  Azure::Core::IO::MemoryBodyStream body(as_octets(bytes), bytes.size());
  blob.Upload(body, upload, context);
}

std::unique_ptr<BucketUpload> start_block_upload(blobs::BlockBlobClient blob, const WriteOptions& options) {
  return std::make_unique<BlockUpload>(std::move(blob), options);
}

}  // namespace tarn::azure
