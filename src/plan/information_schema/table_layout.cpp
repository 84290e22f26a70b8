#include "plan/information_schema/table_layout.h"

#include "base/cast.h"
#include "formats/delta/file_facts.h"
#include "formats/delta/log.h"
#include "iceberg/scan.h"
#include "plan/iceberg_access.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"

namespace tarn::plan {
namespace {

ObjectPtr table_over_files_named(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  ObjectPtr table = arguments.object("TABLE_NAME", ObjectKind::Table);
  environment.rights->require(Privilege::Select, *table);
  if (table->iceberg() == nullptr && table->kind() != ObjectKind::ExternalTable)
    throw SqlError(errors::kInvalidArgument, table->name.sql() + " is no external, Delta or Iceberg table.");
  if (table->iceberg() != nullptr ? table->iceberg()->auto_refresh
                                  : table->as<ExternalTableDefinition>().auto_refresh == true)
    environment.auto_refreshed->insert(table->id);
  return table;
}

// Null unless it lies over a Delta log.
const delta::TableState* delta_state_of(const CatalogObject& table) {
  if (const IcebergLink* link = table.iceberg())
    return link->source == IcebergLink::Source::Delta ? &link->delta : nullptr;
  const auto& delta = table.as<ExternalTableDefinition>().delta;
  return delta ? &delta->state : nullptr;
}

class PartitionSizes {
 public:
  void add_value(const std::string& name, VariantView value) {
    const bool is_null = value.is_sql_null() || value.tag() == VariantTag::Null;
    add_text(name, is_null
                       ? Value()
                       : cast_value(Value::of_bytes(value.bytes()), SqlType::variant(), SqlType::text(), settings_));
  }

  void add_text(const std::string& name, Value text) { values_.emplace_back(name, std::move(text)); }

  // It is in the partition of the values since the last file.
  void add_file(std::uint64_t bytes) {
    VariantBuilder key;
    key.begin_object();
    for (const auto& [name, text] : std::exchange(values_, {})) {
      key.key(name);
      text.is_null() ? key.add_null() : key.add_string(text.as_bytes());
    }
    key.end_object(DuplicateKeys::KeepLast);
    auto& [files, total] = sizes_[key.bytes()];
    ++files;
    total += bytes;
  }

  RowSourcePtr rows() const {
    std::vector<Row> rows;
    rows.reserve(sizes_.size());
    for (const auto& [key, size] : sizes_)
      rows.push_back({Value::of_bytes(key), Value::of_integer(size.first), Value::of_integer(size.second)});
    return fixed_rows(
        {{"PARTITION_VALUES", SqlType::object()}, {"FILE_COUNT", SqlType::number()}, {"BYTES", SqlType::number()}},
        std::move(rows));
  }

 private:
  Settings settings_;
  std::vector<std::pair<std::string, Value>> values_;
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> sizes_;
};

void add_registered_files(const CatalogObject& table, const Environment& environment, PartitionSizes& sizes) {
  const delta::TableState* log = delta_state_of(table);
  const std::vector<delta::Field> fields =
      log != nullptr && log->version >= 0 ? delta::Schema(log->metadata).fields : std::vector<delta::Field>();
  const std::vector<ExternalColumn> columns =
      log == nullptr ? table.as<ExternalTableDefinition>().columns : std::vector<ExternalColumn>();
  const FileSetPtr files = environment.catalog.files(*environment.snapshot, table.id);
  for (const FileEntry& file : *files) {
    environment.activity.throw_if_cancelled();
    for (const delta::Field& field : fields) {
      if (field.is_partition) sizes.add_value(field.name, delta::FileFacts(file.partition).partition_value(field));
    }
    for (const ExternalColumn& column : columns) {
      if (column.partition_index)
        sizes.add_value(column.name.text(),
                        VariantView(file.partition).at(static_cast<std::int64_t>(*column.partition_index)));
    }
    sizes.add_file(file.object.size);
  }
}

void add_data_files(const iceberg::Scan& scan, const Activity& activity, PartitionSizes& sizes) {
  const iceberg::Metadata& metadata = *scan.table().metadata;
  for (const iceberg::Task& task : scan.plan({}, activity)) {
    for (const auto& [field, value] : std::views::zip(metadata.spec(task.file->spec_id).fields, task.file->partition)) {
      const std::vector<const iceberg::Field*> source = metadata.path_to_field(field.source_id);
      if (source.empty() || field.transform.name >= iceberg::Transform::Name::Void) continue;
      sizes.add_text(field.name,
                     value.is_null() ? Value() : Value::of_bytes(field.transform.describe(value, *source.back())));
    }
    sizes.add_file(static_cast<std::uint64_t>(task.file->size));
  }
}

Row commit_row(std::int64_t version, Int128 nanos, std::string_view operation, VariantView details) {
  return {Value::of_integer(version), Value::of_integer(truncate_nanos(nanos, 3)), text_or_null(operation),
          details.tag() == VariantTag::Object ? Value::of_bytes(details.bytes()) : Value()};
}

std::vector<Row> snapshot_rows(const iceberg::Metadata& metadata) {
  std::vector<Row> rows;
  for (const iceberg::Snapshot& snapshot : std::views::reverse(metadata.snapshots)) {
    VariantBuilder summary;
    summary.begin_object();
    for (const auto& [name, value] : snapshot.summary) {
      summary.key(name);
      summary.add_string(value);
    }
    summary.end_object();
    const VariantView operation = summary.view().get("operation");
    rows.push_back(commit_row(snapshot.id, Int128{snapshot.timestamp_ms} * 1'000'000,
                              operation.is_sql_null() ? "" : operation.text(), summary.view()));
  }
  return rows;
}

std::vector<Row> delta_commit_rows(const CatalogObject& table, const Environment& environment) {
  constexpr std::size_t kMostCommits = 1000;
  const IcebergLink* link = table.iceberg();
  const std::shared_ptr<const ObjectStore> store =
      link != nullptr ? delta_store_of(table, environment)
                      : stage_of(table, *environment.snapshot, environment.catalog.stores()).store();
  const delta::Log log(*store, link != nullptr ? link->folder : table.as<ExternalTableDefinition>().path, {},
                       environment.activity);
  std::vector<Row> rows;
  for (const delta::CommitNote& note : log.history(kMostCommits)) {
    const VariantView info = note.info.empty() ? VariantView() : VariantView(note.info);
    const VariantView operation = info.get("operation");
    rows.push_back(commit_row(note.version, note.nanos, operation.tag() == VariantTag::String ? operation.text() : "",
                              info.get("operationMetrics")));
  }
  return rows;
}

}  // namespace

RowSourcePtr table_partitions(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  const ObjectPtr table = table_over_files_named(arguments);
  PartitionSizes sizes;
  if (table->iceberg() != nullptr && delta_state_of(*table) == nullptr) {
    add_data_files(*current_scan(*table, environment), environment.activity, sizes);
  } else {
    add_registered_files(*table, environment, sizes);
  }
  return sizes.rows();
}

RowSourcePtr table_commits(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  const ObjectPtr table = table_over_files_named(arguments);
  const bool is_delta = delta_state_of(*table) != nullptr;
  if (!is_delta && table->iceberg() == nullptr)
    throw SqlError(errors::kInvalidArgument, table->name.sql() + " is no Delta or Iceberg table, and has no versions.");
  return fixed_rows({{"VERSION", SqlType::number(19, 0)},
                     {"COMMITTED_AT", SqlType::timestamp_ltz(3)},
                     {"OPERATION", SqlType::text()},
                     {"DETAILS", SqlType::object()}},
                    is_delta ? delta_commit_rows(*table, environment)
                             : snapshot_rows(*open_iceberg_table(*table, environment).metadata));
}

}  // namespace tarn::plan
