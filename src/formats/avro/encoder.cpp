#include "formats/avro/encoder.h"

#include "base/digest.h"
#include "formats/avro/container.h"
#include "formats/compressor.h"

namespace tarn::avro {

void Encoder::add_long(std::int64_t value) {
  auto zigzag = (static_cast<std::uint64_t>(value) << 1) ^ static_cast<std::uint64_t>(value >> 63);
  for (; zigzag >= 0x80; zigzag >>= 7) bytes += static_cast<char>(zigzag | 0x80);
  bytes += static_cast<char>(zigzag);
}

void Encoder::add_sized(std::string_view value) {
  add_long(std::ssize(value));
  bytes += value;
}

bool Encoder::add_presence(bool is_present) {
  add_long(is_present ? 1 : 0);
  return is_present;
}

void Encoder::add_optional(std::optional<std::int64_t> value) {
  if (add_presence(value.has_value())) add_long(*value);
}

ContainerWriter::ContainerWriter(const std::string& schema, std::map<std::string, std::string> metadata)
    : sync_marker_(digest_of(random_uuid(), DigestKind::Md5)) {
  metadata["avro.schema"] = schema;
  metadata["avro.codec"] = "deflate";
  file_.bytes = kMagic;
  file_.add_long(std::ssize(metadata));
  for (const auto& [key, value] : metadata) {
    file_.add_sized(key);
    file_.add_sized(value);
  }
  file_.add_long(0);
  file_.bytes += sync_marker_;
}

Encoder& ContainerWriter::next_record() {
  constexpr std::size_t kBlockBytes = 256 << 10;
  if (block_.bytes.size() >= kBlockBytes) write_block();
  ++records_in_block_;
  return block_;
}

void ContainerWriter::write_block() {
  if (records_in_block_ == 0) return;
  std::string packed;
  make_compressor(Compression::RawDeflate)->write(block_.bytes, true, [&](std::string_view part) { packed += part; });
  file_.add_long(records_in_block_);
  file_.add_sized(packed);
  file_.bytes += sync_marker_;
  block_.bytes.clear();
  records_in_block_ = 0;
}

std::string ContainerWriter::finish() {
  write_block();
  return std::move(file_.bytes);
}

}  // namespace tarn::avro
