#include "commands/resources/resource_api.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "commands/resources/resource_json.h"
#include "commands/resources/resource_sql.h"
#include "iceberg/json.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace tarn {
namespace {

using iceberg::Json;

std::string keyword_of(const Resource& resource) { return ascii_upper(kind_name(resource.kind)); }

bool says_true(const std::string& parameter) { return equals_ignoring_case(parameter, "true"); }

std::string clause_with_text(std::string_view clause, const std::string& text) {
  return text.empty() ? "" : fmt::format(" {} {}", clause, print_string_literal(text));
}

std::string lifetime_word(const std::string& kind) {
  if (kind.empty() || kind == "PERMANENT") return "";
  if (kind != "TRANSIENT" && kind != "TEMPORARY")
    throw errors::invalid_option_value("kind", abbreviate(kind), "PERMANENT, TRANSIENT or TEMPORARY");
  return kind + " ";
}

}  // namespace

Identifier resource_name(const std::string& text) {
  const ObjectName name = parse_object_name(text);
  if (name.parts.size() != 1) throw errors::invalid_option_value("name", abbreviate(text), "a name of one part");
  return name.last();
}

Json ResourceApi::status_of(const std::string& sql) const {
  return {{"status", run_(sql)->rows().at(0).at(0).as_bytes()}};
}

std::vector<Json> ResourceApi::shown(const Resource& collection, const std::string& filter) const {
  const std::size_t depth = collection.parent.parts.size();
  const std::string scope =
      depth == 0 ? "" : fmt::format(" IN {} {}", depth == 1 ? "DATABASE" : "SCHEMA", quoted_name(collection.parent));
  const std::string like = collection.name.empty() ? clause_with_text("LIKE", parameter_("like")) : "";
  return rows_as_objects(*run_(fmt::format("SHOW {}S{}{}{}", keyword_of(collection), like, scope, filter)));
}

Json ResourceApi::described(const Resource& collection, const Json& shown_row) const {
  Json resource = resource_from_row(collection.kind, shown_row);
  if (collection.kind != ObjectKind::Task) return resource;
  const std::string name = quoted_name(
      Resource{collection.kind, collection.parent, Identifier::quoted(iceberg::text_in(shown_row, "name"))});
  add_task_options(run_(fmt::format("SELECT GET_DDL('TASK', {})", print_string_literal(name)))->rows()[0][0].as_bytes(),
                   resource);
  return resource;
}

Json ResourceApi::list(const Resource& collection) const {
  if (says_true(parameter_("history"))) throw errors::unsupported("listing dropped objects");
  std::string filter = clause_with_text("STARTS WITH", parameter_("startsWith"));
  if (says_true(parameter_("rootOnly"))) filter += " ROOT ONLY";
  const std::string limit = parameter_("showLimit");
  if (!std::ranges::all_of(limit, is_digit))
    throw errors::invalid_option_value("showLimit", abbreviate(limit), "a whole number");
  const std::string from = clause_with_text("FROM", parameter_("fromName"));
  if (!limit.empty() || !from.empty()) filter += fmt::format(" LIMIT {}{}", limit.empty() ? "10000" : limit, from);
  Json resources = Json::array();
  for (const Json& row : shown(collection, filter)) resources.push_back(described(collection, row));
  return resources;
}

Json ResourceApi::fetch(const Resource& resource) const {
  for (const Json& row : shown(resource, "")) {
    if (row["name"] == resource.name.text()) return described(resource, row);
  }
  throw errors::does_not_exist(kind_name(resource.kind), resource.name.sql());
}

Json ResourceApi::create(const Resource& resource, const Json& body) const {
  const Resource named{resource.kind, resource.parent, resource_name(iceberg::text_in(body, "name"))};
  if (!resource.name.empty() && resource.name != named.name)
    throw errors::invalid_option_value("name", named.name.sql(), "the name in the URL");
  const std::string mode = parameter_("createMode");
  if (!mode.empty() && mode != "errorIfExists" && mode != "orReplace" && mode != "ifNotExists")
    throw errors::invalid_option_value("createMode", abbreviate(mode), "errorIfExists, orReplace or ifNotExists");
  const std::string kind = body.contains("kind") ? iceberg::text_in(body, "kind") : parameter_("kind");
  return status_of(fmt::format("CREATE {}{}{} {}{}{}",
                               !resource.name.empty() ? "OR ALTER "
                               : mode == "orReplace"  ? "OR REPLACE "
                                                      : "",
                               lifetime_word(ascii_upper(kind)), keyword_of(named),
                               mode == "ifNotExists" ? "IF NOT EXISTS " : "", quoted_name(named),
                               clauses_of(named, body)));
}

Json ResourceApi::drop(const Resource& resource) const {
  return status_of(fmt::format("DROP {} {}{}{}", keyword_of(resource),
                               says_true(parameter_("ifExists")) ? "IF EXISTS " : "", quoted_name(resource),
                               says_true(parameter_("restrict")) ? " RESTRICT" : ""));
}

Json ResourceApi::act(const Resource& resource, const std::string& action) const {
  const bool is_task = resource.kind == ObjectKind::Task;
  if (is_task && action == "execute")
    return status_of(fmt::format("EXECUTE TASK {}{}", quoted_name(resource),
                                 says_true(parameter_("retryLast")) ? " RETRY LAST" : ""));
  if (is_task && (action == "resume" || action == "suspend"))
    return status_of(fmt::format("ALTER TASK {} {}", quoted_name(resource), action));
  throw errors::unsupported(
      fmt::format("the action '{}' on a {}", abbreviate(action), ascii_lower(keyword_of(resource))));
}

Json ResourceApi::dependents(const Resource& task) const {
  const std::vector<Json> family = rows_as_objects(*run_(
      fmt::format("SELECT name FROM TABLE(INFORMATION_SCHEMA.TASK_DEPENDENTS(TASK_NAME => {}, RECURSIVE => {}))",
                  print_string_literal(quoted_name(task)), !equals_ignoring_case(parameter_("recursive"), "false"))));
  const std::vector<Json> all = shown(task, "");
  Json tasks = Json::array();
  for (const Json& member : family) {
    const auto row = std::ranges::find_if(all, [&](const Json& other) { return other["name"] == member["name"]; });
    if (row != all.end()) tasks.push_back(described(task, *row));
  }
  return tasks;
}

Json ResourceApi::files(const Resource& stage) const {
  Json files = rows_as_objects(*run_(fmt::format("LIST {}{}", print_string_literal("@" + quoted_name(stage)),
                                                 clause_with_text("PATTERN =", parameter_("pattern")))));
  for (Json& file : files) file["size"] = file["size"].dump();
  return files;
}

}  // namespace tarn
