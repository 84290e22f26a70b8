#include "iceberg/data_writer.h"

#include <algorithm>

#include "base/cast.h"
#include "base/percent_encoding.h"
#include "iceberg/errors.h"
#include "iceberg/new_files.h"
#include "iceberg/values.h"

namespace tarn::iceberg {
namespace {

// For each thread. Beyond these, the largest files are closed early.
constexpr std::size_t kMostBufferedBytes = std::size_t{256} << 20;
constexpr std::size_t kMostStartedFiles = 64;
constexpr std::size_t kLongestFolderName = 200;

}  // namespace

WriteLayout::WriteLayout(const Table& table, const WriteOptions& options, NewFiles& files, const Activity& activity)
    : metadata(table.metadata),
      folder(table.data_folder()),
      options(options),
      files(files),
      activity(activity),
      shredder(metadata->row_fields(options.has_lineage)) {}

class DataWriter::OpenFile {
 public:
  OpenFile(const WriteLayout& layout, const std::string& folder, const Partition& partition)
      : layout_(layout),
        // With the sequence number first, a table's files sort in about the order that they were written.
        file_{.path = fmt::format("{}{:08}-{}.parquet", folder, layout.metadata->last_sequence + 1,
                                  layout.files.next_name()),
              .format = "PARQUET",
              .spec_id = layout.metadata->default_spec_id,
              .partition = partition},
        writer_(layout.shredder.schema(), [this](std::string_view bytes) { output().write(bytes); }) {}

  void write_waiting(std::span<const ColumnView> columns) {
    layout_.shredder.add(columns, waiting, writer_);
    waiting.clear();
    memory_bytes = writer_.memory_bytes() + (output_ ? output_->held_bytes() : 0);
  }

  DataFilePtr finish() {
    writer_.finish();
    output().commit();
    file_.records = writer_.row_count();
    file_.size = writer_.size();
    file_.split_offsets = writer_.group_offsets();
    file_.metrics = layout_.shredder.metrics_of(writer_, false);
    return std::make_shared<const DataFile>(std::move(file_));
  }

  bool is_started() const { return output_ != nullptr; }
  bool is_full() const { return writer_.size() >= layout_.options.target_file_bytes; }

  std::vector<std::uint32_t> waiting;  // of the current batch
  std::size_t memory_bytes = 0;

 private:
  ObjectWriter& output() {
    if (output_) return *output_;
    output_ = layout_.files.create(file_.path);
    output_->heed(layout_.activity);
    return *output_;
  }

  const WriteLayout& layout_;
  DataFile file_;
  std::unique_ptr<ObjectWriter> output_;
  parquet::Writer writer_;
};

DataWriter::DataWriter(const WriteLayout& layout)
    : layout_(layout), spec_(layout.metadata->spec(layout.metadata->default_spec_id)) {
  const Fields& fields = layout.shredder.fields();
  for (const PartitionField& field : spec_.fields) {
    Source& source = sources_.emplace_back();
    if (field.transform.name == Transform::Name::Void) continue;
    source.path = path_to(fields, field.source_id);
    if (source.path.empty() || !field.transform.accepts(*source.path.back()))
      throw errors::unsupported(
          fmt::format("writing the partition field '{}', by {}", field.name, field.transform.text));
    source.column = static_cast<std::size_t>(source.path[0] - fields.data());
  }
}

DataWriter::~DataWriter() = default;

Value DataWriter::partition_value(std::size_t field, std::span<const ColumnView> columns, std::uint32_t row) const {
  const auto& [column, path] = sources_[field];
  if (path.empty() || columns[column].is_null(row)) return {};
  Value value = columns[column].value(row);
  if (path.size() > 1) {
    VariantView inner(value.as_bytes());
    for (const Field* step : std::span(path).subspan(1)) inner = inner.get(step->name);
    const TypedValue typed = inner.unwrap();
    value = cast_value(typed.value, typed.type, path.back()->sql_type, Settings());
  }
  return spec_.fields[field].transform.apply(to_stored(value, *path.back()), *path.back());
}

DataWriter::OpenFile& DataWriter::file_for(const std::string& key, const Partition& partition) {
  if (const auto found = open_.find(key); found != open_.end()) return *found->second;
  std::string folder = layout_.folder;
  for (std::size_t i = 0; layout_.options.has_partition_folders && i < partition.size(); ++i) {
    const PartitionField& field = spec_.fields[i];
    const std::string value =
        sources_[i].path.empty() ? "null" : field.transform.describe(partition[i], *sources_[i].path.back());
    folder +=
        (percent_encoded(field.name, ".") + "=" + percent_encoded(value, ".")).substr(0, kLongestFolderName) + "/";
  }
  return *(open_[key] = std::make_unique<OpenFile>(layout_, folder, partition));
}

void DataWriter::append(std::span<const ColumnView> columns, RowNumbers rows) {
  std::vector<OpenFile*> touched;
  Partition partition(sources_.size());
  std::string key;
  std::string last_key;
  OpenFile* file = nullptr;
  if (sources_.empty() && !rows.empty())
    touched.emplace_back(&file_for(key, partition))->waiting.assign(rows.begin(), rows.end());
  for (const std::uint32_t row : sources_.empty() ? RowNumbers() : rows) {
    key.clear();
    for (std::size_t i = 0; i < partition.size(); ++i)
      append_partition_key(partition[i] = partition_value(i, columns, row), key);
    if (file == nullptr || key != last_key) {
      file = &file_for(key, partition);
      last_key = key;
    }
    if (file->waiting.empty()) touched.push_back(file);
    file->waiting.push_back(row);
  }
  bool has_full_file = false;
  for (OpenFile* open : touched) {
    memory_bytes_ -= open->memory_bytes;
    started_files_ -= open->is_started() ? 1 : 0;
    open->write_waiting(columns);
    memory_bytes_ += open->memory_bytes;
    started_files_ += open->is_started() ? 1 : 0;
    has_full_file |= open->is_full();
  }
  if (has_full_file || memory_bytes_ > kMostBufferedBytes || started_files_ > kMostStartedFiles)
    close_files_over_limits();
}

void DataWriter::close_files_over_limits() {
  std::multimap<std::size_t, std::string, std::greater<>> largest_first;
  for (const auto& [key, file] : open_) largest_first.emplace(file->memory_bytes, key);
  const bool lacks_memory = memory_bytes_ > kMostBufferedBytes;
  for (const auto& [bytes, key] : largest_first) {
    OpenFile& file = *open_.at(key);
    const bool must_close = file.is_full() || (lacks_memory && memory_bytes_ > kMostBufferedBytes / 4 * 3) ||
                            (file.is_started() && started_files_ > kMostStartedFiles);
    if (!must_close) continue;
    memory_bytes_ -= bytes;
    started_files_ -= file.is_started() ? 1 : 0;
    finished_.push_back(file.finish());
    open_.erase(key);
  }
}

DataFiles DataWriter::finish() {
  for (; !open_.empty(); open_.erase(open_.begin())) {
    layout_.activity.throw_if_cancelled();
    finished_.push_back(open_.begin()->second->finish());
  }
  return std::move(finished_);
}

}  // namespace tarn::iceberg
