#include <duckdb/planner/filter/constant_filter.hpp>
#include <fmt/format.h>

#include "base/cast.h"
#include "base/text.h"
#include "engine/internal/deleted_rows.h"
#include "engine/internal/delta_files.h"
#include "engine/internal/iceberg_files.h"
#include "engine/internal/object_file_system.h"
#include "engine/internal/parquet_errors.h"
#include "engine/internal/parquet_footer.h"
#include "engine/internal/parquet_values.h"
#include "engine/internal/vector_reader.h"
#include "engine/internal/vectors.h"
#include "formats/delta/file_facts.h"
#include "formats/typed_reader.h"

namespace tarn::engine {
namespace {

using duckdb::LogicalTypeId;

// The SQL type whose physical form a column's vectors already have, if any.
std::optional<SqlType> native_type(const ParquetNode& column) {
  if (column.kind != ParquetNode::Kind::Plain && column.kind != ParquetNode::Kind::Text) return std::nullopt;
  switch (column.type.id()) {
    case LogicalTypeId::BOOLEAN: return SqlType::boolean();
    case LogicalTypeId::DOUBLE: return SqlType::real();
    case LogicalTypeId::DATE: return SqlType::date();
    case LogicalTypeId::VARCHAR: return SqlType::text(SqlType::kMaxTextLength);
    default: return std::nullopt;
  }
}

// The NUMBER that holds every value of an integer or decimal column.
std::optional<SqlType> number_type(const ParquetNode& column) {
  std::uint8_t width = 0;
  std::uint8_t scale = 0;
  const bool is_number = column.type.IsIntegral() || column.type.id() == LogicalTypeId::DECIMAL;
  if (column.kind != ParquetNode::Kind::Plain || !is_number || !column.type.GetDecimalProperties(width, scale)) {
    return std::nullopt;
  }
  return SqlType::number(width, scale);
}

// Whether every value of the column is a value of `type` as it is; text may still be too long.
bool fits_unchanged(const ParquetNode& column, const SqlType& type) {
  if (const std::optional<SqlType> native = native_type(column)) return native->id == type.id;
  const std::optional<SqlType> number = number_type(column);
  return number && type.is(TypeId::Number) && number->scale == type.scale && number->precision <= type.precision;
}

// An open file, set up to read the columns that the scan's fields need. Its parts are its row groups.
class ParquetFile final : public FileParts {
 public:
  ParquetFile(duckdb::ClientContext& client, const FileScan& scan, const ScanContext& context,
              const FieldBounds& bounds, const ObjectInfo& file)
      : object_{context.open(file), file.size},
        reader(client, object_.open_info(), duckdb::ParquetOptions(), read_parquet_footer(client, object_)) {
    std::vector<ParquetNode> schema = adopt_schema(reader, context.source.format);
    if (scan.delta_schema) adopt_delta_file(scan, file, schema);
    if (scan.iceberg) adopt_iceberg_file(client, scan, context, file, schema);
    for (std::size_t i = 0; i < schema.size(); ++i) {
      const auto needs = [&](const FieldRequest& field) {
        return field.path.empty() || field.path.front() == PathStep(schema[i].name);
      };
      if (schema[i].is_left_out || std::ranges::none_of(context.fields, needs)) continue;
      reader.column_ids.push_back(duckdb::MultiFileLocalColumnId(i));
      reader.column_indexes.emplace_back(i);
      types.push_back(schema[i].type);
      columns.push_back(std::move(schema[i]));
    }
    for (const FieldBound& bound : bounds) apply(bound);
    for (const auto& group : reader.GetFileMetadata()->row_groups) {
      first_rows.push_back(first_rows.back() + static_cast<std::uint64_t>(group.num_rows));
    }
  }

  std::size_t count() const override { return reader.NumRowGroups(); }

  // Only of integers, decimals and dates: the footer's bounds of text are cut, and those of floats leave out NaN.
  std::optional<ColumnRange> range_in_footer(const FieldRequest& field) {
    if (!field.type.is(TypeId::Number) && !field.type.is(TypeId::Date)) return std::nullopt;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (field.path != VariantPath{columns[i].name} || !fits_unchanged(columns[i], field.type)) continue;
      const auto stored = reader.ReadStatistics(reader.columns[reader.column_indexes[i].GetPrimaryIndex()].name);
      if (!stored || stored->GetType() != columns[i].type || !duckdb::NumericStats::HasMinMax(*stored)) break;
      duckdb::Value least = duckdb::NumericStats::Min(*stored);
      duckdb::Value most = duckdb::NumericStats::Max(*stored);
      if (!least.DefaultTryCastAs(engine_type(field.type)) || !most.DefaultTryCastAs(engine_type(field.type))) break;
      return ColumnRange{own_value(least), own_value(most), stored->CanHaveNull()};
    }
    return std::nullopt;
  }

 private:
  void adopt_delta_file(const FileScan& scan, const ObjectInfo& file, std::vector<ParquetNode>& schema) {
    apply_delta_schema(schema, *scan.delta_schema);
    facts.emplace(scan.files->find(file.key)->partition);
    const std::optional<delta::DeletionVector> vector = facts->deletion_vector();
    if (!vector) return;
    try {
      reader.deletion_filter = duckdb::make_uniq<DeletedRows>(vector->read(*scan.source.store, file.key));
    } catch (const StaleObject& stale) {
      throw SqlError(stale.kind(), fmt::format("{} It holds the deletion vector of '{}'. Run {}.", stale.what(),
                                               file.key, scan.source.refresh_statement));
    }
  }

  void adopt_iceberg_file(duckdb::ClientContext& client, const FileScan& scan, const ScanContext& context,
                          const ObjectInfo& file, std::vector<ParquetNode>& schema) {
    const iceberg::Task& task = scan.iceberg_files->task_of(file);
    absent = apply_iceberg_schema(schema, *scan.iceberg, *task.file);
    std::vector<std::uint64_t> deleted = scan.iceberg_files->deleted_rows(client, scan, context, task);
    if (!deleted.empty()) reader.deletion_filter = duckdb::make_uniq<DeletedRows>(std::move(deleted));
  }

  // DuckDB then skips row groups by their statistics, and decodes the other columns only for rows that pass.
  // Not for FLOAT, whose statistics leave out NaN.
  void apply(const FieldBound& bound) {
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const SqlType& type = bound.field.type;
      if (bound.field.path != VariantPath{columns[i].name} || !fits_unchanged(columns[i], type) ||
          type.is(TypeId::Float))
        continue;
      duckdb::Value constant = bound.constant;
      if (!constant.DefaultTryCastAs(columns[i].type)) continue;
      if (!reader.filters) reader.filters = duckdb::make_uniq<duckdb::TableFilterSet>();
      reader.filters->PushFilter(duckdb::ColumnIndex(i),
                                 duckdb::make_uniq<duckdb::ConstantFilter>(bound.comparison, constant));
    }
  }

  SharedObject object_;

 public:
  duckdb::ParquetReader reader;
  std::optional<delta::FileFacts> facts;
  AbsentMembers absent;
  std::vector<ParquetNode> columns;
  duckdb::vector<duckdb::LogicalType> types;
  std::vector<std::uint64_t> first_rows{0};  // of each row group, and then the total
};

// Whether the stored counts, times their unit, are values of `type`. Those of milliseconds could be out of range.
bool holds_timestamps_of(const ParquetNode& column, const SqlType& type) {
  const TypeId id = column.adjusted_to_utc ? TypeId::TimestampLtz : TypeId::TimestampNtz;
  return column.kind == ParquetNode::Kind::Timestamp && type.is(id) && column.type.id() == LogicalTypeId::BIGINT &&
         ((column.nanos_per_unit == 1000 && type.scale >= 6) || (column.nanos_per_unit == 1 && type.scale == 9));
}

template <class Stored, class Wide, int kFactor = 1>
void widen(const duckdb::UnifiedVectorFormat& source, std::size_t rows, ColumnWriter& out) {
  const auto* cells = reinterpret_cast<const Stored*>(source.data);
  // Through a pointer of its own, which the compiler knows that no write changes.
  auto* wide = static_cast<char*>(const_cast<void*>(out.view().cells));
  const duckdb::sel_t* selection = source.sel->data();
  for (std::size_t row = 0; row < rows; ++row) {
    const Wide value = Wide{cells[selection != nullptr ? selection[row] : row]} * kFactor;
    std::memcpy(wide + row * sizeof value, &value, sizeof value);
  }
  for (std::size_t row = 0; !source.validity.AllValid() && row < rows; ++row) {
    if (!source.validity.RowIsValid(source.sel->get_index(row))) out.set_null(row);
  }
}

// By bytes, so it may wrongly say no; the slow way then counts characters.
bool all_within(const ColumnView& texts, std::size_t rows, std::uint32_t length) {
  const auto* cells = static_cast<const TextCell*>(texts.cells);
  std::uint32_t longest = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (texts.validity == nullptr || !texts.is_null(row)) longest = std::max(longest, cells[texts.cell_of(row)].size);
  }
  return longest <= length;
}

class Reader final : public VectorReader {
 public:
  Reader(duckdb::ClientContext& client, const FileScan& scan, const ScanContext& context, const FieldBounds& bounds)
      : client_(client), scan_(scan), context_(context), bounds_(bounds) {}

  std::shared_ptr<FileParts> split(const ObjectInfo& file) override {
    return translating([&] { return std::make_shared<ParquetFile>(client_, scan_, context_, bounds_, file); });
  }

  void start_file(const ObjectInfo& file) override {
    begin(file);
    // An empty marker such as _SUCCESS gets here in strict mode, or by its name.
    if (is_marker_file(file)) return;
    reporting(ScanFault::Skipped::File, [&] {
      own_file_ = std::make_unique<ParquetFile>(client_, scan_, context_, bounds_, file);
      start_groups(*own_file_, 0, own_file_->count());
    });
    context_.activity.finish_bytes(file.size);
  }

  void start_part(const ObjectInfo& file, FileParts& parts, std::size_t part) override {
    begin(file);
    reporting(ScanFault::Skipped::RestOfFile, [&] { start_groups(static_cast<ParquetFile&>(parts), part, part + 1); });
    context_.activity.finish_bytes(file.size / parts.count());
  }

  std::size_t read(std::span<duckdb::Vector*> fields) override {
    if (batch_rows_ > 0) first_row_ = records_before_row(batch_rows_ - 1) + 1;
    batch_rows_ = 0;
    if (!state_) return 0;
    reporting(ScanFault::Skipped::RestOfFile, [&] {
      const std::size_t rows = read_chunk();
      const auto* deleted = static_cast<const DeletedRows*>(file_->reader.deletion_filter.get());
      kept_rows_.resize(deleted != nullptr ? rows : 0);
      if (deleted != nullptr) deleted->number_kept_rows(first_row_, kept_rows_);
      for (std::size_t i = 0; i < fields.size() && rows > 0; ++i) write(context_.fields[i], *fields[i], rows);
      batch_rows_ = rows;
    });
    // The state holds handles on the file, which may not outlive it.
    if (batch_rows_ == 0) state_.reset();
    return batch_rows_;
  }

  bool reads_every_row() const override { return file_ == nullptr || !file_->reader.filters; }
  std::optional<ColumnRange> range_in_footer(const FieldRequest& field) const override {
    return translating([&] { return file_->range_in_footer(field); });
  }
  std::uint64_t records_before() const override { return first_row_; }
  std::uint64_t records_before_row(std::size_t row) const override {
    return kept_rows_.empty() ? first_row_ + row : kept_rows_[row];
  }

 private:
  template <class Work>
  void reporting(ScanFault::Skipped skipped, const Work& work) {
    try {
      translating(work);
    } catch (const SqlError& error) {
      state_.reset();
      if (error.kind() != kMalformedFile) throw;
      context_.report({error, skipped, object_->key});
    }
  }

  void begin(const ObjectInfo& file) {
    state_.reset();
    own_file_.reset();
    file_ = nullptr;
    object_ = &file;
    first_row_ = batch_rows_ = 0;
  }

  void start_groups(ParquetFile& file, std::size_t first, std::size_t end) {
    file_ = &file;
    first_row_ = file.first_rows[first];
    next_group_ = first;
    end_group_ = end;
    if (chunk_.GetTypes() != file.types) {
      chunk_.Destroy();
      chunk_.Initialize(client_, file.types);
    }
    start_next_group();
  }

  // Each gets a state of its own: rows that a filter skips at the end of one would be skipped again in the next.
  void start_next_group() {
    state_.reset();
    while (next_group_ < end_group_ && file_->first_rows[next_group_ + 1] == file_->first_rows[next_group_])
      ++next_group_;
    if (next_group_ == end_group_) return;
    state_ = std::make_unique<duckdb::ParquetReaderScanState>();
    file_->reader.InitializeScan(client_, *state_, {next_group_++});
  }

  std::size_t read_chunk() {
    while (state_) {
      chunk_.SetCardinality(0);
      file_->reader.Scan(client_, *state_, chunk_);
      if (chunk_.size() > 0) return chunk_.size();
      if (state_->finished) start_next_group();
    }
    return 0;
  }

  void write(const FieldRequest& field, duckdb::Vector& target, std::size_t rows) {
    const auto is_source = [&](const ParquetNode& column) { return field.path.front() == PathStep(column.name); };
    std::optional<std::size_t> column;
    if (!field.path.empty()) {
      const auto found = std::ranges::find_if(file_->columns, is_source);
      if (found == file_->columns.end()) return write_constant(field, target);
      column = static_cast<std::size_t>(found - file_->columns.begin());
    }
    const bool is_whole_column = field.path.size() == 1 && field.on_bad_value != FieldRequest::OnBadValue::Describe;
    if (is_whole_column && write_unchanged(file_->columns[*column], chunk_.data[*column], field.type, target, rows)) {
      return;
    }
    write_vector(target, rows, [&](ColumnWriter& out) { write_through_variants(field, column, out, rows); });
  }

  VariantView value_from_table(const FieldRequest& field) const {
    if (const delta::Field* source = delta_column_of(scan_, field))
      return source->is_partition ? file_->facts->partition_value(*source) : VariantView();
    const auto* name = std::get_if<std::string>(&field.path.front());
    const auto absent = name != nullptr ? file_->absent.find(*name) : file_->absent.end();
    return absent != file_->absent.end() && !absent->second.empty() ? VariantView(absent->second) : VariantView();
  }

  // For a column that is not in the file.
  void write_constant(const FieldRequest& field, duckdb::Vector& target) const {
    const VariantView value = value_from_table(field).follow({field.path.begin() + 1, field.path.end()});
    if (value.is_sql_null()) return target.Reference(duckdb::Value(target.GetType()));
    const auto place = [&](const SqlError& error) { return ScanFault{error, {}, object_->key}.located(); };
    write_vector(target, 1, [&](ColumnWriter& out) { context_.write_field(field, value, out, 0, place); });
    target.SetVectorType(duckdb::VectorType::CONSTANT_VECTOR);
  }

  // The record in `builder_` gets the columns that only the log has.
  void add_partition_values() {
    const std::string record = builder_.bytes();
    builder_.clear();
    builder_.begin_object();
    for (const auto& [key, value] : VariantView(record).members()) {
      builder_.key(key);
      builder_.add(value);
    }
    for (const delta::Field& column : scan_.delta_schema->fields) {
      if (!column.is_partition || file_->facts->partition_value(column).is_sql_null()) continue;
      builder_.key(column.name);
      builder_.add(file_->facts->partition_value(column));
    }
    builder_.end_object(DuplicateKeys::KeepLast);
  }

  // The fast way, for a column whose values all fit the type as they are.
  static bool write_unchanged(const ParquetNode& column, duckdb::Vector& source, const SqlType& type,
                              duckdb::Vector& target, std::size_t rows) {
    duckdb::UnifiedVectorFormat format;
    if (holds_timestamps_of(column, type)) {
      source.ToUnifiedFormat(rows, format);
      const auto scale = column.nanos_per_unit == 1 ? widen<std::int64_t, Int128> : widen<std::int64_t, Int128, 1000>;
      write_vector(target, rows, [&](ColumnWriter& out) { scale(format, rows, out); });
      return true;
    }
    if (column.type.id() == LogicalTypeId::FLOAT && type.is(TypeId::Float)) {
      source.ToUnifiedFormat(rows, format);
      write_vector(target, rows, [&](ColumnWriter& out) { widen<float, double>(format, rows, out); });
      return true;
    }
    if (!fits_unchanged(column, type)) return false;
    if (native_type(column)) {
      if (type.is(TypeId::Text) && !all_within(view_of(source, rows, format), rows, type.length)) return false;
      target.Reference(source);
      return true;
    }
    const duckdb::PhysicalType stored = source.GetType().InternalType();
    if (stored == target.GetType().InternalType()) {
      target.Reinterpret(source);
      return true;
    }
    if (stored != duckdb::PhysicalType::INT32 && stored != duckdb::PhysicalType::INT64) return false;
    source.ToUnifiedFormat(rows, format);
    write_vector(target, rows, [&](ColumnWriter& out) {
      if (stored == duckdb::PhysicalType::INT64) return widen<std::int64_t, Int128>(format, rows, out);
      if (out.physical() == Physical::Int64) return widen<std::int32_t, std::int64_t>(format, rows, out);
      widen<std::int32_t, Int128>(format, rows, out);
    });
    return true;
  }

  // Without a column, the field is the whole record.
  void write_through_variants(const FieldRequest& field, std::optional<std::size_t> column, ColumnWriter& out,
                              std::size_t rows) {
    const auto presentation = ParquetPresentation::of(context_.source.format, column ? field.type : SqlType::variant());
    ParquetNode record{.kind = ParquetNode::Kind::Struct};
    duckdb::RecursiveUnifiedVectorFormat vectors;
    if (column) {
      duckdb::Vector::RecursiveToUnifiedFormat(chunk_.data[*column], rows, vectors);
    } else {
      record.children = file_->columns;
      vectors.unified.sel = duckdb::FlatVector::IncrementalSelectionVector();
      for (duckdb::Vector& vector : chunk_.data) {
        duckdb::Vector::RecursiveToUnifiedFormat(vector, rows, vectors.children.emplace_back());
      }
    }
    const ParquetNode& node = column ? file_->columns[*column] : record;
    const VariantPath inner_path(field.path.begin() + (column ? 1 : 0), field.path.end());
    std::size_t row = 0;
    const auto in_row = [&](const SqlError& error) {
      const std::string number = file_->reader.filters ? "A row" : fmt::format("Row {}", records_before_row(row) + 1);
      return fmt::format("{}{}: {}", number, column ? ", column " + enclose(node.name, '"') : "", error.what());
    };
    const std::function<SqlError(const SqlError&)> place = [&](const SqlError& error) {
      return ScanFault{{error.kind(), in_row(error)}, {}, object_->key}.located();
    };
    for (; row < rows; ++row) {
      builder_.clear();
      try {
        append_parquet_value(node, vectors, row, presentation, builder_);
      } catch (const SqlError& error) {
        throw SqlError(kMalformedFile, in_row(error));
      }
      if (!column && file_->facts && file_->facts->partition_values().size() > 0) add_partition_values();
      if (builder_.view().is_sql_null() && presentation.vectorized && !file_->facts && !scan_.iceberg) {
        builder_.clear();
        builder_.add_null();
      }
      context_.write_field(field, builder_.view().follow(inner_path), out, row, place);
    }
  }

  duckdb::ClientContext& client_;
  const FileScan& scan_;
  const ScanContext& context_;
  const FieldBounds& bounds_;
  const ObjectInfo* object_ = nullptr;
  std::unique_ptr<ParquetFile> own_file_;
  ParquetFile* file_ = nullptr;
  std::unique_ptr<duckdb::ParquetReaderScanState> state_;  // null when there is nothing to read
  std::size_t next_group_ = 0;
  std::size_t end_group_ = 0;
  duckdb::DataChunk chunk_;
  VariantBuilder builder_;
  std::uint64_t first_row_ = 0;
  std::size_t batch_rows_ = 0;
  std::vector<std::uint64_t> kept_rows_;  // the batch's numbers, if the file has deleted rows
};

}  // namespace

std::unique_ptr<VectorReader> make_parquet_reader(duckdb::ClientContext& client, const FileScan& scan,
                                                  const ScanContext& context, const FieldBounds& bounds) {
  return std::make_unique<Reader>(client, scan, context, bounds);
}

}  // namespace tarn::engine
