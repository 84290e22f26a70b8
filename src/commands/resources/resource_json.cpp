#include "commands/resources/resource_json.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "base/json_text.h"
#include "base/temporal_text.h"
#include "base/text.h"
#include "iceberg/json.h"
#include "sql/parser.h"

namespace tarn {
namespace {

using iceberg::Json;

void keep_only(Json& row, std::initializer_list<std::string_view> keys) {
  for (auto member = row.begin(); member != row.end();)
    member = std::ranges::contains(keys, member.key()) ? std::next(member) : row.erase(member);
}

void turn_to_flags(Json& row, std::initializer_list<const char*> keys) {
  for (const char* key : keys) row[key] = row[key] == "Y" || row[key] == "true";
}

Json schedule_from(const std::string& text) {
  std::istringstream input(text);
  const std::vector<std::string> words(std::istream_iterator<std::string>(input), {});
  if (equals_ignoring_case(words.at(0), "USING")) {
    return {{"schedule_type", "CRON_TYPE"},
            {"cron_expr", join({words.begin() + 2, words.end() - 1}, " ")},
            {"timezone", words.back()}};
  }
  const char unit = ascii_upper(text).at(text.find_first_not_of("0123456789 \t"));
  const std::int64_t seconds = std::stoll(text) * (unit == 'H' ? 3600 : unit == 'M' ? 60 : 1);
  return {{"schedule_type", "MINUTES_TYPE"}, {"minutes", seconds / 60}, {"seconds", seconds % 60}};
}

void shape_container(ObjectKind kind, Json& row) {
  const std::string options = row.value("options", "");
  turn_to_flags(row, {"is_default", "is_current"});
  row["kind"] = options.contains("TRANSIENT") ? "TRANSIENT" : "PERMANENT";
  if (kind == ObjectKind::Schema) row["managed_access"] = options.contains("MANAGED ACCESS");
  if (row.contains("retention_time")) {
    if (row["retention_time"].is_string()) row["retention_time"] = std::stoi(row["retention_time"].get<std::string>());
    row["data_retention_time_in_days"] = row["retention_time"];
  }
  row.erase("max_data_extension_time");
}

void shape_stage(Json& row) {
  turn_to_flags(row, {"has_credentials", "has_encryption_key", "directory_enabled"});
  row["kind"] = row.value("type", "").contains("TEMPORARY") ? "TEMPORARY" : "PERMANENT";
  row["directory_table"] = {{"enable", row["directory_enabled"]}};
  keep_only(row, {"name", "kind", "url", "endpoint", "storage_integration", "comment", "directory_table", "created_on",
                  "has_credentials", "has_encryption_key", "owner", "owner_role_type", "region", "cloud"});
}

void shape_task(Json& row) {
  turn_to_flags(row, {"allow_overlapping_execution"});
  for (const char* key : {"schedule", "target_completion_interval"}) {
    if (row.contains(key)) row[key] = schedule_from(row[key]);
  }
  for (const char* key : {"predecessors", "config"}) {
    if (row.contains(key)) row[key] = iceberg::parse_document(row[key].get<std::string>());
  }
  row.erase("last_suspended_reason");
  row.erase("scheduling_mode");
}

}  // namespace

std::vector<Json> rows_as_objects(const RowSource& rows) {
  std::vector<Json> objects;
  for (const Row& row : rows.rows()) {
    Json& object = objects.emplace_back(Json::object());
    for (const auto& [column, value] : std::views::zip(rows.columns(), row)) {
      const SqlType& type = column.type;
      const std::string key = ascii_lower(column.name);
      if (value.is_null() || (type.is(TypeId::Text) && value.as_bytes().empty())) continue;
      if (type.is_timestamp()) object[key] = format_iso(value.as_integer(), type, Settings());
      if (type.is(TypeId::Number)) object[key] = static_cast<std::int64_t>(value.as_integer());
      if (type.is(TypeId::Text)) object[key] = value.as_bytes();
      if (type.is_semi_structured()) object[key] = format_json(VariantView(value.as_bytes()), JsonStyle::Compact, {});
    }
  }
  return objects;
}

Json resource_from_row(ObjectKind kind, Json row) {
  for (const char* key : {"name", "database_name", "schema_name", "warehouse", "storage_integration"}) {
    if (row.contains(key)) row[key] = Identifier::quoted(row[key].get<std::string>()).sql();
  }
  if (kind == ObjectKind::Stage) {
    shape_stage(row);
  } else if (kind == ObjectKind::Task) {
    shape_task(row);
  } else {
    shape_container(kind, row);
  }
  return row;
}

void add_task_options(const std::string& ddl, Json& task) {
  constexpr auto kMembers = std::to_array<std::string_view>(
      {"finalize", "serverless_task_max_statement_size", "serverless_task_min_statement_size",
       "suspend_task_after_num_failures", "task_auto_retry_attempts", "user_task_managed_initial_warehouse_size",
       "user_task_timeout_ms"});
  const ast::Statement creation = parse_statement(ddl);
  for (const Option& option : std::get<ast::CreateTask>(creation).options) {
    const std::string key = ascii_lower(option.name);
    if (task.contains(key)) continue;
    const OptionValue& written = option.value;
    const Json value = written.kind == OptionValue::Kind::Number ? iceberg::parse_document("[" + written.text + "]")[0]
                       : written.kind == OptionValue::Kind::Name ? Json(written.name.sql())
                                                                 : Json(written.text);
    (std::ranges::contains(kMembers, key) ? task[key] : task["session_parameters"][option.name]) = value;
  }
}

}  // namespace tarn
