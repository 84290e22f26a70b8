#include "storage/google/plugin/gcs_upload.h"

#include <google/cloud/storage/internal/base64.h>
#include <google/cloud/storage/internal/crc32c.h>

namespace tarn::gcp {
namespace {

template <typename Request>
Request with_write_options(Request request, const WriteOptions& options) {
  if (!options.encryption.empty() && options.encryption != "GCS_SSE_KMS")
    throw CloudFailure(Cause::Other, "GCS has no encryption of type " + options.encryption);
  if (options.if_exists == IfExists::Keep) request.set_multiple_options(gcs::IfGenerationMatch(0));
  // Without a name, the bucket's default key applies.
  if (!options.kms_key.empty()) request.set_multiple_options(gcs::KmsKeyName(options.kms_key));
  return request;
}

std::string checksum_text(std::uint32_t crc) {
  std::string big_endian;
  for (int shift = 24; shift >= 0; shift -= 8) big_endian += static_cast<char>(crc >> shift);
  return gcs::internal::Base64Encode(big_endian);
}

// A part that failed is sent again whole: GCS ignores the bytes that it has already.
class ResumableUpload final : public BucketUpload {
 public:
  ResumableUpload(std::shared_ptr<const StorageApi> api, std::string session)
      : api_(std::move(api)), session_(std::move(session)) {}

  void add_part(int /*number*/, std::string_view bytes, const std::stop_token& stop) override {
    const auto reply = send({session_, size_, {bytes}, gcs::internal::CreateNullHashFunction()}, stop, {});
    if (reply.committed_size != size_ + bytes.size()) throw CloudFailure(Cause::Passing, "a part was not kept whole");
    size_ += bytes.size();
    crc_ = google::cloud::storage_internal::ExtendCrc32c(crc_, bytes);
  }

  void finish(int /*number*/, std::string_view bytes, const std::stop_token& stop) override {
    const std::string checksum = checksum_text(google::cloud::storage_internal::ExtendCrc32c(crc_, bytes));
    const auto reply = send({session_, size_, {bytes}, gcs::internal::CreateNullHashFunction(), {}}, stop,
                            RestContext().AddHeader("x-goog-hash", "crc32c=" + checksum));
    if (!reply.payload) throw CloudFailure(Cause::Passing, "the last part was not kept whole");
    // An emulator may ignore the header.
    if (!reply.payload->crc32c().empty() && reply.payload->crc32c() != checksum)
      throw CloudFailure(Cause::Other, "the stored object's checksum is not that of what was sent");
  }

  void abandon() override {
    api_->call(&Stub::DeleteResumableUpload, gcs::internal::DeleteResumableUploadRequest(session_), {});
  }

 private:
  gcs::internal::QueryResumableUploadResponse send(const gcs::internal::UploadChunkRequest& chunk,
                                                   const std::stop_token& stop, RestContext context) const {
    try {
      return api_->call(&Stub::UploadChunk, chunk, stop, std::move(context));
    } catch (const CloudFailure& failure) {
      if (failure.cause() != Cause::NoSuchObject) throw;
      throw CloudFailure(Cause::Other, std::string("the upload has ended: ") + failure.what());
    }
  }

  std::shared_ptr<const StorageApi> api_;
  std::string session_;  // a URL, and a secret: whoever knows it can write the object
  std::uint64_t size_ = 0;
  std::uint32_t crc_ = 0;
};

}  // namespace

void put_object(const StorageApi& api, const std::string& bucket, const std::string& key, std::string_view bytes,
                const WriteOptions& options, const std::stop_token& stop) {
  api.call(&Stub::InsertObjectMedia,
           with_write_options(gcs::internal::InsertObjectMediaRequest(bucket, key, bytes), options), stop);
}

std::unique_ptr<BucketUpload> start_resumable_upload(std::shared_ptr<const StorageApi> api, const std::string& bucket,
                                                     const std::string& key, const WriteOptions& options,
                                                     const std::stop_token& stop) {
  const auto request = with_write_options(gcs::internal::ResumableUploadRequest(bucket, key), options);
  std::string session = api->call(&Stub::CreateResumableUpload, request, stop).upload_id;
  if (session.empty()) throw CloudFailure(Cause::Passing, "the reply names no upload");
  return std::make_unique<ResumableUpload>(std::move(api), std::move(session));
}

}  // namespace tarn::gcp
