// CREATE STAGE, and the options of a stage.
#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "catalog/stage_stores.h"
#include "commands/bucket_options.h"
#include "commands/ddl.h"
#include "commands/event_channel.h"
#include "commands/load_options.h"
#include "commands/registration.h"
#include "commands/table_stage.h"
#include "plan/table_stage.h"
#include "storage/local_store.h"

namespace tarn {
namespace {

std::string read_url(const Option& option) {
  const std::string& url = option.as_string();
  const std::size_t scheme_end = url.find("://");
  const std::string scheme = ascii_lower(url.substr(0, scheme_end == std::string::npos ? 0 : scheme_end));
  if (scheme == "file" && url.size() > kFileScheme.size()) {
    return std::string(kFileScheme) + absolute_local_path(url.substr(kFileScheme.size()));
  }
  try {
    if (BucketUrl::parse(url)) return url;
  } catch (const SqlError& error) {
    throw error.at(option.span);
  }
  // The rest of a URL may hold a secret, so it is not repeated.
  throw SqlError({1011, "42601"},
                 fmt::format("invalid URL prefix found in: '{}'. A folder is written 'file:///path/', and a bucket "
                             "starts with s3://, s3compat://, azure:// or gcs://.",
                             scheme.empty() ? abbreviate(url) : scheme + "://"),
                 option.span);
}

void apply_directory(const Command& command, StageDefinition& stage, const Option& directory, bool creating) {
  for (const Option& option : directory.as_group()) {
    if (option.name == "ENABLE") {
      stage.directory_enabled = option.as_bool();
    } else if (option.name == "AUTO_REFRESH") {
      stage.auto_refresh = option.as_bool();
    } else if (option.name == "AWS_SNS_TOPIC" || option.name == "NOTIFICATION_INTEGRATION") {
      set_event_option(command, stage.events, option);
    } else if (option.name == "REFRESH_ON_CREATE" && creating) {
      option.as_bool();
    } else {
      throw errors::unknown_option(option.name, "DIRECTORY").at(option.span);
    }
  }
  stage.auto_refresh &= stage.directory_enabled;
}

bool refreshes_on_create(const Options& options) {
  const auto directory = std::ranges::find(options, "DIRECTORY", &Option::name);
  return directory != options.end() && std::ranges::none_of(directory->as_group(), [](const Option& option) {
           return option.name == "REFRESH_ON_CREATE" && !option.as_bool();
         });
}

// Snowflake's two kinds of encryption at rest concern its hosting; the others would need keys.
std::string read_encryption(const Option& encryption) {
  const Options& group = encryption.as_group();
  if (group.size() != 1 || group[0].name != "TYPE")
    throw errors::unsupported("ENCRYPTION with a key").at(encryption.span);
  return group[0].as_choice({"SNOWFLAKE_FULL", "SNOWFLAKE_SSE", "NONE"});
}

void set_format(const Command& command, const CatalogObject& owner, StageDefinition& stage, const Option& option) {
  const FormatChoice choice = choose_format(command, owner, option);
  stage.format_name = choice.named ? command.snapshot().full_name(*choice.named) : ObjectName();
  stage.format = choice.named ? FormatSpec() : choice.spec;
}

void apply_option(const Command& command, CatalogObject& object, const Option& option, bool creating) {
  auto& stage = object.as<StageDefinition>();
  if (option.name == "URL" || (is_bucket_option(option) && BucketUrl::parse(stage.url))) return;
  if (option.name == "FILE_FORMAT") {
    set_format(command, object, stage, option);
  } else if (option.name == "COPY_OPTIONS") {
    set_copy_options(stage, option);
  } else if (option.name == "DIRECTORY") {
    apply_directory(command, stage, option, creating);
  } else if (option.name == "ENCRYPTION" && creating) {
    stage.properties[option.name] = read_encryption(option);
  } else if (option.name == "STAGE_UNDROP_RETENTION_TIME_IN_DAYS") {
    if (option.value.text != "0") throw errors::unsupported(option.name + " other than 0").at(option.span);
  } else if (is_bucket_option(option) && option.name != "ENCRYPTION") {
    throw SqlError(errors::kInvalidOption, fmt::format("{} is only for a stage on a bucket.", option.name),
                   option.span);
  } else {
    throw errors::unknown_option(option.name, "STAGE").at(option.span);
  }
}

void set_url(StageDefinition& stage, const Option& option, bool creating) {
  if (!creating && stage.url.empty())
    throw errors::invalid_option_value("URL", "...", "none: an internal stage cannot become external").at(option.span);
  const std::optional<BucketUrl> from = BucketUrl::parse(stage.url);
  stage.url = read_url(option);
  const std::optional<BucketUrl> to = BucketUrl::parse(stage.url);
  if (from && (!to || to->address.cloud != from->address.cloud)) stage.events = {};
}

// CREATE OR ALTER keeps the files, so it may not move the stage away from them.
void check_same_place(const Command& command, const CatalogObject& draft) {
  const ObjectPtr current = command.snapshot().find(draft.parent, ObjectKind::Stage, draft.name, draft.session);
  if (!current || current->as<StageDefinition>().url.empty() == draft.as<StageDefinition>().url.empty()) return;
  throw SqlError(errors::kInvalidOption, "A stage cannot change between internal and external. Use CREATE OR REPLACE.");
}

}  // namespace

void apply_options(const Command& command, CatalogObject& object, const Options& options, bool creating) {
  auto& stage = object.as<StageDefinition>();
  const std::string old_url = stage.url;
  const auto url = std::ranges::find(options, "URL", &Option::name);
  if (url != options.end()) set_url(stage, *url, creating);
  for (const Option& option : options) apply_option(command, object, option, creating);
  apply_bucket_options(command, stage, old_url, options);
  check_event_channel(stage.events, stage.url, command.snapshot());
  // It throws unless the place is allowed. A stage that is cut off can still get a comment or a format.
  if (url != options.end() || std::ranges::contains(options, "STORAGE_INTEGRATION", &Option::name))
    command.catalog().stores().external(stage, command.snapshot());
}

bool is_table_stage_option(const Option& option) {
  return option.name == "STAGE_FILE_FORMAT" || option.name == "STAGE_COPY_OPTIONS";
}

void set_table_stage(const Command& command, CatalogTransaction& transaction, const CatalogObject& table,
                     ObjectId model, const Options& options) {
  // The model may be the table that this transaction replaces.
  const CatalogSnapshot& snapshot = model == table.id ? transaction.snapshot() : command.snapshot();
  const ObjectPtr before = plan::find_table_stage(snapshot, model);
  if (!before && std::ranges::none_of(options, is_table_stage_option)) return;
  StageDefinition stage = plan::table_stage(snapshot, model);
  for (const Option& option : options) {
    if (option.name == "STAGE_FILE_FORMAT") set_format(command, table, stage, option);
    if (option.name == "STAGE_COPY_OPTIONS") set_copy_options(stage, option);
  }
  if (before && model == table.id) {
    CatalogObject after = *before;
    after.definition = stage;
    transaction.update(std::move(after));
  } else {
    transaction.create(
        {.parent = table.id, .name = Identifier::quoted("%"), .session = table.session, .definition = stage});
  }
}

void forget_stale_directory(CatalogTransaction& transaction, const CatalogObject& before, const CatalogObject& after) {
  const auto* stage = std::get_if<StageDefinition>(&after.definition);
  if (stage == nullptr || (stage->directory_enabled && stage->url == before.as<StageDefinition>().url)) return;
  transaction.forget_files(before.id);
}

RowSourcePtr create_stage(Command& command, const ast::CreateObject& statement) {
  CatalogObject draft = draft_of(command, statement.head, StageDefinition());
  apply_options(command, draft, take_comment(draft, statement.options), true);
  // Unlike other temporary objects, it would open the way to files.
  if (!draft.as<StageDefinition>().url.empty()) require_right_to_create(command, draft, command.snapshot());
  const bool may_alter = statement.head.on_conflict == ast::CreateHead::OnConflict::Alter;
  if (may_alter) check_same_place(command, draft);
  if (RowSourcePtr skipped = skip_creation(command.snapshot(), statement.head, draft)) return skipped;

  std::optional<RegistryChange> change;
  const auto& stage = draft.as<StageDefinition>();
  if (!may_alter && !stage.url.empty() && stage.directory_enabled && refreshes_on_create(statement.options) &&
      !folder_is_missing(command, stage.url)) {
    const auto access = plan::StageAccess::unchecked(std::make_shared<CatalogObject>(draft), command.snapshot(),
                                                     command.catalog().stores());
    change = directory_changes(command, access, {}, "");
  }
  return create(command, statement.head, draft, [&](CatalogTransaction& transaction, const CatalogObject& created) {
    if (change) transaction.register_files(created.id, *change);
  });
}

}  // namespace tarn
