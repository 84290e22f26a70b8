// From the definition of an Iceberg table to its metadata, its files and its catalog. It checks no rights.
// Thread-safe. Failures throw SqlError.
#pragma once

#include "catalog/iceberg/status.h"
#include "catalog/stage_stores.h"
#include "iceberg/rest_catalog.h"
#include "iceberg/table.h"

namespace tarn {

class IcebergTables {
 public:
  IcebergTables(const DataDirectory& directory, const StageStores& stores) : directory_(directory), stores_(stores) {}

  // Of its active location. Without a volume, of the data directory's folder for tables.
  iceberg::TableFiles volume_files(std::optional<ObjectId> volume, const CatalogSnapshot& snapshot) const;
  // Not for a table over Delta files.
  iceberg::Table open(const IcebergLink& link, const CatalogSnapshot& snapshot, const Activity& activity);
  // Of a table that is in no other catalog, with metadata that was just read or made. `key` is empty until it is
  // written.
  iceberg::Table with_metadata(const IcebergLink& link, iceberg::MetadataPtr metadata, const std::string& key,
                               const CatalogSnapshot& snapshot);
  // Of a REST catalog's table.
  iceberg::Table with_answer(const IcebergLink& link, const iceberg::LoadedTable& loaded,
                             const CatalogSnapshot& snapshot, const Activity& activity);

  std::shared_ptr<iceberg::RestCatalog> client(ObjectId integration, const CatalogSnapshot& snapshot);
  iceberg::FileCache& cache() { return cache_; }
  SyncStatuses& statuses() { return statuses_; }

 private:
  struct VendedFiles {
    iceberg::TableFiles files;
    std::int64_t due_nanos = 0;
  };

  iceberg::TableFiles remote_files(const IcebergLink& link, const iceberg::LoadedTable* loaded,
                                   const CatalogSnapshot& snapshot, const Activity& activity);
  iceberg::Table remember(iceberg::MetadataPtr metadata, const std::string& key, iceberg::TableFiles files);

  const DataDirectory& directory_;
  const StageStores& stores_;
  iceberg::FileCache cache_;
  SyncStatuses statuses_;

  std::mutex mutex_;
  std::map<ObjectId, std::pair<CatalogIntegrationDefinition, std::shared_ptr<iceberg::RestCatalog>>> clients_;
  std::map<std::tuple<ObjectId, iceberg::Namespace, std::string, std::string>, VendedFiles> vended_;
};

inline constexpr std::string_view kCatalogSecretPurpose = "catalog integration";

inline iceberg::TableName remote_name_of(const IcebergLink& link) { return {link.remote_namespace, link.remote_name}; }

}  // namespace tarn
