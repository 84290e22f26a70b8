// Every write to the rows of an ordinary table, with the log of changes that its streams need. A table that has never
// had a stream gets the plain statement and no more. The texts are SQL of Tarn's own, in which tarn_rows(0) is `rows`.
#pragma once

#include "commands/command.h"

namespace tarn {

bool is_logged(const CatalogObject& table);
// Of its columns in the engine.
std::vector<std::string> storage_names(const CatalogObject& table);
// The table in the engine, and its log if it has one. They have the same columns.
std::vector<std::string> storages_of(const CatalogObject& table);
// Gives the rows their keys, unless they have them, and starts the log.
void start_change_log(CatalogObject& table, CatalogTables& tables);

// `values` has one for each column, and `from` may have a WHERE.
void insert_rows(SessionState& session, const CatalogObject& table, const std::vector<std::string>& values,
                 const std::string& from, const RowSourcePtr& rows);
// `from` has a WHERE that names the table's rows. An empty value leaves its column as it is.
void update_rows(SessionState& session, const CatalogObject& table, const std::vector<std::string>& values,
                 const std::string& from, const RowSourcePtr& rows);
// Likewise; with an empty `from`, it deletes all.
void delete_rows(SessionState& session, const CatalogObject& table, const std::string& from = "",
                 const RowSourcePtr& rows = nullptr);

// f3, f4 ...: the columns of `rows` that hold the table's.
std::vector<std::string> row_fields(const CatalogObject& table, std::size_t first);

}  // namespace tarn
