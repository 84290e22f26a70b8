// Opens a CSV or JSON file as UTF-8 text, undoing its compression and encoding.
#pragma once

#include "base/text.h"
#include "formats/byte_stream.h"
#include "formats/scan.h"

namespace tarn {

inline constexpr std::string_view kUtf8ByteOrderMark = "\xEF\xBB\xBF";

struct TextFile {
  ByteStreamPtr stream;
  // Set if the stream is the file's own bytes, so that it can be read from any offset.
  std::shared_ptr<const ObjectReader> plain;
};

TextFile open_text_file(const ObjectInfo& file, const ScanContext& context, Activity& progress);

inline constexpr ErrorKind kInvalidUtf8{100144, "22000"};
// The error for text that is not UTF-8; `bytes` starts at the first bad one.
SqlError invalid_utf8_error(std::string_view bytes, FileType type);

// Text that is not UTF-8 throws that error, unless it is to be replaced. Then `repaired` backs the result.
inline std::string_view valid_utf8(std::string_view bytes, FileType type, bool replace, std::string& repaired) {
  const std::optional<std::size_t> bad = find_invalid_utf8(bytes);
  if (!bad) return bytes;
  if (!replace) throw invalid_utf8_error(bytes.substr(*bad), type);
  return repaired = replace_invalid_utf8(bytes);
}

}  // namespace tarn
