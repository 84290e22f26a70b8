#include "plan/information_schema/query_history.h"

#include "base/calendar.h"
#include "plan/binder/table_arguments.h"
#include "plan/query_log.h"

namespace tarn::plan {
namespace {

using Outcome = QueryRecord::Outcome;

constexpr SqlType kText = SqlType::text();
constexpr SqlType kNumber = SqlType::number();
constexpr SqlType kInstant = SqlType::timestamp_ltz(3);

Value instant(std::int64_t nanos) { return Value::of_integer(truncate_nanos(nanos, kInstant.scale)); }

Value status_of(const QueryRecord& record) {
  if (!record.outcome) return Value::of_bytes("RUNNING");
  return Value::of_bytes(record.outcome->error ? "FAILED_WITH_ERROR" : "SUCCESS");
}

RowSourcePtr as_rows(std::vector<QueryRecord> found, std::int64_t now_nanos) {
  const auto records = std::make_shared<const std::vector<QueryRecord>>(std::move(found));
  const auto of = [records](const std::function<Value(const QueryRecord&)>& value) {
    return [records, value](std::size_t row) { return value((*records)[row]); };
  };
  const auto text = [&](std::string QueryRecord::* member) {
    return of([member](const QueryRecord& record) { return text_or_null(record.*member); });
  };
  const auto ended = [&](Value (*value)(const Outcome&)) {
    return of([value](const QueryRecord& record) { return record.outcome ? value(*record.outcome) : Value(); });
  };
  const auto elapsed = of([now_nanos](const QueryRecord& record) {
    return Value::of_integer(
        std::max<std::int64_t>((record.outcome ? record.outcome->end_nanos : now_nanos) - record.start_nanos, 0) /
        1'000'000);
  });
  return computed_rows(
      records->size(),
      {
          {"QUERY_ID", kText, text(&QueryRecord::id)},
          {"QUERY_TEXT", kText, text(&QueryRecord::text)},
          {"DATABASE_NAME", kText, text(&QueryRecord::database)},
          {"SCHEMA_NAME", kText, text(&QueryRecord::schema)},
          {"QUERY_TYPE", kText, of([](const QueryRecord& record) {
             return Value::of_bytes(record.outcome ? record.outcome->type : "UNKNOWN");
           })},
          {"SESSION_ID", kNumber, of([](const QueryRecord& record) { return Value::of_integer(record.session); })},
          {"USER_NAME", kText, text(&QueryRecord::user)},
          {"ROLE_NAME", kText, text(&QueryRecord::role)},
          {"WAREHOUSE_NAME", kText, text(&QueryRecord::warehouse)},
          {"QUERY_TAG", kText, of([](const QueryRecord& record) { return Value::of_bytes(record.tag); })},
          {"EXECUTION_STATUS", kText, of(status_of)},
          {"ERROR_CODE", kNumber,
           ended([](const Outcome& end) { return end.error ? Value::of_integer(end.error->kind().code) : Value(); })},
          {"ERROR_MESSAGE", kText, ended([](const Outcome& end) {
             return end.error ? Value::of_bytes(replace_invalid_utf8(end.error->what())) : Value();
           })},
          {"START_TIME", kInstant, of([](const QueryRecord& record) { return instant(record.start_nanos); })},
          {"END_TIME", kInstant, ended([](const Outcome& end) { return instant(end.end_nanos); })},
          {"TOTAL_ELAPSED_TIME", kNumber, elapsed},
          {"BYTES_SCANNED", kNumber,
           ended([](const Outcome& end) { return Value::of_integer(end.scanned.bytes_done); })},
          {"ROWS_PRODUCED", kNumber,
           ended([](const Outcome& end) { return end.error ? Value() : Value::of_integer(end.rows_produced); })},
          {"PARTITIONS_SCANNED", kNumber,
           ended([](const Outcome& end) { return Value::of_integer(end.scanned.files_kept); })},
          {"PARTITIONS_TOTAL", kNumber,
           ended([](const Outcome& end) { return Value::of_integer(end.scanned.files_of_scans); })},
          {"ENGINE", kText, of([](const QueryRecord& record) {
             return Value::of_bytes(record.trino_query_id.empty() ? "TARN" : "TRINO");
           })},
          {"TRINO_QUERY_ID", kText, text(&QueryRecord::trino_query_id)},
      });
}

// A name in a string is folded to upper case, unless it is in double quotes.
std::string name_argument(const Arguments& arguments, const std::string& name, const std::string& otherwise) {
  const Value given = arguments.value_as(name, kText).value_or(Value());
  if (given.is_null()) return otherwise;
  try {
    return parse_object_name(given.as_bytes()).last().text();
  } catch (const SqlError& error) {
    throw SqlError(error.kind(), error.what(), arguments.written(name).span);
  }
}

RowSourcePtr history(const Arguments& arguments, const std::function<bool(const QueryRecord&)>& is_wanted) {
  const Environment& environment = arguments.binder.environment;
  const std::size_t limit = arguments.result_limit();
  const std::optional<Int128> start = arguments.instant("END_TIME_RANGE_START");
  const std::optional<Int128> end = arguments.instant("END_TIME_RANGE_END");
  const auto is_in_range = [&](const QueryRecord& record) {
    if (!record.outcome) return !end;
    return (!start || record.outcome->end_nanos >= *start) && (!end || record.outcome->end_nanos <= *end);
  };
  const auto passes = [&](const QueryRecord& record) {
    return is_in_range(record) && is_wanted(record) && may_oversee(record, Privilege::Monitor, environment);
  };
  return as_rows(environment.query_log.latest(limit, passes), environment.now_nanos);
}

}  // namespace

RowSourcePtr query_history(const Arguments& arguments) {
  return history(arguments, [](const QueryRecord&) { return true; });
}

RowSourcePtr query_history_by_session(const Arguments& arguments) {
  const Value given = arguments.value_as("SESSION_ID", kNumber).value_or(Value());
  const Int128 session = given.is_null() ? arguments.binder.environment.session : given.as_integer();
  return history(arguments, [&](const QueryRecord& record) { return record.session == session; });
}

RowSourcePtr query_history_by_user(const Arguments& arguments) {
  const std::string user = name_argument(
      arguments, "USER_NAME", arguments.binder.environment.name_of(arguments.binder.environment.principal.person()));
  return history(arguments, [&](const QueryRecord& record) { return record.user == user; });
}

RowSourcePtr query_history_by_warehouse(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  const std::string warehouse = name_argument(arguments, "WAREHOUSE_NAME", environment.name_of(environment.warehouse));
  return history(arguments, [&](const QueryRecord& record) { return record.warehouse == warehouse; });
}

}  // namespace tarn::plan
