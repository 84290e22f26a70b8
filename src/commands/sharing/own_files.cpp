#include "commands/sharing/own_files.h"

#include <algorithm>

#include "base/cast.h"
#include "base/text.h"
#include "commands/mirror/table_over_files.h"
#include "iceberg/scan.h"
#include "iceberg/values.h"
#include "plan/iceberg_access.h"

namespace tarn {
namespace {

// So that no file holds a column that was dropped, or has one under another name.
bool has_only_grown(const iceberg::Metadata& metadata) {
  const auto is_still_there = [&](const iceberg::Field& field) {
    const iceberg::Field* now = iceberg::field_named(metadata.schema().fields, field.name);
    return now != nullptr && now->id == field.id && now->initial_default.empty() &&
           iceberg::spell_type(*now) == iceberg::spell_type(field);
  };
  const bool has_every_schema =
      std::ranges::max(metadata.schemas | std::views::transform(&iceberg::Schema::id)) < std::ssize(metadata.schemas);
  return has_every_schema && std::ranges::all_of(metadata.schemas, [&](const iceberg::Schema& schema) {
           return std::ranges::all_of(schema.fields, is_still_there) &&
                  (schema.id == metadata.schema().id ||
                   std::ranges::none_of(schema.fields, &iceberg::Field::is_nested));
         });
}

std::optional<SharedTable> iceberg_files_of(const Command& command, const CatalogObject& table) {
  const std::shared_ptr<const iceberg::Scan> scan = plan::current_scan(table, command.environment);
  const iceberg::Metadata& metadata = *scan->table().metadata;
  if (metadata.name_mapping || !has_only_grown(metadata)) return std::nullopt;
  SharedTable shared;
  for (const TableColumn& column : table.as<TableDefinition>().columns)
    shared.columns.push_back({column.name.text(), column.type, metadata.schema().fields.at(shared.columns.size())});
  for (const iceberg::Task& task : scan->plan({}, command.session.activity)) {
    if (!task.deletes.empty() || task.file->format != "PARQUET") return std::nullopt;
    shared.files.push_back({ObjectInfo{task.key, static_cast<std::uint64_t>(task.file->size)}, task.file->records});
  }
  return shared;
}

// Empty if readers would not take the text for that value: to Delta '' is NULL, and a timestamp's zone is the reader's.
std::optional<iceberg::Json> partition_text(const Value& stored, const iceberg::Field& field) {
  if (stored.is_null()) return iceberg::Json();
  if (field.is_timestamp() || field.kind == iceberg::Kind::Binary) return std::nullopt;
  const std::string text =
      cast_value(iceberg::to_sql(stored, field), field.sql_type, SqlType::text(), Settings()).as_bytes();
  return text.empty() ? std::nullopt : std::optional<iceberg::Json>(text);
}

std::optional<SharedTable> registered_files_of(Command& command, const CatalogObject& table) try {
  const plan::FileTable bound = bind_over_files(command, table);
  const TableOverFiles described = describe_over_files(command, table, bound);
  if (!described.has_plain_files) return std::nullopt;
  SharedTable shared;
  for (const iceberg::Field& field : described.schema.fields) {
    shared.columns.push_back(
        {field.name, bound.columns[shared.columns.size()].type, field,
         std::ranges::contains(described.spec.fields, field.id, &iceberg::PartitionField::source_id)});
  }
  for (const TableOverFiles::File& file : described.files) {
    if (file.deleted) return std::nullopt;
    iceberg::Json& values = shared.files.emplace_back(file.object, file.rows).partition_values;
    for (std::size_t i = 0; i < file.partition.size(); ++i) {
      const iceberg::Field& field = *iceberg::field_named(described.schema.fields, described.spec.fields[i].name);
      const std::optional<iceberg::Json> text = partition_text(file.partition[i], field);
      if (!text) return std::nullopt;
      values[field.name] = *text;
    }
  }
  return shared;
} catch (const SqlError& error) {
  if (error.kind() != kNotIceberg) throw;
  return std::nullopt;
}

// Otherwise a Tarn that receives it would take the text for JSON.
bool is_sent_as_it_is(const SharedTable::Column& column) {
  return !column.type.is_semi_structured() || column.stored.is_nested();
}

}  // namespace

std::optional<SharedTable> share_own_files(Command& command, const CatalogObject& table) {
  std::optional<SharedTable> shared = lies_over_files(table)       ? registered_files_of(command, table)
                                      : table.iceberg() != nullptr ? iceberg_files_of(command, table)
                                                                   : std::nullopt;
  return shared && shared->schema_text() && std::ranges::all_of(shared->columns, is_sent_as_it_is) ? shared
                                                                                                   : std::nullopt;
}

std::shared_ptr<const ObjectStore> store_of_own_files(const Command& command, const CatalogObject& table) {
  if (lies_over_files(table)) return bind_over_files(command, table).scan.source.store;
  return plan::open_iceberg_table(table, command.environment).files.store();
}

}  // namespace tarn
