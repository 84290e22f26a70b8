// Members are found by name, since not all writers give them ids.
#include <algorithm>
#include <charconv>
#include <cstring>
#include <future>
#include <thread>

#include "base/text.h"
#include "formats/avro/container.h"
#include "formats/avro/decoder.h"
#include "formats/memory_stream.h"
#include "iceberg/errors.h"
#include "iceberg/manifest.h"
#include "iceberg/values.h"

namespace tarn::iceberg {
namespace {

using AvroKind = avro::Kind;
using NewEntries = std::vector<std::shared_ptr<DataFile>>;

constexpr std::size_t kMostThreads = 8;
constexpr std::size_t kLeastBytesPerThread = 128 << 10;

// Compression, and values of no bytes, let a small file claim any amount of memory. So that is rationed by its size.
class RationedDecoder : public avro::Decoder {
 public:
  explicit RationedDecoder(std::size_t file_bytes) : bytes_left_(kFreeBytes + kMostGrowth * file_bytes) {}

  void charge(std::size_t bytes) {
    if (bytes > bytes_left_)
      throw SqlError(errors::kLimitExceeded, "It unpacks to more than the limit: 32 MiB, and 1,000 times its size.");
    bytes_left_ -= bytes;
  }

 private:
  static constexpr std::size_t kFreeBytes = 32 << 20;
  static constexpr std::size_t kMostGrowth = 1000;

  std::size_t bytes_left_;
};

// A value that is not null, of a type that is no union.
struct Datum {
  void require(bool holds) const {
    if (!holds) throw bad_member(name);
  }
  std::int64_t integer() const {
    require(type.kind == AvroKind::Int || type.kind == AvroKind::Long);
    return in.read_long();
  }
  bool boolean() const {
    require(type.kind == AvroKind::Boolean);
    return in.take(1).front() != 0;
  }
  std::string_view bytes() const {
    require(type.kind == AvroKind::Bytes || type.kind == AvroKind::String || type.kind == AvroKind::Fixed);
    return type.kind == AvroKind::Fixed ? in.take(type.size) : in.read_sized();
  }
  template <class Visit>
  void for_each_item(std::size_t bytes_each, const Visit& visit) const {
    require(type.kind == AvroKind::Array);
    in.for_each_item([&] {
      in.charge(bytes_each);
      visit(Datum{in, *type.children[0], name});
    });
  }
  std::vector<std::int64_t> integers() const {
    std::vector<std::int64_t> numbers;
    for_each_item(sizeof(std::int64_t), [&](const Datum& item) { numbers.push_back(item.integer()); });
    return numbers;
  }
  // Calls `visit` with the place and value of each member that is not null.
  template <class Visit>
  void for_each_member(const Visit& visit) const {
    require(type.kind == AvroKind::Record);
    for (std::size_t i = 0; i < type.children.size(); ++i) {
      const avro::Type* part = type.children[i];
      if (part->kind == AvroKind::Union) part = part->children[in.read_choice(part->children.size())];
      if (part->kind != AvroKind::Null) visit(i, Datum{in, *part, type.names[i]});
    }
  }

  RationedDecoder& in;
  const avro::Type& type;
  std::string_view name;
};

template <class Target>
using MemberReaders = std::map<std::string_view, void (*)(const Datum&, Target&)>;

// Reads records of one Avro type.
template <class Target>
class AvroRecordReader {
 public:
  AvroRecordReader(const MemberReaders<Target>& known, std::vector<std::string_view> needed)
      : known_(known), needed_(std::move(needed)) {}

  void read(const Datum& record, Target& target) {
    if (type_ != &record.type) prepare(record.type);
    record.for_each_member([&](std::size_t place, const Datum& value) {
      readers_[place] != nullptr ? readers_[place](value, target) : value.in.skip(value.type);
    });
  }

 private:
  void prepare(const avro::Type& type) {
    for (const std::string_view name : needed_) {
      if (!std::ranges::contains(type.names, name)) throw bad_member(name);
    }
    type_ = &type;
    readers_.clear();
    for (const std::string& name : type.names) readers_.push_back(known_.contains(name) ? known_.at(name) : nullptr);
  }

  const MemberReaders<Target>& known_;
  std::vector<std::string_view> needed_;
  const avro::Type* type_ = nullptr;
  std::vector<void (*)(const Datum&, Target&)> readers_;
};

void for_each_record(avro::Container& container, std::size_t file_bytes,
                     const std::function<void(const Datum&)>& visit) {
  RationedDecoder in(file_bytes);
  while (const std::optional<avro::Block> block = container.next_block()) {
    in.charge(block->bytes.size());
    in.continue_with(block->bytes);
    for (std::uint64_t i = 0; i < block->count; ++i) {
      in.charge(std::max(sizeof(Manifest), sizeof(DataFile)));
      visit({in, container.schema().root(), "record"});
    }
    if (!in.rest().empty()) throw malformed("A block's count of records");
  }
}

template <auto kMember, class Target>
void read_integer(const Datum& value, Target& target) {
  target.*kMember = value.integer();
}

template <auto kMember, class Target>
void read_bytes(const Datum& value, Target& target) {
  target.*kMember = std::string(value.bytes());
}

template <Manifest::Counts Manifest::* kCounts, Status kStatus>
void read_count(const Datum& value, Manifest& manifest) {
  const std::int64_t count = value.integer();
  if (count >= 0 && count <= INT64_MAX / 4) (manifest.*kCounts)[std::to_underlying(kStatus)] = count;
}

void read_summaries(const Datum& list, Manifest& manifest) {
  using Summary = Manifest::Summary;
  static const MemberReaders<Summary> members = {
      {"contains_null", [](const Datum& value, Summary& summary) { summary.has_null = value.boolean(); }},
      {"contains_nan", [](const Datum& value, Summary& summary) { summary.has_nan = value.boolean(); }},
      {"lower_bound", read_bytes<&Summary::least>},
      {"upper_bound", read_bytes<&Summary::most>}};
  AvroRecordReader<Summary> reader(members, {});
  list.for_each_item(sizeof(Summary), [&](const Datum& item) { reader.read(item, manifest.summaries.emplace_back()); });
}

const MemberReaders<Manifest>& manifest_members() {
  static const MemberReaders<Manifest> members = {
      {"manifest_path", read_bytes<&Manifest::path>},
      {"manifest_length", read_integer<&Manifest::length>},
      {"partition_spec_id", read_integer<&Manifest::spec_id>},
      {"content", [](const Datum& value, Manifest& manifest) { manifest.has_deletes = value.integer() != 0; }},
      {"sequence_number", read_integer<&Manifest::sequence>},
      {"min_sequence_number", read_integer<&Manifest::least_sequence>},
      {"added_snapshot_id", read_integer<&Manifest::snapshot_id>},
      {"added_files_count", read_count<&Manifest::files, Status::Added>},
      {"added_data_files_count", read_count<&Manifest::files, Status::Added>},
      {"existing_files_count", read_count<&Manifest::files, Status::Existing>},
      {"existing_data_files_count", read_count<&Manifest::files, Status::Existing>},
      {"deleted_files_count", read_count<&Manifest::files, Status::Deleted>},
      {"deleted_data_files_count", read_count<&Manifest::files, Status::Deleted>},
      {"added_rows_count", read_count<&Manifest::rows, Status::Added>},
      {"existing_rows_count", read_count<&Manifest::rows, Status::Existing>},
      {"deleted_rows_count", read_count<&Manifest::rows, Status::Deleted>},
      {"partitions", read_summaries},
      {"key_metadata", read_bytes<&Manifest::key_metadata>},
      {"first_row_id", read_integer<&Manifest::first_row_id>}};
  return members;
}

// What is being read of one entry.
struct Entry : DataFile {
  Status status = Status::Existing;
  const Fields* partition_type = nullptr;
  AvroRecordReader<Entry>* file_reader = nullptr;
};

Value read_partition_value(const Datum& value, const Field& field) {
  switch (value.type.kind) {
    case AvroKind::Boolean: return Value::of_bool(value.boolean());
    case AvroKind::Int:
    case AvroKind::Long: return Value::of_integer(value.integer());
    case AvroKind::Float: return Value::of_double(value.in.read_real<float>());
    case AvroKind::Double: return Value::of_double(value.in.read_real<double>());
    default: break;
  }
  const std::string_view bytes = value.bytes();
  if (field.kind == Kind::Uuid && value.type.kind == AvroKind::String)
    return Value::of_bytes(uuid_bytes(bytes).value_or(""));
  return field.kind == Kind::Decimal ? decode_bound(bytes, field) : Value::of_bytes(bytes);
}

void read_partition(const Datum& record, Entry& entry) {
  const Fields& type = *entry.partition_type;
  record.require(record.type.children.size() == type.size());
  record.in.charge(type.size() * sizeof(Value));
  entry.partition.resize(type.size());
  record.for_each_member([&](std::size_t place, const Datum& value) {
    const auto by_id = std::ranges::find(type, record.type.field_ids[place], &Field::id);
    if (by_id != type.end()) place = static_cast<std::size_t>(by_id - type.begin());
    const Field& field = type[place];
    entry.partition[place] = read_partition_value(value, field);
    value.require(field.kind == Kind::Unknown || !to_sql(entry.partition[place], field).is_null());
  });
}

template <Metrics::Kind kKind>
void read_metric(const Datum& map, Entry& entry) {
  const AvroKind value_kind = kKind >= Metrics::Kind::Least ? AvroKind::Bytes : AvroKind::Long;
  const avro::Type* pair = map.type.kind == AvroKind::Array ? map.type.children[0] : nullptr;
  const bool is_usual = pair != nullptr && pair->kind == AvroKind::Record && pair->children.size() == 2 &&
                        pair->children[0]->kind == AvroKind::Int && pair->children[1]->kind == value_kind;
  if (!is_usual) return map.in.skip(map.type);
  entry.metrics.set(kKind, map.in.take(Metrics::measure(kKind, map.in.rest())));
}

template <class Enum>
Enum one_of_three(const Datum& value) {
  const std::int64_t number = value.integer();
  value.require(number >= 0 && number <= 2);
  return static_cast<Enum>(number);
}

const MemberReaders<Entry>& file_members() {
  using enum Metrics::Kind;
  static const MemberReaders<Entry> members = {
      {"content", [](const Datum& value, Entry& entry) { entry.content = one_of_three<Content>(value); }},
      {"file_path", read_bytes<&Entry::path>},
      {"file_format", [](const Datum& value, Entry& entry) { entry.format = ascii_upper(value.bytes()); }},
      {"partition", read_partition},
      {"record_count", read_integer<&Entry::records>},
      {"file_size_in_bytes", read_integer<&Entry::size>},
      {"column_sizes", read_metric<Size>},
      {"value_counts", read_metric<Values>},
      {"null_value_counts", read_metric<Nulls>},
      {"nan_value_counts", read_metric<Nans>},
      {"lower_bounds", read_metric<Least>},
      {"upper_bounds", read_metric<Most>},
      {"key_metadata", read_bytes<&Entry::key_metadata>},
      {"split_offsets", [](const Datum& value, Entry& entry) { entry.split_offsets = value.integers(); }},
      {"equality_ids", [](const Datum& value, Entry& entry) { entry.equality_ids = value.integers(); }},
      {"sort_order_id", read_integer<&Entry::sort_order_id>},
      {"first_row_id", read_integer<&Entry::first_row_id>},
      {"referenced_data_file", read_bytes<&Entry::referenced_path>},
      {"content_offset", read_integer<&Entry::blob_offset>},
      {"content_size_in_bytes", read_integer<&Entry::blob_size>}};
  return members;
}

const MemberReaders<Entry>& entry_members() {
  static const MemberReaders<Entry> members = {
      {"status", [](const Datum& value, Entry& entry) { entry.status = one_of_three<Status>(value); }},
      {"snapshot_id", read_integer<&Entry::snapshot_id>},
      {"sequence_number", read_integer<&Entry::sequence>},
      {"file_sequence_number", read_integer<&Entry::file_sequence>},
      {"data_file", [](const Datum& value, Entry& entry) { entry.file_reader->read(value, entry); }}};
  return members;
}

int spec_in_header(const avro::Container& container) {
  int id = 0;
  const auto found = container.metadata().find("partition-spec-id");
  const std::string_view text = found != container.metadata().end() ? std::string_view(found->second) : "";
  std::from_chars(text.begin(), text.end(), id);
  return id;
}

void check_entry(const Entry& entry, const Manifest& manifest) {
  const bool is_whole =
      !entry.path.empty() && entry.records >= 0 && entry.records <= INT64_MAX / 4 &&
      entry.partition.size() == entry.partition_type->size() &&
      manifest.has_deletes == (entry.content != Content::Data) &&
      (entry.content != Content::EqualityDeletes || !entry.equality_ids.empty()) &&
      (entry.format == "PUFFIN") == entry.blob_offset.has_value() &&
      (!entry.blob_offset || (entry.blob_size && entry.referenced_path && entry.content == Content::PositionDeletes));
  if (!is_whole) throw malformed(fmt::format("A member of the entry for '{}'", replace_invalid_utf8(entry.path)));
}

NewEntries read_entries(std::string_view bytes, const Manifest& manifest, const Metadata& metadata) {
  avro::Container container(std::make_unique<MemoryStream>(bytes));
  const PartitionSpec& spec = metadata.spec(manifest.spec_id.value_or(spec_in_header(container)));
  const Fields partition_type = metadata.partition_type(spec);
  AvroRecordReader<Entry> entry_reader(entry_members(), {"status", "data_file"});
  AvroRecordReader<Entry> file_reader(file_members(), {"file_path", "file_format", "record_count"});
  NewEntries files;
  for_each_record(container, bytes.size(), [&](const Datum& record) {
    Entry entry{{.spec_id = spec.id, .snapshot_id = manifest.snapshot_id}, {}, &partition_type, &file_reader};
    if (!files.empty()) entry.metrics.reserve(files.back()->metrics.size() + 16);
    entry_reader.read(record, entry);
    if (entry.status == Status::Deleted) return;
    check_entry(entry, manifest);
    if (entry.sequence == kUncommitted) entry.sequence = manifest.sequence;
    if (entry.status == Status::Added && !entry.file_sequence) entry.file_sequence = manifest.sequence;
    files.push_back(std::make_shared<DataFile>(std::move(entry)));
  });
  return files;
}

// Into files of their own, each with the header. A whole file ends in its sync marker; a damaged one stays in one part.
std::vector<std::string> split_container(std::string_view bytes, std::size_t count) {
  using avro::kSyncBytes;
  if (count < 2) return {std::string(bytes)};
  const std::string_view marker = bytes.substr(bytes.size() - kSyncBytes);
  const auto end_after = [&](std::size_t place) {
    return bytes.find(marker, std::min(place, bytes.size() - kSyncBytes)) + kSyncBytes;
  };
  const std::string header(bytes.substr(0, end_after(0)));
  std::vector<std::string> parts;
  for (std::size_t start = header.size(); start < bytes.size() || parts.empty();) {
    const std::size_t end = end_after(start + bytes.size() / count);
    parts.emplace_back(header).append(bytes.substr(start, end - start));
    start = end;
  }
  return parts;
}

}  // namespace

std::vector<Manifest> read_manifest_list(std::string_view bytes) {
  avro::Container container(std::make_unique<MemoryStream>(bytes));
  AvroRecordReader<Manifest> reader(manifest_members(), {"manifest_path", "partition_spec_id"});
  std::vector<Manifest> manifests;
  for_each_record(container, bytes.size(), [&](const Datum& record) { reader.read(record, manifests.emplace_back()); });
  return manifests;
}

DataFiles read_manifest(std::string_view bytes, const Manifest& manifest, const Metadata& metadata) {
  const std::size_t threads = std::min<std::size_t>(std::thread::hardware_concurrency(), kMostThreads);
  const std::vector<std::string> parts = split_container(bytes, std::min(threads, bytes.size() / kLeastBytesPerThread));
  std::vector<std::future<NewEntries>> reads;
  reads.reserve(parts.size());
  for (const std::string& part : parts) {
    reads.push_back(std::async(reads.empty() ? std::launch::deferred : std::launch::async,
                               [&] { return read_entries(part, manifest, metadata); }));
  }
  std::optional<std::int64_t> next_row_id = manifest.first_row_id;
  DataFiles files;
  for (std::future<NewEntries>& read : reads) {
    for (std::shared_ptr<DataFile>& file : read.get()) {
      if (next_row_id && !file->first_row_id) {
        file->first_row_id = next_row_id;
        if (__builtin_add_overflow(*next_row_id, file->records, &*next_row_id)) throw malformed("The first row id");
      }
      files.push_back(std::move(file));
    }
  }
  // A file that was cut between two blocks is still good Avro.
  if (manifest.live_files() > std::ssize(files))
    throw SqlError(kBadTable, "It has fewer files than its manifest list says. It may be cut short.");
  return files;
}

}  // namespace tarn::iceberg
