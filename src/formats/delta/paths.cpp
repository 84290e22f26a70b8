#include "formats/delta/paths.h"

#include <algorithm>

#include "base/percent_encoding.h"
#include "base/text.h"
#include "formats/delta/members.h"
#include "storage/bucket_url.h"

namespace tarn::delta {
namespace {

// Empty for a relative path, which may have a colon too.
std::string scheme_of(std::string_view uri) {
  const std::string scheme = ascii_lower(uri.substr(0, uri.find(":/")));
  const auto belongs = [](char c) { return (c >= 'a' && c <= 'z') || is_digit(c); };
  return scheme.size() < uri.size() && std::ranges::all_of(scheme, belongs) ? scheme : "";
}

// One spelling for the names that Hadoop and Snowflake give a place.
std::string canonical_place(std::string_view uri) {
  const std::string scheme = scheme_of(uri);
  uri.remove_prefix(scheme.empty() ? 0 : scheme.size() + 1);
  while (uri.starts_with('/')) uri.remove_prefix(1);
  if (scheme.empty() || scheme == "file") return fmt::format("file:{}", uri);
  if (scheme.starts_with("s3")) return fmt::format("s3:{}", uri);
  if (scheme == "gs" || scheme == "gcs") return fmt::format("gcs:{}", uri);
  const std::string_view host = uri.substr(0, uri.find('/'));
  const std::string_view path = uri.substr(host.size());
  const std::string_view account = host.substr(host.find('@') + 1);
  const std::string_view account_name = account.substr(0, account.find('.'));
  if (scheme == "azure") return fmt::format("azure:{}{}", account_name, path);
  if (scheme.starts_with("abfs") || scheme.starts_with("wasb"))
    return fmt::format("azure:{}/{}{}", account_name, host.substr(0, host.find('@')), path);
  return fmt::format("{}:{}", scheme, uri);
}

}  // namespace

std::optional<std::string> key_of_path(std::string_view written, const std::string& folder, const ObjectStore& store) {
  std::string key = percent_decoded(written);
  if (written.starts_with('/') || !scheme_of(written).empty()) {
    const std::string root = canonical_place(store.url(""));
    key = canonical_place(key);
    if (!key.starts_with(root)) return std::nullopt;
    key.erase(0, root.size());
  } else {
    key.insert(0, folder);
  }
  const bool is_plain = !has_dot_part(key) && !key.starts_with('/') && !key.contains('\0') && !find_invalid_utf8(key);
  return is_plain ? std::optional(std::move(key)) : std::nullopt;
}

SqlError outside_stage(std::string_view written) {
  return {kBadTable, fmt::format("The Delta log names the file '{}', which is not within the stage.", written)};
}

}  // namespace tarn::delta
