#include "plan/file_urls.h"

#include <fmt/format.h>

#include <cstring>

#include "base/calendar.h"
#include "base/digest.h"
#include "base/percent_encoding.h"
#include "base/sealed_text.h"
#include "base/text.h"

namespace tarn::plan {
namespace {

constexpr std::string_view kScopedPath = "/api/files/scoped/";

// A token holds this, and then the key.
struct Terms {
  ObjectId stage = 0;
  std::uint64_t place = 0;
  ObjectId user = 0;
  std::int64_t expires_nanos = 0;
  std::int64_t overwrites = 0;
};
static_assert(std::has_unique_object_representations_v<Terms>);

std::string_view purpose_of(TokenUse use) {
  switch (use) {
    case TokenUse::Scoped: return "scoped file";
    case TokenUse::Download: return "download";
    case TokenUse::Upload: return "upload";
  }
  std::unreachable();
}

// It changes with the stage's URL and endpoint, so that a token never comes to mean a file in another folder.
std::uint64_t place_of(const CatalogObject& stage) {
  const auto* definition = std::get_if<StageDefinition>(&stage.definition);
  std::uint64_t place = 0;
  std::memcpy(
      &place,
      digest_of(definition != nullptr ? definition->url + definition->bucket.endpoint : "", DigestKind::Sha256).data(),
      sizeof place);
  return place;
}

}  // namespace

FileUrlMaker::FileUrlMaker(const StageAccess& stage, const Environment& environment)
    : secret_(environment.catalog.directory().secret_key()),
      server_url_(environment.server_url),
      stage_(stage.id()),
      user_(environment.principal.person()),
      now_nanos_(environment.now_nanos) {
  const CatalogSnapshot& snapshot = *environment.snapshot;
  const ObjectPtr object = snapshot.get(stage_);
  place_ = place_of(*object);
  for (const Identifier& part : snapshot.full_name(*object).parts) stage_path_ += percent_encoded(part.sql()) + "/";
  scoped_lifetime_ = snapshot.account_number(kScopedLifetimeParameter, scoped_lifetime_);
}

std::string FileUrlMaker::stage_url(std::string_view key) const {
  return fmt::format("{}/api/files/{}{}", server_url_, stage_path_, percent_encoded(key, "/"));
}

std::string FileUrlMaker::scoped_url(std::string_view key) const {
  return fmt::format("{}{}{}", server_url_, kScopedPath,
                     token(TokenUse::Scoped, key, scoped_lifetime_, IfExists::Keep));
}

std::string FileUrlMaker::download_url(std::string_view key, std::int64_t seconds) const {
  return fmt::format("{}/api/downloads/{}?token={}", server_url_, percent_encoded(base_name(key), "."),
                     token(TokenUse::Download, key, seconds, IfExists::Keep));
}

std::string FileUrlMaker::upload_token(std::string_view folder, IfExists if_exists, std::int64_t seconds) const {
  return token(TokenUse::Upload, folder, seconds, if_exists);
}

std::string FileUrlMaker::token(TokenUse use, std::string_view key, std::int64_t seconds, IfExists if_exists) const {
  const Terms terms{stage_, place_, user_, now_nanos_ + seconds * kNanosPerSecond, if_exists == IfExists::Replace};
  std::string content(reinterpret_cast<const char*>(&terms), sizeof terms);
  return seal(content.append(key), purpose_of(use), secret_);
}

FilePermit redeem_token(TokenUse use, std::string_view token, std::optional<ObjectId> asker, const Catalog& catalog,
                        std::int64_t now_nanos) {
  const std::optional<std::string> content = unseal(token, purpose_of(use), catalog.directory().secret_key());
  Terms terms;
  if (!content || content->size() < sizeof terms) throw invalid_file_url();
  std::memcpy(&terms, content->data(), sizeof terms);
  if (use == TokenUse::Scoped && asker != terms.user) {
    throw SqlError(kInvalidFileUrl, "A scoped URL works only for the user who made it.");
  }
  if (now_nanos >= terms.expires_nanos) throw SqlError(kExpiredFileUrl, "The URL has expired.");
  const SnapshotPtr snapshot = catalog.snapshot();
  const ObjectPtr user = snapshot->get(terms.user);
  if (!user || (user->kind() == ObjectKind::User && user->as<UserDefinition>().disabled)) {
    throw SqlError(kInvalidFileUrl, "The user who made the URL was dropped or disabled.");
  }
  const ObjectPtr stage = snapshot->get(terms.stage);
  if (!stage || place_of(*stage) != terms.place) {
    throw SqlError(kInvalidFileUrl, "The URL's stage was dropped, replaced or moved to another folder.");
  }
  return {StageAccess::unchecked(terms.stage, *snapshot, catalog.stores()), content->substr(sizeof terms),
          terms.overwrites != 0 ? IfExists::Replace : IfExists::Keep};
}

std::optional<std::string_view> scoped_token_in(std::string_view url) {
  const std::size_t start = url.rfind('/') + 1;
  if (url.starts_with('@') || !url.substr(0, start).ends_with(kScopedPath)) return std::nullopt;
  // The path of a file in a stage may end that way too.
  return url.find("/api/files/") + kScopedPath.size() == start ? std::optional(url.substr(start)) : std::nullopt;
}

SqlError invalid_file_url() { return {kInvalidFileUrl, "The URL was changed, or this lake did not make it."}; }

}  // namespace tarn::plan
