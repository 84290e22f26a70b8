#include "commands/iceberg/volumes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json_text.h"
#include "base/text.h"
#include "catalog/integrations.h"
#include "catalog/stage_stores.h"
#include "commands/bucket_options.h"
#include "commands/ddl.h"
#include "commands/integrations.h"
#include "commands/results.h"
#include "iceberg/table_files.h"
#include "iceberg/urls.h"
#include "storage/local_store.h"

namespace tarn {
namespace {

SqlError bad_volume(const std::string& message) { return {errors::kInvalidOption, message}; }

std::string read_base_url(const Option& option, const std::string& provider) {
  const std::string& written = option.as_string();
  if (provider == "LOCAL" && written.starts_with(kFileScheme)) {
    const std::string folder = absolute_local_path(written.substr(kFileScheme.size()));
    return fmt::format("{}{}{}", kFileScheme, folder, folder.ends_with('/') ? "" : "/");
  }
  const std::optional<BucketUrl> url =
      BucketUrl::parse(written.starts_with("azure://") ? iceberg::stage_url(iceberg::standard_url(written)) : written);
  if (url && equals_ignoring_case(url->address.scheme, provider)) return url->text();
  throw errors::invalid_option_value(option.name, "...",
                                     fmt::format("a {}:// URL", provider == "LOCAL" ? "file" : ascii_lower(provider)))
      .at(option.span);
}

void set_location_credentials(const Command& command, VolumeLocation& location, const Option& option) {
  const std::optional<BucketUrl> url = BucketUrl::parse(location.url);
  if (!url || !location.bucket.aws_role_arn.empty()) throw errors::unknown_option(option.name, "this storage location");
  set_credentials(command, location.bucket, url->address.cloud, option);
}

void set_location_option(VolumeLocation& location, Cloud cloud, const Option& option) {
  const bool is_amazon = cloud == Cloud::Aws && location.provider != "S3COMPAT";
  if (option.name == "STORAGE_ENDPOINT") {
    location.bucket.endpoint = read_endpoint(option);
  } else if (option.name == "ENCRYPTION") {
    set_encryption(location.bucket, cloud, option);
  } else if (option.name == "USE_PRIVATELINK_ENDPOINT") {
    location.properties[option.name] = option.as_bool() ? "true" : "false";
  } else if (is_amazon && option.name == "STORAGE_AWS_ROLE_ARN") {
    location.bucket.aws_role_arn = text_of_shape(option, kRoleArnShape, kRoleArnExample);
  } else if (is_amazon && option.name == "STORAGE_AWS_EXTERNAL_ID") {
    location.bucket.aws_external_id = text_of_shape(option, "[!-~]+", "ID");
  } else if (is_amazon && option.name == "STORAGE_AWS_ACCESS_POINT_ARN") {
    location.properties[option.name] = option.as_string();
  } else if (cloud == Cloud::Azure && option.name == "AZURE_TENANT_ID") {
    location.azure_tenant_id = text_of_shape(option, "[A-Za-z0-9.-]+", "a123b4c5-1234-123a-a12b-1a23b45678c9");
  } else {
    throw errors::unknown_option(option.name, "a storage location of " + location.provider).at(option.span);
  }
}

void add_location(const Command& command, VolumeDefinition& volume, Options options) {
  VolumeLocation location;
  location.name = take_required_option(options, "NAME").as_string();
  location.provider = take_required_option(options, "STORAGE_PROVIDER")
                          .as_choice({"S3", "S3GOV", "S3CHINA", "S3COMPAT", "GCS", "AZURE", "LOCAL"});
  location.url = read_base_url(take_required_option(options, "STORAGE_BASE_URL"), location.provider);
  if (location.name.empty() || std::ranges::contains(volume.locations, location.name, &VolumeLocation::name))
    throw bad_volume(fmt::format("Each storage location needs a NAME of its own, and '{}' is none.", location.name));
  const std::optional<Option> credentials = take_option(options, "CREDENTIALS");
  for (const Option& option : options) {
    if (location.provider == "LOCAL")
      throw errors::unknown_option(option.name, "a storage location of LOCAL").at(option.span);
    set_location_option(location, BucketUrl::parse(location.url)->address.cloud, option);
  }
  if (credentials) set_location_credentials(command, location, *credentials);
  BucketOptions& bucket = location.bucket;
  if (location.provider == "S3COMPAT" && bucket.endpoint.empty()) throw missing_option("STORAGE_ENDPOINT");
  if (location.provider == "S3COMPAT" && bucket.sealed_secrets.empty()) throw missing_option("CREDENTIALS");
  if (command.settings().strict && location.provider == "AZURE" && location.azure_tenant_id.empty())
    throw missing_option("AZURE_TENANT_ID");
  if (command.settings().strict && location.provider.starts_with("S3") && location.provider != "S3COMPAT" &&
      bucket.aws_role_arn.empty())
    throw missing_option("STORAGE_AWS_ROLE_ARN");
  if (!bucket.aws_role_arn.empty() && bucket.aws_external_id.empty()) bucket.aws_external_id = new_external_id();
  if (location.provider == "LOCAL") command.catalog().stores().of_volume(location);  // the operator must allow it
  volume.locations.push_back(std::move(location));
}

// Null if there is none.
ObjectPtr first_user_of(ObjectId id, const CatalogSnapshot& snapshot, bool only_managed) {
  for (const auto& [ignored, object] : snapshot.objects()) {
    const IcebergLink* table = object->iceberg();
    const auto* database = std::get_if<DatabaseDefinition>(&object->definition);
    const bool is_user = table != nullptr ? table->volume == id || table->integration == id
                                          : database != nullptr && database->link &&
                                                (database->link->volume == id || database->link->integration == id);
    if (is_user && (!only_managed || (table != nullptr && table->source == IcebergLink::Source::Managed)))
      return object;
  }
  return nullptr;
}

std::string location_json(const VolumeLocation& location) {
  const BucketOptions& bucket = location.bucket;
  Properties members = location.properties;
  members.insert({{"NAME", location.name},
                  {"STORAGE_PROVIDER", location.provider},
                  {"STORAGE_BASE_URL", location.url},
                  {"STORAGE_ENDPOINT", bucket.endpoint},
                  {"AWS_ACCESS_KEY_ID", bucket.aws_key_id},
                  {"STORAGE_AWS_ROLE_ARN", bucket.aws_role_arn},
                  {"STORAGE_AWS_EXTERNAL_ID", bucket.aws_external_id},
                  {"AZURE_TENANT_ID", location.azure_tenant_id},
                  {"ENCRYPTION_TYPE", bucket.encryption.empty() ? "NONE" : bucket.encryption},
                  {"ENCRYPTION_KMS_KEY_ID", bucket.kms_key}});
  std::erase_if(members, [](const auto& member) { return member.second.empty(); });
  if (!bucket.aws_role_arn.empty()) members["STORAGE_AWS_IAM_USER_ARN"] = "";
  VariantBuilder json;
  json.begin_object();
  for (const auto& [name, value] : members) {
    json.key(name);
    json.add_string(value);
  }
  json.end_object();
  return format_json(json.view(), JsonStyle::Compact, {});
}

}  // namespace

RowSourcePtr create_volume(Command& command, const ast::CreateObject& statement) {
  if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter)
    throw errors::unsupported("CREATE OR ALTER EXTERNAL VOLUME");
  CatalogObject draft = draft_of(command, statement.head, VolumeDefinition());
  if (draft.name.text() == "SNOWFLAKE_MANAGED") throw bad_volume("The name SNOWFLAKE_MANAGED is reserved.");
  Options options = take_comment(draft, statement.options);
  const Option locations = take_required_option(options, "STORAGE_LOCATIONS");
  const auto is_group = [](const OptionValue& value) { return value.kind == OptionValue::Kind::Group; };
  if (locations.value.list.empty() || !std::ranges::all_of(locations.value.list, is_group)) {
    throw errors::invalid_option_value(locations.name, "...",
                                       "((NAME = '...' STORAGE_PROVIDER = '...' STORAGE_BASE_URL = '...'))")
        .at(locations.span);
  }
  for (const OptionValue& location : locations.value.list)
    add_location(command, draft.as<VolumeDefinition>(), location.group);
  alter_volume(draft, options, command.snapshot());
  return create(command, statement.head, std::move(draft));
}

void alter_volume(CatalogObject& volume, const Options& options, const CatalogSnapshot& snapshot) {
  for (const Option& option : options) {
    if (option.name != "ALLOW_WRITES") throw errors::unknown_option(option.name, "EXTERNAL VOLUME").at(option.span);
    if (!option.as_bool() && first_user_of(volume.id, snapshot, true))
      throw bad_volume("ALLOW_WRITES cannot be FALSE while a managed Iceberg table uses the volume.");
    volume.as<VolumeDefinition>().allows_writes = option.as_bool();
  }
}

RowSourcePtr run(Command& command, const ast::ChangeVolumeLocation& statement) {
  using Action = ast::ChangeVolumeLocation::Action;
  return alter(command, statement.target, [&](CatalogObject& object, CatalogTransaction& transaction) {
    auto& volume = object.as<VolumeDefinition>();
    if (statement.action == Action::Add) return add_location(command, volume, statement.options);
    const auto location = std::ranges::find(volume.locations, statement.name, &VolumeLocation::name);
    if (location == volume.locations.end()) throw errors::does_not_exist("Storage location", statement.name);
    for (const Option& option : statement.options) {
      if (option.name != "CREDENTIALS")
        throw errors::unknown_option(option.name, "UPDATE STORAGE_LOCATION").at(option.span);
      set_location_credentials(command, *location, option);
      if (location->provider == "S3COMPAT" && location->bucket.sealed_secrets.empty())
        throw missing_option("CREDENTIALS");
    }
    if (statement.action == Action::Update) return;
    if (location->name == volume.active && first_user_of(object.id, transaction.snapshot(), false))
      throw bad_volume(
          fmt::format("The storage location '{}' is active, and in use by Iceberg tables.", statement.name));
    if (volume.locations.size() == 1) throw bad_volume("The only storage location of a volume cannot be removed.");
    if (location->name == volume.active) volume.active.clear();
    volume.locations.erase(location);
  });
}

RowSourcePtr describe_volume(const CatalogObject& object) {
  const auto& volume = object.as<VolumeDefinition>();
  std::vector<Row> rows = {
      {text(""), text("ALLOW_WRITES"), text("Boolean"), true_or_false(volume.allows_writes), text("true")}};
  const auto add = [&](std::string_view parent, const std::string& name, const std::string& value) {
    rows.push_back({text(parent), text(name), text("String"), text(value), text("")});
  };
  if (!object.comment.empty()) add("", "COMMENT", object.comment);
  for (std::size_t i = 0; i < volume.locations.size(); ++i)
    add("STORAGE_LOCATIONS", fmt::format("STORAGE_LOCATION_{}", i + 1), location_json(volume.locations[i]));
  add("STORAGE_LOCATIONS", "ACTIVE", volume.active);
  return fixed_rows(
      text_columns({"parent_property", "property", "property_type", "property_value", "property_default"}),
      std::move(rows));
}

void require_unused(const CatalogObject& object, const CatalogSnapshot& snapshot) {
  if (object.kind() != ObjectKind::ExternalVolume && object.kind() != ObjectKind::CatalogIntegration) return;
  if (!first_user_of(object.id, snapshot, false)) return;
  throw SqlError({91371, "2BP01"},
                 fmt::format("{} {} cannot be dropped or replaced: it is in use by Iceberg tables or a "
                             "linked database.",
                             kind_name(object.kind()), object.name.sql()));
}

void activate_volume(CatalogTransaction& transaction, const CatalogSnapshot& seen, std::optional<ObjectId> id) {
  if (!id) return;
  const ObjectPtr stored = transaction.snapshot().get(*id);
  const VolumeLocation& location = seen.get(*id)->as<VolumeDefinition>().active_location();
  if (!stored || stored->as<VolumeDefinition>().active_location().url != location.url)
    throw bad_volume("The external volume was dropped or changed meanwhile.");
  if (!stored->as<VolumeDefinition>().active.empty()) return;
  CatalogObject volume = *stored;
  volume.as<VolumeDefinition>().active = location.name;
  transaction.update(std::move(volume));
}

}  // namespace tarn
