// An Avro object container file, read from first block to last. Bad bytes throw SqlError.
#pragma once

#include <map>
#include <optional>

#include "formats/avro/codec.h"
#include "formats/avro/schema.h"
#include "formats/byte_stream.h"

namespace tarn::avro {

inline constexpr std::string_view kMagic = "Obj\x01";
inline constexpr std::size_t kSyncBytes = 16;  // of the marker after the header and after each block

struct Block {
  std::uint64_t count = 0;  // of values, as the file claims
  std::string_view bytes;   // decompressed; valid until the next block is read
};

class Container {
 public:
  // Reads the header.
  explicit Container(ByteStreamPtr stream);

  const std::map<std::string, std::string>& metadata() const { return metadata_; }
  const Schema& schema() const { return *schema_; }
  // Empty at the end of the file.
  std::optional<Block> next_block();

 private:
  void read_metadata();
  bool has_bytes(std::size_t count);
  // Valid until the next read.
  std::string_view take(std::size_t count);
  std::int64_t read_long();
  std::size_t read_size(std::size_t most, std::string_view of_what);

  ByteStreamPtr stream_;
  ReadBuffer input_;
  std::map<std::string, std::string> metadata_;
  std::optional<Schema> schema_;
  Codec codec_ = Codec::Null;
  std::string sync_marker_;
  std::string decompressed_;
};

}  // namespace tarn::avro
