#include "commands/remote_options.h"

#include <algorithm>

#include "catalog/api_access.h"

namespace tarn {

std::string read_server_url(const Option& option) {
  std::string url = option.as_string();
  while (url.ends_with('/')) url.pop_back();
  if (is_plain_http_url(url) && !url.contains('?')) return url;
  throw SqlError(errors::kInvalidOption,
                 option.name + " must be an http:// or https:// URL, with no user and no query.", option.span);
}

std::string read_header_value(const Option& option) {
  const std::string& value = option.as_string();
  if (!value.empty() && std::ranges::all_of(value, [](char c) { return c > ' ' && c <= '~'; })) return value;
  throw SqlError(errors::kInvalidOption, option.name + " must be made of printable ASCII characters, with no spaces.",
                 option.span);
}

}  // namespace tarn
