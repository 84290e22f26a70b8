#include <fmt/format.h>

#include "base/digest.h"
#include "engine/internal/functions.h"
#include "engine/internal/iceberg_files.h"
#include "engine/internal/join_filters.h"
#include "engine/internal/scan_data.h"
#include "engine/internal/statistics_learner.h"
#include "engine/internal/vectors.h"

namespace tarn::engine {
namespace {

std::vector<FieldRequest> fields_among(const std::vector<const ScanColumn*>& columns) {
  std::vector<FieldRequest> fields;
  for (const ScanColumn* column : columns) {
    if (column != nullptr && column->kind == ScanColumn::Kind::Field) fields.push_back(column->field);
  }
  return fields;
}

// Rows are numbered by counting them, so none may be left out where their numbers are shown, in errors too.
bool numbers_rows(const ScanColumn* column) {
  return column != nullptr &&
         (column->kind == ScanColumn::Kind::RowNumber || column->kind == ScanColumn::Kind::RowPlace ||
          column->kind == ScanColumn::Kind::InheritedRowId || column->kind == ScanColumn::Kind::PlaceId ||
          column->field.on_bad_value == FieldRequest::OnBadValue::Describe);
}

KeptFiles files_to_read(const ScanData& data, const FileScan& planned) {
  KeptFiles files = planned.iceberg ? KeptFiles(*planned.files) : data.pruned.files;
  if (planned.source.skips_markers)
    files.keep_if([](const FileEntry& file) { return !is_marker_file(file.object.key); });
  return files;
}

// 0 if only reading all of an Iceberg table's manifests would tell.
std::size_t files_before_pruning(const FileScan& scan) {
  if (!scan.iceberg) return scan.files->size();
  const std::optional<iceberg::Snapshot>& snapshot = scan.iceberg->scan->snapshot();
  return snapshot ? static_cast<std::size_t>(snapshot->summary_count("total-data-files").value_or(0)) : 0;
}

struct SharedState final : duckdb::GlobalTableFunctionState {
  SharedState(const ScanData& data, const ScanColumns& wanted)
      : scan(data.scan.iceberg ? IcebergFiles::plan(data.scan, data.tasks(), data.running.activity) : data.scan),
        kept(files_to_read(data, scan)),
        columns(wanted.by_position),
        context(scan.source, fields_among(columns), data.running.log, data.running.activity),
        bounds(std::ranges::any_of(columns, numbers_rows) ? FieldBounds() : data.bounds),
        leading(data.leading ? std::make_unique<LeadingFiles>(scan, *data.leading, kept) : nullptr),
        queue(leading ? leading->runs() : kept.runs(), leading.get()),
        learner(scan.statistics ? std::make_unique<StatisticsLearner>(wanted, data.pruned.compared) : nullptr),
        most_threads(kept.count() + kept.bytes() / (FileQueue::kSplitBytes / 4)) {
    context.activity.expect_bytes(kept.bytes());
    context.activity.add_scan(std::max(files_before_pruning(data.scan), kept.count()), kept.count());
    std::vector<const ObjectInfo*> files;
    files.reserve(kept.count());
    for (const FileEntry& file : queue.runs() | std::views::join) {
      if (!scan.iceberg || scan.iceberg_files->task_of(file.object).file->format == "PARQUET")
        files.push_back(&file.object);
    }
    const FileType type = context.source.format.type;
    const ReadOrder order =
        type == FileType::Parquet || type == FileType::Orc ? ReadOrder::FooterFirst : ReadOrder::FromStart;
    context.reads = context.source.store->plan_reads(std::move(files), order, context.activity);
  }

  duckdb::idx_t MaxThreads() const override { return std::max<duckdb::idx_t>(most_threads, 1); }

  // Computed once however many threads read the file.
  Value content_key(const FileEntry& file) {
    const std::scoped_lock lock(mutex);
    if (const auto known = content_keys.find(&file); known != content_keys.end()) return known->second;
    const std::optional<std::string> md5 = content_md5(*context.source.store, file.object, context.activity);
    return content_keys[&file] = md5 ? Value::of_bytes(*md5) : Value();
  }

  FileScan scan;
  KeptFiles kept;
  std::vector<const ScanColumn*> columns;  // null: a column that only carries the count of rows
  ScanContext context;
  FieldBounds bounds;
  std::unique_ptr<LeadingFiles> leading;
  FileQueue queue;
  std::unique_ptr<StatisticsLearner> learner;
  duckdb::idx_t most_threads;
  std::mutex mutex;
  std::map<const FileEntry*, Value> content_keys;
};

class ThreadState final : public duckdb::LocalTableFunctionState {
 public:
  ThreadState(duckdb::ClientContext& client, SharedState& shared)
      : scan_(shared.scan),
        shared_(shared),
        reader_(make_vector_reader(client, scan_, shared.context, shared.bounds)) {}

  void read(duckdb::DataChunk& output) {
    fields_.clear();
    for (std::size_t i = 0; i < shared_.columns.size(); ++i) {
      const ScanColumn* column = shared_.columns[i];
      if (column != nullptr && column->kind == ScanColumn::Kind::Field) fields_.push_back(&output.data[i]);
    }
    std::size_t rows = 0;
    while (rows == 0) {
      shared_.context.activity.throw_if_cancelled();
      try {
        if (!reading_ && !start_next()) return;
        rows = reader_->read(fields_);
        learn(rows);
      } catch (const StaleObject& stale) {
        report(stale);
      }
      reading_ = rows > 0;
    }
    output.SetCardinality(rows);
    for (std::size_t i = 0; i < shared_.columns.size(); ++i) add_metadata(shared_.columns[i], output.data[i], rows);
  }

  std::uint64_t work_number() const { return work_.number; }

 private:
  bool start_next() {
    work_ = shared_.queue.next(*reader_);
    if (work_.file == nullptr) return false;
    if (work_.parts) {
      reader_->start_part(work_.file->object, *work_.parts, work_.part);
    } else {
      reader_->start_file(work_.file->object);
    }
    if (shared_.learner) lesson_ = shared_.learner->begin(work_, *reader_);
    return true;
  }

  void learn(std::size_t rows) {
    if (!shared_.learner) return;
    rows > 0 ? shared_.learner->observe(lesson_, fields_, rows) : shared_.learner->finish(work_, lesson_);
  }

  void report(const StaleObject& stale) const {
    const std::string& refresh = scan_.source.refresh_statement;
    const std::string problem = stale.deleted() ? "deleted" : "overwritten";
    const ScanFault fault{
        {stale.kind(), scan_.source.is_live_listing
                           ? fmt::format("The file was {} while the query ran. Run it again.", problem)
                           : fmt::format("The file was {} after it was registered. Run {}.", problem, refresh)},
        ScanFault::Skipped::File,
        work_.file->object.key};
    if (!stale.deleted()) throw fault.located();
    shared_.context.report(fault);
  }

  void add_positions(Int128 first, duckdb::Vector& vector, std::size_t rows) const {
    write_vector(vector, rows, [&](ColumnWriter& out) {
      for (std::size_t row = 0; row < rows; ++row) out.set_integer(row, first + reader_->records_before_row(row));
    });
  }

  // They are stored in files, and lie above 2^62 to stay clear of the ids that version 3 counts out.
  void add_place_ids(const iceberg::DataFile& file, duckdb::Vector& vector, std::size_t rows) const {
    if (file.sequence == iceberg::kUncommitted)
      return vector.Reference(engine_value(Value(), iceberg::row_id_field().sql_type));
    std::uint64_t hash = 0;
    std::memcpy(&hash, digest_of(file.path, DigestKind::Md5).data(), sizeof hash);
    add_positions((Int128{1} << 62) + (hash >> 3), vector, rows);
  }

  void add_lineage(ScanColumn::Kind kind, duckdb::Vector& vector, std::size_t rows) const {
    const iceberg::Task& task = scan_.iceberg_files->task_of(work_.file->object);
    const std::optional<std::int64_t>& first_row_id = task.file->first_row_id;
    if (kind == ScanColumn::Kind::RowPlace)
      return add_positions(Int128{task.number} << iceberg::kPositionBits, vector, rows);
    if (kind == ScanColumn::Kind::PlaceId) return add_place_ids(*task.file, vector, rows);
    if (kind == ScanColumn::Kind::InheritedRowId && first_row_id) return add_positions(*first_row_id, vector, rows);
    vector.Reference(engine_value(first_row_id ? Value::of_integer(task.file->sequence) : Value(),
                                  iceberg::row_id_field().sql_type));
  }

  void add_metadata(const ScanColumn* column, duckdb::Vector& vector, std::size_t rows) {
    if (column == nullptr) {
      vector.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
      return duckdb::ConstantVector::SetNull(vector, true);
    }
    if (column->kind == ScanColumn::Kind::Field) return;
    if (column->kind == ScanColumn::Kind::RowNumber) return add_positions(1, vector, rows);
    if (column->kind >= ScanColumn::Kind::RowPlace) return add_lineage(column->kind, vector, rows);
    write_vector(vector, 1, [&](ColumnWriter& out) {
      if (column->kind == ScanColumn::Kind::ContentKey) return out.set_value(0, shared_.content_key(*work_.file));
      write_file_value(scan_, *work_.file, *column, out, 0);
    });
    vector.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
  }

  const FileScan& scan_;
  SharedState& shared_;
  FileQueue::Work work_;  // before the reader, which refers to it
  std::unique_ptr<VectorReader> reader_;
  bool reading_ = false;
  StatisticsLearner::Lesson lesson_;
  std::vector<duckdb::Vector*> fields_;
};

duckdb::unique_ptr<duckdb::FunctionData> bind(duckdb::ClientContext& context, duckdb::TableFunctionBindInput& input,
                                              duckdb::vector<duckdb::LogicalType>& types,
                                              duckdb::vector<std::string>& names) {
  RunningProgram& running = RunningProgram::of(context);
  const auto number = input.inputs[0].GetValue<std::uint64_t>();
  const FileScan& scan = running.program.scans.at(number);
  for (const ScanColumn& column : scan.columns) {
    names.push_back(fmt::format("s{}_{}", number, names.size()));
    types.push_back(engine_type(column.field.output_type()));
  }
  return duckdb::make_uniq<ScanData>(running, scan);
}

// With this column to ask for, COUNT(*) converts no field.
duckdb::virtual_column_map_t virtual_columns(duckdb::ClientContext&, duckdb::optional_ptr<duckdb::FunctionData>) {
  return {{duckdb::COLUMN_IDENTIFIER_EMPTY, duckdb::TableColumn("", duckdb::LogicalType::BOOLEAN)}};
}

void prune_files(duckdb::ClientContext& context, duckdb::LogicalGet& get, duckdb::FunctionData* bound,
                 duckdb::vector<duckdb::unique_ptr<duckdb::Expression>>& filters) {
  auto& data = bound->Cast<ScanData>();
  const ScanColumns columns = ScanColumns::of(data.scan, get);
  data.prune(context, columns, filters);
  collect_bounds(columns, filters, data.bounds);
}

duckdb::unique_ptr<duckdb::NodeStatistics> estimate_rows(duckdb::ClientContext&, const duckdb::FunctionData* bound) {
  return duckdb::make_uniq<duckdb::NodeStatistics>(bound->Cast<ScanData>().estimated_rows());
}

duckdb::unique_ptr<duckdb::GlobalTableFunctionState> start_scan(duckdb::ClientContext& context,
                                                                duckdb::TableFunctionInitInput& input) {
  ScanData data = input.bind_data->Cast<ScanData>();
  const ScanColumns columns = ScanColumns::of(data.scan, input.column_ids);
  if (input.filters) data.prune(context, columns, filters_from_joins(columns, *input.filters));
  return data.running.guard([&] { return duckdb::make_uniq<SharedState>(data, columns); });
}

duckdb::unique_ptr<duckdb::LocalTableFunctionState> start_thread(duckdb::ExecutionContext& context,
                                                                 duckdb::TableFunctionInitInput& input,
                                                                 duckdb::GlobalTableFunctionState* shared) {
  const auto& data = input.bind_data->Cast<ScanData>();
  return data.running.guard(
      [&] { return duckdb::make_uniq<ThreadState>(context.client, shared->Cast<SharedState>()); });
}

void scan(duckdb::ClientContext&, duckdb::TableFunctionInput& input, duckdb::DataChunk& output) {
  input.bind_data->Cast<ScanData>().running.guard([&] { input.local_state->Cast<ThreadState>().read(output); });
}

// Lets DuckDB keep rows in the order of the files while it reads them in parallel.
duckdb::OperatorPartitionData work_number(duckdb::ClientContext&, duckdb::TableFunctionGetPartitionInput& input) {
  return duckdb::OperatorPartitionData(input.local_state->Cast<ThreadState>().work_number());
}

}  // namespace

void register_file_scan(duckdb::ExtensionLoader& loader) {
  duckdb::TableFunction function("tarn_scan", {duckdb::LogicalType::INTEGER}, scan, bind, start_scan, start_thread);
  function.projection_pushdown = true;
  function.pushdown_complex_filter = prune_files;
  function.cardinality = estimate_rows;
  function.get_partition_data = work_number;
  function.get_virtual_columns = virtual_columns;
  loader.RegisterFunction(function);
}

std::optional<PlanStep::Files> files_of(const duckdb::LogicalGet& get) {
  if (scan_data_of(get) == nullptr) return std::nullopt;
  const ScanData& data = *scan_data_of(get);
  if (data.scan.iceberg) {
    const std::size_t total =
        data.running.guard([&] { return data.scan.iceberg->scan->file_count(data.running.activity); });
    return PlanStep::Files{data.scan.name, total, data.tasks().size(), data.kept_bytes()};
  }
  return PlanStep::Files{data.scan.name, data.scan.files->size(), data.pruned.files.count(), data.kept_bytes()};
}

}  // namespace tarn::engine
