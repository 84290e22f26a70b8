#include "commands/sharing/shared_file_urls.h"

#include "base/sealed_text.h"
#include "commands/internal_session.h"
#include "commands/sharing/copied_rows.h"
#include "commands/sharing/own_files.h"
#include "commands/sharing/recipients.h"
#include "commands/sharing/share_contents.h"
#include "plan/file_urls.h"

namespace tarn {
namespace {

constexpr std::string_view kSharedFilePurpose = "shared file";

SharedFilePermit permit_in(std::string_view token, const Catalog& catalog) {
  const std::optional<std::string> content = unseal(token, kSharedFilePurpose, catalog.directory().secret_key());
  if (!content) throw plan::invalid_file_url();
  const iceberg::Json parts = iceberg::parse_document(*content);
  return {parts.at(0), parts.at(1), parts.at(2),
          parts.at(3), parts.at(4), ObjectInfo{parts.at(5), parts.at(6), parts.at(7), parts.at(8)},
          parts.at(9)};
}

}  // namespace

std::string shared_file_token(const SharedFilePermit& permit, const Catalog& catalog) {
  const auto& [digest, share, table, expires_nanos, is_copy, file, relations] = permit;
  return seal(iceberg::print_document(iceberg::Json::array({digest, share, table, expires_nanos, is_copy, file.key,
                                                            file.size, file.modified_nanos, file.etag, relations})),
              kSharedFilePurpose, catalog.directory().secret_key());
}

std::optional<ServedFile> open_shared_file(Lake& lake, std::string_view token) {
  const SharedFilePermit permit = permit_in(token, lake.catalog());
  if (current_nanos() >= permit.expires_nanos) throw SqlError(plan::kExpiredFileUrl, "The URL has expired.");
  const SnapshotPtr snapshot = lake.catalog().snapshot();
  const ObjectPtr recipient = recipient_with_digest(permit.token_digest, *snapshot);
  const ObjectPtr share = snapshot->get(permit.share);
  const ObjectPtr table = snapshot->get(permit.table);
  if (!share || !table || !is_recipient_of(recipient->id, *share) || !is_in_share(*table, *share, snapshot))
    throw SqlError(plan::kInvalidFileUrl, "The table is no longer shared with this recipient.");

  try {
    require_references_of_share(permit.relations, *share, snapshot);
  } catch (const SqlError&) {
    throw SqlError(plan::kInvalidFileUrl, "The view is no longer shared with this recipient.");
  }
  InternalSession session(lake, InternalSession::of_role(*table->owner), {});
  const std::shared_ptr<const ObjectStore> store =
      permit.is_copy ? store_of_copies(lake.catalog()) : store_of_own_files(session.command(), *table);
  const std::optional<ObjectInfo> file = permit.file.etag.empty() ? store->find(permit.file.key) : permit.file;
  if (!file) return std::nullopt;
  // A reader may need its store.
  const auto held = std::make_shared<std::pair<std::shared_ptr<const ObjectStore>, std::unique_ptr<ObjectReader>>>(
      store, store->open(*file));
  return ServedFile{"part.parquet", file->size, std::shared_ptr<const ObjectReader>(held, held->second.get())};
}

}  // namespace tarn
