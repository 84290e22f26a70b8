#include "storage/google/plugin/gcs_bucket.h"

#include <google/cloud/internal/curl_handle.h>
#include <google/cloud/internal/sha256_hash.h>
#include <google/cloud/storage/internal/base64.h>
#include <google/cloud/storage/internal/signed_url_requests.h>

#include <charconv>

#include "storage/google/plugin/gcs_upload.h"

namespace tarn::gcp {
namespace {

constexpr int kPageSize = 1000;
constexpr const char* kPageFields = "items(name,size,generation,timeCreated,md5Hash,etag),prefixes,nextPageToken";
constexpr std::chrono::days kLongestLink{7};

ObjectInfo object_info(const gcs::ObjectMetadata& object) {
  const auto md5 = gcs::internal::Base64Decode(object.md5_hash());
  if (object.name().empty() || object.generation() == 0 || !md5)
    throw CloudFailure(Cause::Passing, "an object's description is incomplete");
  return {.key = object.name(),
          .size = object.size(),
          .modified_nanos = std::chrono::nanoseconds(object.time_created().time_since_epoch()).count(),
          .etag = std::to_string(object.generation()),
          .md5 = md5->empty() ? object.etag() : google::cloud::internal::HexEncode(*md5)};
}

std::int64_t generation_of(const std::string& etag) {
  std::int64_t generation = 0;
  const char* end = etag.data() + etag.size();
  if (std::from_chars(etag.data(), end, generation).ptr != end || generation <= 0)
    throw CloudFailure(Cause::ConditionFailed, "the version that was asked for is not one of GCS");
  return generation;
}

void check_download(const gcs::internal::ReadSourceResult& start, std::int64_t generation, std::uint64_t offset) {
  if (!start.generation) throw CloudFailure(Cause::Passing, "the reply names no generation");
  if (*start.generation != generation) throw CloudFailure(Cause::ConditionFailed, "the object has another generation");
  if (start.transformation == "gunzipped") throw CloudFailure(Cause::Other, "the service decompressed the object");
  const auto range = start.response.headers.find("content-range");
  const bool is_whole = range == start.response.headers.end();
  if (is_whole ? offset != 0 : !range->second.starts_with("bytes " + std::to_string(offset) + "-"))
    throw CloudFailure(Cause::Passing, "the reply holds another range of the object");
}

void download(gcs::internal::ObjectReadSource& source, std::int64_t generation, std::uint64_t offset,
              std::span<char> out) {
  for (std::size_t filled = 0; filled < out.size();) {
    const auto piece = StorageApi::value_of(source.Read(&out[filled], out.size() - filled));
    if (filled == 0) check_download(piece, generation, offset);
    if (piece.bytes_received == 0) throw CloudFailure(Cause::Passing, "the reply ended early");
    filled += piece.bytes_received;
  }
  // Only a transfer that has seen its end leaves its connection open for the next.
  char beyond = 0;
  std::ignore = source.Read(&beyond, 1);
}

class GcsBucket final : public Bucket {
 public:
  GcsBucket(std::shared_ptr<const StorageApi> api, std::string name) : api_(std::move(api)), name_(std::move(name)) {}

  ListPage list(const ListRequest& request, const std::stop_token& stop) override {
    gcs::internal::ListObjectsResponse reply = list_objects(request, kPageSize, stop);
    ListPage page{.folders = std::move(reply.prefixes), .next_token = std::move(reply.next_page_token)};
    std::ranges::transform(reply.items, std::back_inserter(page.objects), object_info);
    return page;
  }

  ObjectInfo head(const std::string& key, const std::stop_token& stop) override {
    return on_object(key, stop, [&] {
      return object_info(
          api_->call(&Stub::GetObjectMetadata, gcs::internal::GetObjectMetadataRequest(name_, key), stop));
    });
  }

  void read(const std::string& key, const std::string& etag, std::uint64_t offset, std::span<char> out,
            const std::stop_token& stop) override {
    const std::int64_t generation = generation_of(etag);
    const auto first = static_cast<std::int64_t>(offset);
    gcs::internal::ReadObjectRangeRequest request(name_, key);
    // Unless gzip is accepted, GCS decompresses an object that is stored with that encoding, and ignores the range.
    request.set_multiple_options(gcs::IfGenerationMatch(generation), gcs::ReadRange(first, first + std::ssize(out)),
                                 gcs::AcceptEncodingGzip());
    on_object(key, stop, [&] { download(*api_->call(&Stub::ReadObject, request, stop), generation, offset, out); });
  }

  void put(const std::string& key, std::string_view bytes, const WriteOptions& options,
           const std::stop_token& stop) override {
    on_bucket([&] { put_object(*api_, name_, key, bytes, options, stop); });
  }

  std::unique_ptr<BucketUpload> start_upload(const std::string& key, const WriteOptions& options,
                                             const std::stop_token& stop) override {
    return on_bucket([&] { return start_resumable_upload(api_, name_, key, options, stop); });
  }

  void remove(const std::string& key, const std::stop_token& stop) override {
    try {
      on_object(key, stop,
                [&] { api_->call(&Stub::DeleteObject, gcs::internal::DeleteObjectRequest(name_, key), stop); });
    } catch (const CloudFailure& failure) {
      if (failure.cause() != Cause::NoSuchObject) throw;
    }
  }

  std::optional<std::string> signed_url(const std::string& key, std::chrono::seconds lifetime) override {
    const std::string& endpoint = api_->endpoint();
    gcs::internal::V4SignUrlRequest request("GET", name_, key, endpoint.substr(endpoint.find("://") + 3));
    request.set_multiple_options(gcs::SignedUrlDuration(lifetime));
    request.AddMissingRequiredHeaders();
    const std::string email = api_->identity().email();
    const auto signature = api_->identity().sign(request.StringToSign(email));
    if (!signature) return std::nullopt;
    if (lifetime > kLongestLink) throw CloudFailure(Cause::Other, "a link to GCS lasts at most 604800 seconds");
    std::string url = endpoint + "/" + name_;
    google::cloud::rest_internal::CurlHandle curl;
    for (const std::string& part : request.ObjectNameParts())
      url += std::string("/") + curl.MakeEscapedString(part).get();
    return url + "?" + request.CanonicalQueryString(email) +
           "&X-Goog-Signature=" + google::cloud::internal::HexEncode(*signature);
  }

 private:
  // For a request whose 404 can only mean the bucket.
  template <typename Call>
  static std::invoke_result_t<Call> on_bucket(Call call) {
    try {
      return guarded(call);
    } catch (const CloudFailure& failure) {
      if (failure.cause() != Cause::NoSuchObject) throw;
      throw CloudFailure(Cause::NoSuchPlace, failure.what());
    }
  }

  // GCS has one code for a missing object and a missing bucket. Unless its words tell which, a listing does.
  template <typename Call>
  std::invoke_result_t<Call> on_object(const std::string& key, const std::stop_token& stop, Call call) const {
    try {
      return guarded(call);
    } catch (const CloudFailure& failure) {
      if (failure.cause() == Cause::NoSuchObject && !std::string_view(failure.what()).contains("No such object"))
        list_objects({.prefix = key}, 1, stop);
      throw;
    }
  }

  gcs::internal::ListObjectsResponse list_objects(const ListRequest& request, int most,
                                                  const std::stop_token& stop) const {
    gcs::internal::ListObjectsRequest asked(name_);
    asked.set_page_token(request.page_token);
    asked.set_multiple_options(gcs::Prefix(request.prefix), gcs::MaxResults(most), gcs::Fields(kPageFields));
    if (request.by_folder) asked.set_multiple_options(gcs::Delimiter("/"));
    return on_bucket([&] { return api_->call(&Stub::ListObjects, asked, stop); });
  }

  std::shared_ptr<const StorageApi> api_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Bucket> open_gcs_bucket(const BucketAddress& address, const CloudLogin& login,
                                        const CloudOptions& options) {
  return std::make_unique<GcsBucket>(std::make_shared<StorageApi>(address, login, options), address.bucket);
}

}  // namespace tarn::gcp
