#include "plan/file_access.h"

#include <fmt/format.h>

#include "base/percent_encoding.h"
#include "base/text.h"
#include "sql/parser.h"

namespace tarn::plan {

ast::StageRef stage_ref_in(const std::string& url) {
  constexpr std::string_view kFilesPath = "/api/files/";
  const auto invalid = [&] {
    return SqlError(
        errors::kInvalidArgument,
        fmt::format("'{}' is neither '@stage/path' nor the FILE_URL or scoped URL of a staged file.", abbreviate(url)));
  };
  std::string spelled = url;
  if (!url.starts_with('@')) {
    const std::size_t start = url.find(kFilesPath);
    if (start == std::string::npos) throw invalid();
    spelled = "@" + url.substr(start + kFilesPath.size());
    for (int dots = 0; dots < 2 && spelled.contains('/'); ++dots) spelled[spelled.find('/')] = '.';
    spelled = percent_decoded(spelled);
  }
  try {
    // The path is taken as it is, whatever characters it holds.
    std::size_t slash = 0;
    for (bool is_quoted = false; slash < spelled.size() && (is_quoted || spelled[slash] != '/'); ++slash)
      is_quoted ^= spelled[slash] == '"';
    ast::StageRef reference = parse_stage_ref(spelled.substr(0, slash));
    reference.path = spelled.substr(std::min(spelled.find_first_not_of('/', slash), spelled.size()));
    return reference;
  } catch (const SqlError&) {
    throw invalid();
  }
}

void require_within_stage(std::string_view path) {
  if (!fmt::format("/{}/", path).contains("/../")) return;
  throw SqlError(errors::kInvalidArgument,
                 fmt::format("The path of a staged file may not have a '..' part: '{}'.", abbreviate(path)));
}

std::optional<OpenFile> open_staged_file(const StageAccess& stage, const std::string& key) {
  constexpr int kMostTries = 3;
  for (int tries = 1;; ++tries) {
    try {
      const std::optional<ObjectInfo> file = stage.store()->find(key);
      if (!file) return std::nullopt;
      std::shared_ptr<const ObjectReader> reader = stage.store()->open(*file);
      return OpenFile{stage.store(), *file, std::move(reader)};
    } catch (const StaleObject&) {
      if (tries == kMostTries) throw;
    }
  }
}

FilePermit FileFinder::permit(const std::string& url, std::optional<ObjectId> user) const {
  if (const std::optional<std::string_view> token = scoped_token_in(url))
    return redeem_token(TokenUse::Scoped, *token, environment_.principal.person(), environment_.catalog,
                        environment_.now_nanos);
  const ast::StageRef reference = stage_ref_in(url);
  require_within_stage(reference.path);
  if (user && reference.kind == ast::StageRef::Kind::User) {
    if (!environment_.snapshot->get(*user)) throw errors::does_not_exist("Stage", "@~");
    return {StageAccess::unchecked(*user, *environment_.snapshot, environment_.catalog.stores()), reference.path};
  }
  const std::scoped_lock lock(mutex_);
  try {
    return {StageAccess::of(reference, StageUse::ShareFiles, environment_), reference.path};
  } catch (const SqlError& error) {
    throw error.without_span();
  }
}

}  // namespace tarn::plan
