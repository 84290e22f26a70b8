#include "server/statements.h"

#include <fmt/format.h>

#include "base/digest.h"
#include "base/number.h"
#include "base/text.h"
#include "commands/kept_results.h"
#include "server/log.h"

namespace tarn::server {
namespace {

constexpr const char* kStatementCount = "MULTI_STATEMENT_COUNT";
constexpr std::int64_t kNanosPerMicrosecond = 1000;

void check_statement_count(const Job& job, std::size_t actual) {
  const auto given = job.request.parameters.find(kStatementCount);
  const bool is_given = given != job.request.parameters.end();
  if (!is_given && actual <= 1) return;
  const std::string wanted = is_given ? given->second : job.client->session.facts().parameters[kStatementCount].value;
  if (wanted == "0" || wanted == std::to_string(actual)) return;
  throw SqlError({8, "0A000"}, fmt::format("Actual statement count {} did not match the desired statement count {}.",
                                           actual, abbreviate(wanted)));
}

Outcome attempt(const StatementRequest& request, const auto& work) {
  try {
    return work();
  } catch (const SqlError& error) {
    return std::unexpected(failure_of(error, request.sql));
  } catch (const std::exception& error) {
    return std::unexpected(failure_of(errors::internal(error.what())));
  }
}

Answer answer_of(StatementResult result) {
  ResultLayout layout = result.transfer ? ResultLayout() : lay_out(*result.rows, *result.settings);
  return {std::move(result), std::move(layout)};
}

Answer execute(const Job& job, const std::stop_token& stop) {
  StatementResult result = job.client->session.execute(job.request, stop);
  if (result.transfer && !job.client_moves_files) {
    throw errors::unsupported("PUT and GET in the SQL API, or among several statements");
  }
  return answer_of(std::move(result));
}

// The question marks of a text are numbered across its statements, and each statement counts its own from 1.
Bindings without_first(Bindings bindings, std::size_t count) {
  for (std::size_t i = bindings.names.size(); i-- > 0;) {
    const std::optional<Int128> number = parse_decimal(bindings.names[i], 0);
    if (!number) continue;
    bindings.names[i] = format_decimal({*number - count, 0});
    if (*number > count) continue;
    bindings.names.erase(bindings.names.begin() + i);
    for (auto& row : bindings.rows) row.erase(row.begin() + i);
  }
  return bindings.names.empty() ? Bindings() : bindings;
}

}  // namespace

std::string request_key(std::string_view sender, std::string_view request_id) {
  return request_id.empty() ? "" : digest_of(fmt::format("{} {}", sender, request_id), DigestKind::Sha224);
}

SqlError not_executing() { return {{605, "57014"}, "Identified SQL statement is not currently executing."}; }

SqlError result_not_kept(std::string_view id) {
  return {{709, "02000"},
          fmt::format("Statement {} not found: it is another user's, or its result is no longer kept (--max-results, "
                      "--max-result-memory).",
                      abbreviate(id))};
}

StatementPtr Statements::submit(Job job) {
  auto statement = std::make_shared<Statement>(job.client->identity, job.client->session.id(), job.request);
  const std::string key = job.request_key;
  const std::scoped_lock lock(mutex_);
  if (const std::optional<std::string> id = store_.statement_of_request(key)) {
    StatementPtr first = store_.find(*id);
    if (!first)
      throw SqlError(
          result_not_kept(*id).kind(),
          fmt::format(
              "This request has already run, as statement {}, and its result is no longer kept (--max-results).", *id));
    if (!first->is_visible_to(statement->owner)) throw result_not_kept(*id);
    return first;
  }
  if (stopping_.stop_requested()) throw SqlError(errors::kCancelled, "The server is stopping.");
  if (running_ >= limits_.running_statements) {
    throw SqlError(
        errors::kLimitExceeded,
        fmt::format("Too many running statements: the limit is {} (--max-statements).", limits_.running_statements));
  }
  try {
    threads_.start([this, statement, job = std::move(job)]() mutable { run(*statement, job); });
  } catch (const std::system_error& error) {
    throw SqlError(errors::kLimitExceeded, fmt::format("The server cannot start a thread: {}", error.what()));
  }
  ++running_;
  store_.add(statement);
  if (!key.empty()) store_.note_request(key, statement->id);
  return statement;
}

void Statements::run(Statement& statement, Job& job) {
  const auto cancel = [&] { statement.cancel(); };
  const std::stop_callback on_stop(stopping_.get_token(), cancel);
  const std::stop_callback on_logout(job.client->closing.get_token(), cancel);
  Outcome outcome = attempt(job.request, [&] { return run_text(statement, job); });
  record(statement, outcome);
  std::unique_lock lock(mutex_);
  --running_;
  store_.shelve(statement, outcome);
  lock.unlock();
  statement.finish(std::move(outcome));
}

Outcome Statements::run_text(const Statement& statement, Job& job) {
  std::vector<std::string> texts = split_statements(job.request.sql);
  check_statement_count(job, texts.size());
  if (texts.size() > 1) return run_several(statement, job, std::move(texts));
  job.request.query_id = statement.id;
  return execute(job, statement.cancellation());
}

Outcome Statements::run_several(const Statement& parent, Job& job, std::vector<std::string> texts) {
  job.client_moves_files = false;
  StatementRequest& request = job.request;
  std::vector<Answer::Child> children;
  for (std::string& text : texts) {
    const auto child = std::make_shared<Statement>(parent.owner, parent.session, request);
    request.sql = std::move(text);
    request.query_id = child->id;
    Outcome outcome = attempt(request, [&] { return execute(job, parent.cancellation()); });
    if (!outcome) {
      outcome.error().message.insert(0, fmt::format("Statement {} of {} failed: ", children.size() + 1, texts.size()));
      return outcome;
    }
    children.push_back({child->id, outcome->result.type});
    request.bindings = without_first(std::move(request.bindings), outcome->result.question_marks);
    const std::scoped_lock lock(mutex_);
    store_.add(child);
    store_.shelve(*child, outcome);
    child->finish(std::move(outcome));
  }
  // Drivers know a parent by these words, which they may fetch through RESULT_SCAN.
  const RowSourcePtr rows = fixed_rows({{"multiple statement execution", SqlType::text()}},
                                       {{Value::of_bytes("Multiple statements executed successfully.")}});
  lake_.results().add(parent.id, parent.owner.user, parent.owner.only_role, rows);
  Answer answer = answer_of({.query_id = parent.id,
                             .rows = rows,
                             .settings = std::make_shared<const Settings>(),
                             .type = {.name = "MULTI_STATEMENT"}});
  answer.children = std::move(children);
  return answer;
}

// An error's message is not logged, since it may quote the statement or its data.
void Statements::record(const Statement& statement, const Outcome& outcome) {
  const std::int64_t nanos = current_nanos() - statement.start_nanos;
  metrics_.count_statement(outcome.has_value(), std::chrono::nanoseconds(nanos));
  const LogField id{"query_id", statement.id};
  const LogField session{"session", statement.session};
  const LogField time{"microseconds", nanos / kNanosPerMicrosecond};
  if (outcome) return log(Level::Info, "statement", {id, session, time, {"type", outcome->result.type.name}});
  const ErrorKind kind = outcome.error().kind;
  log(kind == errors::kInternal ? Level::Error : Level::Info, "statement_failed",
      {id, session, time, {"code", kind.code}});
}

StatementPtr Statements::find(const std::string& id) {
  const std::scoped_lock lock(mutex_);
  return store_.find(id);
}

StatementPtr Statements::find_request(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  return store_.find(store_.statement_of_request(key).value_or(""));
}

StatementPtr Statements::get(const std::string& id, const Identity& identity) {
  StatementPtr statement = find(id);
  if (!statement || !statement->is_visible_to(identity)) throw result_not_kept(id);
  return statement;
}

void Statements::drop_expired() {
  const std::scoped_lock lock(mutex_);
  store_.drop_expired();
}

std::size_t Statements::running_count() const {
  const std::scoped_lock lock(mutex_);
  return running_;
}

std::size_t Statements::kept_count() const {
  const std::scoped_lock lock(mutex_);
  return store_.shelved_count();
}

}  // namespace tarn::server
