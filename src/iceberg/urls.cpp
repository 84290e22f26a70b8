#include "iceberg/urls.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "storage/bucket_url.h"

namespace tarn::iceberg {
namespace {

std::string with_service(std::string_view host, std::string_view service) {
  const std::size_t account_end = std::min(host.find('.'), host.size());
  const std::size_t service_end = std::min(host.find('.', account_end + 1), host.size());
  return fmt::format("{}.{}{}", host.substr(0, account_end), service, host.substr(service_end));
}

// The text before `mark`, which is taken out with it.
std::string_view take_until(std::string_view& rest, char mark) {
  const std::string_view part = rest.substr(0, rest.find(mark));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return part;
}

}  // namespace

std::string without_double_slashes(std::string_view path) {
  std::string plain(path);
  plain.erase(std::ranges::unique(plain, [](char a, char b) { return a == '/' && b == '/'; }).begin(), plain.end());
  return plain;
}

std::string standard_url(std::string_view url) {
  if (url.starts_with('/') || url.starts_with("file:/"))
    return "file://" + without_double_slashes(url.substr(url.find('/')));
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return std::string(url);
  const std::string scheme = ascii_lower(url.substr(0, scheme_end));
  std::string_view rest = url.substr(scheme_end + 3);
  if (scheme.starts_with("s3")) return fmt::format("s3://{}", rest);
  if (scheme == "gcs") return fmt::format("gs://{}", rest);
  const bool is_hadoops = scheme.starts_with("abfs") || scheme.starts_with("wasb");
  if (!is_hadoops && scheme != "azure") return std::string(url);
  std::string_view container = is_hadoops ? take_until(rest, '@') : "";
  const std::string_view host = take_until(rest, '/');
  if (!is_hadoops) container = take_until(rest, '/');
  return fmt::format("abfss://{}@{}/{}", container, with_service(host, "dfs"), rest);
}

std::string stage_url(const std::string& standard) {
  std::string_view rest = std::string_view(standard).substr(std::min(standard.find("://") + 3, standard.size()));
  if (standard.starts_with("gs://")) return fmt::format("gcs://{}", rest);
  if (!standard.starts_with("abfss://")) return standard;
  const std::string_view container = take_until(rest, '@');
  const std::string_view host = take_until(rest, '/');
  return fmt::format("azure://{}/{}/{}", with_service(host, "blob"), container, rest);
}

}  // namespace tarn::iceberg
