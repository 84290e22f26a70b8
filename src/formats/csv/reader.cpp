#include "formats/csv/reader.h"

#include <algorithm>

#include "formats/csv/field_writer.h"
#include "formats/csv/scalar_parser.h"
#include "formats/csv/simd_parser.h"
#include "formats/csv/split_file.h"
#include "formats/text_file.h"

namespace tarn::csv {
namespace {

constexpr std::size_t kMaxRecordBytes = 2 * errors::kMaxValueBytes;

class Reader final : public RecordReader {
 public:
  Reader(const ScanContext& context, Tuning tuning) : context_(context), tuning_(tuning), writer_(context) {}

  std::shared_ptr<FileParts> split(const ObjectInfo& file) override {
    Activity uncounted;
    const std::shared_ptr<const ObjectReader> plain = open(file, uncounted);
    const bool is_sound = plain && load_preamble() && !preamble_.fault && !preamble_.dialect.record_delimiter.empty();
    stream_.reset();
    return is_sound ? std::make_shared<SplitFile>(plain, file.size, preamble_, tuning_.block_bytes) : nullptr;
  }

  void start_file(const ObjectInfo& file) override {
    open(file, context_.activity);
    if (!load_preamble()) return;
    if (preamble_.fault) {
      placed_ = {.text = buffer_.text(), .file = file.key, .line_end = preamble_.dialect.line_end()};
      preamble_.fault->ends_file = true;
      return report(*preamble_.fault);
    }
    buffer_.consume(preamble_.bytes);
    position_ = {.lines = preamble_.lines};
    writer_.start_file(preamble_.names);
  }

  void start_part(const ObjectInfo& file, FileParts& parts, std::size_t part) override {
    auto& split = static_cast<SplitFile&>(parts);
    forget_file(file);
    std::optional<FilePosition> start;
    Block* block = nullptr;
    try {
      const std::optional<std::uint64_t> guess = parse_from_guess(split, part, block);
      start = split.wait_for(part);
      position_ = *start;
      if (guess != start->offset) block = parse_from(split, start->offset, split.begin_of(part + 1));
    } catch (...) {
      if (!start) split.wait_for(part);
      split.hand_on({.offset = split.size});
      throw;
    }
    if (block != nullptr) place(*block, split.preamble.dialect);
    split.hand_on(block != nullptr && stops_file(*block) ? FilePosition{.offset = split.size} : position_);
    context_.activity.finish_bytes(split.begin_of(part + 1) - split.begin_of(part));
    writer_.start_file(split.preamble.names);
    if (block != nullptr) report_faults();
  }

  std::size_t read(std::span<ColumnWriter> fields) override {
    first_record_ += batch_rows_;
    batch_rows_ = 0;
    while (placed_.block == nullptr || first_record_ == placed_.block->record_count()) {
      if (!parse_next_block()) return 0;
    }
    // Equal batches, rather than full ones and a small rest.
    const std::size_t left = placed_.block->record_count() - first_record_;
    const std::size_t batches = (left + kBatchRows - 1) / kBatchRows;
    batch_rows_ = (left + batches - 1) / batches;
    writer_.write(placed_, first_record_, batch_rows_, fields);
    return batch_rows_;
  }

  std::uint64_t records_before() const override { return placed_.records_before + first_record_; }

 private:
  void forget_file(const ObjectInfo& file) {
    file_ = &file;
    stream_.reset();
    stream_ended_ = false;
    damage_.reset();
    buffer_.clear();
    placed_ = {};
    position_ = {};
    first_record_ = batch_rows_ = 0;
  }

  std::shared_ptr<const ObjectReader> open(const ObjectInfo& file, Activity& progress) {
    forget_file(file);
    TextFile text = open_text_file(file, context_, progress);
    stream_ = std::move(text.stream);
    return text.plain;
  }

  // Damage is kept for later: the records before it are good.
  void fill(std::size_t size) {
    try {
      if (!stream_ended_ && !damage_) stream_ended_ = !buffer_.fill(*stream_, size);
    } catch (const SqlError& error) {
      if (error.kind() != kCorruptFile) throw;
      damage_ = error;
    }
  }

  // The size to try when `size` bytes do not hold a whole record.
  std::size_t larger_than(std::size_t size) const {
    if (size >= kMaxRecordBytes) {
      throw ScanFault{{errors::kLimitExceeded, "A record is too large: the limit is 256 MiB. Check RECORD_DELIMITER."},
                      {},
                      file_->key,
                      position_.lines + 1}
          .located();
    }
    // One step lands just past the limit of a field, so that refusing one takes little more memory than that.
    constexpr std::size_t kFieldLimit = errors::kMaxValueBytes + (1 << 20);
    return std::min(4 * size, size < kFieldLimit ? kFieldLimit : kMaxRecordBytes);
  }

  bool report_damage() {
    stream_.reset();
    context_.report({*damage_, ScanFault::Skipped::RestOfFile, file_->key});
    return false;
  }

  bool load_preamble() {
    for (std::size_t size = std::max(tuning_.block_bytes, kSampleBytes);; size = larger_than(size)) {
      fill(size);
      if (std::optional<Preamble> preamble = read_preamble({buffer_.bytes(), 0, stream_ended_}, context_.source)) {
        preamble_ = std::move(*preamble);
        return true;
      }
      if (damage_) return report_damage();
    }
  }

  Block& parse(const Piece& piece, const Dialect& dialect) {
    if (tuning_.use_simd && simd_.parse(piece, dialect)) return simd_;
    scalar_.parse(piece, dialect);
    return scalar_;
  }

  bool parse_next_block() {
    if (!stream_) return false;
    if (placed_.block != nullptr) buffer_.consume(placed_.block->consumed);
    placed_.block = nullptr;
    for (std::size_t size = tuning_.block_bytes;; size = larger_than(size)) {
      fill(size);
      if (buffer_.size() == 0 && stream_ended_) return false;
      const bool takes_all = buffer_.size() <= size;  // a long preamble may have left more than a block
      const std::span<char> bytes = buffer_.bytes().first(takes_all ? buffer_.size() : size);
      // The room for one long record may hold millions of short ones after it, so those wait for the next block.
      Block& block = parse({bytes, tuning_.block_bytes, takes_all && stream_ended_}, preamble_.dialect);
      if (block.consumed > 0 || block.ends_in_fault()) {
        place(block, preamble_.dialect);
        report_faults();
        return true;
      }
      if (damage_ && takes_all) return report_damage();
    }
  }

  // Returns the offset it parsed from, if that gave all the records of the part.
  std::optional<std::uint64_t> parse_from_guess(const SplitFile& split, std::size_t part, Block*& block) {
    const std::string& delimiter = split.preamble.dialect.record_delimiter;
    const std::uint64_t end = split.begin_of(part + 1);
    std::uint64_t offset = split.begin_of(part);
    if (part > 0) offset -= std::min<std::uint64_t>(offset, delimiter.size());
    const std::size_t overhang = tuning_.block_bytes / 64;  // for the rest of the last record
    buffer_.load(*split.reader, offset, end - offset + overhang);
    if (part > 0) {
      const std::size_t found = buffer_.text().find(delimiter);
      if (found == std::string_view::npos || offset + found + delimiter.size() >= end) return std::nullopt;
      buffer_.consume(found + delimiter.size());
      offset += found + delimiter.size();
    }
    block = parse_loaded(split, offset, end);
    return block != nullptr ? std::optional(offset) : std::nullopt;
  }

  // Null if no record starts from `offset` to `end`.
  Block* parse_from(const SplitFile& split, std::uint64_t offset, std::uint64_t end) {
    if (offset >= end) return nullptr;
    for (std::size_t size = end - offset + tuning_.block_bytes / 8;; size = larger_than(size)) {
      buffer_.load(*split.reader, offset, size);
      if (Block* block = parse_loaded(split, offset, end)) return block;
    }
  }

  // Null if the last record goes on beyond the buffer.
  Block* parse_loaded(const SplitFile& split, std::uint64_t offset, std::uint64_t end) {
    Block& block =
        parse({buffer_.bytes(), end - offset, offset + buffer_.size() == split.size}, split.preamble.dialect);
    return block.consumed >= end - offset || block.ends_in_fault() ? &block : nullptr;
  }

  // Where any fault fails the query, later parts stay empty, so that the file's first fault is the one reported.
  bool stops_file(const Block& block) const {
    return context_.source.skips_faults() ? block.ends_in_fault() : !block.faults.empty();
  }

  void place(Block& block, const Dialect& dialect) {
    placed_ = {&block, buffer_.text(), file_->key, dialect.line_end(), position_.lines, position_.records};
    first_record_ = 0;
    position_.offset += block.consumed;
    position_.lines += block.lines;
    position_.records += block.record_count();
  }

  void report_faults() {
    for (const Fault& fault : placed_.block->faults) report(fault);
  }

  void report(const Fault& fault) {
    if (fault.ends_file) stream_.reset();
    context_.report({fault.error, fault.ends_file ? ScanFault::Skipped::RestOfFile : ScanFault::Skipped::Record,
                     file_->key, placed_.line_at(fault.offset), fault.column});
  }

  const ScanContext& context_;
  Tuning tuning_;
  SimdParser simd_;
  ScalarParser scalar_;
  FieldWriter writer_;
  ReadBuffer buffer_;

  const ObjectInfo* file_ = nullptr;
  ByteStreamPtr stream_;  // null while reading a part, and after a fault
  bool stream_ended_ = false;
  std::optional<SqlError> damage_;
  Preamble preamble_;
  FilePosition position_;  // after the current block
  PlacedBlock placed_;
  std::size_t first_record_ = 0;
  std::size_t batch_rows_ = 0;
};

}  // namespace

std::unique_ptr<RecordReader> make_reader(const ScanContext& context, Tuning tuning) {
  return std::make_unique<Reader>(context, tuning);
}

}  // namespace tarn::csv
