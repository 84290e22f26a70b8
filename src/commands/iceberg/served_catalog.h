// The operations of Tarn's own REST catalog, for one request. A database is a warehouse, its schemas are namespaces,
// and its managed Iceberg tables are served; its Parquet and Delta tables too, read-only. Rights are those of SQL.
// Failures throw SqlError.
#pragma once

#include "commands/iceberg/commits.h"
#include "commands/internal_session.h"
#include "commands/session.h"
#include "iceberg/json.h"

namespace tarn {

inline constexpr ErrorKind kPropertyNotKept{4140, "0A000"};
inline constexpr ErrorKind kSetAndRemoved{4141, "22023"};

// What a request names does not exist, or is not for the asker to see.
class NotServed : public SqlError {
 public:
  NotServed(ObjectKind kind, const std::string& name)
      : SqlError(errors::does_not_exist(kind_name(kind), name)), missing(kind) {}
  ObjectKind missing;
};

class ServedCatalog {
 public:
  using Json = iceberg::Json;

  struct Wishes {
    bool wants_credentials = false;
    bool folds_names = false;  // a name that is not found is looked for in upper case
  };

  ServedCatalog(Lake& lake, const SessionStart& asker, const std::string& database, Wishes wishes,
                const std::stop_token& stop);

  const std::string& database_name() const { return database_->name.text(); }
  Json list_namespaces(const std::string& parent);
  Json load_namespace(const std::string& name);
  Json create_namespace(const Json& request);
  Json update_namespace(const std::string& name, const Json& request);
  void drop_namespace(const std::string& name);

  Json list_tables(const std::string& space);
  Json load_table(const std::string& space, const std::string& name);
  Json create_table(const std::string& space, const Json& request);
  Json commit(const std::string& space, const std::string& name, const Json& request);
  void rename_table(const Json& request);
  void drop_table(const std::string& space, const std::string& name);

 private:
  ObjectPtr require_schema(const std::string& name) const;
  ObjectPtr find_child(ObjectId parent, ObjectKind kind, const std::string& name) const;
  ObjectPtr require_table(const std::string& space, const std::string& name) const;
  ObjectPtr require_managed_table(const std::string& space, const std::string& name) const;
  Json load_mirror(const CatalogObject& object);
  ast::Target target_of(const CatalogObject& object) const;
  ast::CreateHead head_for(const std::string& space, const std::string& name) const;
  CatalogObject draft_for(const ast::CreateHead& head) const;
  Json finish_creation(const ast::CreateHead& head, const CatalogObject& draft, const iceberg::Table& table);
  Json commit_creation(const std::string& space, const std::string& name, const iceberg::Commit& commit);
  Json answer_with(const CatalogObject& object, const iceberg::Table& table) const;

  InternalSession session_;
  Command command_;
  ObjectPtr database_;
  Wishes wishes_;
};

}  // namespace tarn
