#include "catalog/iceberg/credentials.h"

#include <algorithm>

#include "base/calendar.h"
#include "base/number.h"
#include "base/text.h"
#include "iceberg/json.h"
#include "iceberg/table_files.h"
#include "iceberg/urls.h"
#include "storage/cloud_plugin.h"

namespace tarn {
namespace {

using iceberg::Json;

Json allow(const std::vector<std::string>& actions, const std::string& resource) {
  return {{"Effect", "Allow"}, {"Action", actions}, {"Resource", Json::array({resource})}};
}

void allow_folder(const BucketUrl& url, bool may_write, Json& statements) {
  const std::string& scheme = url.address.scheme;
  const std::string bucket = fmt::format("arn:{}:s3:::{}",
                                         scheme == "s3gov"     ? "aws-us-gov"
                                         : scheme == "s3china" ? "aws-cn"
                                                               : "aws",
                                         url.address.bucket);
  const std::string keys = url.folder + "*";
  statements.insert(statements.end(), {allow({"s3:GetObject"}, bucket + "/" + keys),
                                       allow({"s3:GetBucketLocation"}, bucket), allow({"s3:ListBucket"}, bucket)});
  statements.back()["Condition"]["StringLike"]["s3:prefix"] = Json::array({keys});
  if (may_write)
    statements.push_back(allow({"s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload"}, bucket + "/" + keys));
}

std::string policy_for(const std::vector<std::string>& folders, bool may_write, bool uses_kms) {
  Json statements = Json::array();
  for (const std::string& folder : folders) allow_folder(*BucketUrl::parse(folder), may_write, statements);
  if (uses_kms) statements.push_back(allow({"kms:Decrypt", "kms:GenerateDataKey"}, "*"));
  return iceberg::print_document({{"Version", "2012-10-17"}, {"Statement", std::move(statements)}});
}

}  // namespace

std::optional<VendedLogin> read_vended_login(const iceberg::LoadedTable& table) {
  const std::optional<BucketUrl> url =
      BucketUrl::parse(iceberg::stage_url(iceberg::standard_url(table.metadata->location + "/")));
  if (!url) return std::nullopt;
  // Azure's names end in the account.
  const std::string account = "." + url->address.host.substr(0, url->address.host.find('.'));
  const auto setting = [&](const std::string& name) {
    const auto found = std::ranges::find_if(table.config, [&](const auto& entry) {
      return entry.first == name ||
             (url->address.cloud == Cloud::Azure && (entry.first + ".").starts_with(name + account + "."));
    });
    std::string value = found != table.config.end() ? found->second : "";
    if (value.find_first_of("\r\n") != std::string::npos) throw iceberg::malformed("The vended " + name);
    return value;
  };
  VendedLogin vended{{url->address}};
  std::string expiry;
  if (url->address.cloud == Cloud::Aws) {
    vended.login = {.aws_key_id = setting("s3.access-key-id"),
                    .aws_secret_key = setting("s3.secret-access-key"),
                    .aws_token = setting("s3.session-token")};
    vended.endpoint = setting("s3.endpoint");
    expiry = setting("s3.session-token-expires-at-ms");
  } else if (url->address.cloud == Cloud::Azure) {
    vended.login.azure_sas_token = setting("adls.sas-token");
    expiry = setting("adls.sas-token-expires-at-ms");
  } else {
    vended.login.google_token = setting("gcs.oauth2.token");
    vended.endpoint = setting("gcs.service.host");
    expiry = setting("gcs.oauth2.token-expires-at");
  }
  if (vended.login == CloudLogin()) return std::nullopt;
  const std::optional<Int128> milliseconds = parse_decimal(expiry.empty() ? setting("expiration-time") : expiry, 0);
  const Int128 hour_ahead_ms = (current_nanos() + kNanosPerHour) / 1'000'000;
  vended.expires_nanos =
      static_cast<std::int64_t>(std::clamp<Int128>(milliseconds.value_or(hour_ahead_ms), 0, hour_ahead_ms)) * 1'000'000;
  return vended;
}

std::map<std::string, std::string> vend_credentials(const VolumeLocation& location,
                                                    const std::vector<std::string>& folders, bool may_write,
                                                    const StageStores& stores) {
  const std::optional<BucketUrl> url = BucketUrl::parse(location.url);
  if (!url || url->address.cloud != Cloud::Aws || stores.of_volume(location)->local_folder()) return {};
  std::map<std::string, std::string> config;
  const std::string endpoint = endpoint_url(location.bucket.endpoint);
  std::string store = endpoint;
  for (const char* variable : {"AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"}) {
    if (const char* value = std::getenv(variable); store.empty() && value != nullptr) store = value;
  }
  if (!store.empty()) config = {{"s3.endpoint", store}, {"s3.path-style-access", "true"}};
  const CloudLogin login = stores.login_for(location);
  const bool has_wildcard = join(folders, "").find_first_of("*?$") != std::string::npos;
  if (folders.empty() || has_wildcard || (login.as_server ? login.aws_role_arn.empty() : endpoint.empty()))
    return config;
  try {
    const std::string policy = policy_for(folders, may_write, location.bucket.encryption == "AWS_SSE_KMS");
    const AwsKeys keys = aws_keys(login, endpoint, policy, stores.cloud_options());
    config.insert({{"s3.access-key-id", keys.id},
                   {"s3.secret-access-key", keys.secret},
                   {"s3.session-token", keys.token},
                   {"s3.session-token-expires-at-ms", std::to_string(keys.expires_ms)}});
  } catch (const SqlError&) {
    if (login.as_server) throw;  // other stores need not have an STS
  }
  return config;
}

}  // namespace tarn
