#include "cli/trino_config.h"

#include <fmt/format.h>

namespace tarn::cli {
namespace {

// As Java's properties files have it.
std::string property_line(std::string_view name, std::string_view value) {
  std::string line = fmt::format("{}=", name);
  for (const char c : value)
    line += c == '\\' || static_cast<unsigned char>(c) < ' ' ? fmt::format("\\u{:04x}", int{c}) : std::string(1, c);
  return line + "\n";
}

}  // namespace

std::string trino_catalog_file(const TrinoConfigCommand& command) {
  std::string file =
      "# Save this as etc/catalog/tarn.properties on every node of the cluster.\n"
      "# Set TARN_TOKEN there to the access token of a Tarn user who has USAGE on the database.\n"
      "connector.name=iceberg\n"
      "iceberg.catalog.type=rest\n";
  file += property_line("iceberg.rest-catalog.uri", command.url + "/trino/catalog");
  file += property_line("iceberg.rest-catalog.warehouse", command.database);
  file +=
      "iceberg.rest-catalog.security=OAUTH2\n"
      "iceberg.rest-catalog.oauth2.token=${ENV:TARN_TOKEN}\n"
      "# Trino reaches the buckets with keys of its own, such as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.\n"
      "fs.native-s3.enabled=true\n";
  file += property_line("s3.region", command.s3_region);
  if (!command.s3_endpoint.empty())
    file += property_line("s3.endpoint", command.s3_endpoint) + "s3.path-style-access=true\n";
  return file;
}

}  // namespace tarn::cli
