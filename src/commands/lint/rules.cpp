#include "commands/lint/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/overloaded.h"
#include "base/text.h"
#include "commands/options.h"
#include "formats/file_format.h"

namespace tarn::lint {
namespace {

using enum Finding::Kind;

struct OptionRule {
  Finding::Kind kind;
  std::string_view name;
  std::string_view value_start;  // in upper case; empty for any value
};

constexpr auto kOptionRules = std::to_array<OptionRule>({
    {Refused, "CATALOG_SOURCE", "GLUE"},
    {Refused, "CATALOG_SOURCE", "SAP_BDC"},
    {Refused, "CATALOG_SYNC"},
    {Refused, "DIRECTION", "OUTBOUND"},
    {Refused, "ERROR_INTEGRATION"},
    {Refused, "EXTERNAL_ACCESS_INTEGRATIONS"},
    {Refused, "LOAD_MODE"},
    {Refused, "MASTER_KEY"},
    {Refused, "REQUEST_TRANSLATOR"},
    {Refused, "RESPONSE_TRANSLATOR"},
    {Refused, "SUCCESS_INTEGRATION"},
    {Refused, "TABLE_FORMAT", "HIVE"},
    {Refused, "TABLE_FORMAT", "NONE"},
    {Refused, "TYPE", "XML"},
    {OnlyTarn, "AUTO_REFRESH_LISTING_INTERVAL_IN_SECONDS"},
    {OnlyTarn, "ENDPOINT", "HTTP://"},
    {OnlyTarn, "ENGINE"},
    {OnlyTarn, "EXTERNAL_FUNCTION_TIMEOUT_SECONDS"},
    {OnlyTarn, "JAVASCRIPT_TIMEOUT_IN_SECONDS"},
    {OnlyTarn, "NOTIFICATION_PROVIDER", "AWS_SQS"},
    {OnlyTarn, "SCOPED_FILE_URL_LIFETIME_IN_SECONDS"},
    {OnlyTarn, "SHARED_FILE_URL_LIFETIME_IN_SECONDS"},
    {OnlyTarn, "SNOWFLAKE_STRICT"},
    {OnlyTarn, "STORAGE_PROVIDER", "LOCAL"},
    {OnlyTarn, "TASK_MINIMUM_INTERVAL_MS"},
    {OnlyTarn, "TRINO_LOCAL_FALLBACK"},
    {OnlyTarn, "URL", "FILE://"},
    {OnlyTarn, "USE_FILE_STATISTICS"},
});

constexpr auto kTarnsOwnFunctions = std::to_array<std::string_view>(
    {"SCAN_ERRORS", "SYSTEM$PROPOSE_TABLE", "TABLE_PARTITIONS", "TABLE_VERSIONS", "VALIDATE_EXTERNAL_TABLE"});

bool is_written_as(const Options& options, std::string_view name, std::string_view value) {
  const Option* option = option_named(options, name);
  return option != nullptr && equals_ignoring_case(option->value.text, value);
}

void check_format(Options options, SourceSpan place, const Report& report) try {
  std::erase_if(options, [](const Option& option) { return option.name == "COMMENT"; });
  if (option_named(options, "FORMAT_NAME") != nullptr) return;
  if (const std::optional<std::string> own = beyond_snowflake(make_format_spec(options))) report(OnlyTarn, place, *own);
} catch (const SqlError& error) {
  // The value of a session variable is not known.
  if (!std::string_view(error.what()).contains(kUnknownValue))
    report(Refused, error.span().value_or(place), error.what());
}

void check_external_table(const ast::CreateExternalTable& table, const Report& report) {
  const Option* format = option_named(table.options, "FILE_FORMAT");
  if (format != nullptr && is_written_as(format->value.group, "PARSE_HEADER", "TRUE"))
    report(OnlyTarn, format->span, "PARSE_HEADER on an external table");
  if (is_written_as(table.options, "TABLE_FORMAT", "DELTA") &&
      (format == nullptr || !is_written_as(table.options, "REFRESH_ON_CREATE", "FALSE") ||
       !is_written_as(table.options, "AUTO_REFRESH", "FALSE")))
    report(OnlyTarn, table.head.span,
           "a Delta table without FILE_FORMAT, REFRESH_ON_CREATE = FALSE and AUTO_REFRESH = FALSE");
}

void check_table(const ast::CreateTable& table, const Report& report) {
  if (table.head.on_conflict == ast::CreateHead::OnConflict::Alter)
    report(Refused, table.head.span, errors::unsupported("CREATE OR ALTER TABLE").what());
  for (const ast::ColumnDefinition& column : table.columns) {
    if (column.expression) report(Refused, column.span, errors::unsupported("virtual columns").what());
  }
}

void check_function(const ast::CreateFunction& function, const Report& report) {
  if (!is_written_as(function.options, "LANGUAGE", "JAVASCRIPT")) return;
  if (!function.result)
    return report(Refused, function.head.span, errors::unsupported("RETURNS TABLE in JavaScript").what());
  const auto is_exact = [](const ast::TypeName& name) { return name.type.is(TypeId::Number); };
  if (is_exact(*function.result) || std::ranges::any_of(function.parameters, is_exact, &ast::FunctionParameter::type))
    report(OnlyTarn, function.head.span, "NUMBER as an argument or result of JavaScript");
}

void check_object(const ast::CreateObject& object, const Report& report) {
  const ObjectKind kind = object.head.kind;
  if (kind == ObjectKind::FileFormat) check_format(object.options, object.head.span, report);
  if (kind == ObjectKind::Recipient || kind == ObjectKind::Provider)
    report(OnlyTarn, object.head.span, "CREATE " + ascii_upper(kind_name(kind)));
}

}  // namespace

void check_option(const Option& option, const Report& report) {
  if (option.name == "FILE_FORMAT" && !option.value.group.empty())
    check_format(option.value.group, option.span, report);
  for (const auto& [kind, name, value_start] : kOptionRules) {
    if (name != option.name || !ascii_upper(option.value.text).starts_with(value_start)) continue;
    const std::string what = value_start.empty()         ? option.name
                             : value_start.contains(':') ? fmt::format("{} = '{}...'", name, ascii_lower(value_start))
                                                         : fmt::format("{} = {}", name, value_start);
    report(kind, option.span, kind == Refused ? errors::unsupported(what).what() : what);
  }
}

void check_builtin_call(const ParseNotes::Call& call, const Report& report) {
  const std::string& name = call.name.last().text();
  const auto has = [&](std::string_view argument) { return std::ranges::contains(call.argument_names, argument); };
  if (std::ranges::contains(kTarnsOwnFunctions, name)) report(OnlyTarn, call.span, "the function " + name);
  if (name == "GENERATOR" && has("TIMELIMIT"))
    report(Refused, call.span, errors::unsupported("GENERATOR with TIMELIMIT").what());
  if (name == "INFER_SCHEMA" && (has("TABLE_FORMAT") || (has("LOCATION") && !has("FILE_FORMAT"))))
    report(OnlyTarn, call.span, "INFER_SCHEMA with TABLE_FORMAT, or without FILE_FORMAT");
}

void check_statement(const ast::Statement& statement, const Report& report) {
  const Overloaded check{
      [&](const ast::CreateExternalTable& table) { check_external_table(table, report); },
      [&](const ast::CreateTable& table) { check_table(table, report); },
      [&](const ast::CreateFunction& function) { check_function(function, report); },
      [&](const ast::CreateObject& object) { check_object(object, report); },
      [&](const ast::MaintainIcebergTable& upkeep) {
        if (upkeep.work != ast::MaintainIcebergTable::Work::Optimize)
          report(OnlyTarn, upkeep.target.span, "EXPIRE SNAPSHOTS and REMOVE ORPHAN FILES");
      },
      [](const auto& /*no rule is about it*/) {},
  };
  std::visit(check, statement);
}

}  // namespace tarn::lint
