#include "commands/resources/resource_sql.h"

#include <fmt/format.h>

#include "base/text.h"
#include "iceberg/json.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace tarn {
namespace {

using iceberg::Json;

// Null if there was none.
Json take_member(Json& object, const char* key) {
  Json value = iceberg::member(object, key);
  object.erase(key);
  return value;
}

std::string text_of_member(const Json& value, std::string_view key) {
  if (!value.is_string())
    throw errors::invalid_option_value(key, abbreviate(iceberg::print_document(value)), "a string");
  return value.get<std::string>();
}

std::string name_in_member(const Json& value, std::string_view key) {
  return quoted_name(parse_object_name(text_of_member(value, key)));
}

std::string options_from(const Json& object);

std::string option_value(const std::string& key, const Json& value) {
  if (key == "warehouse" || key == "storage_integration" || key == "finalize") return name_in_member(value, key);
  if (value.is_boolean() || value.is_number()) return value.dump();
  return value.is_object() ? fmt::format("({} )", options_from(value))
                           : print_string_literal(text_of_member(value, key));
}

std::string options_from(const Json& object) {
  std::string options;
  for (const auto& [key, value] : object.items()) {
    if (value.is_null() || key == "credential_type") continue;
    if (Identifier::unquoted(key).sql() != ascii_upper(key))
      throw errors::unknown_option(abbreviate(key), "a resource");
    options += fmt::format(" {} = {}", ascii_upper(key), option_value(key, value));
  }
  return options;
}

std::string schedule_text(const Json& schedule) {
  if (schedule.contains("cron_expr"))
    return fmt::format("USING CRON {} {}", iceberg::text_in(schedule, "cron_expr"),
                       iceberg::text_in(schedule, "timezone"));
  const Int128 minutes = iceberg::integer_in(schedule, "minutes");
  const std::int64_t seconds = iceberg::optional_integer(schedule, "seconds").value_or(0);
  return seconds == 0 ? fmt::format("{} MINUTES", minutes) : fmt::format("{} SECONDS", minutes * 60 + seconds);
}

std::string task_clauses(const Resource& task, Json body) {
  const std::string definition = text_of_member(take_member(body, "definition"), "definition");
  std::vector<std::string> parents;
  for (const Json& parent : take_member(body, "predecessors")) {
    ObjectName name = parse_object_name(text_of_member(parent, "predecessors"));
    parents.push_back(quoted_name(Resource{
        task.kind, name.parts.size() == 1 ? task.parent : ObjectName{{name.parts.begin(), name.parts.end() - 1}},
        name.last()}));
  }
  std::string ending = parents.empty() ? "" : " AFTER " + join(parents, ", ");
  if (const Json condition = take_member(body, "condition"); !condition.is_null()) {
    const std::string text = text_of_member(condition, "condition");
    parse_expression(text);  // so that it cannot reach into the next clause
    ending += " WHEN " + text;
  }
  for (const char* key : {"schedule", "target_completion_interval"}) {
    if (iceberg::member(body, key).is_object()) body[key] = schedule_text(body[key]);
  }
  if (iceberg::member(body, "config").is_object()) body["config"] = iceberg::print_document(body["config"]);
  const std::string parameters = options_from(take_member(body, "session_parameters"));
  return fmt::format("{}{}{}\nAS {}", options_from(body), parameters, ending, definition);
}

}  // namespace

std::string quoted_name(const ObjectName& name) {
  std::vector<std::string> parts;
  parts.reserve(name.parts.size());
  for (const Identifier& part : name.parts) parts.push_back(part.empty() ? "" : enclose(part.text(), '"'));
  return join(parts, ".");
}

std::string quoted_name(const Resource& resource) {
  ObjectName name = resource.parent;
  name.parts.push_back(resource.name);
  return quoted_name(name);
}

std::string clauses_of(const Resource& resource, const Json& body) {
  Json rest = body;
  rest.erase("name");
  rest.erase("kind");
  if (resource.kind == ObjectKind::Task) return task_clauses(resource, std::move(rest));
  if (Json directory = take_member(rest, "directory_table"); iceberg::member(directory, "enable") == true) {
    // The client sends its defaults, which an internal stage does not take.
    if (directory["auto_refresh"] == false) directory.erase("auto_refresh");
    if (directory["refresh_on_create"] == true) directory.erase("refresh_on_create");
    rest["directory"] = directory;
  }
  const bool has_managed_access = take_member(rest, "managed_access") == true;
  if (iceberg::member(rest, "pipe_execution_paused") == false) rest.erase("pipe_execution_paused");
  return (has_managed_access ? " WITH MANAGED ACCESS" : "") + options_from(rest);
}

}  // namespace tarn
