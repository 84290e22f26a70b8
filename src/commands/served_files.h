// Staged files as remote clients read and write them through URLs. Thread-safe.
// What is not allowed throws a SqlError with the state 42501, and a stage that the asker cannot see one with 02000.
#pragma once

#include "base/binary_text.h"
#include "base/digest.h"
#include "commands/session.h"
#include "storage/object_store.h"

namespace tarn {

bool is_expired_url(const SqlError& error);

struct ServedFile {
  std::string name;  // without its folders
  std::uint64_t size = 0;
  std::shared_ptr<const ObjectReader> reader;
};

// Each gives nothing if the URL is good but the stage has no such file.
std::optional<ServedFile> open_scoped_file(Lake& lake, const Identity& asker, std::string_view token);
std::optional<ServedFile> open_presigned_file(Lake& lake, std::string_view token, std::string_view name);
// `stage` is its full name, as SQL spells it.
std::optional<ServedFile> open_stage_file(Lake& lake, const Identity& asker, std::string_view stage,
                                          const std::string& key);

// One file of a PUT. It is not visible before `finish`.
class Upload {
 public:
  // `name` is within the folder that the token is for.
  Upload(Lake& lake, std::string_view token, std::string_view name);

  // Whether a file of this name is there and is to be kept.
  bool is_needless() const;
  void write(std::string_view bytes);
  // `sha256` is what the client says of its bytes, in Base64, or is empty.
  PutOutcome finish(std::string_view sha256);

 private:
  ObjectWriter& writer();

  std::shared_ptr<const ObjectStore> store_;
  std::string key_;
  IfExists if_exists_ = IfExists::Keep;
  std::unique_ptr<ObjectWriter> writer_;
  Digest digest_{DigestKind::Sha256};
};

}  // namespace tarn
