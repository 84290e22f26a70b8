#include "formats/text_file.h"

#include <fmt/format.h>

#include "formats/compression.h"
#include "formats/encoding.h"

namespace tarn {

TextFile open_text_file(const ObjectInfo& file, const ScanContext& context, Activity& progress) {
  const FileFormat& format = context.source.format;
  const std::shared_ptr<const ObjectReader> reader = context.open(file);
  ByteStreamPtr stream = stream_object(reader, progress);
  std::string head = peek(stream, kMagicBytes);

  Compression compression = format.compression;
  if (compression == Compression::Auto) {
    compression = file.key.ends_with(".deflate")       ? Compression::Deflate
                  : file.key.ends_with(".raw_deflate") ? Compression::RawDeflate
                                                       : detect_compression(head);
  }
  if (compression != Compression::None) {
    stream = decompress(std::move(stream), compression);
    head = peek(stream, 4);
  }

  std::string encoding = format.encoding;
  if (!context.source.settings.strict) {
    encoding = head.starts_with(kUtf8ByteOrderMark) ? "UTF8" : encoding_of_byte_order_mark(head).value_or(encoding);
  }
  const bool is_plain = compression == Compression::None && encoding == "UTF8";
  return {transcode_to_utf8(std::move(stream), encoding), is_plain ? reader : nullptr};
}

SqlError invalid_utf8_error(std::string_view bytes, FileType type) {
  return {kInvalidUtf8, fmt::format("Invalid UTF8 detected: byte 0x{:02X}. Set {}REPLACE_INVALID_CHARACTERS = TRUE.",
                                    static_cast<unsigned char>(bytes.front()),
                                    type == FileType::Csv ? "ENCODING to the file's own (such as 'WINDOWS1252'), or "
                                    : type == FileType::Parquet ? "BINARY_AS_TEXT = FALSE, or "
                                                                : "")};
}

}  // namespace tarn
