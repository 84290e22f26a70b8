#include "formats/compression.h"

#define ZLIB_CONST
#include <brotli/decode.h>
#include <bzlib.h>
#include <fmt/format.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <utility>

#include "formats/compressor.h"

namespace tarn {
namespace {

constexpr std::size_t kInputBytes = 1 << 16;
constexpr std::size_t kMostPerStep = 1 << 30;  // zlib and bzip2 count in 32 bits

enum class Step : std::uint8_t { More, MemberEnded, Damaged };

// Each codec takes from the front of `in`, and fills the front of `out`.
class Codec {
 public:
  Codec() = default;
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  virtual ~Codec() = default;
  virtual Step step(std::string_view& in, std::span<char>& out) = 0;
};

template <class Stream>
void point_at(Stream& stream, std::string_view in, std::span<char> out) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(in.data()));
  stream.avail_in = static_cast<unsigned>(in.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = static_cast<unsigned>(out.size());
}

template <class Stream>
void advance(const Stream& stream, std::string_view& in, std::span<char>& out) {
  in.remove_prefix(in.size() - stream.avail_in);
  out = out.last(stream.avail_out);
}

class Inflate : public Codec {
 public:
  explicit Inflate(int window_bits) {
    if (inflateInit2(&stream_, window_bits) != Z_OK) throw std::bad_alloc();
  }
  ~Inflate() override { inflateEnd(&stream_); }

  Step step(std::string_view& in, std::span<char>& out) override {
    point_at(stream_, in, out);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    advance(stream_, in, out);
    if (status == Z_STREAM_END) return Step::MemberEnded;
    return status == Z_OK || status == Z_BUF_ERROR ? Step::More : Step::Damaged;
  }

 protected:
  z_stream stream_{};
};

// zlib's CRC-32 would take a sixth of the time, and liblzma's takes next to none.
class Gunzip final : public Inflate {
 public:
  Gunzip() : Inflate(MAX_WBITS + 16) { inflateValidate(&stream_, 0); }

  Step step(std::string_view& in, std::span<char>& out) override {
    const std::string_view offered = in;
    const auto* written = reinterpret_cast<const std::uint8_t*>(out.data());
    const std::size_t room = out.size();
    const Step result = Inflate::step(in, out);
    crc_ = lzma_crc32(written, room - out.size(), crc_);
    const std::string_view taken = offered.substr(0, offered.size() - in.size());
    for (const char byte : taken.substr(taken.size() - std::min(taken.size(), sizeof last_taken_)))
      last_taken_ = last_taken_ >> 8 | std::uint64_t{static_cast<std::uint8_t>(byte)} << 56;
    return result == Step::MemberEnded && last_taken_ != (stream_.total_out << 32 | crc_) ? Step::Damaged : result;
  }

 private:
  std::uint32_t crc_ = 0;
  std::uint64_t last_taken_ = 0;  // a member ends with its CRC and its size
};

class Bunzip final : public Codec {
 public:
  Bunzip() {
    if (BZ2_bzDecompressInit(&stream_, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  ~Bunzip() override { BZ2_bzDecompressEnd(&stream_); }

  Step step(std::string_view& in, std::span<char>& out) override {
    point_at(stream_, in, out);
    const int status = BZ2_bzDecompress(&stream_);
    advance(stream_, in, out);
    if (status == BZ_STREAM_END) return Step::MemberEnded;
    return status == BZ_OK ? Step::More : Step::Damaged;
  }

 private:
  bz_stream stream_{};
};

class Unzstd final : public Codec {
 public:
  ~Unzstd() override { ZSTD_freeDCtx(context_); }

  Step step(std::string_view& in, std::span<char>& out) override {
    ZSTD_inBuffer source{in.data(), in.size(), 0};
    ZSTD_outBuffer target{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(context_, &target, &source);
    in.remove_prefix(source.pos);
    out = out.subspan(target.pos);
    if (ZSTD_isError(status) != 0) return Step::Damaged;
    return status == 0 ? Step::MemberEnded : Step::More;
  }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
};

class Unbrotli final : public Codec {
 public:
  ~Unbrotli() override { BrotliDecoderDestroyInstance(state_); }

  Step step(std::string_view& in, std::span<char>& out) override {
    std::size_t in_left = in.size();
    std::size_t out_left = out.size();
    const auto* next_in = reinterpret_cast<const std::uint8_t*>(in.data());
    auto* next_out = reinterpret_cast<std::uint8_t*>(out.data());
    const auto status = BrotliDecoderDecompressStream(state_, &in_left, &next_in, &out_left, &next_out, nullptr);
    in.remove_prefix(in.size() - in_left);
    out = out.last(out_left);
    if (status == BROTLI_DECODER_RESULT_ERROR) return Step::Damaged;
    return status == BROTLI_DECODER_RESULT_SUCCESS ? Step::MemberEnded : Step::More;
  }

 private:
  BrotliDecoderState* state_ = BrotliDecoderCreateInstance(nullptr, nullptr, nullptr);
};

std::unique_ptr<Codec> make_codec(Compression compression) {
  switch (compression) {
    case Compression::Gzip: return std::make_unique<Gunzip>();
    case Compression::Deflate: return std::make_unique<Inflate>(MAX_WBITS);
    case Compression::RawDeflate: return std::make_unique<Inflate>(-MAX_WBITS);
    case Compression::Bz2: return std::make_unique<Bunzip>();
    case Compression::Zstd: return std::make_unique<Unzstd>();
    case Compression::Brotli: return std::make_unique<Unbrotli>();
    default: throw errors::internal("no codec for this compression");
  }
}

// A stream that transforms another, a buffer at a time.
class FilterStream : public ByteStream {
 protected:
  explicit FilterStream(ByteStreamPtr source) : source_(std::move(source)) {}

  bool has_input() {
    if (input_.empty()) input_ = {buffer_.get(), source_->read({buffer_.get(), kInputBytes})};
    return !input_.empty();
  }

  std::string_view input_;

 private:
  ByteStreamPtr source_;
  std::unique_ptr<char[]> buffer_ = std::make_unique_for_overwrite<char[]>(kInputBytes);
};

// A file may hold several members, one after the other.
class Decompressor final : public FilterStream {
 public:
  Decompressor(ByteStreamPtr source, Compression compression)
      : FilterStream(std::move(source)), compression_(compression) {}

  std::size_t read_some(std::span<char> out) override {
    out = out.first(std::min(out.size(), kMostPerStep));
    std::span<char> free = out;
    while (free.size() == out.size()) {
      // Only now, after the bytes that came before the damage have been returned.
      if (damaged_) throw corrupt("is damaged, or COMPRESSION names the wrong kind");
      const bool at_end = !has_input();
      if (!codec_ && at_end) return 0;
      if (!codec_) codec_ = make_codec(compression_);
      const Step step = codec_->step(input_, free);
      damaged_ = step == Step::Damaged;
      if (step == Step::MemberEnded) codec_.reset();
      if (step == Step::More && at_end && free.size() == out.size()) throw corrupt("ends too early");
    }
    return out.size() - free.size();
  }

 private:
  SqlError corrupt(std::string_view problem) const {
    return {kCorruptFile, fmt::format("Invalid data encountered during decompression: the {} data {}",
                                      compression_names()[static_cast<std::size_t>(compression_)], problem)};
  }

  Compression compression_;
  std::unique_ptr<Codec> codec_;  // null between members
  bool damaged_ = false;
};

class Gzipper final : public FilterStream {
 public:
  explicit Gzipper(ByteStreamPtr source) : FilterStream(std::move(source)) {}

  std::size_t read_some(std::span<char> out) override {
    while (sent_ == packed_.size() && !ended_) {
      packed_.clear();
      sent_ = 0;
      ended_ = !has_input();
      compressor_->write(std::exchange(input_, {}), ended_, [&](std::string_view bytes) { packed_ += bytes; });
    }
    const std::size_t count = packed_.copy(out.data(), out.size(), sent_);
    sent_ += count;
    return count;
  }

 private:
  std::unique_ptr<Compressor> compressor_ = make_compressor(Compression::Gzip);
  std::string packed_;
  std::size_t sent_ = 0;
  bool ended_ = false;
};

}  // namespace

const std::vector<std::string>& compression_names() {
  static const std::vector<std::string> names = {"AUTO",   "NONE", "GZIP",    "BZ2",
                                                 "BROTLI", "ZSTD", "DEFLATE", "RAW_DEFLATE"};
  return names;
}

Compression compression_named(std::string_view name) {
  const auto found = std::ranges::find(compression_names(), name);
  if (found == compression_names().end()) throw errors::internal("unknown compression");
  return static_cast<Compression>(found - compression_names().begin());
}

Compression detect_compression(std::string_view head) {
  if (head.starts_with("\x1F\x8B")) return Compression::Gzip;
  if (head.starts_with("\x28\xB5\x2F\xFD")) return Compression::Zstd;
  // A skippable frame, which pzstd writes first.
  if (head.size() >= 4 && (head[0] & 0xF0) == 0x50 && head.substr(1, 3) == "*M\x18") return Compression::Zstd;
  // Text may start with "BZh" or "x^", so bzip2 needs its block signature too, and that zlib header is left out.
  if (head.starts_with("BZh") && (head.ends_with("1AY&SY") || head.ends_with("\x17rE8P\x90"))) return Compression::Bz2;
  if (head.starts_with("x\x9C") || head.starts_with("x\xDA")) return Compression::Deflate;
  return Compression::None;
}

ByteStreamPtr decompress(ByteStreamPtr source, Compression compression) {
  if (compression == Compression::None) return source;
  return std::make_unique<Decompressor>(std::move(source), compression);
}

ByteStreamPtr gzip(ByteStreamPtr source) { return std::make_unique<Gzipper>(std::move(source)); }

}  // namespace tarn
