// Publishes changes of Iceberg tables: files are written first, and then one step moves the table's pointer.
// For a managed table that step is a transaction of the catalog; for another catalog's table, a request to it.
#pragma once

#include "commands/command.h"
#include "iceberg/change.h"
#include "iceberg/new_files.h"
#include "iceberg/rest_catalog.h"

namespace tarn {

struct OpenedTable {
  ObjectPtr object;
  iceberg::Table table;
};

// Called for each attempt, with the table as it then is.
using ProposeCommit = std::function<iceberg::Commit(const OpenedTable&, iceberg::NewFiles&)>;
// For what changes in the table's definition with it.
using AmendTable = std::function<void(TableDefinition&)>;

// Throws SqlError: iceberg::kCommitUnknown if it may have landed, and any other only if it has not.
OpenedTable commit_to_table(SessionState& session, ObjectId table, const ProposeCommit& propose,
                            const AmendTable& amend = {});
// Commits the session's open transaction, which has changed Iceberg tables.
void commit_iceberg_changes(SessionState& session);

// Throws SqlError unless the table's catalog and volume take writes, and its owner may use them.
void require_writable(const CatalogObject& table, const SnapshotPtr& snapshot);
void require_remote_writes(const CatalogObject& linked_database);
// Writes the file, and gives the table with it.
iceberg::Table write_metadata(const iceberg::Table& before, const IcebergLink& link, iceberg::MetadataPtr metadata,
                              iceberg::NewFiles& files);
void point_at(CatalogObject& object, const iceberg::Table& table, const CatalogSnapshot& snapshot);
// Stores the pointer, if it has moved. The caller has the table's turn.
ObjectPtr store_pointer(Catalog& catalog, ObjectId id, const iceberg::Table& table, const AmendTable& amend = {});
// As the catalog has it now. Throws SqlError if it has been dropped.
ObjectPtr latest_table(Catalog& catalog, ObjectId id);
std::int64_t current_ms();

}  // namespace tarn
