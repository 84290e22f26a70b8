#include "commands/sharing/show_shares.h"

#include <algorithm>

#include "base/text.h"
#include "commands/ddl.h"
#include "commands/results.h"
#include "commands/sharing/share_contents.h"
#include "commands/show.h"
#include "commands/show_common_columns.h"
#include "plan/names.h"
#include "plan/received_columns.h"

namespace tarn {
namespace {

Row outbound_row(const Command& command, const CatalogObject& share) {
  const std::vector<ObjectPtr> contents = contents_of(share, command.environment.snapshot);
  std::vector<std::string> recipients;
  recipients.reserve(share.grants.size());
  for (const Grant& grant : share.grants) recipients.push_back(command.environment.name_of(grant.grantee));
  return {shown_time(share.created_nanos),
          text("OUTBOUND"),
          text("TARN"),
          text(share.name.text()),
          text(contents.empty() ? "" : contents[0]->name.text()),
          text(join(recipients, ",")),
          text(command.environment.name_of(share.owner)),
          text(share.comment),
          text(""),
          true_or_false(share.as<ShareDefinition>().secure_objects_only)};
}

Row inbound_row(const Command& command, const CatalogObject& provider, const Identifier& share) {
  std::string mounted_as;
  for (const ObjectPtr& database : listed_objects(command, {ObjectKind::Database}, {})) {
    const std::optional<ShareMount>& mount = database->as<DatabaseDefinition>().mount;
    if (mount && mount->provider == provider.id && equals_ignoring_case(mount->share, share.text()))
      mounted_as = database->name.text();
  }
  return {shown_time(provider.created_nanos),
          text("INBOUND"),
          text(provider.name.text()),
          text(share.text()),
          text(mounted_as),
          text(""),
          text(""),
          text(""),
          text(""),
          Value()};
}

ProviderClient client_of(const Command& command, const CatalogObject& provider) {
  command.rights().require(Privilege::Usage, provider);
  return {provider.id, command.snapshot(), command.catalog(), command.session.activity};
}

std::vector<Row> inbound_contents(const Command& command, ObjectName name) {
  const std::string share = name.last().text();
  name.parts.pop_back();
  const std::string provider_name =
      join(name.parts | std::views::transform(&Identifier::text) | std::ranges::to<std::vector>(), ".");
  const ProviderClient provider = client_of(
      command, *plan::Names(command.environment).require(ObjectKind::Provider, {{Identifier::quoted(provider_name)}}));
  std::vector<Row> rows = {{text("DATABASE"), text("<DB>"), Value()}};
  const std::vector<std::string> schemas = provider.schemas(share);
  for (const std::string& schema : schemas) {
    const std::string prefix = "<DB>." + plan::received_name(schema, schemas).sql();
    rows.push_back({text("SCHEMA"), text(prefix), Value()});
    const std::vector<std::string> tables = provider.tables(share, schema);
    for (const std::string& table : tables)
      rows.push_back({text("TABLE"), text(prefix + "." + plan::received_name(table, tables).sql()), Value()});
  }
  return rows;
}

std::vector<Row> outbound_contents(const Command& command, const CatalogObject& share) {
  std::vector<Row> rows;
  for (const ObjectPtr& object : contents_of(share, command.environment.snapshot)) {
    const auto grant = std::ranges::find(object->grants, share.id, &Grant::grantee);
    rows.push_back({text(ascii_upper(kind_name(object->kind()))), text(command.snapshot().full_name(*object).sql()),
                    grant != object->grants.end() ? shown_time(grant->created_nanos) : Value()});
  }
  return rows;
}

}  // namespace

RowSourcePtr show_shares(Command& command, const ast::ShowFilter& filter) {
  std::vector<Row> rows;
  for (const ObjectPtr& provider : listed_objects(command, {ObjectKind::Provider}, {})) {
    try {
      const std::vector<std::string> shares = client_of(command, *provider).shares();
      for (const std::string& share : shares) {
        const Identifier name = plan::received_name(share, shares);
        if (name_passes(filter, name.text())) rows.push_back(inbound_row(command, *provider, name));
      }
    } catch (const SqlError& error) {
      if (error.kind() == errors::kCancelled) throw;
      command.warnings.emplace_back(error.what());
    }
  }
  for (const ObjectPtr& share : listed_objects(command, {ObjectKind::Share}, filter))
    rows.push_back(outbound_row(command, *share));
  rows.resize(std::min(rows.size(), filter.limit.value_or(rows.size())));
  std::vector<ColumnInfo> columns = text_columns({"created_on", "kind", "owner_account", "name", "database_name", "to",
                                                  "owner", "comment", "listing_global_name", "secure_objects_only"});
  columns[0].type = kShownTime;
  return fixed_rows(std::move(columns), std::move(rows));
}

RowSourcePtr describe_share(const Command& command, const ast::Target& target) {
  return fixed_rows({{"kind", SqlType::text()}, {"name", SqlType::text()}, {"shared_on", kShownTime}},
                    target.name.parts.size() > 1
                        ? inbound_contents(command, target.name)
                        : outbound_contents(command, *find_target(command, target, command.snapshot())));
}

ShowLayout recipient_columns() {
  using Recipient = RecipientDefinition;
  return {kCreatedOn,
          kName,
          from<Recipient>(
              "expires_at", [](const Recipient& recipient) { return shown_time(recipient.expires_nanos); }, kShownTime),
          from<Recipient>("status",
                          [](const Recipient& recipient) {
                            return text(recipient.expires_nanos > current_nanos() ? "ACTIVE" : "EXPIRED");
                          }),
          kOwner,
          kComment};
}

ShowLayout provider_columns() {
  using Provider = ProviderDefinition;
  return {kCreatedOn,
          kName,
          from<Provider>("endpoint", [](const Provider& provider) { return text(provider.endpoint); }),
          from<Provider>("file_url_prefixes",
                         [](const Provider& provider) { return text(join(provider.file_url_prefixes, ",")); }),
          kOwner,
          kComment};
}

}  // namespace tarn
