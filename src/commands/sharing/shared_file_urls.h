// The URLs of shared files. Each holds a sealed token, which tells its holder nothing of where the file is. It works
// until it expires, and only while its recipient could ask for it again.
#pragma once

#include "commands/served_files.h"

namespace tarn {

inline constexpr std::string_view kSharedUrlLifetimeParameter = "SHARED_FILE_URL_LIFETIME_IN_SECONDS";
inline constexpr int kDefaultSharedUrlSeconds = 3600;

struct SharedFilePermit {
  std::string token_digest;  // of the recipient
  ObjectId share = 0;
  ObjectId table = 0;
  std::int64_t expires_nanos = 0;
  bool is_copy = false;
  ObjectInfo file;
  std::set<ObjectId> relations;  // that a copy was made from
};

std::string shared_file_token(const SharedFilePermit& permit, const Catalog& catalog);
// Empty if the file is gone. Throws SqlError, with the state 42501 or 08004 if the token no longer holds.
std::optional<ServedFile> open_shared_file(Lake& lake, std::string_view token);

}  // namespace tarn
