#include "formats/parquet/column_chunk.h"

#include <snappy-c.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/error.h"

namespace tarn::parquet {
namespace {

constexpr std::size_t kPageValues = 30'000;
constexpr std::size_t kPageBytes = 1 << 20;
constexpr std::size_t kLongestBound = 256;
constexpr int kSnappyCodec = 1;

// In whole groups of eight.
template <class Number>
void append_packed_bits(std::span<const Number> numbers, unsigned width, std::string& out) {
  const std::size_t start = out.size();
  const std::size_t size = (numbers.size() + 7) / 8 * width;
  out.resize(start + size + sizeof(std::uint64_t));
  char* next = out.data() + start;
  std::uint64_t pending = 0;
  unsigned pending_bits = 0;
  for (const Number number : numbers) {
    pending |= std::uint64_t{number} << pending_bits;
    pending_bits += width;
    if (pending_bits < 32) continue;
    std::memcpy(next, &pending, 4);
    next += 4;
    pending >>= 32;
    pending_bits -= 32;
  }
  std::memcpy(next, &pending, sizeof pending);
  out.resize(start + size);
}

// The hybrid of runs and bit-packing, as one of either: Snappy finds the shorter runs.
template <class Number>
void append_hybrid(std::span<const Number> numbers, unsigned width, std::string& out) {
  if (std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end()) {
    append_varint(out, numbers.size() << 1);
    const std::uint32_t repeated = numbers.front();
    out.append(reinterpret_cast<const char*>(&repeated), (width + 7) / 8);
  } else {
    append_varint(out, (numbers.size() + 7) / 8 << 1 | 1);
    append_packed_bits(numbers, width, out);
  }
}

void append_levels(std::span<const std::uint8_t> levels, std::uint8_t deepest, std::string& out) {
  if (deepest == 0) return;
  std::string runs;
  append_hybrid(levels, std::bit_width(deepest), runs);
  const auto size = static_cast<std::uint32_t>(runs.size());
  out.append(reinterpret_cast<const char*>(&size), sizeof size);
  out += runs;
}

}  // namespace

void ColumnChunk::add_null(Levels levels) {
  if (deepest_.repetition > 0) repetitions_.push_back(levels.repetition);
  definitions_.push_back(levels.definition);
}

void ColumnChunk::add(std::uint8_t repetition, std::string_view value) {
  add_null({repetition, deepest_.definition});
  const auto size = static_cast<std::uint32_t>(value.size());
  if (column_->storage == Storage::Bytes) values_.append(reinterpret_cast<const char*>(&size), sizeof size);
  values_ += value;
}

void ColumnChunk::add_rows(std::span<const std::uint8_t> has_value, std::string_view plain) {
  if (deepest_.definition == 0) {
    definitions_.resize(definitions_.size() + has_value.size());
  } else {
    definitions_.insert(definitions_.end(), has_value.begin(), has_value.end());
  }
  values_ += plain;
}

void ColumnChunk::end_page_if_full() {
  if (definitions_.size() >= kPageValues || values_.size() >= kPageBytes) end_page();
}

// Once a dictionary has not paid, the rest of the chunk does without.
bool ColumnChunk::append_indexes(std::size_t value_count, std::string& body) {
  if (has_plain_pages_ || value_count == 0 || column_->storage == Storage::Boolean) return false;
  std::vector<std::uint32_t> indexes(value_count);
  const std::size_t known_bytes = dictionary_.plain().size();
  if (!dictionary_.encode(values_, plain_width(*column_), dictionary_.size() + value_count / 3, indexes)) return false;
  const auto width = static_cast<unsigned>(std::max(std::bit_width(dictionary_.size() - 1), 1));
  body += static_cast<char>(width);
  append_hybrid<std::uint32_t>(indexes, width, body);
  // NaNs must be counted, which takes all the values.
  const bool is_real = column_->storage == Storage::Float || column_->storage == Storage::Double;
  of_chunk_.widen_to(is_real ? values_ : std::string_view(dictionary_.plain()).substr(known_bytes), *column_);
  return true;
}

void ColumnChunk::end_page() {
  if (definitions_.empty()) return;
  const auto value_count = static_cast<std::size_t>(std::ranges::count(definitions_, deepest_.definition));
  of_chunk_.values += std::ssize(definitions_);
  of_chunk_.nulls += static_cast<std::int64_t>(definitions_.size() - value_count);
  thread_local std::string body;
  body.clear();
  append_levels(repetitions_, deepest_.repetition, body);
  append_levels(definitions_, deepest_.definition, body);
  const bool has_indexes = append_indexes(value_count, body);
  (has_indexes ? has_dictionary_pages_ : has_plain_pages_) = true;
  if (!has_indexes) {
    of_chunk_.widen_to(values_, *column_);
    const std::span bytes(reinterpret_cast<const std::uint8_t*>(values_.data()), values_.size());
    if (column_->storage == Storage::Boolean) append_packed_bits(bytes, 1, body);
    if (column_->storage != Storage::Boolean) body += values_;
  }
  append_page(PageType::Data, has_indexes ? Encoding::Dictionary : Encoding::Plain, definitions_.size(), body, pages_);
  if (body.size() > 4 * kPageBytes) std::string().swap(body);
  repetitions_.clear();
  definitions_.clear();
  values_.clear();
}

void ColumnChunk::append_page(PageType type, Encoding encoding, std::size_t count, std::string_view body,
                              std::string& out) {
  std::size_t packed_size = snappy_max_compressed_length(body.size());
  if (packed_size > INT32_MAX) throw errors::value_too_large("A page of a Parquet file", std::uint64_t{2} << 30);
  const auto packed = std::make_unique_for_overwrite<char[]>(packed_size);
  snappy_compress(body.data(), body.size(), packed.get(), &packed_size);
  const std::size_t start = out.size();
  Thrift header(out);
  header.struct_element([&] {
    header.int32(1, std::to_underlying(type));
    header.int32(2, std::ssize(body));
    header.int32(3, static_cast<std::int64_t>(packed_size));
    header.structure(type == PageType::Data ? 5 : 7, [&] {
      header.int32(1, static_cast<std::int64_t>(count));
      header.int32(2, std::to_underlying(encoding));
      for (int levels = 3; type == PageType::Data && levels <= 4; ++levels)
        header.int32(levels, std::to_underlying(Encoding::Runs));
    });
  });
  uncompressed_bytes_ += static_cast<std::int64_t>(out.size() - start + body.size());
  out.append(packed.get(), packed_size);
}

void ColumnChunk::describe(std::int64_t offset, std::int64_t dictionary_bytes, Thrift& footer) const {
  std::vector<Encoding> encodings = {Encoding::Runs};
  if (has_plain_pages_) encodings.push_back(Encoding::Plain);
  if (has_dictionary_pages_) encodings.push_back(Encoding::Dictionary);
  footer.int32(1, std::to_underlying(column_->storage));
  footer.list(2, Thrift::Type::Int32, encodings.size());
  for (const Encoding encoding : encodings) footer.element(std::to_underlying(encoding));
  footer.list(3, Thrift::Type::Binary, path_.size());
  for (const std::string& name : path_) footer.element(name);
  footer.int32(4, kSnappyCodec);
  footer.int64(5, of_chunk_.values);
  footer.int64(6, uncompressed_bytes_);
  footer.int64(7, of_chunk_.stored_bytes);
  footer.int64(9, offset + dictionary_bytes);
  if (has_dictionary_pages_) footer.int64(11, offset);
  footer.structure(12, [&] {
    footer.int64(3, of_chunk_.nulls);
    // Readers that rank NaN highest would skip it by these bounds.
    if (!of_chunk_.least || of_chunk_.nans > 0) return;
    if (std::max(of_chunk_.least->size(), of_chunk_.most->size()) > kLongestBound) return;
    footer.binary(5, *of_chunk_.most);
    footer.binary(6, *of_chunk_.least);
  });
}

std::int64_t ColumnChunk::write(std::int64_t offset, const ByteSink& out, Thrift& footer) {
  end_page();
  std::string dictionary_page;
  if (has_dictionary_pages_)
    append_page(PageType::Dictionary, Encoding::Dictionary, dictionary_.size(), dictionary_.plain(), dictionary_page);
  out(dictionary_page);
  out(pages_);
  const std::int64_t size = of_chunk_.stored_bytes = std::ssize(dictionary_page) + std::ssize(pages_);
  footer.struct_element([&] {
    footer.int64(2, offset);
    footer.structure(3, [&] { describe(offset, std::ssize(dictionary_page), footer); });
  });
  of_file_.add(std::exchange(of_chunk_, {}), *column_);
  pages_.clear();
  dictionary_ = {};
  has_plain_pages_ = has_dictionary_pages_ = false;
  uncompressed_bytes_ = 0;
  return size;
}

std::size_t ColumnChunk::memory_bytes() const {
  return sizeof *this + repetitions_.capacity() + definitions_.capacity() + values_.capacity() + pages_.capacity() +
         dictionary_.memory_bytes();
}

}  // namespace tarn::parquet
