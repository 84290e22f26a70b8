#include "catalog/stage_secrets.h"

#include "base/error.h"
#include "base/sealed_text.h"

namespace tarn {
namespace {

constexpr std::string_view kSecretsPurpose = "stage credentials";

}  // namespace

std::string seal_secrets(const StageSecrets& secrets, std::string_view key) {
  return seal(secrets.aws_secret_key + '\n' + secrets.token, kSecretsPurpose, key);
}

StageSecrets unseal_secrets(std::string_view sealed, std::string_view key) {
  const std::optional<std::string> text = unseal(sealed, kSecretsPurpose, key);
  if (!text) {
    throw SqlError(errors::kStorageAccess,
                   "The stage's credentials cannot be read, because the data directory's file secret-key was lost or "
                   "replaced. Run ALTER STAGE ... SET CREDENTIALS again.");
  }
  const std::size_t line_end = text->find('\n');
  return {text->substr(0, line_end), text->substr(line_end + 1)};
}

}  // namespace tarn
