// The client of a Delta Sharing server. Failures throw SqlError, whose text holds no secret.
#pragma once

#include "catalog/snapshot.h"
#include "engine/file_set.h"
#include "iceberg/json_fwd.h"

namespace tarn {

class Catalog;

inline constexpr ErrorKind kProviderFailure{3033, "22000"};
inline constexpr std::string_view kProviderTokenPurpose = "share provider";
// In a field's metadata: the column's SQL type, which the protocol's own types may not tell.
inline constexpr std::string_view kSharedTypeKey = "tarn.type";

struct ReceivedTable {
  delta::Metadata metadata;
  std::vector<std::string> sql_types;  // of each field; empty unless the provider is a Tarn
  FileSetPtr files;                    // with delta::FileFacts
  std::shared_ptr<const ObjectStore> store;
};

class ProviderClient {
 public:
  struct TableName {
    std::string share;
    std::string schema;
    std::string table;
  };

  ProviderClient(ObjectId provider, const CatalogSnapshot& snapshot, const Catalog& catalog, const Activity& activity);

  std::vector<std::string> shares() const;
  std::vector<std::string> schemas(const std::string& share) const;
  std::vector<std::string> tables(const std::string& share, const std::string& schema) const;
  // Without its files.
  ReceivedTable describe(const TableName& name) const;
  ReceivedTable read(const TableName& name) const;

 private:
  std::string request(const std::string& method, const std::string& path) const;
  std::vector<std::string> names_at(const std::string& path) const;
  ReceivedTable table_in(std::string_view lines) const;
  void require_known_host(const std::string& url) const;

  ObjectPtr provider_;
  std::string token_;
  std::chrono::milliseconds time_limit_;
  const Activity& activity_;
};

// The object itself, or the database that it lies in. Null unless that was made from a share.
ObjectPtr mounted_database_of(ObjectId id, const CatalogSnapshot& snapshot);

}  // namespace tarn
