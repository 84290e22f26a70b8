#include "commands/sharing/mounts.h"

#include <algorithm>

#include "base/sealed_text.h"
#include "catalog/stored_form.h"
#include "commands/current_objects.h"
#include "commands/ddl.h"
#include "commands/registry_turns.h"
#include "commands/remote_options.h"
#include "plan/received_columns.h"

namespace tarn {
namespace {

using OfferedTables = std::map<Identifier, TableDefinition>;
using OfferedSchemas = std::map<Identifier, OfferedTables>;

OfferedSchemas ask_for_offer(const Command& command, const ShareMount& mount) {
  const ProviderClient provider(mount.provider, command.snapshot(), command.catalog(), command.session.activity);
  OfferedSchemas offer;
  const std::vector<std::string> schemas = provider.schemas(mount.share);
  for (const std::string& schema : schemas) {
    OfferedTables& offered = offer[plan::received_name(schema, schemas)];
    const std::vector<std::string> tables = provider.tables(mount.share, schema);
    for (const std::string& table : tables) {
      TableDefinition& definition = offered[plan::received_name(table, tables)] = {.is_received = true};
      try {
        definition.columns = plan::received_columns(provider.describe({mount.share, schema, table}));
      } catch (const SqlError& error) {
        if (error.kind() == errors::kCancelled) throw;  // any other is told to whoever reads that table
      }
    }
  }
  return offer;
}

// Returns its id.
ObjectId put_offered(CatalogTransaction& transaction, CatalogObject object, bool& has_changed) {
  const ObjectPtr known = transaction.snapshot().find(object.parent, object.kind(), object.name, std::nullopt);
  if (!known) {
    has_changed = true;
    return transaction.create(std::move(object))->id;
  }
  CatalogObject renewed = *known;
  renewed.definition = std::move(object.definition);
  if (to_stored_form(renewed) != to_stored_form(*known)) {
    has_changed = true;
    transaction.update(std::move(renewed));
  }
  return known->id;
}

// False if the database was as the offer already.
bool store_offer(CatalogTransaction& transaction, ObjectId database, const OfferedSchemas& offer) {
  bool has_changed = false;
  const auto drop_others = [&](ObjectId parent, const auto& kept) {
    for (const ObjectPtr& child : transaction.snapshot().children(parent)) {
      if (kept.contains(child->name)) continue;
      transaction.drop(child->id);
      has_changed = true;
    }
  };
  drop_others(database, offer);
  for (const auto& [schema_name, tables] : offer) {
    const ObjectId schema = put_offered(
        transaction, {.parent = database, .name = schema_name, .definition = SchemaDefinition()}, has_changed);
    drop_others(schema, tables);
    for (const auto& [name, table] : tables)
      put_offered(transaction, {.parent = schema, .name = name, .definition = table}, has_changed);
  }
  return has_changed;
}

}  // namespace

void apply_options(const Command& command, ProviderDefinition& provider, Options options) {
  // Its owner may be a role that is not to choose which hosts this server asks.
  if (!options.empty()) command.rights().require(Privilege::ImportShare, *command.snapshot().get(kAccountObjectId));
  if (const std::optional<Option> endpoint = take_option(options, "ENDPOINT")) {
    // A secret never follows a provider to another server.
    if (std::exchange(provider.endpoint, read_server_url(*endpoint)) != provider.endpoint)
      provider.sealed_token.clear();
  }
  if (const std::optional<Option> token = take_option(options, "BEARER_TOKEN"))
    provider.sealed_token =
        seal(read_header_value(*token), kProviderTokenPurpose, command.catalog().directory().secret_key());
  if (const std::optional<Option> prefixes = take_option(options, "FILE_URL_PREFIXES")) {
    provider.file_url_prefixes.clear();
    for (const std::string& prefix : prefixes->as_strings())
      provider.file_url_prefixes.push_back(
          read_server_url({prefixes->name, OptionValue{.text = prefix}, prefixes->span}));
  }
  if (!options.empty()) throw errors::unknown_option(options[0].name, "PROVIDER").at(options[0].span);
  if (provider.endpoint.empty()) throw missing_option("ENDPOINT");
  if (provider.sealed_token.empty()) throw missing_option("BEARER_TOKEN");
}

void follow_share(Command& command, ObjectId id) {
  const RegistryTurns::Turn turn(command.session.lake.registry_turns(), id, command.session.activity);
  const OfferedSchemas offer = ask_for_offer(command, *command.snapshot().get(id)->as<DatabaseDefinition>().mount);
  CatalogTransaction transaction(command.catalog());
  if (transaction.snapshot().get(id) && store_offer(transaction, id, offer)) transaction.commit();
}

RowSourcePtr run(Command& command, const ast::MountShare& statement) {
  if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter || statement.head.transient)
    throw errors::unsupported("OR ALTER and TRANSIENT for a database from a share");
  command.rights().primary().require(Privilege::ImportShare, *command.snapshot().get(kAccountObjectId));
  const ObjectPtr provider = find_target(command, statement.provider, command.snapshot());
  command.rights().require(Privilege::Usage, *provider);
  const ShareMount mount{provider->id, statement.share.text()};
  CatalogObject draft = draft_of(command, statement.head, DatabaseDefinition{.mount = mount});
  if (const Options others = take_comment(draft, statement.options); !others.empty())
    throw errors::unknown_option(others[0].name, "a database from a share").at(others[0].span);
  if (RowSourcePtr skipped = skip_creation(command.snapshot(), statement.head, draft)) return skipped;
  const OfferedSchemas offer = ask_for_offer(command, mount);
  return create(command, statement.head, draft, [&](CatalogTransaction& transaction, const CatalogObject& created) {
    store_offer(transaction, created.id, offer);
  });
}

}  // namespace tarn
