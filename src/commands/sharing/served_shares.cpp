#include "commands/sharing/served_shares.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/digest.h"
#include "base/text.h"
#include "commands/credentials.h"
#include "commands/sharing/copied_rows.h"
#include "commands/sharing/own_files.h"
#include "commands/sharing/recipients.h"
#include "commands/sharing/share_contents.h"
#include "commands/sharing/shared_file_urls.h"
#include "plan/bind_changes.h"

namespace tarn {
namespace {

using iceberg::Json;

constexpr std::chrono::hours kLongestCopy{1};

ObjectPtr named_among(const std::vector<ObjectPtr>& objects, std::string_view kind, const std::string& name) {
  auto found = std::ranges::find_if(objects, [&](const ObjectPtr& object) { return object->name.text() == name; });
  if (found == objects.end())
    found = std::ranges::find_if(
        objects, [&](const ObjectPtr& object) { return equals_ignoring_case(object->name.text(), name); });
  if (found == objects.end()) throw errors::does_not_exist(kind, abbreviate(replace_invalid_utf8(name)));
  return *found;
}

std::vector<ObjectPtr> only_schemas(std::vector<ObjectPtr> objects) {
  std::erase_if(objects, [](const ObjectPtr& object) { return object->kind() != ObjectKind::Schema; });
  return objects;
}

// It is the same in each answer, and tells nothing.
std::string opaque_id(std::string_view text, const Catalog& catalog) {
  return uuid_text(digest_of(catalog.directory().secret_key() + std::string(text), DigestKind::Sha256).substr(0, 16));
}

}  // namespace

ServedShares::ServedShares(Lake& lake, std::string_view token, std::string server_url, std::stop_token stop)
    : lake_(lake),
      snapshot_(lake.catalog().snapshot()),
      recipient_(recipient_with_digest(digest_of_token(token), *snapshot_)),
      server_url_(std::move(server_url)),
      stop_(std::move(stop)) {}

std::vector<ObjectPtr> ServedShares::own_shares() const {
  std::vector<ObjectPtr> shares = snapshot_->children(kAccountId);
  std::erase_if(shares, [&](const ObjectPtr& object) { return !is_recipient_of(recipient_->id, *object); });
  return shares;
}

Json ServedShares::shares() const {
  Json items = Json::array();
  for (const ObjectPtr& object : own_shares()) items.push_back(share(object->name.text()));
  return items;
}

Json ServedShares::share(const std::string& name) const {
  const ObjectPtr share = named_among(own_shares(), "Share", name);
  return {{"name", share->name.text()}, {"id", opaque_id(std::to_string(share->id), lake_.catalog())}};
}

Json ServedShares::schemas(const std::string& share_name) const {
  const ObjectPtr share = named_among(own_shares(), "Share", share_name);
  Json items = Json::array();
  for (const ObjectPtr& schema : only_schemas(contents_of(*share, snapshot_)))
    items.push_back({{"name", schema->name.text()}, {"share", share->name.text()}});
  return items;
}

std::vector<ObjectPtr> ServedShares::children_in(const CatalogObject& share,
                                                 const std::optional<std::string>& schema) const {
  std::vector<ObjectPtr> contents = contents_of(share, snapshot_);
  const std::vector<ObjectPtr> schemas =
      schema ? std::vector{named_among(only_schemas(contents), "Schema", *schema)} : only_schemas(contents);
  std::erase_if(contents, [&](const ObjectPtr& object) {
    return !std::ranges::contains(schemas, object->parent, &CatalogObject::id);
  });
  return contents;
}

Json ServedShares::tables(const std::string& share_name, const std::optional<std::string>& schema) const {
  const ObjectPtr share = named_among(own_shares(), "Share", share_name);
  Json items = Json::array();
  for (const ObjectPtr& table : children_in(*share, schema))
    items.push_back({{"name", table->name.text()},
                     {"schema", snapshot_->get(table->parent)->name.text()},
                     {"share", share->name.text()}});
  return items;
}

std::pair<ObjectPtr, ObjectPtr> ServedShares::find_table(const TableName& name) const {
  const ObjectPtr share = named_among(own_shares(), "Share", name.share);
  return {share, named_among(children_in(*share, name.schema), "Table", name.table)};
}

SharedTable ServedShares::content_of(const CatalogObject& share, const CatalogObject& table,
                                     std::optional<std::int64_t> files_until) const try {
  InternalSession session(lake_, {.principal = {.user = recipient_->id, .role = share.id, .is_system = true}}, stop_, 0,
                          kLongestCopy);
  Command command = session.command();
  command.environment.snapshot = snapshot_;
  command.environment.rights = command.environment.session_rights =
      std::make_shared<const plan::Rights>(plan::Rights::of_share(share.id, snapshot_));
  if (std::optional<SharedTable> own = share_own_files(command, table)) return std::move(*own);
  const plan::QueryPtr query = bind_current(command, [&] {
    const ObjectPtr now = command.snapshot().get(table.id);
    return plan::bind_all_rows(now ? *now : table, command.environment);
  });
  require_references_of_share(*command.environment.relations_read, share, snapshot_);
  SharedTable copy = copy_layout(*query);
  copy.relations = *command.environment.relations_read;
  if (files_until) copy_rows(command, *query, *files_until, copy);
  return copy;
} catch (const SqlError& error) {
  throw SqlError(kSharedTableFailed, fmt::format("{}: {}", snapshot_->full_name(table).sql(), error.what()));
}

std::int64_t ServedShares::url_lifetime_nanos() const {
  return snapshot_->account_number(kSharedUrlLifetimeParameter, kDefaultSharedUrlSeconds) * kNanosPerSecond;
}

std::vector<Json> ServedShares::read(const TableName& name, bool wants_files) const {
  const auto [share, table] = find_table(name);
  const std::int64_t latest_expiry =
      current_nanos() + std::chrono::nanoseconds(kLongestCopy).count() + url_lifetime_nanos();
  const SharedTable content = content_of(*share, *table, wants_files ? std::optional(latest_expiry) : std::nullopt);
  Json partition_columns = Json::array();
  for (const SharedTable::Column& column : content.columns) {
    if (column.is_partition) partition_columns.push_back(column.name);
  }
  std::vector<Json> lines(2);
  lines[0]["protocol"] = {{"minReaderVersion", 1}};
  lines[1]["metaData"] = {{"id", opaque_id(std::to_string(table->id), lake_.catalog())},
                          {"description", table->comment},
                          {"format", {{"provider", "parquet"}}},
                          {"schemaString", *content.schema_text()},
                          {"partitionColumns", partition_columns}};
  if (!wants_files) return lines;

  const auto& recipient = recipient_->as<RecipientDefinition>();
  const std::int64_t expires = std::min(current_nanos() + url_lifetime_nanos(), recipient.expires_nanos);
  for (const auto& [object, rows, partition_values] : content.files) {
    const std::string token = shared_file_token(
        {recipient.token_digest, share->id, table->id, expires, content.is_copy, object, content.relations},
        lake_.catalog());
    // A copy's key starts with an hour, and clients that renew their URLs expect the same ids.
    const std::string identity =
        content.is_copy ? object.key.substr(object.key.find('-')) : object.key + " " + object.etag;
    lines.emplace_back()["file"] = {
        {"url", fmt::format("{}{}/files/part.parquet?token={}", server_url_, kSharingPath, token)},
        {"id", opaque_id(identity, lake_.catalog())},
        {"partitionValues", partition_values},
        {"size", object.size},
        {"stats", fmt::format(R"({{"numRecords":{}}})", rows)},
        {"expirationTimestamp", expires / 1'000'000}};
  }
  return lines;
}

}  // namespace tarn
