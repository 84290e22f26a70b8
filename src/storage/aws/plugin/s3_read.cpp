#include "storage/aws/plugin/s3_read.h"

#include <aws/s3/model/GetObjectRequest.h>
#include <aws/s3/model/HeadObjectRequest.h>
#include <aws/s3/model/ListObjectsV2Request.h>

#include <algorithm>
#include <sstream>

namespace tarn::aws {
namespace {

using Aws::S3::S3Client;

// Writes a reply's body straight to its place. The SDK sends an error's body the same way and then reads it back, so
// what may be XML is also kept.
class BodySink final : public std::stringbuf {
 public:
  explicit BodySink(std::span<char> out) : out_(out) {}

  void receive_for(Aws::AmazonWebServiceRequest& request) {
    request.SetResponseStreamFactory([this] {
      received_ = 0;
      str("");
      return Aws::New<Aws::IOStream>("tarn", this);
    });
  }

  std::size_t received() const { return received_; }
  bool has_overflowed() const { return received_ > std::max(out_.size(), kLongestError); }

 private:
  static constexpr std::size_t kLongestError = std::size_t{64} << 10;

  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    const auto size = static_cast<std::size_t>(count);
    if (received_ == 0 && size > 0) may_be_xml_ = bytes[0] == '<';
    if (may_be_xml_ && received_ < kLongestError) std::stringbuf::xsputn(bytes, count);
    if (received_ < out_.size()) std::copy_n(bytes, std::min(size, out_.size() - received_), &out_[received_]);
    received_ += size;
    return has_overflowed() ? 0 : count;
  }

  std::span<char> out_;
  std::size_t received_ = 0;
  bool may_be_xml_ = false;
};

std::string unquoted(std::string etag) {
  std::erase(etag, '"');
  return etag;
}

ObjectInfo object_info(std::string key, long long size, const Aws::Utils::DateTime& modified, const std::string& etag) {
  return {.key = std::move(key),
          .size = static_cast<std::uint64_t>(size),
          .modified_nanos = modified.Seconds() * 1'000'000'000,  // HEAD gives no more than seconds
          .etag = unquoted(etag),
          .md5 = unquoted(etag)};
}

// The SDK takes an empty body, or any XML at all, for an empty listing.
bool is_whole(const Aws::S3::Model::ListObjectsV2Result& reply, const ListRequest& wanted) {
  const auto is_described = [](const Aws::S3::Model::Object& object) {
    return !object.GetKey().empty() && object.SizeHasBeenSet() && (object.GetSize() == 0 || !object.GetETag().empty());
  };
  const std::string& token = reply.GetNextContinuationToken();
  return !reply.GetName().empty() && (token.empty() ? !reply.GetIsTruncated() : token != wanted.page_token) &&
         reply.GetKeyCount() <= std::ssize(reply.GetContents()) + std::ssize(reply.GetCommonPrefixes()) &&
         std::ranges::all_of(reply.GetContents(), is_described);
}

// A refusal of HEAD has no body to say whether the bucket or the key is missing, or what is wrong with the login.
CloudFailure reason_by_get(S3Connection& s3, const std::string& key, const std::stop_token& stop) {
  BodySink sink({});
  Aws::S3::Model::GetObjectRequest request;
  request.WithKey(key).SetRange("bytes=0-0");
  sink.receive_for(request);
  const Aws::S3::Model::GetObjectOutcome outcome = s3.attempt(&S3Client::GetObject, request, stop);
  if (outcome.IsSuccess() || status_of(outcome.GetError()) == 416)
    return {Cause::Passing, "HEAD was refused for an object that is there"};
  return s3.failure(outcome.GetError());
}

}  // namespace

ListPage list_objects(S3Connection& s3, const ListRequest& wanted, const std::stop_token& stop) {
  Aws::S3::Model::ListObjectsV2Request request;
  request.SetEncodingType(Aws::S3::Model::EncodingType::url);  // XML cannot hold every key
  if (!wanted.prefix.empty()) request.SetPrefix(wanted.prefix);
  if (wanted.by_folder) request.SetDelimiter("/");
  if (!wanted.page_token.empty()) request.SetContinuationToken(wanted.page_token);
  const auto reply = s3.send(&S3Client::ListObjectsV2, request, stop);
  if (!is_whole(reply, wanted)) throw CloudFailure(Cause::Passing, "the reply is not a whole listing");

  const auto decoded = [&](const std::string& key) {
    const bool is_encoded = reply.GetEncodingType() == Aws::S3::Model::EncodingType::url;
    return is_encoded ? Aws::Utils::StringUtils::URLDecode(key.c_str()) : key;
  };
  ListPage page{.next_token = reply.GetNextContinuationToken()};
  for (const Aws::S3::Model::Object& object : reply.GetContents())
    page.objects.push_back(
        object_info(decoded(object.GetKey()), object.GetSize(), object.GetLastModified(), object.GetETag()));
  for (const Aws::S3::Model::CommonPrefix& folder : reply.GetCommonPrefixes())
    page.folders.push_back(decoded(folder.GetPrefix()));
  return page;
}

ObjectInfo head_object(S3Connection& s3, const std::string& key, const std::stop_token& stop) {
  Aws::S3::Model::HeadObjectRequest request;
  request.SetKey(key);
  const Aws::S3::Model::HeadObjectOutcome outcome = s3.attempt(&S3Client::HeadObject, request, stop);
  if (!outcome.IsSuccess()) {
    const int status = status_of(outcome.GetError());
    throw status == 400 || status == 403 || status == 404 ? reason_by_get(s3, key, stop)
                                                          : s3.failure(outcome.GetError());
  }
  const Aws::S3::Model::HeadObjectResult& reply = outcome.GetResult();
  if (reply.GetETag().empty() && !key.ends_with('/')) throw CloudFailure(Cause::Passing, "the reply has no ETag");
  return object_info(key, reply.GetContentLength(), reply.GetLastModified(), reply.GetETag());
}

void read_object(S3Connection& s3, const std::string& key, const std::string& etag, std::uint64_t offset,
                 std::span<char> out, const std::stop_token& stop) {
  const std::string range = std::to_string(offset) + "-" + std::to_string(offset + out.size() - 1);
  BodySink sink(out);
  Aws::S3::Model::GetObjectRequest request;
  request.WithKey(key).WithRange("bytes=" + range).SetIfMatch('"' + etag + '"');
  sink.receive_for(request);
  const Aws::S3::Model::GetObjectOutcome outcome = s3.attempt(&S3Client::GetObject, request, stop);
  if (sink.has_overflowed()) throw CloudFailure(Cause::Passing, "the reply holds more than bytes " + range);
  if (!outcome.IsSuccess()) throw s3.failure(outcome.GetError());

  const Aws::S3::Model::GetObjectResult& reply = outcome.GetResult();
  if (reply.GetETag().empty()) throw CloudFailure(Cause::Passing, "the reply has no ETag");
  if (unquoted(reply.GetETag()) != etag) throw CloudFailure(Cause::ConditionFailed, "the reply is of another version");
  // With no Content-Range, it is the whole object.
  const std::string& sent = reply.GetContentRange();
  if (sink.received() != out.size() || !(sent.empty() ? offset == 0 : sent.starts_with("bytes " + range + "/")))
    throw CloudFailure(Cause::Passing, "the reply does not hold exactly bytes " + range);
}

}  // namespace tarn::aws
