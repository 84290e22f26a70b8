#include "commands/bucket_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "catalog/integrations.h"
#include "catalog/stage_secrets.h"
#include "commands/ddl.h"
#include "commands/integrations.h"

namespace tarn {
namespace {

constexpr std::string_view kEndpointShape =
    R"((https?://)?([A-Za-z0-9][A-Za-z0-9._-]*|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?(/[A-Za-z0-9_-][A-Za-z0-9._-]*)*/?)";

void require_trust(const Command& command, std::string_view purpose) {
  if (command.rights().has_on_account(Privilege::CreateIntegration)) return;
  throw plan::insufficient_privileges(*command.snapshot().get(kAccountObjectId), command.snapshot(),
                                      fmt::format("CREATE INTEGRATION on it, to {}", purpose));
}

// It repeats nothing of what was written.
SqlError bad_credentials(const Option& credentials, Cloud cloud) {
  constexpr std::string_view kForAws =
      "(AWS_KEY_ID = '...' AWS_SECRET_KEY = '...' [AWS_TOKEN = '...']) or (AWS_ROLE = '...')";
  const std::string_view expected = cloud == Cloud::Aws     ? kForAws
                                    : cloud == Cloud::Azure ? "(AZURE_SAS_TOKEN = '...')"
                                                            : "none: a private GCS bucket takes a STORAGE_INTEGRATION";
  return errors::invalid_option_value("CREDENTIALS", "...", expected).at(credentials.span);
}

// They go into headers, so a line end would start another.
bool is_credential_text(const Option& option) {
  const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; };
  return option.value.kind == OptionValue::Kind::String && std::ranges::none_of(option.value.text, is_control);
}

void forget_login(BucketOptions& bucket) {
  bucket = {.endpoint = bucket.endpoint, .encryption = bucket.encryption, .kms_key = bucket.kms_key};
}

std::vector<std::string> encryptions_of(Cloud cloud) {
  if (cloud == Cloud::Aws) return {"AWS_SSE_S3", "AWS_SSE_KMS", "NONE"};
  if (cloud == Cloud::Google) return {"GCS_SSE_KMS", "NONE"};
  return {"NONE"};
}

void set_bucket_option(const Command& command, StageDefinition& stage, Cloud cloud, const Option& option) {
  BucketOptions& bucket = stage.bucket;
  if (option.name == "STORAGE_INTEGRATION") {
    forget_login(bucket);
    bucket.integration = usable_integration(command, option, ast::IntegrationCategory::Storage)->id;
    if (!bucket.endpoint.empty()) require_trust(command, "use an integration with an ENDPOINT");
  } else if (option.name == "CREDENTIALS") {
    set_credentials(command, bucket, cloud, option);
  } else if (option.name == "ENDPOINT") {
    require_trust(command, "set ENDPOINT");
    bucket.endpoint = read_endpoint(option);
  } else if (option.name == "ENCRYPTION") {
    set_encryption(bucket, cloud, option);
  } else if (option.name == "USE_PRIVATELINK_ENDPOINT") {
    stage.properties[option.name] = option.as_bool() ? "true" : "false";
  } else if (option.name == "AWS_ACCESS_POINT_ARN") {
    stage.properties[option.name] = option.as_string();
  }
}

// What was set for one place must not be carried to another by whoever could not have set it there.
void check_move(const Command& command, const BucketOptions& bucket, const BucketUrl& from,
                const std::optional<BucketUrl>& to, bool keeps_login) {
  if (to && to->text() == from.text()) return;
  if (!bucket.endpoint.empty() || !bucket.aws_role_arn.empty())
    require_trust(command, "move a stage that has ENDPOINT or AWS_ROLE");
  if (!to || !keeps_login) return;
  if (const ObjectPtr integration = bucket.integration ? command.snapshot().get(*bucket.integration) : nullptr)
    command.rights().require(Privilege::Usage, *integration);
  if (bucket.sealed_secrets.empty() && bucket.aws_role_arn.empty()) return;
  if (to->address.cloud != from.address.cloud) {
    throw SqlError(
        errors::kInvalidOption,
        "The stage's CREDENTIALS are for another cloud. Set CREDENTIALS or STORAGE_INTEGRATION with the URL.");
  }
  if (!from.contains(*to))
    require_trust(command, "use stored CREDENTIALS outside the stage's URL; or set them again with the URL");
}

}  // namespace

void set_credentials(const Command& command, BucketOptions& bucket, Cloud cloud, const Option& credentials) {
  const OptionValue& value = credentials.value;
  const bool is_group =
      value.kind == OptionValue::Kind::Group || (value.kind == OptionValue::Kind::List && value.list.empty());
  if (!is_group || !std::ranges::all_of(value.group, is_credential_text)) throw bad_credentials(credentials, cloud);
  Options given = value.group;
  std::erase_if(given, [](const Option& option) { return option.value.text.empty(); });
  const auto is_exactly = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::is_permutation(given, names, {}, &Option::name);
  };
  const auto text_of = [&](std::string_view name) {
    const Option* option = option_named(given, name);
    return option != nullptr ? option->value.text : "";
  };
  const std::string& key = command.catalog().directory().secret_key();
  const std::string external_id = bucket.aws_external_id;
  forget_login(bucket);
  if (cloud == Cloud::Aws && is_exactly({"AWS_ROLE"})) {
    require_trust(command, "use AWS_ROLE");
    bucket.aws_role_arn = text_of_shape(given[0], kRoleArnShape, kRoleArnExample);
    bucket.aws_external_id = external_id.empty() ? new_external_id() : external_id;
  } else if (cloud == Cloud::Aws && (is_exactly({"AWS_KEY_ID", "AWS_SECRET_KEY"}) ||
                                     is_exactly({"AWS_KEY_ID", "AWS_SECRET_KEY", "AWS_TOKEN"}))) {
    bucket.aws_key_id = text_of("AWS_KEY_ID");
    bucket.sealed_secrets = seal_secrets({text_of("AWS_SECRET_KEY"), text_of("AWS_TOKEN")}, key);
  } else if (cloud == Cloud::Azure && is_exactly({"AZURE_SAS_TOKEN"})) {
    bucket.sealed_secrets = seal_secrets({.token = text_of("AZURE_SAS_TOKEN")}, key);
  } else if (!value.group.empty()) {
    throw bad_credentials(credentials, cloud);
  }
}

void set_encryption(BucketOptions& bucket, Cloud cloud, const Option& encryption) {
  const Options& group = encryption.as_group();
  const Option* type = option_named(group, "TYPE");
  const std::string written = type != nullptr ? ascii_upper(type->value.text) : "";
  const bool is_client_side = written == "AWS_CSE" || written == "AZURE_CSE";
  if (is_client_side || option_named(group, "MASTER_KEY") != nullptr) {
    throw errors::unsupported("client-side encryption, with " + (is_client_side ? written : "MASTER_KEY"))
        .at(encryption.span);
  }
  const std::string chosen = type != nullptr ? type->as_choice(encryptions_of(cloud)) : "NONE";
  bucket.encryption = chosen == "NONE" ? "" : chosen;
  bucket.kms_key.clear();
  for (const Option& option : group) {
    if (option.name == "KMS_KEY_ID" && chosen.ends_with("_KMS")) {
      bucket.kms_key = text_of_shape(option, "[!-~]*", "alias/NAME");
    } else if (option.name != "TYPE") {
      throw errors::unknown_option(option.name, "ENCRYPTION of TYPE " + chosen).at(option.span);
    }
  }
}

std::string read_endpoint(const Option& option) {
  return text_of_shape(option, kEndpointShape, "s3.example.com' or 'http://127.0.0.1:9000");
}

bool is_bucket_option(const Option& option) {
  static const std::vector<std::string> names = {
      "STORAGE_INTEGRATION", "CREDENTIALS",          "ENDPOINT",
      "ENCRYPTION",          "AWS_ACCESS_POINT_ARN", "USE_PRIVATELINK_ENDPOINT"};
  return std::ranges::contains(names, option.name);
}

void apply_bucket_options(const Command& command, StageDefinition& stage, const std::string& old_url,
                          const Options& options) {
  const Option* credentials = option_named(options, "CREDENTIALS");
  const bool sets_integration = option_named(options, "STORAGE_INTEGRATION") != nullptr;
  if (credentials != nullptr && sets_integration)
    throw SqlError(errors::kInvalidOption, "A stage takes either STORAGE_INTEGRATION or CREDENTIALS, not both.");
  const std::optional<BucketUrl> url = BucketUrl::parse(stage.url);
  if (const std::optional<BucketUrl> old = BucketUrl::parse(old_url))
    check_move(command, stage.bucket, *old, url, credentials == nullptr && !sets_integration);
  if (!url) {
    stage.bucket = {};
    return;
  }
  const Cloud cloud = url->address.cloud;
  for (const Option& option : options) set_bucket_option(command, stage, cloud, option);
  if (url->address.scheme == "s3compat" && stage.bucket.endpoint.empty()) throw missing_option("ENDPOINT");
  if (!stage.bucket.encryption.empty() && !std::ranges::contains(encryptions_of(cloud), stage.bucket.encryption))
    throw SqlError(errors::kInvalidOption, "The stage's ENCRYPTION is for another cloud. Set it with the URL.");
}

}  // namespace tarn
