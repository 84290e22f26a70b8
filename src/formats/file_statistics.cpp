// The saved form is a series of records: a length, an MD5 digest, and entries. A later entry replaces an earlier one.
#include "formats/file_statistics.h"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/digest.h"
#include "base/file_descriptor.h"
#include "base/text.h"

namespace tarn {
namespace {

using ColumnKey = FileStatistics::ColumnKey;

constexpr std::size_t kMostStatisticsBytes = std::size_t{256} << 20;
constexpr std::size_t kBytesPerEntry = 160;  // beside its texts
constexpr std::size_t kMostColumnsOfFile = 256;
constexpr std::size_t kMostBoundBytes = 64;
constexpr std::size_t kRecordDigestBytes = 16;

enum class BoundForm : std::uint8_t { Unknown, Bool, Narrow, Wide, Double, Bytes };

template <class T>
void pack_fixed(std::string& out, const T& value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void pack_sized(std::string& out, std::string_view bytes) {
  pack_fixed(out, static_cast<std::uint32_t>(bytes.size()));
  out += bytes;
}

// Past the end it gives zeros and empty text.
struct Unpacker {
  std::string_view bytes(std::size_t count) {
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  T fixed() {
    T value{};
    const std::string_view taken = bytes(sizeof value);
    if (taken.size() == sizeof value) std::memcpy(&value, taken.data(), sizeof value);
    return value;
  }

  std::string_view sized() { return bytes(fixed<std::uint32_t>()); }

  Value bound() {
    switch (fixed<BoundForm>()) {
      case BoundForm::Bool: return Value::of_bool(fixed<std::uint8_t>() != 0);
      case BoundForm::Narrow: return Value::of_integer(fixed<std::int64_t>());
      case BoundForm::Wide: return Value::of_integer(fixed<Int128>());
      case BoundForm::Double: return Value::of_double(fixed<double>());
      case BoundForm::Bytes: return Value::of_bytes(sized());
      default: return {};
    }
  }

  std::string_view rest;
};

void pack_bound(std::string& out, const Value& bound) {
  const auto pack = [&](BoundForm form, const auto& value) {
    pack_fixed(out, form);
    pack_fixed(out, value);
  };
  if (bound.is_null()) return pack_fixed(out, BoundForm::Unknown);
  if (bound.has_form(Physical::Bool)) return pack(BoundForm::Bool, bound.as_bool());
  if (bound.has_form(Physical::Double)) return pack(BoundForm::Double, bound.as_double());
  if (bound.has_form(Physical::Bytes)) {
    pack_fixed(out, BoundForm::Bytes);
    return pack_sized(out, bound.as_bytes());
  }
  const auto narrow = static_cast<std::int64_t>(bound.as_integer());
  narrow == bound.as_integer() ? pack(BoundForm::Narrow, narrow) : pack(BoundForm::Wide, bound.as_integer());
}

// A column is its key, the length of the rest, two flags and two bounds.
void pack_column(std::string& out, ColumnKey key, ColumnRange range) {
  const auto is_long = [](const Value& bound) {
    return bound.has_form(Physical::Bytes) && bound.as_bytes().size() > kMostBoundBytes;
  };
  if (is_long(range.least)) range.least = Value::of_bytes(range.least.as_bytes().substr(0, kMostBoundBytes));
  if (is_long(range.most)) {
    // Above every text that starts so. Nothing is, if its last byte is the highest.
    std::string above = range.most.as_bytes().substr(0, kMostBoundBytes);
    above.back() = static_cast<char>(static_cast<unsigned char>(above.back()) + 1);
    range.most = above.back() != '\0' ? Value::of_bytes(above) : Value();
  }
  std::string rest = {static_cast<char>(range.may_have_nulls), static_cast<char>(range.may_have_values)};
  pack_bound(rest, range.least);
  pack_bound(rest, range.most);
  pack_fixed(out, key);
  pack_fixed(out, static_cast<std::uint8_t>(rest.size()));
  out += rest;
}

void pack_entry(std::string& out, std::string_view key, std::string_view etag, std::string_view columns) {
  for (const std::string_view part : {key, etag, columns}) pack_sized(out, part);
}

void write_record(const std::filesystem::path& path, int mode, std::string_view entries) {
  std::error_code ignored;
  std::filesystem::create_directory(path.parent_path(), ignored);
  std::string record;
  pack_fixed(record, std::uint64_t{entries.size()});
  record += digest_of(entries, DigestKind::Md5);
  try {
    FileDescriptor::open(path, O_WRONLY | O_CREAT | mode).write(record += entries);
  } catch (const SqlError&) {  // NOLINT(bugprone-empty-catch): the next load drops a part of a record
  }
}

}  // namespace

ColumnKey FileStatistics::key_of(std::string_view way_of_reading, const FieldRequest& field) {
  std::string text = fmt::format("{} {} {} ", way_of_reading, field.type.sql(), static_cast<int>(field.on_bad_value));
  for (const PathStep& step : field.path)
    text += step.index() == 0 ? enclose(std::get<0>(step), '"') + "." : fmt::format("[{}]", std::get<1>(step));
  return key_of_row_count(text);
}

ColumnKey FileStatistics::key_of_row_count(std::string_view way_of_reading) {
  return Unpacker{digest_of(way_of_reading, DigestKind::Sha256)}.fixed<ColumnKey>();
}

void FileStatistics::load() {
  std::call_once(is_loaded_, [&] {
    const std::scoped_lock lock(mutex_);
    read_records();
  });
}

void FileStatistics::read_records() {
  std::error_code absent;
  const std::uintmax_t size = std::filesystem::file_size(path_, absent);
  if (absent) return;
  std::string saved(std::min<std::uintmax_t>(size, 2 * kMostStatisticsBytes), '\0');
  try {
    saved.resize(FileDescriptor::open(path_, O_RDONLY).read_at(0, saved));
  } catch (const SqlError&) {
    saved.clear();
  }
  bool is_whole = saved.size() == size;
  std::size_t count = 0;
  for (Unpacker records{saved}; !records.rest.empty();) {
    const auto length = records.fixed<std::uint64_t>();
    const std::string_view digest = records.bytes(kRecordDigestBytes);
    Unpacker entries{records.bytes(length)};
    if (digest_of(entries.rest, DigestKind::Md5) != digest) {
      is_whole = false;
      break;
    }
    for (; !entries.rest.empty(); ++count) {
      const std::string key(entries.sized());
      put(key, {std::string(entries.sized()), std::string(entries.sized())});
    }
  }
  if (!is_whole || count > 2 * entries_.size()) rewrite();
}

void FileStatistics::put(const std::string& key, Entry entry) {
  const auto [place, is_new] = entries_.try_emplace(key);
  if (is_new) bytes_ += kBytesPerEntry + key.size();
  bytes_ += entry.columns.size() - place->second.columns.size();
  place->second = std::move(entry);
}

void FileStatistics::rewrite() {
  unsaved_.clear();
  if (path_.empty()) return;
  std::string all;
  for (const auto& [key, entry] : entries_) pack_entry(all, key, entry.etag, entry.columns);
  write_record(path_, O_TRUNC, all);
}

bool FileStatistics::is_empty() {
  load();
  const std::shared_lock lock(mutex_);
  return entries_.empty();
}

std::optional<ColumnRange> FileStatistics::range_of(const ObjectInfo& file, ColumnKey column) {
  load();
  const std::shared_lock lock(mutex_);
  const auto entry = entries_.find(file.key);
  if (entry == entries_.end() || entry->second.etag != file.etag) return std::nullopt;
  for (Unpacker columns{entry->second.columns}; !columns.rest.empty();) {
    const auto key = columns.fixed<ColumnKey>();
    Unpacker packed{columns.bytes(columns.fixed<std::uint8_t>())};
    if (key != column) continue;
    ColumnRange range{.may_have_nulls = packed.fixed<char>() != 0, .may_have_values = packed.fixed<char>() != 0};
    range.least = packed.bound();
    range.most = packed.bound();
    return range;
  }
  return std::nullopt;
}

void FileStatistics::learn(const ObjectInfo& file, const Ranges& ranges) {
  load();
  Entry entry{file.etag};
  for (const auto& [key, range] : ranges) pack_column(entry.columns, key, range);
  const std::scoped_lock lock(mutex_);
  if (bytes_ >= kMostStatisticsBytes) return;
  if (const auto known = entries_.find(file.key); known != entries_.end() && known->second.etag == file.etag) {
    Unpacker earlier{known->second.columns};
    for (std::size_t count = ranges.size(); count < kMostColumnsOfFile && !earlier.rest.empty(); ++count) {
      const char* start = earlier.rest.data();
      const auto key = earlier.fixed<ColumnKey>();
      earlier.bytes(earlier.fixed<std::uint8_t>());
      if (!ranges.contains(key)) entry.columns.append(start, earlier.rest.data());
    }
  }
  if (!path_.empty()) pack_entry(unsaved_, file.key, entry.etag, entry.columns);
  put(file.key, std::move(entry));
}

void FileStatistics::save() {
  const std::scoped_lock lock(mutex_);
  if (!path_.empty() && !unsaved_.empty()) write_record(path_, O_APPEND, std::exchange(unsaved_, {}));
}

void FileStatistics::stop_saving() {
  const std::scoped_lock lock(mutex_);
  path_.clear();
}

void FileStatistics::tidy(std::size_t file_count, const std::function<bool(std::string_view)>& is_registered) {
  constexpr std::size_t kFewFiles = 100;
  load();
  const std::scoped_lock lock(mutex_);
  if (entries_.size() <= 2 * file_count + kFewFiles) return;
  bytes_ = 0;
  for (auto& [key, entry] : std::exchange(entries_, {})) {
    if (is_registered(key)) put(key, std::move(entry));
  }
  rewrite();
}

}  // namespace tarn
