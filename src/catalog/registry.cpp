#include "catalog/registry.h"

#include <algorithm>
#include <ranges>

namespace tarn::registry {
namespace {

RowSourcePtr as_rows(const RegistryChange& change) {
  const std::size_t added = change.added.size();
  const auto object = [&change, added](std::size_t row) -> const ObjectInfo& {
    return row < added ? change.added[row].object : change.failed[row - added].object;
  };
  return computed_rows(
      added + change.failed.size(),
      {
          {"path", SqlType::text(), [=](std::size_t row) { return Value::of_bytes(object(row).key); }},
          {"size", kCounterType, [=](std::size_t row) { return Value::of_integer(object(row).size); }},
          {"modified", kInstantType, [=](std::size_t row) { return Value::of_integer(object(row).modified_nanos); }},
          {"etag", SqlType::text(), [=](std::size_t row) { return Value::of_bytes(object(row).etag); }},
          {"md5", SqlType::text(), [=](std::size_t row) { return Value::of_bytes(object(row).md5); }},
          {"partition_values", SqlType::binary(),
           [&change, added](std::size_t row) {
             return Value::of_bytes(row < added ? change.added[row].partition : "");
           }},
          {"failure", SqlType::text(),
           [&change, added](std::size_t row) {
             return row < added ? Value() : Value::of_bytes(change.failed[row - added].reason);
           }},
      });
}

}  // namespace

// No indexes: they make bulk changes slow, and rows of one owner lie together anyway.
// A file that failed to register is added and removed by the same version.
void create_tables(CatalogTables& tables) {
  tables.execute("CREATE TABLE registry_versions (owner DECIMAL(18), version DECIMAL(18), refreshed HUGEINT)");
  tables.execute(R"(
      CREATE TABLE registry_files (
        owner DECIMAL(18), added DECIMAL(18), removed DECIMAL(18), path VARCHAR, size DECIMAL(18), modified HUGEINT,
        etag VARCHAR, md5 VARCHAR, partition_values BLOB, failure VARCHAR))");
}

std::map<ObjectId, RegistryVersion> load_versions(CatalogTables& tables) {
  const RowSourcePtr rows =
      tables.query("SELECT owner, max(version), max(refreshed) FROM registry_versions GROUP BY owner",
                   {{"owner", kCounterType}, {"version", kCounterType}, {"refreshed", kInstantType}});
  std::map<ObjectId, RegistryVersion> versions;
  for (const Row& row : rows->rows()) {
    const std::int64_t number = counter_in(row[1]);
    versions[counter_in(row[0])] = {number, counter_in(row[2]), number, number};
  }
  return versions;
}

namespace {

// `condition` may use the owner and the two versions, as constants 0 to 2.
FileList files_where(CatalogTables& tables, const std::string& condition, ObjectId owner, std::int64_t from,
                     std::int64_t to, bool with_times) {
  const std::vector<TypedValue> values = {counter(owner), counter(from), counter(to)};
  // As a join, this would add over a third to the time of reading the files.
  std::map<std::int64_t, std::int64_t> refreshed;
  if (with_times) {
    const RowSourcePtr versions = tables.query(
        "SELECT version, refreshed FROM registry_versions WHERE owner = tarn_constant(0) AND version > "
        "tarn_constant(1)",
        {{"version", kCounterType}, {"refreshed", kInstantType}}, values);
    for (const Row& row : versions->rows()) refreshed[counter_in(row[0])] = counter_in(row[1]);
  }

  FileList files;
  const auto add_files = [&](std::span<const ColumnView> columns, std::size_t count) {
    for (std::size_t row = 0; row < count; ++row) {
      const auto text = [&](std::size_t column) { return std::string(columns[column].get<std::string_view>(row)); };
      const auto number = [&](std::size_t column) { return static_cast<std::int64_t>(columns[column].integer(row)); };
      files.push_back({ObjectInfo{text(0), static_cast<std::uint64_t>(number(1)), number(2), text(3), text(4)}, text(5),
                       with_times ? refreshed.at(number(6)) : 0});
    }
  };
  tables.stream(
      "SELECT path, size, modified, etag, md5, partition_values, added FROM registry_files "
      "WHERE owner = tarn_constant(0) AND " +
          condition,
      {{"path", SqlType::text()},
       {"size", kCounterType},
       {"modified", kInstantType},
       {"etag", SqlType::text()},
       {"md5", SqlType::text()},
       {"partition_values", SqlType::binary()},
       {"added", kCounterType}},
      values, add_files);
  if (!std::ranges::is_sorted(files, {}, key_of_file)) std::ranges::sort(files, {}, key_of_file);
  return files;
}

}  // namespace

FileList load_files(CatalogTables& tables, ObjectId owner, std::int64_t version, std::int64_t added_after) {
  return files_where(tables,
                     "added > tarn_constant(1) AND added <= tarn_constant(2) "
                     "AND (removed IS NULL OR removed > tarn_constant(2))",
                     owner, added_after, version, true);
}

FileList load_removed_files(CatalogTables& tables, ObjectId owner, std::int64_t from, std::int64_t to) {
  return files_where(tables, "added <= tarn_constant(1) AND removed > tarn_constant(1) AND removed <= tarn_constant(2)",
                     owner, from, to, false);
}

RowSourcePtr load_history(CatalogTables& tables, ObjectId owner, std::int64_t version, Int128 since_nanos,
                          const std::string& name_prefix) {
  return tables.query(
      R"(
      WITH own AS (SELECT * FROM registry_files WHERE owner = tarn_constant(0)),
      came AS (SELECT added AS version, path, size, modified, failure FROM own),
      went AS (SELECT removed AS version, path, size, modified FROM own WHERE removed > added),
      events AS (
        SELECT version, path, coalesce(came.size, went.size) AS size, failure,
          coalesce(came.modified, went.modified) AS modified,
          CASE WHEN came.size IS NULL THEN 3 WHEN went.size IS NULL THEN 1 ELSE 2 END AS status
        FROM came FULL JOIN went USING (version, path))
      SELECT refreshed - refreshed % 1000000, tarn_constant(10) || path,
        CASE WHEN failure IS NULL THEN [tarn_constant(3), tarn_constant(4), tarn_constant(5)][status]
          ELSE tarn_constant(9) END,
        coalesce(failure, [tarn_constant(6), tarn_constant(7), tarn_constant(8)][status]),
        CAST(size AS DECIMAL(38)), modified - modified % 1000000
      FROM events JOIN registry_versions USING (version)
      WHERE owner = tarn_constant(0) AND version <= tarn_constant(1) AND refreshed >= tarn_constant(2)
      ORDER BY version, path)",
      {{"JOB_CREATED_TIME", SqlType::timestamp_ltz(3)},
       {"FILE_NAME", SqlType::text()},
       {"OPERATION_STATUS", SqlType::text()},
       {"MESSAGE", SqlType::text()},
       {"FILE_SIZE", SqlType::number()},
       {"LAST_MODIFIED", SqlType::timestamp_ltz(3)}},
      {counter(owner), counter(version), instant_value(since_nanos), text_value(kNew.name), text_value(kUpdated.name),
       text_value(kUnregistered.name), text_value(kNew.description), text_value(kUpdated.description),
       text_value(kUnregistered.description), text_value(kFailed), text_value(name_prefix)});
}

void record(CatalogTables& tables, ObjectId owner, RegistryVersion version, const RegistryChange& change,
            const FileSet& before) {
  std::vector<TypedValue> values = {counter(owner), counter(version.number), instant_value(version.refreshed_nanos)};
  tables.execute("INSERT INTO registry_versions SELECT tarn_constant(0), tarn_constant(1), tarn_constant(2)", values);
  if (!change.removed.empty()) {
    const auto path = [&](std::size_t row) { return Value::of_bytes(change.removed[row]); };
    // Their times let the engine pass over most of the registry, as their paths, which start alike, would not.
    const auto time_of = [&](const std::string& key) {
      const FileEntry* file = before.find(key);
      if (file == nullptr) throw errors::internal("a refresh removes a file that is not registered");
      return file->object.modified_nanos;
    };
    const auto [oldest, newest] = std::ranges::minmax(change.removed | std::views::transform(time_of));
    values.push_back(instant_value(oldest));
    values.push_back(instant_value(newest));
    tables.execute(R"(
        UPDATE registry_files SET removed = tarn_constant(1)
        WHERE owner = tarn_constant(0) AND modified BETWEEN tarn_constant(3) AND tarn_constant(4) AND removed IS NULL
          AND path IN (FROM tarn_rows(0)))",
                   values, computed_rows(change.removed.size(), {{"path", SqlType::text(), path}}));
  }
  if (!change.added.empty() || !change.failed.empty()) {
    tables.execute(R"(
        INSERT INTO registry_files
        SELECT tarn_constant(0), tarn_constant(1), CASE WHEN f6 IS NOT NULL THEN tarn_constant(1) END, *
        FROM tarn_rows(0))",
                   values, as_rows(change));
  }
}

void forget(CatalogTables& tables, ObjectId owner) {
  tables.execute("DELETE FROM registry_files WHERE owner = tarn_constant(0)", {counter(owner)});
  tables.execute("DELETE FROM registry_versions WHERE owner = tarn_constant(0)", {counter(owner)});
}

}  // namespace tarn::registry
