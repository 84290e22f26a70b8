#include "commands/mirror/table_over_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cast.h"
#include "base/text.h"
#include "catalog/iceberg/tables.h"
#include "formats/delta/file_facts.h"
#include "iceberg/json.h"
#include "iceberg/values.h"

namespace tarn {
namespace {

using ColumnOrigin = plan::FileTableColumn::Origin;

struct KnownFooter {
  std::int64_t rows = 0;
  std::shared_ptr<const iceberg::Fields> columns;
};

plan::Environment with_default_settings(plan::Environment environment) {
  environment.settings = std::make_shared<const Settings>();
  return environment;
}

std::string signature_of(const iceberg::Fields& columns) {
  std::string signature;
  for (const iceberg::Field& column : columns)
    signature += fmt::format("{} {} {} {}({})", enclose(column.name, '"'), column.id, column.type, column.doc,
                             signature_of(column.children));
  return signature;
}

class FileTableDescriber {
 public:
  FileTableDescriber(Command& command, const CatalogObject& table, const plan::FileTable& bound)
      : command_(command), table_(table), bound_(bound), log_(bound.scan.delta_schema.get()) {}

  TableOverFiles describe() {
    require_parquet_columns(bound_);
    for_each_column([&](const plan::FileTableColumn& column) { check_origin(column); });
    std::ranges::copy_if(*bound_.scan.files, std::back_inserter(files_), [&](const FileEntry& file) {
      return log_ != nullptr || (file.object.size > 0 && !is_marker_file(file.object.key));
    });
    read_footers();
    for_each_column([&](const plan::FileTableColumn& column) { expect(column); });
    in_files_.assign_ids();
    for_each_column([&](const plan::FileTableColumn& column) { serve(column); });
    result_.name_mapping = iceberg::print_document(in_files_.name_mapping());
    result_.has_plain_files &= in_files_.count() + result_.spec.fields.size() == bound_.columns.size();
    return std::move(result_);
  }

 private:
  void for_each_column(const std::function<void(const plan::FileTableColumn&)>& visit) const {
    for (const plan::FileTableColumn& column : bound_.columns) {
      try {
        visit(column);
      } catch (const SqlError& error) {
        if (error.kind() != kNotIceberg) throw;
        throw SqlError(kNotIceberg, fmt::format("of its column {}: {}", column.name.sql(), error.what()));
      }
    }
  }

  // Null unless the column is one of a Delta log's.
  const delta::Field* logged(const plan::FileTableColumn& column) const {
    if (log_ == nullptr || column.origin != ColumnOrigin::Field) return nullptr;
    const auto found = std::ranges::find_if(log_->fields, [&](const delta::Field& field) {
      return column.ignores_case ? equals_ignoring_case(field.name, column.field) : field.name == column.field;
    });
    return found != log_->fields.end() ? &*found : nullptr;
  }

  bool is_in_files(const plan::FileTableColumn& column) const {
    return column.origin == ColumnOrigin::Field && (log_ == nullptr || !logged(column)->is_partition);
  }

  void check_origin(const plan::FileTableColumn& column) const {
    if (column.origin == ColumnOrigin::Expression)
      throw SqlError(kNotIceberg, "it is computed, where Iceberg can only name a top-level column of the files");
    if (column.origin == ColumnOrigin::Field && log_ != nullptr && logged(column) == nullptr)
      throw SqlError(kNotIceberg, fmt::format("the Delta log has no column '{}'", column.field));
  }

  void read_footers() {
    constexpr std::size_t kBytesPerFooter = 400;
    iceberg::FileCache& cache = command_.catalog().iceberg().cache();
    const auto cache_key = [&](const ObjectInfo& file) {
      return fmt::format("footer {} {} {}", table_.id, file.etag, file.key);
    };
    std::unordered_map<std::string, std::shared_ptr<const KnownFooter>> footers;
    std::vector<ObjectInfo> unread;
    for (const FileEntry& file : files_) {
      const auto& known = footers[file.object.key] = cache.find<KnownFooter>(cache_key(file.object));
      if (!known) unread.push_back(file.object);
    }
    std::map<std::string, std::shared_ptr<const iceberg::Fields>> layouts;
    const auto remember = [&](const ObjectInfo& file, std::int64_t rows, const iceberg::Fields& columns) {
      std::shared_ptr<const iceberg::Fields>& layout = layouts[signature_of(columns)];
      if (!layout) layout = std::make_shared<const iceberg::Fields>(columns);
      cache.put(cache_key(file), footers[file.key] = std::make_shared<const KnownFooter>(rows, layout),
                kBytesPerFooter);
    };
    command_.session.connection->read_parquet_footers(bound_.scan.source, unread, command_.session.activity, remember);

    std::set<const iceberg::Fields*> merged;
    for (const FileEntry& file : files_) {
      const KnownFooter& footer = *footers.at(file.object.key);
      if (merged.insert(footer.columns.get()).second) in_files_.add_file(*footer.columns);
      result_.files.push_back({file.object,
                               footer.rows,
                               {},
                               log_ != nullptr ? delta::FileFacts(file.partition).deletion_vector() : std::nullopt});
    }
  }

  void expect(const plan::FileTableColumn& column) {
    if (!is_in_files(column)) return;
    if (log_ != nullptr) in_files_.expect(*logged(column), log_->matches_by_id);
    in_files_.expect(log_ != nullptr ? logged(column)->physical_name : column.field,
                     column.ignores_case || log_ != nullptr, column.type);
  }

  void serve(const plan::FileTableColumn& column) {
    iceberg::Field field = !is_in_files(column) ? partition_field(column)
                           : log_ != nullptr    ? in_files_.served(*logged(column))
                                                : in_files_.served(column.field, column.ignores_case);
    if (std::ranges::contains(result_.schema.fields, field.id, &iceberg::Field::id))
      throw SqlError(kNotIceberg, "an earlier column reads the same column of the files");
    result_.has_plain_files &= equals_ignoring_case(field.name, column.name.text()) &&
                               (log_ == nullptr || !field.is_nested() || !logged(column)->id);
    field.name = column.name.text();
    result_.schema.fields.push_back(std::move(field));
  }

  // An identity partition stands in for a column that the files lack.
  iceberg::Field partition_field(const plan::FileTableColumn& column) {
    iceberg::Field field = field_for_values_of(column.type);
    field.id = in_files_.next_id();
    field.name = column.name.text();
    const int id = iceberg::PartitionSpec::kBeforeFirstFieldId + 1 + static_cast<int>(result_.spec.fields.size());
    result_.spec.fields.push_back({field.id, id, field.name, iceberg::Transform::parse("identity")});
    const std::int64_t position = column.origin == ColumnOrigin::Path ? next_path_value() : 0;
    for (std::size_t i = 0; i < files_.size(); ++i) {
      const VariantView stored = column.origin == ColumnOrigin::Path
                                     ? VariantView(path_values_[i][0].as_bytes()).at(position)
                                     : delta::FileFacts(files_[i].partition).partition_value(*logged(column));
      const Value value = stored.is_sql_null() ? Value()
                                               : cast_value(Value::of_bytes(stored.bytes()), SqlType::variant(),
                                                            column.type, Settings());
      if (!value.is_null() && field.nanos_per_unit() > 1 && value.as_integer() % field.nanos_per_unit() != 0)
        throw SqlError(kNotIceberg, "version 2 of Iceberg has no nanoseconds");
      result_.files[i].partition.push_back(iceberg::to_stored(value, field));
    }
    return field;
  }

  std::int64_t next_path_value() {
    if (path_columns_ == 0) {
      const plan::Environment environment = with_default_settings(command_.environment);
      path_values_ = run_plan(command_.session, *plan::bind_path_values(table_, bound_, files_, environment),
                              *environment.settings)
                         ->rows();
    }
    return path_columns_++;
  }

  Command& command_;
  const CatalogObject& table_;
  const plan::FileTable& bound_;
  const delta::Schema* log_;
  FileList files_;
  FileColumns in_files_;
  std::vector<Row> path_values_;
  std::int64_t path_columns_ = 0;
  TableOverFiles result_;
};

}  // namespace

bool lies_over_files(const CatalogObject& table) {
  return table.kind() == ObjectKind::ExternalTable ||
         (table.iceberg() != nullptr && table.iceberg()->source == IcebergLink::Source::Delta);
}

void require_parquet_columns(const plan::FileTable& bound) {
  const FileFormat& format = bound.scan.source.format;
  if (format.type != FileType::Parquet)
    throw SqlError(kNotIceberg, fmt::format("its files are {}, and not Parquet", file_type_name(format.type)));
  if (format.trim_space || !format.null_if.empty())
    throw SqlError(kNotIceberg, "its file format changes values, by TRIM_SPACE or NULL_IF");
  if (bound.columns.empty()) throw SqlError(kNotIceberg, "it has no column but VALUE");
}

plan::FileTable bind_over_files(const Command& command, const CatalogObject& table) {
  return plan::bind_file_table(table, with_default_settings(command.environment));
}

TableOverFiles describe_over_files(Command& command, const CatalogObject& table, const plan::FileTable& bound) {
  return FileTableDescriber(command, table, bound).describe();
}

}  // namespace tarn
