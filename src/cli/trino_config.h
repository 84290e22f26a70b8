// `tarn trino-config`: the catalog file through which a Trino cluster reaches a server.
#pragma once

#include <string>

namespace tarn::cli {

struct TrinoConfigCommand {
  std::string url = "http://127.0.0.1:8080";
  std::string database = "TARN";
  std::string s3_endpoint;
  std::string s3_region = "us-east-1";
};

// It names its secrets by variables of Trino's environment, and holds none.
std::string trino_catalog_file(const TrinoConfigCommand& command);

}  // namespace tarn::cli
