#include "base/percent_encoding.h"

#include "base/binary_text.h"
#include "base/text.h"

namespace tarn {

std::string percent_encoded(std::string_view text, std::string_view also_kept) {
  std::string encoded;
  for (const char c : text) {
    const bool is_plain = is_digit(c) || is_ascii_letter(c) || c == '_' || c == '-';
    encoded += is_plain || also_kept.contains(c) ? std::string(1, c) : "%" + to_hex({&c, 1});
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const std::optional<std::string> byte =
        text[0] == '%' && text.size() > 2 ? from_hex(text.substr(1, 2)) : std::nullopt;
    decoded += byte ? *byte : text.substr(0, 1);
    text.remove_prefix(byte ? 3 : 1);
  }
  return decoded;
}

}  // namespace tarn
