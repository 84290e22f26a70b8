#include "catalog/sharing/provider_client.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/json_text.h"
#include "base/percent_encoding.h"
#include "base/sealed_text.h"
#include "base/text.h"
#include "catalog/api_access.h"
#include "catalog/catalog.h"
#include "catalog/stage_stores.h"
#include "formats/delta/file_facts.h"
#include "iceberg/json.h"
#include "storage/url_store.h"

namespace tarn {
namespace {

using iceberg::Json;

std::string schema_path(const std::string& share, const std::string& schema) {
  return fmt::format("/shares/{}/schemas/{}", percent_encoded(share), percent_encoded(schema));
}

std::string table_path(const ProviderClient::TableName& name) {
  return schema_path(name.share, name.schema) + "/tables/" + percent_encoded(name.table);
}

std::string complaint_in(const HttpReply& reply) {
  constexpr std::size_t kMostBytes = 500;
  const Json body = Json::parse(reply.body, nullptr, false);
  const Json& message = iceberg::member(body, "message");
  if (!message.is_string()) return reply.describe() + ".";
  return replace_invalid_utf8(message.get<std::string>().substr(0, kMostBytes));
}

// Statistics that do not parse prove nothing.
std::string facts_of_shared_file(const Json& file, const delta::Schema& schema) {
  VariantBuilder written;
  VariantBuilder statistics;
  parse_json(iceberg::print_document(iceberg::member(file, "partitionValues")), {}, written);
  if (parse_json(iceberg::text_in(file, "stats", ""), {}, statistics)) statistics.clear();
  const std::string values = delta::typed_partition_values(written.view(), schema);
  const std::string ranges = delta::packed_ranges(statistics.view(), schema);
  return delta::FileFacts::encode(VariantView(values), VariantView(ranges), std::nullopt);
}

ReceivedTable table_described_by(const Json& metadata) {
  if (!iceberg::member(metadata, "deltaMetadata").is_null())
    throw errors::unsupported("shares in the delta response format");
  ReceivedTable table{{iceberg::text_in(metadata, "schemaString"), iceberg::texts_in(metadata, "partitionColumns")}};
  const Json schema = iceberg::parse_document(table.metadata.schema);
  for (const Json& field : iceberg::list_in(schema, "fields"))
    table.sql_types.push_back(iceberg::text_in(iceberg::member(field, "metadata"), kSharedTypeKey, ""));
  return table;
}

template <class Read>
auto from_provider(const CatalogObject& provider, const Read& read) {
  try {
    return read();
  } catch (const SqlError& error) {
    throw SqlError(kProviderFailure,
                   fmt::format("In the answer of the provider {}: {}", provider.name.sql(), error.what()));
  }
}

}  // namespace

ProviderClient::ProviderClient(ObjectId provider, const CatalogSnapshot& snapshot, const Catalog& catalog,
                               const Activity& activity)
    : provider_(snapshot.get(provider)), time_limit_(catalog.stores().cloud_options().deadline), activity_(activity) {
  if (!provider_) throw SqlError(kProviderFailure, "The share's provider was dropped or replaced.");
  const std::optional<std::string> token =
      unseal(provider_->as<ProviderDefinition>().sealed_token, kProviderTokenPurpose, catalog.directory().secret_key());
  if (!token) {
    throw SqlError(kProviderFailure, fmt::format("The lake's secret key has changed. Set BEARER_TOKEN of {} again.",
                                                 provider_->name.sql()));
  }
  token_ = *token;
}

std::string ProviderClient::request(const std::string& method, const std::string& path) const {
  // Before it answers a query, a provider may have to compute a view.
  const std::chrono::milliseconds time_limit = method == "POST" ? std::chrono::hours(1) : time_limit_;
  HttpReply reply = send_http({.method = method,
                               .url = provider_->as<ProviderDefinition>().endpoint + path,
                               .headers = {"Authorization: Bearer " + token_, "Content-Type: application/json"},
                               .body = "{}",
                               .time_limit = time_limit,
                               .is_cancelled = [&] { return activity_.is_cancelled(); }});
  activity_.throw_if_cancelled();
  if (reply.status == 200) return std::move(reply.body);
  throw SqlError(reply.status == 404 ? errors::does_not_exist("", "").kind() : kProviderFailure,
                 fmt::format("The provider {} {}: {}", provider_->name.sql(),
                             reply.status == 0 ? "cannot be reached" : "refused", complaint_in(reply)));
}

std::vector<std::string> ProviderClient::names_at(const std::string& path) const {
  std::vector<std::string> names;
  std::set<std::string> seen_tokens;
  for (std::string token; seen_tokens.insert(token).second;) {
    const std::string body = request("GET", token.empty() ? path : path + "?pageToken=" + percent_encoded(token));
    token = from_provider(*provider_, [&] {
      const Json page = iceberg::parse_document(body);
      for (const Json& item : iceberg::list_in(page, "items")) names.push_back(iceberg::text_in(item, "name"));
      return iceberg::text_in(page, "nextPageToken", "");
    });
  }
  return names;
}

std::vector<std::string> ProviderClient::shares() const { return names_at("/shares"); }

std::vector<std::string> ProviderClient::schemas(const std::string& share) const {
  return names_at("/shares/" + percent_encoded(share) + "/schemas");
}

std::vector<std::string> ProviderClient::tables(const std::string& share, const std::string& schema) const {
  return names_at(schema_path(share, schema) + "/tables");
}

// Or a provider could make this server ask any host within its reach.
void ProviderClient::require_known_host(const std::string& url) const {
  const auto& provider = provider_->as<ProviderDefinition>();
  const auto covers = [&](const std::string& prefix) {
    return url.starts_with(prefix.ends_with('/') ? prefix : prefix + "/");
  };
  if (covers(origin_of(provider.endpoint)) || std::ranges::any_of(provider.file_url_prefixes, covers)) return;
  throw SqlError(kProviderFailure, fmt::format("its files are at {}, which is not among its FILE_URL_PREFIXES.",
                                               abbreviate(origin_of(url))));
}

ReceivedTable ProviderClient::table_in(std::string_view lines) const {
  std::optional<ReceivedTable> table;
  std::optional<delta::Schema> schema;
  std::map<std::string, UrlStore::Link> links;
  FileList files;
  for (const auto line : std::views::split(lines, '\n')) {
    if (trim_spaces(std::string_view(line)).empty()) continue;
    const Json action = iceberg::parse_document(std::string_view(line));
    if (iceberg::optional_integer(iceberg::member(action, "protocol"), "minReaderVersion") > 1)
      throw errors::unsupported("a version of Delta Sharing above 1");
    if (const Json& metadata = iceberg::member(action, "metaData"); !metadata.is_null())
      schema.emplace(table.emplace(table_described_by(metadata)).metadata);
    const Json& file = iceberg::member(action, "file");
    if (file.is_null()) continue;
    if (!schema) break;
    const std::string id = iceberg::text_in(file, "id");
    const ObjectInfo object{
        .key = fmt::format("{:08}-{}", files.size(), id),
        .size = static_cast<std::uint64_t>(std::max<std::int64_t>(iceberg::integer_in(file, "size"), 0)),
        .etag = id};
    require_known_host((links[object.key] = {object, iceberg::text_in(file, "url")}).url);
    files.push_back({object, facts_of_shared_file(file, *schema)});
  }
  if (!table) throw SqlError(kProviderFailure, "it describes no table.");
  table->files = std::make_shared<const FileSet>(std::move(files));
  table->store = std::make_shared<UrlStore>(std::move(links), "the provider " + provider_->name.sql(), time_limit_);
  return std::move(*table);
}

ReceivedTable ProviderClient::describe(const TableName& name) const {
  const std::string lines = request("GET", table_path(name) + "/metadata");
  return from_provider(*provider_, [&] { return table_in(lines); });
}

ReceivedTable ProviderClient::read(const TableName& name) const {
  const std::string lines = request("POST", table_path(name) + "/query");
  return from_provider(*provider_, [&] { return table_in(lines); });
}

ObjectPtr mounted_database_of(ObjectId id, const CatalogSnapshot& snapshot) {
  ObjectPtr database = snapshot.database_of(id);
  return database && database->as<DatabaseDefinition>().mount ? database : nullptr;
}

}  // namespace tarn
