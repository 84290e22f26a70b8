#include "commands/sharing/recipients.h"

#include <algorithm>

#include "base/cast.h"
#include "base/temporal_text.h"
#include "commands/credentials.h"
#include "commands/ddl.h"
#include "commands/grants.h"
#include "commands/passwords.h"
#include "commands/results.h"
#include "iceberg/json.h"

namespace tarn {
namespace {

constexpr std::int64_t kDefaultRecipientDays = 90;
constexpr std::int64_t kMostRecipientDays = 3650;

// Returns what the recipient is to be told, with the profile file that Delta Sharing's clients take.
RowSourcePtr issue_recipient_token(Command& command, CatalogObject& object, const Options& options) {
  auto& recipient = object.as<RecipientDefinition>();
  const std::string token = "tarn_share_" + random_secret(43);
  recipient = {digest_of_token(token), command.environment.now_nanos + kDefaultRecipientDays * kNanosPerDay};
  apply_options(command, recipient, options);
  command.is_secret = true;

  const std::string endpoint = std::string(command.environment.server_url) + std::string(kSharingPath);
  const std::string expiry =
      format_temporal(recipient.expires_nanos, SqlType::timestamp_ntz(), R"(YYYY-MM-DD"T"HH24:MI:SS.FF3"Z")", {});
  const iceberg::Json profile = {
      {"shareCredentialsVersion", 1}, {"endpoint", endpoint}, {"bearerToken", token}, {"expirationTime", expiry}};
  std::vector<ColumnInfo> columns = text_columns({"name", "endpoint", "bearer_token", "expires_at", "profile"});
  columns[3].type = kShownTime;
  return fixed_rows(std::move(columns),
                    {{text(object.name.text()), text(endpoint), text(token), shown_time(recipient.expires_nanos),
                      text(iceberg::print_document(profile))}});
}

}  // namespace

void apply_options(const Command& command, RecipientDefinition& recipient, const Options& options) {
  const std::int64_t now = command.environment.now_nanos;
  for (const Option& option : options) {
    if (option.name == "DAYS_TO_EXPIRY") {
      recipient.expires_nanos = now + option.as_integer(1, kMostRecipientDays) * kNanosPerDay;
    } else if (option.name == "EXPIRES_AT") {
      const std::optional<Int128> instant =
          parse_temporal(option.as_string(), SqlType::timestamp_ltz(), "", command.settings());
      if (!instant || *instant < 0 || *instant > now + kMostRecipientDays * kNanosPerDay)
        throw option.invalid("a timestamp within ten years");
      recipient.expires_nanos = static_cast<std::int64_t>(*instant);
    } else {
      throw errors::unknown_option(option.name, "RECIPIENT").at(option.span);
    }
  }
}

RowSourcePtr create_recipient(Command& command, const ast::CreateObject& statement) {
  if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter)
    throw errors::unsupported("CREATE OR ALTER RECIPIENT");
  CatalogObject draft = draft_of(command, statement.head, RecipientDefinition());
  const RowSourcePtr told = issue_recipient_token(command, draft, take_comment(draft, statement.options));
  bool is_created = false;
  const RowSourcePtr skipped =
      create(command, statement.head, draft, [&](CatalogTransaction&, const CatalogObject&) { is_created = true; });
  return is_created ? told : skipped;
}

RowSourcePtr run(Command& command, const ast::RotateRecipientToken& statement) {
  RowSourcePtr told;
  const RowSourcePtr skipped = alter(command, statement.target, [&](CatalogObject& object, CatalogTransaction&) {
    told = issue_recipient_token(command, object, statement.options);
  });
  return told ? told : skipped;
}

RowSourcePtr run(Command& command, const ast::ChangeShareAccounts& statement) {
  using Action = ast::ChangeShareAccounts::Action;
  return alter(command, statement.target, [&](CatalogObject& share, CatalogTransaction& transaction) {
    if (statement.action == Action::Set) share.grants.clear();
    for (const ast::Target& target : statement.recipients) {
      const ObjectId id = find_grantee(command, target, transaction.snapshot())->id;
      std::erase_if(share.grants, [&](const Grant& grant) { return grant.grantee == id; });
      if (statement.action != Action::Remove)
        share.grants.push_back({Privilege::Select, id, false, share.owner, command.environment.now_nanos});
    }
  });
}

ObjectPtr recipient_with_digest(const std::string& token_digest, const CatalogSnapshot& snapshot) {
  for (const ObjectPtr& object : snapshot.children(kAccountId)) {
    const auto* recipient = std::get_if<RecipientDefinition>(&object->definition);
    if (recipient == nullptr || recipient->token_digest != token_digest) continue;
    if (recipient->expires_nanos > current_nanos()) return object;
    throw SqlError({390318, "08004"}, "The recipient's token has expired.");
  }
  throw SqlError({390303, "08004"}, "No recipient has this token.");
}

}  // namespace tarn
