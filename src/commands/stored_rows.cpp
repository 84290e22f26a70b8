#include "commands/stored_rows.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/text.h"
#include "catalog/streams.h"
#include "commands/transactions.h"

namespace tarn {
namespace {

using change_log::kIsNew;
using change_log::kRowKey;
using change_log::kSign;
using change_log::kVersion;

// Counted on from the clock, which they cannot overtake, so that none need be stored to stay unique after a restart.
std::int64_t reserve_row_keys(std::size_t count) {
  static std::atomic<std::int64_t> next = current_nanos();
  return next.fetch_add(static_cast<std::int64_t>(count));
}

void log_rows(SessionState& session, const CatalogObject& table, int sign, bool is_new, std::string_view key,
              const std::vector<std::string>& values, const std::string& from, const RowSourcePtr& rows) {
  execute_in_session(
      session,
      fmt::format("INSERT INTO {} ({}, {}, {}, {}) SELECT {}, {}, {}, {} FROM {}", change_log::name_of(table.id), kSign,
                  kIsNew, kRowKey, join(storage_names(table), ", "), sign, is_new, key, join(values, ", "), from),
      rows);
}

}  // namespace

bool is_logged(const CatalogObject& table) {
  return table.kind() == ObjectKind::Table && table.as<TableDefinition>().changes.value_or(ChangeTracking()).is_logged;
}

std::vector<std::string> storage_names(const CatalogObject& table) {
  std::vector<std::string> names;
  for (const TableColumn& column : table.as<TableDefinition>().columns) names.push_back(column.storage_name());
  return names;
}

std::vector<std::string> storages_of(const CatalogObject& table) {
  std::vector<std::string> names = {table_storage_name(table.id)};
  if (table.as<TableDefinition>().changes) names.push_back(change_log::name_of(table.id));
  return names;
}

void start_change_log(CatalogObject& table, CatalogTables& tables) {
  std::optional<ChangeTracking>& changes = table.as<TableDefinition>().changes;
  if (!changes && table.kind() == ObjectKind::Table) {
    const std::string storage = table_storage_name(table.id);
    tables.execute(fmt::format("ALTER TABLE {} ADD COLUMN {} DECIMAL(38)", storage, kRowKey));
    tables.execute(
        fmt::format("CREATE TABLE {} AS SELECT CAST(0 AS DECIMAL(18)) AS {}, CAST(0 AS DECIMAL(18)) AS {}, true AS {}, "
                    "* FROM {} LIMIT 0",
                    change_log::name_of(table.id), kVersion, kSign, kIsNew, storage));
    tables.execute(fmt::format("UPDATE {} SET {} = rowid", storage, kRowKey));
  }
  if (!changes) changes.emplace();
  changes->is_logged = true;
}

void insert_rows(SessionState& session, const CatalogObject& table, const std::vector<std::string>& values,
                 const std::string& from, const RowSourcePtr& rows) {
  const std::string storage = table_storage_name(table.id);
  const auto insert = [&](const std::string& names, const std::string& outputs, const std::string& source) {
    execute_in_session(session, fmt::format("INSERT INTO {} {} SELECT {} FROM {}", storage, names, outputs, source),
                       rows);
  };
  if (!table.as<TableDefinition>().changes) return insert("", join(values, ", "), from);
  const std::int64_t first_key = reserve_row_keys(rows->row_count() + 1);
  const std::string key = fmt::format("{} + row_number() OVER ()", first_key);
  const std::string names = fmt::format("{}, {}", kRowKey, join(storage_names(table), ", "));
  if (!is_logged(table)) return insert("(" + names + ")", key + ", " + join(values, ", "), from);
  log_rows(session, table, 1, true, key, values, from, rows);
  insert("(" + names + ")", names,
         fmt::format("{} WHERE {} IS NULL AND {} AND {} > {}", change_log::name_of(table.id), kVersion, kIsNew, kRowKey,
                     first_key));
}

void update_rows(SessionState& session, const CatalogObject& table, const std::vector<std::string>& values,
                 const std::string& from, const RowSourcePtr& rows) {
  const std::string storage = table_storage_name(table.id);
  const std::vector<std::string> before = storage_names(table);
  std::vector<std::string> after = before;
  std::vector<std::string> assignments;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (values[i].empty()) continue;
    after[i] = values[i];
    assignments.push_back(before[i] + " = " + values[i]);
  }
  if (is_logged(table)) {
    log_rows(session, table, -1, false, kRowKey, before, storage + ", " + from, rows);
    log_rows(session, table, 1, false, kRowKey, after, storage + ", " + from, rows);
  }
  execute_in_session(session, fmt::format("UPDATE {} SET {} FROM {}", storage, join(assignments, ", "), from), rows);
}

void delete_rows(SessionState& session, const CatalogObject& table, const std::string& from, const RowSourcePtr& rows) {
  const std::string storage = table_storage_name(table.id);
  if (is_logged(table))
    log_rows(session, table, -1, false, kRowKey, storage_names(table), from.empty() ? storage : storage + ", " + from,
             rows);
  execute_in_session(session, fmt::format("DELETE FROM {}{}{}", storage, from.empty() ? "" : " USING ", from), rows);
}

std::vector<std::string> row_fields(const CatalogObject& table, std::size_t first) {
  std::vector<std::string> fields(table.as<TableDefinition>().columns.size());
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = fmt::format("f{}", first + i);
  return fields;
}

}  // namespace tarn
