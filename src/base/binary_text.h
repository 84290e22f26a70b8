// Bytes to and from hex and Base64, and their digests.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/settings.h"

namespace tarn {

// In lower case.
std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view text);
std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

// Hex is in upper case here. Empty if the bytes are not text, under BinaryFormat::Utf8.
std::optional<std::string> format_binary(std::string_view bytes, BinaryFormat format);
std::optional<std::string> parse_binary(std::string_view text, BinaryFormat format);
// HEX, BASE64, UTF8 or UTF-8, in any case.
std::optional<BinaryFormat> parse_binary_format(std::string_view name);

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
