#include "commands/sharing/copied_rows.h"

#include <fmt/format.h>

#include "base/binary_text.h"
#include "base/cast.h"
#include "base/column_buffer.h"
#include "base/digest.h"
#include "base/json_text.h"
#include "base/temporal_text.h"
#include "commands/iceberg/fields.h"
#include "commands/row_numbers.h"
#include "iceberg/row_shredder.h"
#include "plan/coercion.h"
#include "storage/local_store.h"

namespace tarn {
namespace {

constexpr std::int64_t kCopyFileBytes = std::int64_t{64} << 20;

// Delta has no such types.
bool travels_as_text(const SqlType& type) {
  return type.is_semi_structured() || type.is(TypeId::Time) || type.is(TypeId::TimestampTz);
}

iceberg::Field field_for_copy(const SqlType& type) {
  if (travels_as_text(type)) return iceberg::Field::of_type("string");
  if (type.is(TypeId::Number) && type.scale == 0 && type.precision <= SqlType::kMaxNarrowPrecision)
    return iceberg::Field::of_type("long");
  return field_of_sql_type(type.is_timestamp() ? SqlType{type.id, 0, 6} : type, "");
}

void convert_for_copy(const ColumnView& values, std::size_t rows, const SharedTable::Column& column,
                      ColumnWriter& out) {
  static const Settings settings;
  if (!travels_as_text(column.type)) {
    return cast_column(values, rows, column.type, column.stored.sql_type, settings, out, [&](std::size_t row) {
      throw cast_error(values.value(row), column.type, column.stored.sql_type, settings);
    });
  }
  for (std::size_t row = 0; row < rows; ++row) {
    if (values.is_null(row)) {
      out.set_null(row);
    } else if (column.type.is_temporal()) {
      out.set_text(row, format_iso(values.integer(row), column.type, settings));
    } else {
      out.set_text(row, format_json(VariantView(values.get<std::string_view>(row)), JsonStyle::Compact, settings));
    }
  }
}

// A key starts with the hour after which nothing needs its file.
std::string key_prefix_for(std::int64_t nanos) { return fmt::format("{:08}-", nanos / kNanosPerHour); }

class CopyWriter {
 public:
  CopyWriter(const ObjectStore& store, std::string key_prefix, SharedTable& table)
      : store_(store), key_prefix_(std::move(key_prefix)), table_(table), shredder_(fields_of(table)) {
    table_.files.clear();
  }

  void append(std::span<const ColumnView> columns, std::size_t rows) {
    std::vector<ColumnBuffer> buffers;
    std::vector<ColumnView> views;
    buffers.reserve(columns.size());
    for (const SharedTable::Column& column : table_.columns) {
      convert_for_copy(columns[views.size()], rows, column,
                       buffers.emplace_back(column.stored.sql_type.physical(), rows).writer());
      views.push_back(buffers.back().view());
    }
    if (!writer_) writer_.emplace(shredder_.schema(), [this](std::string_view bytes) { bytes_ += bytes; });
    shredder_.add(views, first_rows(rows), *writer_);
    if (writer_->size() >= kCopyFileBytes) finish_file();
  }

  void finish_file() {
    if (!writer_) return;
    writer_->finish();
    // With its place among the files, since two may be alike.
    const std::string key =
        fmt::format("{}{}-{}", key_prefix_, table_.files.size(), to_hex(digest_of(bytes_, DigestKind::Sha256)));
    if (!store_.find(key)) {
      const std::unique_ptr<ObjectWriter> file = store_.create(key, IfExists::Keep);
      file->write(bytes_);
      file->commit();
    }
    table_.files.push_back({ObjectInfo{key, bytes_.size()}, writer_->row_count()});
    writer_.reset();
    bytes_.clear();
  }

 private:
  static iceberg::Fields fields_of(const SharedTable& table) {
    iceberg::Fields fields;
    for (const SharedTable::Column& column : table.columns)
      fields.push_back(iceberg::Field::of_type(column.stored.type, static_cast<int>(fields.size()) + 1, column.name));
    return fields;
  }

  const ObjectStore& store_;
  std::string key_prefix_;
  SharedTable& table_;
  iceberg::RowShredder shredder_;
  std::optional<parquet::Writer> writer_;
  std::string bytes_;
};

}  // namespace

SharedTable copy_layout(const plan::Query& query) {
  SharedTable table{.is_copy = true};
  for (const plan::OutputColumn& column : query.columns)
    table.columns.push_back(
        {column.name.text(), plan::concrete(column.type), field_for_copy(plan::concrete(column.type))});
  return table;
}

void copy_rows(Command& command, const plan::Query& query, std::int64_t needed_until_nanos, SharedTable& table) {
  remove_expired_copies(command.catalog());
  const std::shared_ptr<const ObjectStore> store = store_of_copies(command.catalog());
  run_program(command, query, [&](const Program& program, ScanLog& log) {
    CopyWriter writer(*store, key_prefix_for(needed_until_nanos), table);
    command.session.connection->stream(program, log, command.session.activity,
                                       std::bind_front(&CopyWriter::append, &writer));
    writer.finish_file();
  });
}

std::shared_ptr<const ObjectStore> store_of_copies(const Catalog& catalog) {
  return std::make_shared<LocalStore>(absolute_local_path(catalog.directory().spill_folder() + "/shares"),
                                      LocalStore::MissingFolder::IsEmpty);
}

void remove_expired_copies(const Catalog& catalog) {
  const std::shared_ptr<const ObjectStore> store = store_of_copies(catalog);
  Activity activity;
  for (const ObjectInfo& file : store->list("", activity)) {
    if (file.key < key_prefix_for(current_nanos())) store->remove(file.key);
  }
}

}  // namespace tarn
