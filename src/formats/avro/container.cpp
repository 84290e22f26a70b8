#include "formats/avro/container.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/avro/decoder.h"
#include "formats/avro/malformed.h"

namespace tarn::avro {
namespace {

constexpr std::size_t kMostLongBytes = 10;
constexpr std::size_t kMostHeaderBytes = 16 << 20;
constexpr std::size_t kMostHeaderEntries = 1 << 16;

}  // namespace

Container::Container(ByteStreamPtr stream) : stream_(std::move(stream)) {
  if (!has_bytes(kMagic.size()) || take(kMagic.size()) != kMagic) {
    throw malformed("it does not start as a container file does. Check TYPE, COMPRESSION and PATTERN");
  }
  read_metadata();
  sync_marker_ = take(kSyncBytes);
  if (const auto codec = metadata_.find("avro.codec"); codec != metadata_.end()) codec_ = codec_named(codec->second);
  const auto schema = metadata_.find("avro.schema");
  if (schema == metadata_.end()) throw malformed("its header has no schema");
  schema_.emplace(schema->second);
}

void Container::read_metadata() {
  std::size_t bytes_left = kMostHeaderBytes;
  const auto read_text = [&] {
    const std::size_t size = read_size(bytes_left, "its header");
    bytes_left -= size;
    return std::string(take(size));
  };
  std::size_t entries = 0;
  while (std::int64_t count = read_long()) {
    // A negative count is followed by the size of its entries.
    if (count < 0) read_long();
    for (; count != 0; count += count < 0 ? 1 : -1) {
      if (++entries > kMostHeaderEntries) throw malformed("its header has too many entries");
      std::string key = read_text();
      metadata_[std::move(key)] = read_text();
    }
  }
}

std::optional<Block> Container::next_block() {
  if (!has_bytes(1)) return std::nullopt;
  const std::int64_t count = read_long();
  if (count < 0) throw malformed("a block has a negative count");
  const std::size_t size = read_size(kMostBlockBytes, "a block");
  const std::string_view stored = take(size + kSyncBytes);
  if (!stored.ends_with(sync_marker_)) throw malformed("a block does not end with the file's sync marker");
  return Block{static_cast<std::uint64_t>(count), decompress_block(codec_, stored.substr(0, size), decompressed_)};
}

// The buffer grows only as bytes arrive, so a false length reserves nothing.
bool Container::has_bytes(std::size_t count) {
  constexpr std::size_t kReadAhead = 1 << 16;
  while (input_.size() < count) {
    const std::size_t wanted = std::min(count, 2 * input_.size()) + kReadAhead;
    try {
      if (!input_.fill(*stream_, wanted)) break;
    } catch (const SqlError& error) {
      // Damage that lies ahead is met again when its bytes are needed.
      if (error.kind() != kCorruptFile || input_.size() < count) throw;
    }
  }
  return input_.size() >= count;
}

std::string_view Container::take(std::size_t count) {
  if (!has_bytes(count)) throw malformed("it ends too early");
  const std::string_view taken = input_.text().substr(0, count);
  input_.consume(count);
  return taken;
}

std::int64_t Container::read_long() {
  std::string encoded;
  do {
    encoded += take(1);
  } while ((encoded.back() & 0x80) != 0 && encoded.size() < kMostLongBytes);
  return Decoder(encoded).read_long();
}

std::size_t Container::read_size(std::size_t most, std::string_view of_what) {
  const std::int64_t size = read_long();
  if (static_cast<std::uint64_t>(size) <= most) return static_cast<std::size_t>(size);
  throw malformed(fmt::format("{} claims {} bytes, where at most {} are allowed", of_what, size, most));
}

}  // namespace tarn::avro
