// The table functions whose rows are known when they are bound. Most show Tarn's own state.
#include <fmt/format.h>

#include <algorithm>

#include "base/cast.h"
#include "base/text.h"
#include "plan/binder/expansion.h"
#include "plan/binder/infer_schema.h"
#include "plan/binder/python_tables.h"
#include "plan/binder/table_arguments.h"
#include "plan/binder/table_validation.h"
#include "plan/binder/user_calls.h"
#include "plan/coercion.h"
#include "plan/directory_table.h"
#include "plan/errors.h"
#include "plan/information_schema/copy_history.h"
#include "plan/information_schema/query_history.h"
#include "plan/information_schema/table_layout.h"
#include "plan/information_schema/table_versions.h"
#include "plan/information_schema/task_history.h"
#include "plan/information_schema/usage_history.h"
#include "plan/information_schema/validate.h"
#include "plan/names.h"
#include "plan/stage_access.h"
#include "plan/table_function_names.h"
#include "plan/table_sources.h"
#include "sql/session_context.h"

namespace tarn::plan {
namespace {

Value milliseconds(std::int64_t nanos) { return Value::of_integer(truncate_nanos(nanos, 3)); }

Int128 days_ago(const Environment& environment, int days) {
  return environment.now_nanos - Int128{days} * kNanosPerDay;
}

RowSourcePtr result_scan(const Arguments& arguments) {
  const QueryHistory& history = arguments.binder.environment.history;
  std::optional<std::string> id = history.query_id(-1);
  if (arguments.has("QUERY_ID")) {
    const auto [type, value] = arguments.value("QUERY_ID");
    const SqlType wanted = type.is_numeric() ? SqlType::number(18, 0) : SqlType::text();
    const Value given = cast_value(value, type, wanted, arguments.binder.settings());
    id = given.is_null()     ? std::nullopt
         : type.is_numeric() ? history.query_id(static_cast<std::int64_t>(given.as_integer()))
                             : given.as_bytes();
  }
  if (RowSourcePtr rows = id ? history.result(*id) : nullptr) return rows;
  throw SqlError({709, "02000"},
                 fmt::format("Statement {} not found, or it has no result to scan.", abbreviate(id.value_or("NULL"))));
}

RowSourcePtr bound_rows(const Arguments& arguments) {
  if (const RowSourcePtr& rows = arguments.binder.environment.bound_rows) return rows;
  throw SqlError(errors::kInvalidQuery, "No array of values is bound to this statement.");
}

RowSourcePtr scan_errors(const Arguments& arguments) {
  constexpr std::array<std::string_view, 3> kSkipped = {"RECORD", "REST_OF_FILE", "FILE"};
  const auto number_or_null = [](std::uint64_t number) { return number == 0 ? Value() : Value::of_integer(number); };
  std::vector<Row> rows;
  for (const ScanFault& fault : arguments.binder.environment.history.scan_faults()) {
    rows.push_back({Value::of_bytes(fault.file), number_or_null(fault.line), number_or_null(fault.column),
                    Value::of_bytes(kSkipped[static_cast<std::size_t>(fault.skipped)]),
                    Value::of_bytes(fault.error.what())});
  }
  return fixed_rows({{"FILE_NAME", SqlType::text()},
                     {"LINE", SqlType::number()},
                     {"COLUMN_NUMBER", SqlType::number()},
                     {"SKIPPED", SqlType::text()},
                     {"ERROR", SqlType::text()}},
                    std::move(rows));
}

RowSourcePtr directory(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  const auto* reference = std::get_if<ast::StageRef>(&arguments.written("STAGE").node);
  if (reference == nullptr || reference->kind != ast::StageRef::Kind::Named || !reference->path.empty()) {
    throw SqlError(errors::kInvalidArgument, "DIRECTORY takes a named stage, with no path. Filter on RELATIVE_PATH.");
  }
  const StageAccess access = StageAccess::of(*reference, StageUse::Read, environment);
  const ObjectPtr stage = environment.snapshot->get(access.id());
  require_directory(*stage);
  if (stage->as<StageDefinition>().auto_refresh) arguments.binder.environment.auto_refreshed->insert(stage->id);
  const FileSetPtr files = environment.catalog.files(*environment.snapshot, stage->id);
  return computed_rows(files->size(), directory_columns(files, access, environment));
}

RowSourcePtr external_table_files(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  const ObjectPtr table = arguments.object("TABLE_NAME", ObjectKind::ExternalTable);
  environment.rights->require(Privilege::Select, *table);
  const StageAccess stage = stage_of(*table, *environment.snapshot, environment.catalog.stores());
  if (table->as<ExternalTableDefinition>().auto_refresh == true)
    arguments.binder.environment.auto_refreshed->insert(table->id);
  const FileSetPtr files = environment.catalog.files(*environment.snapshot, table->id);
  // A refresh does not read the files, so their digests wait until someone asks.
  const auto md5 = [files, store = stage.store(), &activity = environment.activity](std::size_t row) {
    return text_or_null(content_md5(*store, (*files)[row].object, activity).value_or(""));
  };
  const SqlType instant = SqlType::timestamp_ltz(3);
  return computed_rows(
      files->size(),
      {
          {"FILE_NAME", SqlType::text(),
           [files, folder = stage.bucket_folder()](std::size_t row) {
             return Value::of_bytes(folder + (*files)[row].object.key);
           }},
          {"REGISTERED_ON", instant, [files](std::size_t row) { return milliseconds((*files)[row].registered_nanos); }},
          {"FILE_SIZE", SqlType::number(),
           [files](std::size_t row) { return Value::of_integer((*files)[row].object.size); }},
          {"LAST_MODIFIED", instant,
           [files](std::size_t row) { return milliseconds((*files)[row].object.modified_nanos); }},
          {"ETAG", SqlType::text(), [files](std::size_t row) { return Value::of_bytes((*files)[row].object.etag); }},
          {"MD5", SqlType::text(), md5},
      });
}

RowSourcePtr external_table_history(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  const ObjectPtr table = arguments.object("TABLE_NAME", ObjectKind::ExternalTable);
  environment.rights->require(Privilege::Select, *table);
  const Int128 oldest = days_ago(environment, 30);
  return environment.catalog.registration_history(*environment.snapshot, table->id,
                                                  std::max(arguments.instant("START_TIME").value_or(oldest), oldest));
}

RowSourcePtr directory_history(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  const ObjectPtr stage = arguments.object("STAGE_NAME", ObjectKind::Stage);
  require_directory(*stage);
  const Int128 oldest = days_ago(environment, 14);
  const Int128 start = arguments.instant("START_TIME").value_or(oldest);
  // Unlike its twin, Snowflake's function gives nothing for a start before what it keeps.
  const Int128 never = days_ago(environment, -kMaxDays);
  return environment.catalog.registration_history(*environment.snapshot, stage->id, start < oldest ? never : start);
}

// Its rows have no columns to show, but the engine needs one.
Sources bind_generator(const Arguments& arguments) {
  constexpr Int128 kMaxRows = 1'000'000'000'000'000'000;
  if (arguments.has("TIMELIMIT") && !arguments.value("TIMELIMIT").value.is_null()) {
    throw errors::unsupported("GENERATOR with TIMELIMIT").at(arguments.written("TIMELIMIT").span);
  }
  const auto [type, given] = arguments.has("ROWCOUNT") ? arguments.value("ROWCOUNT") : TypedValue();
  const Int128 count =
      given.is_null() ? 0 : cast_value(given, type, SqlType::number(), arguments.binder.settings()).as_integer();
  if (count < 0 || count > kMaxRows) {
    throw SqlError(errors::kInvalidArgument, "The ROWCOUNT of GENERATOR must be a number from 0 to 10^18.",
                   arguments.written("ROWCOUNT").span);
  }
  const ComputedColumn filler{"", SqlType::boolean(), [](std::size_t) { return Value(); }};
  const Sources rows = read_rows(arguments.binder, computed_rows(static_cast<std::size_t>(count), {filler}));
  return Sources::of(rows.relation, {});
}

struct RowFunction {
  std::vector<std::string> parameters;
  RowSourcePtr (*rows)(const Arguments&);
};

std::vector<std::string> history_parameters(std::vector<std::string> first) {
  first.insert(first.end(), {"END_TIME_RANGE_START", "END_TIME_RANGE_END", "RESULT_LIMIT"});
  return first;
}

const std::map<std::string, RowFunction>& row_functions() {
  static const std::map<std::string, RowFunction> functions = {
      {"AUTO_REFRESH_REGISTRATION_HISTORY",
       {{"DATE_RANGE_START", "DATE_RANGE_END", "OBJECT_TYPE", "OBJECT_NAME"}, auto_refresh_history}},
      {"COPY_HISTORY", {{"TABLE_NAME", "START_TIME", "END_TIME", "PIPE_NAME"}, copy_history}},
      {"DIRECTORY", {{"STAGE"}, directory}},
      {"EXTERNAL_TABLE_FILES", {{"TABLE_NAME"}, external_table_files}},
      {"EXTERNAL_TABLE_FILE_REGISTRATION_HISTORY", {{"TABLE_NAME", "START_TIME"}, external_table_history}},
      {"GET_TABLE_VERSIONS", {{"TABLE_NAME"}, table_versions}},
      {"GET_TABLE_VERSION_REFS", {{"TABLE_NAME"}, table_version_references}},
      {"INFER_SCHEMA", {infer_schema_parameters(), infer_schema}},
      {"PIPE_USAGE_HISTORY", {{"DATE_RANGE_START", "DATE_RANGE_END", "PIPE_NAME"}, pipe_usage_history}},
      {"QUERY_HISTORY", {history_parameters({}), query_history}},
      {"QUERY_HISTORY_BY_SESSION", {history_parameters({"SESSION_ID"}), query_history_by_session}},
      {"QUERY_HISTORY_BY_USER", {history_parameters({"USER_NAME"}), query_history_by_user}},
      {"QUERY_HISTORY_BY_WAREHOUSE", {history_parameters({"WAREHOUSE_NAME"}), query_history_by_warehouse}},
      {"RESULT_SCAN", {{"QUERY_ID"}, result_scan}},
      {"SCAN_ERRORS", {{}, scan_errors}},
      {"STAGE_DIRECTORY_FILE_REGISTRATION_HISTORY", {{"STAGE_NAME", "START_TIME"}, directory_history}},
      {std::string(kBoundRows), {{}, bound_rows}},
      {"TABLE_PARTITIONS", {{"TABLE_NAME"}, table_partitions}},
      {"TABLE_VERSIONS", {{"TABLE_NAME"}, table_commits}},
      {"TASK_DEPENDENTS", {{"TASK_NAME", "RECURSIVE"}, task_dependents}},
      {"TASK_HISTORY",
       {{"SCHEDULED_TIME_RANGE_START", "SCHEDULED_TIME_RANGE_END", "RESULT_LIMIT", "TASK_NAME", "ERROR_ONLY",
         "ROOT_TASK_ID", "DATABASE_NAME", "SCHEMA_NAME"},
        task_history}},
      {"VALIDATE", {{"TABLE_NAME", "JOB_ID"}, validate}},
      {"VALIDATE_EXTERNAL_TABLE", {{"TABLE_NAME", "PATH"}, validate_external_table}},
  };
  return functions;
}

}  // namespace

bool is_builtin_table_function(const std::string& name) {
  constexpr std::array<std::string_view, 4> kOthers = {"FLATTEN", "GENERATOR", "SPLIT_TO_TABLE",
                                                       "STRTOK_SPLIT_TO_TABLE"};
  return row_functions().contains(name) || std::ranges::contains(kOthers, name);
}

Sources bind_table_function(Binder& binder, const ast::TableFunction& function, const Scope* outer) {
  if (const auto expansion = bind_expansion(binder, function, outer)) return expand(binder, *expansion, nullptr);
  if (function.name.sql() == "GENERATOR") {
    return bind_generator(Arguments(binder, function, {"ROWCOUNT", "TIMELIMIT"}, outer));
  }
  const std::vector<Identifier>& parts = function.name.parts;
  const bool may_be_builtin = parts.size() == 1 || parts[parts.size() - 2].text() == "INFORMATION_SCHEMA";
  const auto found = row_functions().find(parts.back().text());
  if (!may_be_builtin || found == row_functions().end()) {
    if (const auto call = bind_python_table(binder, function, outer)) {
      Sources nothing;
      return apply_python_table(binder, *call, nothing);
    }
    if (const QueryPtr body = bind_user_table(binder, function, outer)) return read_query(binder, body);
    if (function.name.sql() == "TO_QUERY") throw errors::unsupported("TO_QUERY");
    throw SqlError({2143, "42601"}, fmt::format("Unknown table function {}", function.name.sql()));
  }
  return read_rows(binder, found->second.rows(Arguments(binder, function, found->second.parameters, outer)));
}

}  // namespace tarn::plan
