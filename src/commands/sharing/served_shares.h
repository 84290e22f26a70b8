// The operations of the Delta Sharing protocol, for one request. Names are found in any case. Failures throw SqlError:
// with the state 08004 for the token, and 02000 for whatever is not there or not for this recipient.
#pragma once

#include "commands/internal_session.h"
#include "commands/sharing/shared_table.h"

namespace tarn {

// The text of such an error is for the operator alone: it may name what the share hides.
inline constexpr ErrorKind kSharedTableFailed{3034, "22000"};

class ServedShares {
 public:
  using Json = iceberg::Json;

  struct TableName {
    std::string share;
    std::string schema;
    std::string table;
  };

  // `server_url` is what the URLs of files start with.
  ServedShares(Lake& lake, std::string_view token, std::string server_url, std::stop_token stop);

  // Each of these gives an array of items.
  Json shares() const;
  Json schemas(const std::string& share) const;
  Json tables(const std::string& share, const std::optional<std::string>& schema) const;
  Json share(const std::string& name) const;

  void require_table(const TableName& name) const { find_table(name); }
  // The lines of the answer: the protocol, the metadata and, if they are wanted, the files.
  std::vector<Json> read(const TableName& name, bool wants_files) const;

 private:
  std::vector<ObjectPtr> own_shares() const;
  std::vector<ObjectPtr> children_in(const CatalogObject& share, const std::optional<std::string>& schema) const;
  // With its share.
  std::pair<ObjectPtr, ObjectPtr> find_table(const TableName& name) const;
  SharedTable content_of(const CatalogObject& share, const CatalogObject& table,
                         std::optional<std::int64_t> files_until) const;
  std::int64_t url_lifetime_nanos() const;

  Lake& lake_;
  SnapshotPtr snapshot_;
  ObjectPtr recipient_;
  std::string server_url_;
  std::stop_token stop_;
};

}  // namespace tarn
