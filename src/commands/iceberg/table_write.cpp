#include "commands/iceberg/table_write.h"

#include <algorithm>
#include <list>

#include "catalog/iceberg/parameters.h"
#include "commands/iceberg/commits.h"
#include "commands/iceberg/refresh.h"
#include "commands/row_numbers.h"
#include "commands/transactions.h"
#include "commands/trino/placement.h"
#include "engine/iceberg_scan.h"
#include "engine/row_sink.h"
#include "iceberg/data_writer.h"
#include "iceberg/errors.h"
#include "iceberg/new_files.h"
#include "plan/bind_changes.h"
#include "plan/iceberg_access.h"

namespace tarn {

class TableWrite::Sink final : public RowSink {
 public:
  Sink(TableWrite& write, std::size_t column_count, Lanes lanes)
      : write_(write),
        files_(std::make_shared<iceberg::NewFiles>(write.scan_->table().files)),
        layout_(write.scan_->table(),
                {write.target_file_bytes(),
                 inherited_value(write.object_, "PATH_LAYOUT", write.command_.snapshot()) == "HIERARCHICAL",
                 column_count > write.object_.as<TableDefinition>().columns.size()},
                *files_, write.command_.session.activity),
        keeps_order_(lanes == Lanes::One) {}

  class WriterLane final : public Lane {
   public:
    explicit WriterLane(Sink& sink) : sink_(sink) {}
    void append(std::span<const ColumnView> columns, std::size_t rows) override { append(columns, first_rows(rows)); }
    void append(std::span<const ColumnView> columns, RowNumbers rows) {
      if (!writer_) writer_ = sink_.append_or_give_writer(columns, rows);
      if (writer_) writer_->append(columns, rows);
    }
    void finish() override {
      if (writer_) written = writer_->finish();
    }

    iceberg::DataFiles written;

   private:
    Sink& sink_;
    std::unique_ptr<iceberg::DataWriter> writer_;
  };

  bool keeps_order() const override { return keeps_order_; }
  WriterLane& open_lane() override {
    const std::scoped_lock lock(mutex_);
    return lanes_.emplace_back(*this);
  }
  void finish() override {}

  std::size_t hand_over() {
    write_.change_.owners.push_back(files_);
    iceberg::DataFiles written = shared_ ? shared_->finish() : iceberg::DataFiles();
    for (const WriterLane& lane : lanes_) written.insert(written.end(), lane.written.begin(), lane.written.end());
    std::size_t rows = 0;
    for (const iceberg::DataFilePtr& file : written)
      rows += static_cast<std::size_t>(write_.change_.added.emplace_back(file)->records);
    return rows;
  }

 private:
  // The first rows of all lanes share a writer, so that a small write makes one file for each partition.
  std::unique_ptr<iceberg::DataWriter> append_or_give_writer(std::span<const ColumnView> columns, RowNumbers rows) {
    constexpr std::size_t kMostSharedRows = 20'000;
    const std::scoped_lock lock(mutex_);
    if (!shared_) shared_ = std::make_unique<iceberg::DataWriter>(layout_);
    shared_rows_ += rows.size();
    if (shared_rows_ > kMostSharedRows) return std::move(shared_);
    shared_->append(columns, rows);
    return nullptr;
  }

  TableWrite& write_;
  std::shared_ptr<iceberg::NewFiles> files_;
  iceberg::WriteLayout layout_;
  bool keeps_order_;
  std::mutex mutex_;
  std::unique_ptr<iceberg::DataWriter> shared_;
  std::size_t shared_rows_ = 0;
  std::list<WriterLane> lanes_;
};

TableWrite::TableWrite(Command& command, const CatalogObject& object, std::shared_ptr<const iceberg::Scan> scan)
    : command_(command), object_(object), scan_(std::move(scan)) {
  const auto earlier = command.session.iceberg_changes.find(object.id);
  if (earlier != command.session.iceberg_changes.end()) change_ = *earlier->second;
  if (change_.written_for) change_.check_still_fits(*scan_->table().metadata);
  change_.written_for = scan_->table().metadata;
  if (!command.environment.query_id.empty() && !std::ranges::contains(change_.query_ids, command.environment.query_id))
    change_.query_ids.emplace_back(command.environment.query_id);
}

TableWrite::TableWrite(Command& command, const CatalogObject& object)
    : TableWrite(command, object, plan::current_scan(object, command.environment)) {}

std::int64_t TableWrite::target_file_bytes() const {
  const std::string size = inherited_value(object_, "TARGET_FILE_SIZE", command_.snapshot());
  return std::int64_t{size == "AUTO" ? 128 : std::stoi(size)} << 20;
}

bool TableWrite::merges_on_read() const {
  const std::string behavior = inherited_value(object_, "ICEBERG_MERGE_ON_READ_BEHAVIOR", command_.snapshot());
  return behavior == "AUTO" ? object_.iceberg()->format_version >= 3 : behavior == "ENABLED";
}

std::size_t TableWrite::add(const plan::Query& rows, Lanes lanes) {
  std::optional<Sink> sink;
  run_program(command_, rows, [&](const Program& program, ScanLog& log) {
    sink.emplace(*this, rows.columns.size(), lanes);
    command_.session.connection->run_into(*sink, program, log, command_.session.activity);
  });
  return sink->hand_over();
}

std::size_t TableWrite::add_on_warehouse(const plan::Query& rows, Lanes lanes) {
  const std::optional<std::size_t> count = write_on_trino(command_, rows, scan_->table(), target_file_bytes(), change_);
  return count ? *count : add(rows, lanes);
}

std::size_t TableWrite::add(const RowSource& rows, std::size_t first_column, const RowFilter& is_wanted) {
  Sink sink(*this, rows.columns().size() - first_column, Lanes::One);
  Sink::WriterLane& lane = sink.open_lane();
  std::vector<std::uint32_t> wanted;
  rows.for_each_batch([&](std::span<const ColumnView> columns, std::size_t count) {
    command_.session.activity.throw_if_cancelled();
    wanted.clear();
    for (std::uint32_t row = 0; row < count; ++row) {
      if (!is_wanted || is_wanted(columns, row)) wanted.push_back(row);
    }
    lane.append(columns.subspan(first_column), wanted);
  });
  lane.finish();
  return sink.hand_over();
}

void TableWrite::remove(const iceberg::Task& task) {
  change_.base = scan_->snapshot();
  change_.rely_on(task);
  change_.remove(*task.file);
}

void TableWrite::remove_all() {
  for (const iceberg::Task& task : scan_->plan({}, command_.session.activity)) remove(task);
}

void TableWrite::rewrite(std::vector<iceberg::Task> tasks, Lanes lanes) {
  for (const iceberg::Task& task : tasks) remove(task);
  std::erase_if(tasks, [](const iceberg::Task& task) {
    return task.also_deleted && std::ssize(*task.also_deleted) == task.file->records;
  });
  if (tasks.empty()) return;
  const auto files = std::make_shared<const iceberg::Scan>(scan_->table(), std::move(tasks));
  add(*plan::bind_rewritten_rows(object_, files, command_.environment), lanes);
}

// Each file's new deletes take in its earlier ones.
void TableWrite::write_deletes(std::vector<iceberg::Task> tasks) {
  std::vector<iceberg::DeletedPositions> deleted;
  const auto files = std::make_shared<const iceberg::Scan>(scan_->table(), std::move(tasks));
  command_.session.connection->list_deleted_rows(IcebergScan::of(files, "", command_.settings()),
                                                 command_.session.activity,
                                                 [&](const iceberg::Task& task, std::vector<std::uint64_t> positions) {
                                                   change_.base = scan_->snapshot();
                                                   change_.rely_on(task);
                                                   for (const iceberg::DataFilePtr& earlier : task.deletes) {
                                                     if (iceberg::only_target_of(*earlier)) change_.remove(*earlier);
                                                   }
                                                   if (std::ssize(positions) == task.file->records) return remove(task);
                                                   deleted.push_back({task.file, std::move(positions)});
                                                 });
  iceberg::NewFiles& owner = *change_.owners.emplace_back(std::make_shared<iceberg::NewFiles>(scan_->table().files));
  std::ranges::move(iceberg::write_deletes(scan_->table(), deleted, owner), std::back_inserter(change_.added));
}

void TableWrite::remove_rows(std::vector<std::uint64_t> row_ids) {
  std::ranges::sort(row_ids);
  std::vector<iceberg::Task> tasks;
  std::shared_ptr<std::vector<std::uint64_t>> positions;
  std::int64_t bytes = 0;
  for (const std::uint64_t id : row_ids) {
    const auto number = static_cast<std::uint32_t>(id >> iceberg::kPositionBits);
    if (tasks.empty() || tasks.back().number != number) {
      positions = std::make_shared<std::vector<std::uint64_t>>();
      tasks.emplace_back(scan_->task_numbered(number)).also_deleted = positions;
      bytes += tasks.back().file->size;
    }
    positions->push_back(id & ((std::uint64_t{1} << iceberg::kPositionBits) - 1));
  }
  if (merges_on_read()) return write_deletes(std::move(tasks));
  rewrite(std::move(tasks), bytes > target_file_bytes() / 4 ? Lanes::Many : Lanes::One);
}

void TableWrite::rely_on_absent_rows() {
  using Rivals = iceberg::Change::Rivals;
  const bool is_serializable = scan_->table().metadata->property("write.merge.isolation-level") != "snapshot";
  if (!is_serializable || command_.session.transaction != SessionState::Transaction::None) return;
  change_.rivals = object_.iceberg()->source == IcebergLink::Source::Rest ? Rivals::All : Rivals::OtherEngines;
}

void TableWrite::stage() {
  plan::IcebergChanges& changes = command_.session.iceberg_changes;
  changes.erase(object_.id);
  if (!change_.is_empty()) changes[object_.id] = std::make_shared<const iceberg::Change>(std::move(change_));
}

void write_iceberg_table(Command& command, const std::function<ObjectPtr()>& find_table, bool locks,
                         const std::function<void()>& write) {
  constexpr int kMostAttempts = 20;
  SessionState& session = command.session;
  const bool is_autocommit = session.transaction == SessionState::Transaction::None;
  for (int attempt = 1;; ++attempt) {
    try {
      const ObjectPtr table = find_table();
      require_writable(*table, command.environment.snapshot);
      const bool is_remote = table->iceberg()->source == IcebergLink::Source::Rest;
      if (is_remote && !is_autocommit) {
        throw errors::unsupported(
            "changing a table of an external catalog in a transaction. Each such statement commits "
            "by itself");
      }
      if (locks) wait_for_table(session, *table);
      if (is_remote) refresh_iceberg_table(command, table->id);
      command.environment.snapshot = command.catalog().snapshot();
      if (find_table()->id != table->id) throw iceberg::Conflict("The table was replaced meanwhile.");
      return write();
    } catch (const iceberg::Conflict&) {
      if (!is_autocommit || attempt == kMostAttempts) throw;
      command.environment.snapshot = command.catalog().snapshot();
      const ObjectPtr table = find_table();
      if (table->iceberg() == nullptr) throw;
    }
  }
}

}  // namespace tarn
