#include "engine/internal/iceberg_files.h"

#include <algorithm>

#include "engine/engine.h"
#include "engine/internal/vectors.h"
#include "formats/row_bitmap.h"
#include "iceberg/errors.h"
#include "iceberg/partitioning.h"

namespace tarn::engine {
namespace {

SqlError missing_file(const std::string& key) {
  return {iceberg::kBadTable, fmt::format("The file '{}' of the Iceberg table does not exist. If its snapshot has "
                                          "expired in another catalog, refresh the table.",
                                          key)};
}

// All of a file's rows, deleted or not.
void read_whole_file(duckdb::ClientContext& client, const FileScan& outer, const ScanContext& outer_context,
                     const iceberg::DataFilePtr& file, iceberg::Fields fields, std::vector<FieldRequest> requests,
                     const VisitBatch& visit) {
  FileScan unplanned = outer;
  unplanned.iceberg = std::make_shared<const IcebergScan>(outer.iceberg->scan, std::move(fields));
  const FileScan scan = IcebergFiles::plan(
      unplanned, {{file, {}, outer.iceberg->scan->table().files.key_of(file->path)}}, outer_context.activity);
  duckdb::vector<duckdb::LogicalType> types;
  for (const FieldRequest& request : requests) types.push_back(engine_type(request.type));
  const ScanContext context(scan.source, std::move(requests), outer_context.log, outer_context.activity);
  const FieldBounds no_bounds;
  const std::unique_ptr<VectorReader> reader = make_vector_reader(client, scan, context, no_bounds);
  reader->start_file(scan.files->begin()->object);
  duckdb::DataChunk chunk;
  chunk.Initialize(client, types);
  std::vector<duckdb::Vector*> outputs;
  for (duckdb::Vector& vector : chunk.data) outputs.push_back(&vector);
  for (std::size_t rows = reader->read(outputs); rows > 0; rows = reader->read(outputs)) {
    context.activity.throw_if_cancelled();
    chunk.SetCardinality(rows);
    visit(ChunkView(chunk).columns(), rows);
    chunk.Reset();
  }
}

// The key's columns may have been renamed or dropped since.
void for_each_key(duckdb::ClientContext& client, const FileScan& scan, const ScanContext& context,
                  const iceberg::DataFilePtr& file, const std::vector<std::int64_t>& ids,
                  const std::function<void(const std::string&)>& visit) {
  iceberg::Fields fields;
  std::vector<FieldRequest> requests;
  for (const std::int64_t id : ids) {
    const std::vector<const iceberg::Field*> path = scan.iceberg->metadata().path_to_field(static_cast<int>(id));
    if (path.empty())
      throw iceberg::malformed(
          fmt::format("The field {}, which the equality deletes in '{}' are keyed by,", id, file->path));
    if (!std::ranges::contains(fields, path[0]->id, &iceberg::Field::id)) fields.push_back(*path[0]);
    std::string& name = std::ranges::find(fields, path[0]->id, &iceberg::Field::id)->name;
    name = fmt::format("{} (field {})", path[0]->name, path[0]->id);
    FieldRequest& request = requests.emplace_back(VariantPath{name}, path.back()->sql_type);
    for (const iceberg::Field* step : std::span(path).subspan(1)) request.path.emplace_back(step->name);
  }
  std::string key;
  read_whole_file(client, scan, context, file, std::move(fields), std::move(requests),
                  [&](std::span<const ColumnView> columns, std::size_t rows) {
                    for (std::size_t row = 0; row < rows; ++row) {
                      key.clear();
                      for (const ColumnView& column : columns) iceberg::append_partition_key(column.value(row), key);
                      visit(key);
                    }
                  });
}

std::vector<std::uint64_t> read_deletion_vector(const iceberg::TableFiles& files, const iceberg::DataFile& vector) {
  const std::string key = files.key_of(vector.path);
  const std::optional<ObjectInfo> file = files.store()->find(key);
  if (!file) throw missing_file(key);
  const auto damaged = [&](std::string_view fault) {
    return SqlError(iceberg::kBadTable, fmt::format("A deletion vector in the file '{}' is damaged: {}.", key, fault));
  };
  const auto offset = static_cast<std::uint64_t>(*vector.blob_offset);
  const auto size = static_cast<std::uint64_t>(*vector.blob_size);
  if (offset > file->size || size > file->size - offset) throw damaged("the file is cut short");
  std::string framed(size, '\0');
  files.store()->open(*file)->read(offset, framed);
  auto rows = unframe_row_bitmap(framed).and_then(
      [&](std::string_view bytes) { return read_row_bitmap(bytes, static_cast<std::uint64_t>(vector.records)); });
  if (!rows) throw damaged(rows.error());
  return std::move(*rows);
}

}  // namespace

// Recorded sizes are not always right, and reads are pinned to ETags.
FileScan IcebergFiles::plan(const FileScan& scan, std::vector<iceberg::Task> tasks, const Activity& activity) {
  std::vector<std::string> keys;
  keys.reserve(tasks.size());
  for (const iceberg::Task& task : tasks) {
    if (task.file->key_metadata) throw errors::unsupported(fmt::format("the encrypted file '{}'", task.key));
    keys.push_back(task.key);
  }
  FileList files;
  files.reserve(keys.size());
  for (ObjectInfo& file : scan.source.store->find_all(keys, activity)) {
    if (file.key != keys[files.size()]) break;
    files.push_back({std::move(file)});
  }
  if (files.size() < keys.size()) throw missing_file(keys[files.size()]);
  FileScan planned = scan;
  planned.files = std::make_shared<const FileSet>(std::move(files));
  planned.iceberg_files = std::make_shared<const IcebergFiles>(std::move(tasks));
  return planned;
}

const iceberg::Task& IcebergFiles::task_of(const ObjectInfo& file) const {
  return *std::ranges::lower_bound(tasks_, file.key, {}, &iceberg::Task::key);
}

std::shared_ptr<const IcebergFiles::Deletes> IcebergFiles::read_deletes(duckdb::ClientContext& client,
                                                                        const FileScan& scan,
                                                                        const ScanContext& context,
                                                                        const iceberg::DataFilePtr& file) const {
  auto deletes = std::make_shared<Deletes>();
  if (!iceberg::only_target_of(*file)) {
    const std::scoped_lock lock(mutex_);
    deletes = shared_deletes_.try_emplace(file->path, deletes).first->second;
  }
  const std::scoped_lock lock(deletes->mutex);
  if (deletes->is_read) return deletes;
  // Parquet can pack billions of rows into a small file.
  std::size_t bytes = 0;
  const auto charge = [&](std::size_t added) {
    constexpr std::size_t kMostBytes = std::size_t{2} << 30;
    bytes += added;
    if (bytes <= kMostBytes) return;
    throw SqlError(errors::kLimitExceeded, fmt::format("The deletes in '{}' need over 2 GiB of memory.", file->path));
  };
  constexpr std::size_t kEntryBytes = 64;
  if (file->is_deletion_vector()) {
    deletes->positions[*file->referenced_path] = read_deletion_vector(scan.iceberg->scan->table().files, *file);
  } else if (file->content == iceberg::Content::EqualityDeletes) {
    for_each_key(client, scan, context, file, file->equality_ids, [&](const std::string& key) {
      charge(deletes->keys.insert(key).second ? kEntryBytes + key.size() : 0);
    });
  } else {
    const iceberg::Fields& fields = iceberg::position_delete_fields();
    auto target = deletes->positions.end();
    read_whole_file(client, scan, context, file, fields,
                    {{{fields[0].name}, fields[0].sql_type}, {{fields[1].name}, fields[1].sql_type}},
                    [&](std::span<const ColumnView> columns, std::size_t rows) {
                      for (std::size_t row = 0; row < rows; ++row) {
                        if (columns[0].is_null(row) || columns[1].is_null(row))
                          throw iceberg::malformed(fmt::format("A path or position in '{}'", file->path));
                        const auto path = columns[0].get<std::string_view>(row);
                        if (target == deletes->positions.end() || target->first != path) {
                          target = deletes->positions.try_emplace(std::string(path)).first;
                          charge(target->second.empty() ? kEntryBytes + path.size() : 0);
                        }
                        charge(sizeof(std::uint64_t));
                        target->second.push_back(static_cast<std::uint64_t>(columns[1].integer(row)));
                      }
                    });
  }
  deletes->is_read = true;
  return deletes;
}

std::vector<std::uint64_t> IcebergFiles::deleted_rows(duckdb::ClientContext& client, const FileScan& scan,
                                                      const ScanContext& context, const iceberg::Task& task) const {
  std::vector<std::uint64_t> rows = task.also_deleted ? *task.also_deleted : std::vector<std::uint64_t>();
  std::map<std::vector<std::int64_t>, std::vector<std::shared_ptr<const Deletes>>> by_key_columns;
  for (const iceberg::DataFilePtr& file : task.deletes) {
    std::shared_ptr<const Deletes> deletes = read_deletes(client, scan, context, file);
    if (const auto own = deletes->positions.find(task.file->path); own != deletes->positions.end())
      rows.insert(rows.end(), own->second.begin(), own->second.end());
    if (!deletes->keys.empty()) by_key_columns[file->equality_ids].push_back(std::move(deletes));
  }
  for (const auto& [ids, candidates] : by_key_columns) {
    std::uint64_t position = 0;
    for_each_key(client, scan, context, task.file, ids, [&](const std::string& key) {
      const auto has_key = [&](const std::shared_ptr<const Deletes>& deletes) { return deletes->keys.contains(key); };
      if (std::ranges::any_of(candidates, has_key)) rows.push_back(position);
      ++position;
    });
  }
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows;
}

}  // namespace tarn::engine
