#include "commands/session.h"

#include <fmt/format.h>

#include <list>
#include <utility>

#include "base/digest.h"
#include "base/finally.h"
#include "commands/current_objects.h"
#include "commands/ddl.h"
#include "commands/parameters.h"
#include "commands/query_records.h"
#include "commands/transactions.h"
#include "commands/watchdog.h"
#include "sql/script.h"

namespace tarn {
namespace {

SqlError moved_by(const SqlError& error, std::uint32_t offset) {
  const std::optional<SourceSpan>& span = error.span();
  return span ? SqlError(error.kind(), error.what(), SourceSpan{span->begin + offset, span->end + offset}) : error;
}

// CREATE and DROP may change what is current.
bool changes_session(const ast::Statement& statement, const StatementType& type) {
  return type.kind == StatementClass::Session || type.kind == StatementClass::Use ||
         type.kind == StatementClass::Transaction || std::holds_alternative<ast::CreateObject>(statement) ||
         std::holds_alternative<ast::Drop>(statement);
}

std::chrono::seconds time_limit(const SessionState& state) {
  const std::chrono::seconds limit(std::stoll(parameter_value(state, "STATEMENT_TIMEOUT_IN_SECONDS")));
  return limit.count() > 0 ? limit : std::chrono::weeks(1);
}

// Does to `onto` what made `after` of `before`.
template <class Map>
void carry_changes(const Map& before, const Map& after, Map& onto) {
  for (const auto& entry : before) {
    if (!after.contains(entry.first)) onto.erase(entry.first);
  }
  for (const auto& [name, value] : after) {
    if (!before.contains(name) || before.at(name) != value) onto[name] = value;
  }
}

void carry_changes(const SessionValues& before, const SessionValues& after, SessionValues& onto) {
  if (after.principal != before.principal) onto.principal = after.principal;
  if (after.location != before.location) onto.location = after.location;
  if (after.warehouse != before.warehouse) onto.warehouse = after.warehouse;
  carry_changes(before.parameters, after.parameters, onto.parameters);
  carry_changes(before.variables, after.variables, onto.variables);
}

ParameterValues with_request_parameters(ParameterValues values, const StatementRequest& request,
                                        const StatementType& type) {
  if (type.kind == StatementClass::Session) return values;
  for (const auto& [name, value] : read_client_parameters(request.parameters)) {
    if (name != "AUTOCOMMIT") values[name] = value;
  }
  return values;
}

}  // namespace

class Session::Shared {
 public:
  Shared(Lake& lake, const SessionStart& start)
      : lake(lake),
        history(lake.results(), start.identity.user, start.identity.only_role),
        main{first_values(start, lake.catalog().snapshot()),
             lake,
             lake.new_session_id(),
             start.identity.only_role,
             start.server_url,
             &history,
             lake.engine().connect()},
        published_(main) {}

  StatementResult run(ParsedStatement parsed, const std::stop_token& stop) {
    plan::QueryRecord record = start_record(lake, main.id, values(), parsed);
    std::stop_source source = record.stop;
    const std::stop_callback pass_on(stop, [&source] { source.request_stop(); });
    return run_recorded(lake, history, std::move(record), parsed,
                        [&](plan::QueryRecord::Outcome& outcome) { return run_in_turn(parsed, source, outcome); });
  }

  SessionValues values() const {
    const std::scoped_lock lock(mutex_);
    return published_;
  }

  bool is_valid() const {
    const ObjectPtr user = lake.catalog().snapshot()->get(user_);
    // `tarn sql` is the way back in for an operator who has disabled everyone.
    return user && !(main.server_url && user->as<UserDefinition>().disabled);
  }

  SessionFacts facts(const SessionValues& values) const {
    const SnapshotPtr snapshot = lake.catalog().snapshot();
    SessionFacts facts{snapshot->name_of(user_), snapshot->name_of(values.principal.role),
                       snapshot->name_of(values.location.database), snapshot->name_of(values.location.schema),
                       snapshot->name_of(values.warehouse)};
    for_each_parameter(snapshot->account_parameters, values.parameters,
                       [&](const std::string& name, std::string_view type, const std::string& value) {
                         facts.parameters[name] = {type, value};
                       });
    return facts;
  }

  Activity::Progress progress() const {
    const std::scoped_lock lock(mutex_);
    return running_.empty() ? Activity::Progress() : running_.front()->activity.progress();
  }

  Lake& lake;
  History history;
  SessionState main;  // under turn_, apart from the members that never change

 private:
  std::unique_lock<std::timed_mutex> take_turn(const std::stop_token& stop) {
    std::unique_lock turn(turn_, std::defer_lock);
    while (!stop.stop_requested()) {
      if (turn.try_lock_for(std::chrono::milliseconds(50))) return turn;
    }
    throw errors::cancelled();
  }

  StatementResult run_in_turn(ParsedStatement& parsed, const std::stop_source& stop,
                              plan::QueryRecord::Outcome& outcome) {
    std::unique_lock turn = take_turn(stop.get_token());
    if (!is_valid()) throw SqlError({390111, "08001"}, "The user of this session has been dropped or disabled.");
    parse(parsed, main.variables);
    const StatementType type = type_of(parsed.statement);
    outcome.type = type.name;
    const bool is_call = type.kind == StatementClass::Call;
    const bool is_in_transaction = main.transaction != SessionState::Transaction::None ||
                                   ((type.changes_rows() || is_call || type.kind == StatementClass::Unload) &&
                                    parameter_value(main, "AUTOCOMMIT") == "false");
    const ParameterValues parameters = with_request_parameters(main.parameters, parsed.request, type);
    if (is_in_transaction || changes_session(parsed.statement, type)) {
      ParameterValues lasting = std::exchange(main.parameters, parameters);
      const Finally finish([&] {
        carry_changes(parameters, main.parameters, lasting);
        main.parameters = std::move(lasting);
        publish();
      });
      return run_on(main, parsed, type, stop, outcome);
    }
    SessionState branch{main, lake, main.id, main.only_role, main.server_url, &history, spare_connection()};
    turn.unlock();
    branch.parameters = parameters;
    // A call runs aside too, so that a long one can be watched and cancelled from its own session.
    const std::optional<SessionValues> before_call = is_call ? std::optional<SessionValues>(branch) : std::nullopt;
    const Finally hand_back([&] {
      if (before_call) roll_back(branch);
      if (before_call && *before_call != branch) {
        turn.lock();
        carry_changes(*before_call, static_cast<const SessionValues&>(branch), static_cast<SessionValues&>(main));
        publish();
      }
      const std::scoped_lock lock(mutex_);
      spare_ = std::move(branch.connection);
    });
    StatementResult result = run_on(branch, parsed, type, stop, outcome);
    require_transaction_ended(branch);
    return result;
  }

  void publish() {
    const std::scoped_lock lock(mutex_);
    published_ = main;
  }

  std::unique_ptr<Connection> spare_connection() {
    const std::scoped_lock lock(mutex_);
    return spare_ ? std::move(spare_) : lake.engine().connect();
  }

  StatementResult run_on(SessionState& state, const ParsedStatement& parsed, const StatementType& type,
                         const std::stop_source& stop, plan::QueryRecord::Outcome& outcome) {
    state.stop = stop;
    state.activity.begin();
    std::unique_lock lock(mutex_);
    const auto place = running_.insert(running_.end(), &state);
    lock.unlock();
    bool has_failed = true;
    const Finally finish([&] {
      outcome.scanned = state.activity.progress();
      after_statement(state, has_failed);
      lock.lock();
      running_.erase(place);
    });
    const std::chrono::seconds limit = time_limit(state);
    const Watchdog::Watch watch(lake.watchdog(), stop.get_token(), limit, [&state] {
      state.activity.cancel();
      state.connection->interrupt();
    });
    try {
      StatementResult result = execute_parsed(state, parsed);
      result.type = type;
      has_failed = false;
      return result;
    } catch (const SqlError& error) {
      if (error.kind() != errors::kCancelled || !watch.is_overdue()) throw;
      throw SqlError(
          {630, "57014"},
          fmt::format("Statement reached its statement or warehouse timeout of {} second(s) and was canceled.",
                      limit.count()));
    }
  }

  const ObjectId user_ = main.principal.user;
  std::timed_mutex turn_;
  mutable std::mutex mutex_;  // for the members below
  SessionValues published_;
  std::unique_ptr<Connection> spare_;
  std::list<const SessionState*> running_;
};

Session::Session(Lake& lake, const SessionStart& start) : shared_(std::make_unique<Shared>(lake, start)) {}

Session::~Session() {
  roll_back(shared_->main);
  drop_temporary_objects(shared_->lake.catalog(), id());
}

StatementResult Session::execute(const StatementRequest& request, const std::stop_token& stop) {
  StatementResult result;
  std::vector<std::string> warnings;
  const std::vector<std::string_view> chain = split_chain(request.sql);
  if (chain.size() > 1 && (request.describe_only || !request.bindings.rows.empty())) {
    throw errors::unsupported("preparing a chain of statements, or binding values to one");
  }
  for (std::size_t i = 0; i < chain.size(); ++i) {
    const bool has_id = i + 1 == chain.size() && !request.query_id.empty();
    try {
      result = shared_->run({request, chain[i], i, has_id ? request.query_id : random_uuid()}, stop);
    } catch (const SqlError& error) {
      throw moved_by(error, static_cast<std::uint32_t>(chain[i].data() - request.sql.data()));
    }
    if (result.transfer && i + 1 < chain.size()) throw errors::unsupported("PUT and GET before the end of a chain");
    warnings.insert(warnings.end(), result.warnings.begin(), result.warnings.end());
  }
  result.warnings = std::move(warnings);
  return result;
}

StatementResult Session::execute(std::string_view sql, const std::stop_token& stop) {
  return execute(StatementRequest{std::string(sql)}, stop);
}

SessionId Session::id() const { return shared_->main.id; }
bool Session::is_valid() const { return shared_->is_valid(); }
SessionFacts Session::facts() const { return shared_->facts(shared_->values()); }
Activity::Progress Session::progress() const { return shared_->progress(); }

std::string Session::current_location() const {
  const SnapshotPtr snapshot = shared_->lake.catalog().snapshot();
  const plan::Location location = shared_->values().location;
  for (const std::optional<ObjectId> id : {location.schema, location.database}) {
    if (const ObjectPtr object = id ? snapshot->get(*id) : nullptr) return snapshot->full_name(*object).sql();
  }
  return "";
}

std::vector<std::string> split_statements(std::string_view text) {
  if (has_unclosed_token(text)) return {std::string(text)};
  std::vector<std::string> statements;
  for (const ScriptStatement& statement : split_script(text)) statements.emplace_back(statement.text);
  return statements;
}

}  // namespace tarn
