#include "storage/bucket_url.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace tarn {
namespace {

constexpr auto kBucketSchemes = std::to_array<std::pair<std::string_view, Cloud>>({{"s3", Cloud::Aws},
                                                                                   {"s3gov", Cloud::Aws},
                                                                                   {"s3china", Cloud::Aws},
                                                                                   {"s3compat", Cloud::Aws},
                                                                                   {"azure", Cloud::Azure},
                                                                                   {"gcs", Cloud::Google}});

// Any other host would be an endpoint, which takes a privilege.
constexpr auto kAzureDomains = std::to_array<std::string_view>(
    {".blob.core.windows.net", ".blob.core.usgovcloudapi.net", ".blob.core.chinacloudapi.cn"});

SqlError bad_url(std::string_view scheme, std::string_view reason) {
  return {{1011, "42601"}, fmt::format("invalid {}:// URL: {}", scheme, reason)};
}

bool is_letter_or_digit(char c) { return is_ascii_letter(c) || is_digit(c); }

// It becomes part of a host name or of a path.
bool is_bucket_name(std::string_view name) {
  return !name.empty() && is_letter_or_digit(name.back()) && (is_letter_or_digit(name.front()) || name[0] == '$') &&
         std::ranges::all_of(name.substr(1),
                             [](char c) { return is_letter_or_digit(c) || c == '.' || c == '-' || c == '_'; });
}

bool is_azure_host(std::string_view host) {
  const std::string_view account = host.substr(0, host.find('.'));
  return !account.empty() && std::ranges::all_of(account, is_letter_or_digit) &&
         std::ranges::contains(kAzureDomains, host.substr(account.size()));
}

std::string take_url_part(std::string_view& rest) {
  const std::string_view part = rest.substr(0, rest.find('/'));
  rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  return std::string(part);
}

}  // namespace

std::optional<BucketUrl> BucketUrl::parse(std::string_view url) {
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == std::string_view::npos) return std::nullopt;
  const std::string scheme = ascii_lower(url.substr(0, scheme_end));
  const auto* known = std::ranges::find(kBucketSchemes, scheme, &decltype(kBucketSchemes)::value_type::first);
  if (known == kBucketSchemes.end()) return std::nullopt;

  BucketUrl parsed{.address = {.cloud = known->second, .scheme = scheme}};
  std::string_view rest = url.substr(scheme_end + 3);
  if (known->second == Cloud::Azure) {
    parsed.address.host = ascii_lower(take_url_part(rest));
    if (!is_azure_host(parsed.address.host) || rest.empty())
      throw bad_url(scheme, "write it as azure://ACCOUNT.blob.core.windows.net/CONTAINER/path/.");
  }
  parsed.address.bucket = take_url_part(rest);
  if (!is_bucket_name(parsed.address.bucket))
    throw bad_url(scheme, "a bucket's name has only letters, digits, '.', '-' and '_'.");
  if (rest.contains('?')) throw bad_url(scheme, "it may not hold '?'. A token belongs in CREDENTIALS.");
  if (rest.contains('\0') || has_dot_part(rest)) throw bad_url(scheme, "its path may not have a '.' or '..' part.");
  parsed.folder = rest;
  if (!rest.empty() && !rest.ends_with('/')) parsed.folder += '/';
  return parsed;
}

std::string BucketUrl::root() const {
  return fmt::format("{}://{}{}{}/", address.scheme, address.host, address.host.empty() ? "" : "/", address.bucket);
}

bool has_dot_part(std::string_view key) {
  while (!key.empty()) {
    const std::string_view part = key.substr(0, key.find_first_of("/\\"));  // Azure takes either for a slash
    if (part == "." || part == "..") return true;
    key.remove_prefix(std::min(part.size() + 1, key.size()));
  }
  return false;
}

}  // namespace tarn
