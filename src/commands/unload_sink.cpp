#include "commands/unload_sink.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "base/text.h"
#include "commands/packed_rows.h"
#include "commands/row_numbers.h"

namespace tarn {
namespace {

// For each thread. The rows of other partitions wait in memory.
constexpr std::size_t kMostOpenFiles = 8;
constexpr std::size_t kMostWaitingBytes = std::size_t{64} << 20;
// So many rows go to one writer before other threads get their own, so that a small unload is not scattered.
constexpr std::size_t kSharedRows = 100'000;

// The value is a user's data, so it is checked here, whatever the store would make of it.
std::string sub_path_of(std::string_view value) {
  std::string path;
  for (const auto range : value | std::views::split('/')) {
    const std::string_view part(range);
    if (part == "." || part == ".." || part.contains('\0')) {
      throw SqlError(errors::kInvalidArgument,
                     fmt::format("A PARTITION BY value may not have a '.' or '..' part, or a NUL character: '{}'",
                                 abbreviate(value.substr(0, value.find('\0')))));
    }
    if (!part.empty()) path.append(part).push_back('/');
  }
  return path;
}

// The files that one writer puts in one folder, each begun when the last is full.
class FileSeries {
 public:
  FileSeries(const UnloadTarget& target, std::string sub_path, std::size_t writer)
      : target_(target), sub_path_(std::move(sub_path)), writer_number_(writer) {}
  FileSeries(const FileSeries&) = delete;
  FileSeries& operator=(const FileSeries&) = delete;

  void append(std::span<const ColumnView> columns, RowNumbers rows) {
    while (!rows.empty()) {
      if (!writer_) open_file();
      const std::size_t taken = writer_->append(columns, rows);
      current_.file.rows += taken;
      rows = rows.subspan(taken);
      if (!rows.empty()) close_file();
    }
  }

  void close_file() {
    if (!writer_) return;
    current_.file.input_bytes = writer_->finish();
    writer_.reset();
    target_.files.add(std::move(current_));
  }

 private:
  void open_file() {
    target_.activity.throw_if_cancelled();
    current_ = target_.files.create(sub_path_, writer_number_);
    const auto write = [this](std::string_view bytes) {
      current_.object->write(bytes);
      current_.file.size += bytes.size();
    };
    writer_ = target_.format.open(write, target_.is_single ? UINT64_MAX : target_.file_size);
  }

  const UnloadTarget& target_;
  std::string sub_path_;
  std::size_t writer_number_;
  UnpublishedFile current_;
  std::unique_ptr<FileWriter> writer_;
};

class WholeWriter final : public RowSink::Lane {
 public:
  WholeWriter(const UnloadTarget& target, std::size_t number) : files_(target, "", number) {}
  void append(std::span<const ColumnView> columns, std::size_t rows) override {
    files_.append(columns, first_rows(rows));
  }
  void finish() override { files_.close_file(); }

 private:
  FileSeries files_;
};

// A few partitions have an open file. When the rows of the others fill the memory, the largest take their places.
class PartitionWriter final : public RowSink::Lane {
 public:
  PartitionWriter(const UnloadTarget& target, std::size_t number) : target_(target), number_(number) {}

  void append(std::span<const ColumnView> columns, std::size_t rows) override {
    ++batch_;
    const std::span<const ColumnView> written = columns.first(columns.size() - 1);
    for (Partition* partition : split(columns.back(), rows)) {
      if (!partition->is_open && open_.size() < kMostOpenFiles) open(*partition);
      if (partition->is_open) {
        partition->files.append(written, partition->batch_rows);
      } else {
        const std::size_t before = partition->waiting.bytes();
        partition->waiting.append(written, partition->batch_rows);
        waiting_bytes_ += partition->waiting.bytes() - before;
      }
      partition->batch_rows.clear();
      partition->last_batch = batch_;
    }
    if (waiting_bytes_ > kMostWaitingBytes) write_waiting(kMostWaitingBytes / 2);
  }

  void finish() override {
    write_waiting(0);
    for (Partition* partition : open_) partition->files.close_file();
  }

 private:
  struct Partition {
    Partition(const UnloadTarget& target, std::string_view value, std::size_t writer)
        : files(target, sub_path_of(value), writer) {}

    FileSeries files;
    PackedRows waiting;
    std::vector<std::uint32_t> batch_rows;
    std::uint64_t last_batch = 0;
    bool is_open = false;
  };

  // The partitions of this batch, each with its `batch_rows`.
  std::vector<Partition*> split(const ColumnView& values, std::size_t rows) {
    std::vector<Partition*> found;
    Partition* partition = nullptr;
    for (std::uint32_t row = 0; row < rows; ++row) {
      const std::string_view value = values.is_null(row) ? "__NULL__" : values.get<std::string_view>(row);
      if (partition == nullptr || value != value_) {
        value_ = value;
        partition = &partitions_.try_emplace(value_, target_, value, number_).first->second;
      }
      if (partition->batch_rows.empty()) found.push_back(partition);
      partition->batch_rows.push_back(row);
    }
    return found;
  }

  void write_waiting(std::size_t bytes_to_leave) {
    std::vector<Partition*> largest_first;
    for (Partition& partition : partitions_ | std::views::values) {
      if (partition.waiting.bytes() > 0) largest_first.push_back(&partition);
    }
    std::ranges::sort(largest_first, std::greater(), [](const Partition* each) { return each->waiting.bytes(); });
    for (Partition* partition : largest_first) {
      if (waiting_bytes_ <= bytes_to_leave) break;
      if (open_.size() == kMostOpenFiles) close_idlest();
      open(*partition);
    }
  }

  void open(Partition& partition) {
    partition.is_open = true;
    open_.push_back(&partition);
    waiting_bytes_ -= partition.waiting.bytes();
    partition.waiting.drain([&](std::span<const ColumnView> columns, std::size_t rows) {
      partition.files.append(columns, first_rows(rows));
    });
  }

  void close_idlest() {
    const auto idlest = std::ranges::min_element(open_, {}, &Partition::last_batch);
    (*idlest)->files.close_file();
    (*idlest)->is_open = false;
    open_.erase(idlest);
  }

  const UnloadTarget& target_;
  std::size_t number_;
  std::unordered_map<std::string, Partition> partitions_;
  std::string value_;  // the last one looked up
  std::vector<Partition*> open_;
  std::size_t waiting_bytes_ = 0;
  std::uint64_t batch_ = 0;
};

class UnloadSink final : public RowSink {
 public:
  explicit UnloadSink(const UnloadTarget& target) : target_(target), shared_(make_writer()) {}

  bool keeps_order() const override { return target_.is_single; }

  Lane& open_lane() override {
    const std::scoped_lock lock(mutex_);
    return lanes_.emplace_back(*this);
  }

  void finish() override {
    if (shared_) shared_->finish();
  }

 private:
  class ThreadLane final : public Lane {
   public:
    explicit ThreadLane(UnloadSink& sink) : sink_(sink) {}

    void append(std::span<const ColumnView> columns, std::size_t rows) override {
      if (!own_) own_ = sink_.share_or_give_writer(columns, rows);
      if (own_) own_->append(columns, rows);
    }

    void finish() override {
      if (own_) std::exchange(own_, nullptr)->finish();
    }

   private:
    UnloadSink& sink_;
    std::unique_ptr<Lane> own_;
  };

  std::unique_ptr<Lane> make_writer() {
    if (target_.is_partitioned) return std::make_unique<PartitionWriter>(target_, writer_count_++);
    return std::make_unique<WholeWriter>(target_, writer_count_++);
  }

  // Null if the shared writer has taken the rows. The first thread to need its own gets that one.
  std::unique_ptr<Lane> share_or_give_writer(std::span<const ColumnView> columns, std::size_t rows) {
    const std::scoped_lock lock(mutex_);
    if (!shared_) return make_writer();
    if (!target_.is_single && shared_rows_ >= kSharedRows) return std::move(shared_);
    shared_rows_ += rows;
    // A writer that has thrown is not fit for another thread to use.
    std::unique_ptr<Lane> writer = std::move(shared_);
    writer->append(columns, rows);
    shared_ = std::move(writer);
    return nullptr;
  }

  const UnloadTarget target_;
  std::mutex mutex_;
  std::size_t writer_count_ = 0;
  std::unique_ptr<Lane> shared_;
  std::size_t shared_rows_ = 0;
  std::deque<ThreadLane> lanes_;
};

}  // namespace

std::unique_ptr<RowSink> make_unload_sink(const UnloadTarget& target) { return std::make_unique<UnloadSink>(target); }

}  // namespace tarn
