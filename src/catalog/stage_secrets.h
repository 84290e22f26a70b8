// The secret part of a stage's CREDENTIALS, as the catalog keeps it.
#pragma once

#include <string>
#include <string_view>

namespace tarn {

// Neither member holds a line end.
struct StageSecrets {
  std::string aws_secret_key;
  std::string token;  // AWS_TOKEN or AZURE_SAS_TOKEN
};

std::string seal_secrets(const StageSecrets& secrets, std::string_view key);
// Throws SqlError if another key sealed them.
StageSecrets unseal_secrets(std::string_view sealed, std::string_view key);

}  // namespace tarn
