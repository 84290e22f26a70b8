#include "commands/trino/cluster_options.h"

#include "base/path_pattern.h"
#include "base/sealed_text.h"
#include "commands/ddl.h"
#include "commands/remote_options.h"
#include "commands/trino/client.h"

namespace tarn {

Options apply_cluster_options(const Command& command, WarehouseDefinition& warehouse, Options options) {
  const std::size_t count = options.size();
  const std::optional<Option> engine = take_option(options, "ENGINE");
  if (engine && engine->as_choice({"TARN", "TRINO"}) == "TARN") warehouse.trino.reset();
  if (engine && engine->as_choice({"TARN", "TRINO"}) == "TRINO" && !warehouse.trino) warehouse.trino.emplace();
  if (warehouse.trino) {
    TrinoCluster& cluster = *warehouse.trino;
    if (const std::optional<Option> url = take_option(options, "URL")) {
      // A secret never follows a warehouse to another server.
      if (std::exchange(cluster.url, read_server_url(*url)) != cluster.url) cluster.sealed_secret.clear();
    }
    if (cluster.url.empty()) throw missing_option("URL");
    if (const std::optional<Option> user = take_option(options, "USER")) cluster.user = read_header_value(*user);
    if (const std::optional<Option> catalog = take_option(options, "CATALOG")) {
      cluster.catalog = catalog->as_string();
      if (!PathPattern("[a-z][a-z0-9_-]*").matches(cluster.catalog))
        throw catalog->invalid("the name of a catalog in Trino, such as 'tarn'");
    }
    const std::optional<Option> password = take_option(options, "PASSWORD");
    const std::optional<Option> token = take_option(options, "TOKEN");
    if (password && token)
      throw SqlError(errors::kInvalidOption, "A warehouse has either a PASSWORD or a TOKEN.", token->span);
    if (password || token) {
      cluster.has_token = token.has_value();
      const std::string secret = token ? read_header_value(*token) : password->as_string();
      cluster.sealed_secret =
          secret.empty() ? "" : seal(secret, kTrinoSecretPurpose, command.catalog().directory().secret_key());
    }
  }
  if (const std::optional<Option> url = take_option(options, "URL"))
    throw SqlError(errors::kInvalidOption, "Only a warehouse with ENGINE = TRINO has a URL.", url->span);
  // Whoever chooses the server sees the queries that run there, and what secure views hide.
  if (options.size() < count)
    command.rights().require(Privilege::CreateIntegration, *command.snapshot().get(kAccountObjectId));
  return options;
}

}  // namespace tarn
