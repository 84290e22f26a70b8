// Compression of a file as it is written.
#pragma once

#include "formats/compression.h"
#include "formats/file_writer.h"

namespace tarn {

class Compressor {
 public:
  Compressor() = default;
  Compressor(const Compressor&) = delete;
  Compressor& operator=(const Compressor&) = delete;
  virtual ~Compressor() = default;
  // Nothing may follow the piece that `is_last`.
  virtual void write(std::string_view bytes, bool is_last, const ByteSink& out) = 0;
};

// Auto is gzip.
std::unique_ptr<Compressor> make_compressor(Compression compression);
std::string_view compression_suffix(Compression compression);

}  // namespace tarn
