// The latest statements of every session, for QUERY_HISTORY. It is kept in memory only. Thread-safe.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>

#include "plan/environment.h"

namespace tarn::plan {

struct QueryRecord {
  struct Outcome {
    std::int64_t end_nanos = 0;
    std::string type;  // as in CREATE_TABLE
    std::optional<SqlError> error;
    std::uint64_t rows_produced = 0;
    Activity::Progress scanned;
  };

  std::string id;
  std::string text;
  SessionId session = 0;
  ObjectId user_id = 0;
  std::optional<ObjectId> warehouse_id;
  std::string user;
  std::string role;
  std::string database;
  std::string schema;
  std::string warehouse;
  std::string tag;
  std::int64_t start_nanos = 0;
  std::stop_source stop;
  std::optional<Outcome> outcome;  // empty while it runs
  std::string trino_query_id;      // empty unless its query was run there
};

// One's own statements; all for ACCOUNTADMIN; and those on a warehouse for whoever has `on_warehouse` on it.
bool may_oversee(const QueryRecord& record, Privilege on_warehouse, const Environment& environment);

class QueryLog {
 public:
  static constexpr std::size_t kMostRecords = 10'000;
  static constexpr std::size_t kMostTextCharacters = 10'000;

  void start(QueryRecord record);
  void set_trino_query(std::string_view id, const std::string& trino_query_id);
  void finish(const std::string& id, QueryRecord::Outcome outcome);
  // The latest first.
  std::vector<QueryRecord> latest(std::size_t most, const std::function<bool(const QueryRecord&)>& is_wanted) const;

 private:
  mutable std::mutex mutex_;
  std::deque<QueryRecord> records_;  // the latest first
};

}  // namespace tarn::plan
