// Bytes to and from hex and Base64.
#pragma once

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

}  // namespace tarn
