// What binding needs to know about the lake, the session and the statement.
#pragma once

#include <functional>
#include <set>

#include "base/settings.h"
#include "catalog/catalog.h"
#include "plan/expr.h"
#include "plan/rights.h"

namespace tarn {
struct ReceivedTable;
}

namespace tarn::iceberg {
struct Change;
}

namespace tarn::sandbox {
class Sandbox;
}

namespace tarn::plan {

class QueryLog;
struct TaskContext;

// What a statement sees of a stream: the changes after its offset, up to `end`.
struct StreamRead {
  ObjectPtr stream;  // null if the transaction sees nothing of it, and is to leave it as it is
  std::int64_t end = 0;
  bool shows_initial_rows = false;
};
using StreamReads = std::map<ObjectId, StreamRead>;

// What an open transaction has done to Iceberg tables.
using IcebergChanges = std::map<ObjectId, std::shared_ptr<const iceberg::Change>>;

// The statements that a session has finished.
class QueryHistory {
 public:
  virtual ~QueryHistory() = default;
  // -1 is the latest and 1 the first.
  virtual std::optional<std::string> query_id(std::int64_t index) const = 0;
  // From any session of the same user. Null if the statement failed, or its result is no longer kept.
  virtual RowSourcePtr result(const std::string& query_id) const = 0;
  // What the latest query that read files skipped.
  virtual std::vector<ScanFault> scan_faults() const = 0;
};

// Where names that are not fully qualified are looked for.
struct Location {
  std::optional<ObjectId> database;
  std::optional<ObjectId> schema;

  bool operator==(const Location&) const = default;
};

struct Environment {
  Catalog& catalog;
  SnapshotPtr snapshot;
  SessionId session = 0;
  Location location;
  std::optional<ObjectId> warehouse;
  std::shared_ptr<const Settings> settings;
  std::int64_t now_nanos = 0;
  const QueryHistory& history;
  Activity& activity;
  Connection& connection;
  // Computes an expression that reads no column.
  std::function<Value(const ExprPtr&)> evaluate;
  const QueryLog& query_log;
  const sandbox::Sandbox& sandbox;
  const Principal& principal;
  const IcebergChanges& iceberg_changes;
  RightsPtr session_rights;
  RightsPtr rights;             // the owner's inside a view or function, and otherwise the session's
  std::string_view server_url;  // what file URLs start with, as in http://localhost:8080
  std::string_view query_id;
  SnapshotPtr began_at;         // null outside a transaction; streams end there
  TaskContext* task = nullptr;  // null outside a task
  RowSourcePtr bound_rows;      // the values of an array bind
  // Binding adds the tables and stages with AUTO_REFRESH = TRUE that it meets, even if it then fails.
  std::shared_ptr<std::set<ObjectId>> auto_refreshed = std::make_shared<std::set<ObjectId>>();
  // And the materialized views; true once this statement has brought one up to date.
  std::shared_ptr<std::map<ObjectId, bool>> materialized_views = std::make_shared<std::map<ObjectId, bool>>();
  // Whether the connection has a transaction open, and so may not see the latest commits.
  std::function<bool()> is_in_transaction;
  // The streams that binding reads.
  std::shared_ptr<StreamReads> streams_read = std::make_shared<StreamReads>();
  // What providers have answered, so that a statement sees one state of each shared table.
  using ReceivedTables = std::map<ObjectId, std::shared_ptr<const ReceivedTable>>;
  std::shared_ptr<ReceivedTables> received_tables = std::make_shared<ReceivedTables>();
  // The tables and views that binding reads by name.
  std::shared_ptr<std::set<ObjectId>> relations_read = std::make_shared<std::set<ObjectId>>();
  // The linked and mounted databases in which a name was not found, or was out of date.
  std::shared_ptr<std::set<ObjectId>> missed_in = std::make_shared<std::set<ObjectId>>();

  // Empty if there is no such object.
  std::string name_of(std::optional<ObjectId> id) const;
  // As of the start of the transaction, or outside one of the statement.
  const CatalogSnapshot& first_snapshot() const { return began_at ? *began_at : *snapshot; }
};

// For binding what is stored in an object: while it lives, names are those of its schema, and rights its owner's.
class Inside {
 public:
  Inside(Environment& environment, const CatalogObject& object);
  Inside(const Inside&) = delete;
  Inside& operator=(const Inside&) = delete;
  ~Inside();

 private:
  Environment& environment_;
  Location outer_location_;
  RightsPtr outer_rights_;
};

}  // namespace tarn::plan
