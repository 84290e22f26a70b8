// Runs each statement on a thread of its own, so that it outlives the request that brought it. Thread-safe.
#pragma once

#include "server/metrics.h"
#include "server/sessions.h"
#include "server/statement_store.h"
#include "server/thread_group.h"

namespace tarn::server {

struct Job {
  ClientPtr client;
  StatementRequest request;  // of one statement, or as many as MULTI_STATEMENT_COUNT says
  std::string request_key;   // the same for a retry; empty if the client gave no id
  bool client_moves_files = false;
};

// `sender` tells apart those whose ids may clash.
std::string request_key(std::string_view sender, std::string_view request_id);

class Statements {
 public:
  Statements(Lake& lake, const Limits& limits, Metrics& metrics)
      : lake_(lake), limits_(limits), metrics_(metrics), store_(limits) {}

  // A retry gets the statement of the first try. Throws SqlError if it cannot start.
  StatementPtr submit(Job job);
  // Each is null if no such statement is kept.
  StatementPtr find(const std::string& id);
  StatementPtr find_request(const std::string& key);
  // Throws SqlError if it is not kept, or not theirs.
  StatementPtr get(const std::string& id, const Identity& identity);

  // Cancels those that run, and refuses new ones.
  void stop() { stopping_.request_stop(); }
  std::stop_token stopping() const { return stopping_.get_token(); }
  void drop_expired();
  std::size_t running_count() const;
  std::size_t kept_count() const;

 private:
  void run(Statement& statement, Job& job);
  Outcome run_text(const Statement& statement, Job& job);
  Outcome run_several(const Statement& parent, Job& job, std::vector<std::string> texts);
  void record(const Statement& statement, const Outcome& outcome);

  Lake& lake_;
  const Limits& limits_;
  Metrics& metrics_;
  std::stop_source stopping_;
  mutable std::mutex mutex_;
  StatementStore store_;     // under mutex_
  std::size_t running_ = 0;  // likewise
  ThreadGroup threads_;
};

SqlError result_not_kept(std::string_view id);
SqlError not_executing();

}  // namespace tarn::server
