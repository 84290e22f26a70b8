#include "commands/served_files.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/digest.h"
#include "base/text.h"
#include "commands/current_objects.h"
#include "commands/staged_files.h"
#include "plan/file_access.h"
#include "sql/parser.h"
#include "storage/confinement.h"

namespace tarn {
namespace {

using plan::TokenUse;

// The store's own message would name the stage's folder.
template <class Step>
auto writing(const std::string& key, const Step& step) {
  try {
    return step();
  } catch (const SqlError& error) {
    const std::string_view message = error.what();
    throw SqlError(error.kind(), fmt::format("Cannot write '{}':{}", replace_invalid_utf8(key),
                                             message.substr(message.rfind(':') + 1)));
  }
}

std::optional<ServedFile> open_file(const plan::StageAccess& stage, const std::string& key) try {
  return plan::open_staged_file(stage, key).transform([&](const OpenFile& file) {
    return ServedFile{base_name(key), file.object.size, file.reader};
  });
} catch (const StaleObject&) {
  throw SqlError(errors::kStorage, "The file is being rewritten.");
} catch (const SqlError& error) {
  // The message names the stage's folder, which the holder of a URL is not to learn.
  throw SqlError(error.kind(), error.kind() == Confinement::kRefused
                                   ? "The file is outside the folders that --allow-local or --map names."
                                   : "The server cannot read the file.");
}

plan::FilePermit redeem(Lake& lake, TokenUse use, std::string_view token, std::optional<ObjectId> asker = {}) {
  return plan::redeem_token(use, token, asker, lake.catalog(), current_nanos());
}

ObjectPtr find_stage(const CatalogSnapshot& snapshot, const ObjectName& name) {
  if (name.parts.size() != 3) return nullptr;
  const ObjectPtr database = snapshot.find(kAccountId, ObjectKind::Database, name.parts[0], {});
  const ObjectPtr schema = database ? snapshot.find(database->id, ObjectKind::Schema, name.parts[1], {}) : nullptr;
  return schema ? snapshot.find(schema->id, ObjectKind::Stage, name.parts[2], {}) : nullptr;
}

}  // namespace

bool is_expired_url(const SqlError& error) { return error.kind() == plan::kExpiredFileUrl; }

std::optional<ServedFile> open_scoped_file(Lake& lake, const Identity& asker, std::string_view token) {
  const plan::FilePermit permit = redeem(lake, TokenUse::Scoped, token, asker.user);
  return open_file(permit.stage, permit.key);
}

std::optional<ServedFile> open_presigned_file(Lake& lake, std::string_view token, std::string_view name) {
  const plan::FilePermit permit = redeem(lake, TokenUse::Download, token);
  if (name != base_name(permit.key)) throw plan::invalid_file_url();
  return open_file(permit.stage, permit.key);
}

std::optional<ServedFile> open_stage_file(Lake& lake, const Identity& asker, std::string_view stage,
                                          const std::string& key) {
  const SnapshotPtr snapshot = lake.catalog().snapshot();
  const plan::Rights rights = rights_of(asker, snapshot);
  const ObjectName name = parse_object_name(stage);
  const ObjectPtr object = find_stage(*snapshot, name);
  if (!object || !rights.can_reach(*object)) throw errors::does_not_exist("Stage", name.sql());
  plan::require_stage_use(*object, plan::StageUse::ShareFiles, asker.user, rights);
  plan::require_integration_use(*object, rights, snapshot);
  return open_file(plan::StageAccess::unchecked(object->id, *snapshot, lake.catalog().stores()), key);
}

Upload::Upload(Lake& lake, std::string_view token, std::string_view name) {
  const plan::FilePermit permit = redeem(lake, TokenUse::Upload, token);
  if (name.empty() || name.contains('/') || name == "." || name == "..") {
    throw SqlError(plan::kInvalidFileUrl, fmt::format("'{}' is not the name of a file in the folder of this PUT.",
                                                      abbreviate(replace_invalid_utf8(name))));
  }
  store_ = permit.stage.store();
  key_ = permit.key + std::string(name);
  if_exists_ = permit.if_exists;
}

bool Upload::is_needless() const { return if_exists_ == IfExists::Keep && store_->find(key_); }

ObjectWriter& Upload::writer() {
  if (!writer_) writer_ = store_->create(key_, if_exists_);
  return *writer_;
}

void Upload::write(std::string_view bytes) {
  digest_.update(bytes);
  writing(key_, [&] { writer().write(bytes); });
}

PutOutcome Upload::finish(std::string_view sha256) {
  // The Go driver hashes a stream after it has read it to its end.
  static const std::string of_nothing = to_base64(digest_of("", DigestKind::Sha256));
  if (!sha256.empty() && sha256 != of_nothing && sha256 != to_base64(digest_.finish())) {
    throw SqlError(errors::kStorage, fmt::format("The bytes of '{}' do not match their SHA-256 digest.", key_));
  }
  return writing(key_, [&] { return writer().commit(); });
}

}  // namespace tarn
