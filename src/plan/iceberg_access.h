// Opens an Iceberg table for a statement. Its volume and its integration are used with the rights of its owner, or in a
// linked database with those of the database's owner.
#pragma once

#include "catalog/iceberg/tables.h"
#include "iceberg/scan.h"
#include "plan/environment.h"

namespace tarn::plan {

// Each of these throws SqlError.
void require_storage_rights(const CatalogObject& table, const SnapshotPtr& snapshot);
void require_link_rights(const CatalogObject& database, const SnapshotPtr& snapshot);
iceberg::Table open_iceberg_table(const CatalogObject& table, const Environment& environment);
// The volume of a table over Delta files.
std::shared_ptr<const ObjectStore> delta_store_of(const CatalogObject& table, const Environment& environment);
// As the statement sees it, with what its transaction has changed.
std::shared_ptr<const iceberg::Scan> current_scan(const CatalogObject& table, const Environment& environment,
                                                  bool numbers_files = false);

}  // namespace tarn::plan
