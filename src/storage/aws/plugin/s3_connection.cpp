#include "storage/aws/plugin/s3_connection.h"

#include <aws/s3/model/HeadBucketRequest.h>

#include "storage/aws/plugin/settings.h"

namespace tarn::aws {
namespace {

// With the port, if there is one.
std::string host_of(std::string endpoint) {
  if (const std::size_t scheme_end = endpoint.find("://"); scheme_end != std::string::npos)
    endpoint.erase(0, scheme_end + 3);
  return endpoint.substr(0, endpoint.find('/'));
}

// Whether the bucket's name goes in the path, since no DNS would know it as a part of this host's.
bool wants_path_style(const std::string& endpoint) {
  if (const std::string forced = variable("AWS_S3_FORCE_PATH_STYLE"); !forced.empty()) return is_true(forced);
  const std::string host = host_of(endpoint);
  const bool is_address = host.find_first_not_of("0123456789.") == std::string::npos;
  return !host.empty() && (is_address || host.contains(':') || !host.contains('.'));
}

std::string first_region(const std::string& scheme, const std::string& endpoint) {
  // Many providers' endpoints are like s3.eu-central-1.example.com.
  const auto labels = Aws::Utils::StringUtils::Split(host_of(endpoint), '.');
  if (labels.size() >= 4 && labels[0] == "s3" && labels[1].contains('-') && is_region_name(labels[1])) return labels[1];
  return home_region(scheme == "s3gov" ? "aws-us-gov" : scheme == "s3china" ? "aws-cn" : "aws");
}

std::string region_named_in(const SdkError& error) {
  const auto header = error.GetResponseHeaders().find("x-amz-bucket-region");
  return header == error.GetResponseHeaders().end() ? "" : header->second;
}

}  // namespace

S3Connection::S3Connection(const BucketAddress& address, const CloudLogin& login, const CloudOptions& options)
    : bucket_(address.bucket),
      endpoint_(address.endpoint.empty() ? configured_endpoint("S3") : address.endpoint),
      options_(options),
      identity_(std::make_shared<Identity>(login, options)) {
  if (address.scheme == "s3compat" && endpoint_.empty())
    throw CloudFailure(Cause::Other, "an s3compat:// URL needs an ENDPOINT");
  move_to(first_region(address.scheme, endpoint_));
}

void S3Connection::move_to(const std::string& region) {
  const std::scoped_lock lock(moving_);
  if (const std::shared_ptr<Regional> now = current_.load(); now && now->region == region) return;
  Aws::S3::S3ClientConfiguration configuration(client_configuration(region, endpoint_, options_));
  configuration.useVirtualAddressing = !wants_path_style(endpoint_);
  configuration.useUSEast1RegionalEndPointOption = Aws::S3::US_EAST_1_REGIONAL_ENDPOINT_OPTION::REGIONAL;
  current_ = std::shared_ptr<Regional>(new Regional{region, Aws::S3::S3Client(identity_, nullptr, configuration)});
}

bool S3Connection::follow(const SdkError& error, const Regional& asked, const std::stop_token& stop) {
  const int status = status_of(error);
  const bool is_redirect = status == 301 || status == 307;
  if (!is_redirect && status != 400) return false;
  std::string region = region_named_in(error);
  const std::string& code = error.GetExceptionName();
  if (region.empty() &&
      (is_redirect || code == "AuthorizationHeaderMalformed" || code == "IllegalLocationConstraintException"))
    region = ask_for_region(asked, stop);
  if (!is_region_name(region) || region == asked.region) return false;
  move_to(region);
  return true;
}

// S3 names the region even in refusing this request.
std::string S3Connection::ask_for_region(const Regional& asked, const std::stop_token& stop) const {
  Aws::S3::Model::HeadBucketRequest request;
  request.SetBucket(bucket_);
  stop_with(request, stop);
  const Aws::S3::Model::HeadBucketOutcome outcome = asked.client.HeadBucket(request);
  if (outcome.IsSuccess()) return outcome.GetResult().GetBucketRegion();
  if (failure(outcome.GetError()).cause() == Cause::Passing) throw failure(outcome.GetError());
  return region_named_in(outcome.GetError());
}

std::optional<std::string> S3Connection::signed_url(const std::string& key, std::chrono::seconds lifetime) {
  if (identity_->is_anonymous() || identity_->has_users_token()) return std::nullopt;  // the URL would show it
  identity_->renew({}, lifetime);
  if (!is_region_known_) {  // it is part of the signature
    if (const std::string region = ask_for_region(*current_.load(), {}); is_region_name(region)) move_to(region);
    is_region_known_ = true;
  }
  std::string url = current_.load()->client.GeneratePresignedUrl(bucket_, key, Aws::Http::HttpMethod::HTTP_GET,
                                                                 static_cast<std::uint64_t>(lifetime.count()));
  if (url.empty()) throw CloudFailure(Cause::Other, "no URL can be made of this endpoint and bucket");
  return url;
}

}  // namespace tarn::aws
