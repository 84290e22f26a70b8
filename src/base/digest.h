// Digests of bytes, and UUIDs.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace tarn {

enum class DigestKind : std::uint8_t { Md5, Sha1, Sha224, Sha256, Sha384, Sha512 };

class Digest {
 public:
  explicit Digest(DigestKind kind);
  ~Digest();
  void update(std::string_view bytes);
  // Raw bytes.
  std::string finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string digest_of(std::string_view bytes, DigestKind kind);
// Of 16 bytes, in the usual 8-4-4-4-12 form.
std::string uuid_text(std::string_view bytes);
// Version 4, in that form.
std::string random_uuid();

}  // namespace tarn
