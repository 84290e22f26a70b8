// Session and account parameters. One table drives ALTER, SHOW and the settings of each statement.
#include "commands/parameters.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/number.h"
#include "base/text.h"
#include "catalog/auto_refresher.h"
#include "catalog/iceberg/parameters.h"
#include "catalog/refresh_usage.h"
#include "catalog/tasks.h"
#include "commands/iceberg/options.h"
#include "commands/results.h"
#include "commands/sharing/shared_file_urls.h"
#include "commands/transactions.h"
#include "plan/file_urls.h"
#include "plan/names.h"

namespace tarn {
namespace {

struct Parameter {
  std::string_view type;
  std::string default_value;
  std::string_view description;
  std::function<std::string(const Option&)> read;
  std::function<void(Settings&, const std::string&)> apply;
  bool is_for_account_only = false;
};

Parameter switch_parameter(bool Settings::* member, std::string_view description) {
  return {"BOOLEAN", Settings().*member ? "true" : "false", description,
          [](const Option& option) { return option.as_bool() ? "true" : "false"; },
          [member](Settings& settings, const std::string& value) { settings.*member = value == "true"; }};
}

// One that a command asks for by name.
Parameter named_switch(bool default_value, std::string_view description) {
  return {"BOOLEAN", default_value ? "true" : "false", description,
          [](const Option& option) { return option.as_bool() ? "true" : "false"; }};
}

Parameter named_number(int default_value, int most, std::string_view description) {
  return {"NUMBER", std::to_string(default_value), description,
          [most](const Option& option) { return std::to_string(option.as_integer(0, most)); }};
}

Parameter number_parameter(int Settings::* member, int least, int most, std::string_view description) {
  return {"NUMBER", std::to_string(Settings().*member), description,
          [=](const Option& option) { return std::to_string(option.as_integer(least, most)); },
          [member](Settings& settings, const std::string& value) { settings.*member = std::stoi(value); }};
}

// The first choice is the default.
Parameter named_choice(const std::vector<std::string>& choices, std::string_view description) {
  return {"STRING", choices.front(), description,
          [choices](const Option& option) { return option.as_choice(choices); }};
}

// `if_empty` is how SQL spells the member's empty value.
Parameter format_parameter(std::string Settings::* member, const std::string& if_empty, std::string_view description) {
  const std::string default_value = Settings().*member;
  return {"STRING", default_value.empty() ? if_empty : default_value, description,
          [](const Option& option) {
            return equals_ignoring_case(option.value.text, "AUTO") ? "AUTO" : option.as_string();
          },
          [=](Settings& settings, const std::string& value) {
            settings.*member = value == "AUTO" || (value.empty() && !if_empty.empty()) ? default_value : value;
          }};
}

Parameter binary_parameter(BinaryFormat Settings::* member, std::vector<std::string> choices,
                           std::string_view description) {
  return {"STRING", "HEX", description, [choices](const Option& option) { return option.as_choice(choices); },
          [member](Settings& settings, const std::string& value) { settings.*member = *parse_binary_format(value); }};
}

Parameter time_zone_parameter() {
  const auto read = [](const Option& option) {
    const std::shared_ptr<const TimeZone> zone = TimeZone::find(option.as_string());
    if (!zone) throw option.invalid("the name of a time zone, such as 'Europe/Oslo'");
    return zone->name();
  };
  return {"STRING", "UTC", "Time zone", read, [](Settings& settings, const std::string& name) {
            if (auto zone = TimeZone::find(name)) settings.zone = std::move(zone);
          }};
}

Parameter lifetime_parameter(int default_seconds, std::string_view description) {
  return {
      .type = "NUMBER",
      .default_value = std::to_string(default_seconds),
      .description = description,
      .read = [](const Option& option) { return std::to_string(option.as_integer(1, plan::kLongestScopedLifetime)); },
      .is_for_account_only = true};
}

Parameter account_number(int default_value, std::string_view description) {
  Parameter parameter = named_number(default_value, INT32_MAX, description);
  parameter.is_for_account_only = true;
  return parameter;
}

Parameter refresh_rate_parameter() {
  const auto read = [](const Option& option) {
    const std::optional<Int128> rate = refresh_usage::parse_rate(option.value.text);
    if (!rate) throw option.invalid("a number from 0 to 1000, with at most 6 decimals");
    return format_decimal(normalized({*rate, refresh_usage::kRateScale}));
  };
  return {.type = "DECIMAL",
          .default_value = std::string(refresh_usage::kDefaultRate),
          .description = "The rate at which the credits of automatic refreshes are estimated",
          .read = read,
          .is_for_account_only = true};
}

Parameter timestamp_type_parameter() {
  return {"STRING", "TIMESTAMP_NTZ", "What TIMESTAMP means",
          [](const Option& option) { return option.as_choice({"TIMESTAMP_NTZ", "TIMESTAMP_LTZ", "TIMESTAMP_TZ"}); },
          [](Settings& settings, const std::string& name) {
            settings.timestamp_type = name == "TIMESTAMP_NTZ"   ? TypeId::TimestampNtz
                                      : name == "TIMESTAMP_LTZ" ? TypeId::TimestampLtz
                                                                : TypeId::TimestampTz;
          }};
}

// The server reads the first four. The others it only hands to drivers, which act on them.
std::map<std::string, Parameter> with_client_parameters(std::map<std::string, Parameter> table) {
  const Parameter result_format = named_choice({"ARROW", "JSON"}, "How this driver receives a query's rows");
  table.insert({
      {"PYTHON_CONNECTOR_QUERY_RESULT_FORMAT", result_format},
      {"JDBC_QUERY_RESULT_FORMAT", result_format},
      {"GO_QUERY_RESULT_FORMAT", result_format},
      {"MULTI_STATEMENT_COUNT", named_number(1, INT32_MAX, "How many statements a request holds; 0 is any number")},
      {"CLIENT_HONOR_CLIENT_TZ_FOR_TIMESTAMP_NTZ", named_switch(true, "JDBC reads TIMESTAMP_NTZ in its own zone")},
      {"CLIENT_MEMORY_LIMIT", named_number(1536, INT32_MAX, "Megabytes that a driver may use for results")},
      {"CLIENT_METADATA_REQUEST_USE_CONNECTION_CTX", named_switch(false, "JDBC lists only the current schema")},
      {"CLIENT_METADATA_USE_SESSION_DATABASE", named_switch(false, "JDBC lists only the current database")},
      {"CLIENT_PREFETCH_THREADS", named_number(4, 10, "Threads with which a driver fetches a result")},
      {"CLIENT_RESULT_CHUNK_SIZE", named_number(160, 160, "Megabytes that JDBC sets aside for one chunk of a result")},
      {"CLIENT_RESULT_COLUMN_CASE_INSENSITIVE", named_switch(false, "JDBC finds a column in any case")},
      {"CLIENT_SESSION_KEEP_ALIVE", named_switch(false, "A driver keeps an idle session open")},
      {"CLIENT_SESSION_KEEP_ALIVE_HEARTBEAT_FREQUENCY", named_number(3600, 3600, "Seconds between its heartbeats")},
      {"CLIENT_STAGE_ARRAY_BINDING_THRESHOLD",
       named_number(65280, INT32_MAX, "A driver uploads a batch of this many values; 0 is never")},
      {"CLIENT_TELEMETRY_ENABLED", named_switch(false, "A driver reports its use to Tarn, which discards that")},
      {"CLIENT_TIMESTAMP_TYPE_MAPPING",
       named_choice({"TIMESTAMP_LTZ", "TIMESTAMP_NTZ", "TIMESTAMP_TZ"}, "The type as which JDBC binds a timestamp")},
      {"JDBC_TREAT_DECIMAL_AS_INT", named_switch(true, "JDBC reports a NUMBER of scale 0 as BIGINT")},
      {"JDBC_TREAT_TIMESTAMP_NTZ_AS_UTC", named_switch(false, "JDBC reads TIMESTAMP_NTZ as UTC")},
      {"JDBC_USE_SESSION_TIMEZONE", named_switch(true, "JDBC shows times in the session's zone")},
      {"JS_TREAT_INTEGER_AS_BIGINT", named_switch(false, "Node.js reads integers as BigInt")},
  });
  return table;
}

std::string_view type_of_parameter(const InheritedParameter& parameter) {
  return parameter.form == InheritedParameter::Form::Switch ? "BOOLEAN" : "STRING";
}

std::map<std::string, Parameter> with_inherited_parameters(std::map<std::string, Parameter> table) {
  for (const InheritedParameter& parameter : inherited_parameters()) {
    table[parameter.name] = {type_of_parameter(parameter),
                             parameter.default_value,
                             parameter.description,
                             read_inherited_parameter,
                             {},
                             true};
  }
  return table;
}

RowSourcePtr show_inherited_parameters(const Command& command, const ast::ShowFilter& filter) {
  using Scope = ast::ShowFilter::Scope;
  const ObjectKind kind = filter.scope == Scope::Database ? ObjectKind::Database
                          : filter.scope == Scope::Schema ? ObjectKind::Schema
                                                          : ObjectKind::Table;
  const plan::Names names(command.environment);
  const ObjectPtr object = filter.scope_name.empty() ? names.current(kind) : names.require(kind, filter.scope_name);
  if (!object) throw errors::does_not_exist(kind_name(kind), "of this session");
  std::vector<Row> rows;
  for (const InheritedParameter& parameter : inherited_parameters()) {
    if (filter.like && !matches_like(parameter.name, ascii_upper(*filter.like))) continue;
    if (kind == ObjectKind::Table && (object->iceberg() == nullptr || !parameter.is_for_tables)) continue;
    const CatalogObject* setter = setter_of(*object, parameter.name, command.snapshot());
    const bool in_account = command.snapshot().account_parameters.contains(parameter.name);
    rows.push_back({text(parameter.name), text(inherited_value(*object, parameter.name, command.snapshot())),
                    text(parameter.default_value),
                    text(setter != nullptr ? ascii_upper(kind_name(setter == object.get() ? kind : setter->kind()))
                         : in_account      ? "ACCOUNT"
                                           : ""),
                    text(parameter.description), text(type_of_parameter(parameter))});
  }
  return fixed_rows(text_columns({"key", "value", "default", "level", "description", "type"}), std::move(rows));
}

const std::map<std::string, Parameter>& parameters() {
  static const std::map<std::string, Parameter> table = with_inherited_parameters(with_client_parameters({
      {"SNOWFLAKE_STRICT", switch_parameter(&Settings::strict, "Refuse and skip exactly what Snowflake does")},
      {"USE_FILE_STATISTICS",
       switch_parameter(&Settings::uses_file_statistics, "Learn the ranges of files' values, and prune by them")},
      {"TIMEZONE", time_zone_parameter()},
      {"TIMESTAMP_TYPE_MAPPING", timestamp_type_parameter()},
      {"WEEK_START", number_parameter(&Settings::week_start, 0, 7, "First day of the week; 0 is as ISO")},
      {"WEEK_OF_YEAR_POLICY", number_parameter(&Settings::week_of_year_policy, 0, 1, "1: January 1 is in week 1")},
      {"TWO_DIGIT_CENTURY_START",
       number_parameter(&Settings::two_digit_century_start, 1900, 2100, "Earliest year of YY")},
      {"DATE_INPUT_FORMAT", format_parameter(&Settings::date_input_format, "AUTO", "How text is read as a date")},
      {"TIME_INPUT_FORMAT", format_parameter(&Settings::time_input_format, "AUTO", "How text is read as a time")},
      {"TIMESTAMP_INPUT_FORMAT",
       format_parameter(&Settings::timestamp_input_format, "AUTO", "How text is read as a timestamp")},
      {"DATE_OUTPUT_FORMAT", format_parameter(&Settings::date_output_format, "AUTO", "How a date is shown")},
      {"TIME_OUTPUT_FORMAT", format_parameter(&Settings::time_output_format, "AUTO", "How a time is shown")},
      {"TIMESTAMP_OUTPUT_FORMAT",
       format_parameter(&Settings::timestamp_output_format, "AUTO", "How a timestamp is shown")},
      {"TIMESTAMP_NTZ_OUTPUT_FORMAT",
       format_parameter(&Settings::timestamp_ntz_output_format, "", "The same for TIMESTAMP_NTZ")},
      {"TIMESTAMP_LTZ_OUTPUT_FORMAT",
       format_parameter(&Settings::timestamp_ltz_output_format, "", "The same for TIMESTAMP_LTZ")},
      {"TIMESTAMP_TZ_OUTPUT_FORMAT",
       format_parameter(&Settings::timestamp_tz_output_format, "", "The same for TIMESTAMP_TZ")},
      {"BINARY_INPUT_FORMAT", binary_parameter(&Settings::binary_input_format, {"HEX", "BASE64", "UTF8", "UTF-8"},
                                               "How text is read as BINARY")},
      {"BINARY_OUTPUT_FORMAT",
       binary_parameter(&Settings::binary_output_format, {"HEX", "BASE64"}, "How BINARY is shown")},
      {"QUERY_TAG",
       {"STRING", "", "A label for the session's statements", [](const Option& option) { return option.as_string(); }}},
      {"AUTOCOMMIT", named_switch(true, "FALSE: a statement that changes rows begins a transaction")},
      {"STATEMENT_TIMEOUT_IN_SECONDS", named_number(172800, 604800, "When a statement is cancelled; 0 is a week")},
      {std::string(plan::kScopedLifetimeParameter),
       lifetime_parameter(plan::kLongestScopedLifetime, "How long a new scoped file URL works")},
      {std::string(kListingIntervalParameter),
       account_number(kDefaultListingSeconds,
                      "How often a server lists files to catch lost events; 0 is only at its start")},
      {std::string(kTaskIntervalParameter),
       account_number(kDefaultTaskIntervalMs, "The least time between a task's runs; lower it for tests")},
      {"EXTERNAL_FUNCTION_TIMEOUT_SECONDS",
       number_parameter(&Settings::external_function_timeout_seconds, 1, 604800,
                        "How long one batch of an external function is retried and polled")},
      {"SNOWPARK_SKIP_TXN_COMMIT_IN_DDL", named_switch(false, "DDL leaves an open transaction open; Snowpark sets it")},
      {std::string(refresh_usage::kRateParameter), refresh_rate_parameter()},
      {"JAVASCRIPT_TIMEOUT_IN_SECONDS",
       number_parameter(&Settings::javascript_timeout_seconds, 1, 604800,
                        "How long JavaScript may run for one row, or between statements")},
      {"TRINO_LOCAL_FALLBACK",
       named_switch(false, "What a Trino warehouse cannot take runs in Tarn, and is not refused")},
      {std::string(kSharedUrlLifetimeParameter),
       lifetime_parameter(kDefaultSharedUrlSeconds, "How long the URL of a shared file works")},
      {"LOCK_TIMEOUT", named_number(43200, INT32_MAX, "How many seconds a statement waits for a table")},
      {"USE_CACHED_RESULT", named_switch(true, "No effect: results are never reused")},
      {"ERROR_ON_NONDETERMINISTIC_MERGE",
       named_switch(true, "Fail a MERGE in which several source rows change one row")},
      {"ERROR_ON_NONDETERMINISTIC_UPDATE", named_switch(false, "The same for UPDATE")},
  }));
  return table;
}

}  // namespace

bool is_parameter(const std::string& name) {
  return parameters().contains(name) && !parameters().at(name).is_for_account_only;
}

std::string read_parameter(const Option& option) {
  constexpr std::size_t kMostCharacters = 2000;
  if (count_characters(option.value.text) > kMostCharacters) throw option.invalid("at most 2000 characters");
  return parameters().at(option.name).read(option);
}

ParameterValues read_client_parameters(const std::map<std::string, std::string>& given) {
  using Kind = OptionValue::Kind;
  ParameterValues values;
  for (const auto& [written, value] : given) {
    const std::string name = ascii_upper(written);
    if (!is_parameter(name)) continue;
    const std::string_view type = parameters().at(name).type;
    const Kind kind = type == "NUMBER" ? Kind::Number : type == "BOOLEAN" ? Kind::Name : Kind::String;
    try {
      values[name] = read_parameter({name, {kind, value, {{Identifier::unquoted(value)}}}});
    } catch (const SqlError& error) {
      throw error.without_span();
    }
  }
  return values;
}

void for_each_parameter(const ParameterValues& account, const ParameterValues& session,
                        const std::function<void(const std::string&, std::string_view, const std::string&)>& visit) {
  for (const auto& [name, parameter] : parameters()) {
    visit(name, parameter.type,
          session.contains(name)   ? session.at(name)
          : account.contains(name) ? account.at(name)
                                   : parameter.default_value);
  }
}

Settings settings_from(const ParameterValues& account, const ParameterValues& session) {
  Settings settings;
  for (const ParameterValues* level : {&account, &session}) {
    for (const auto& [name, value] : *level) {
      if (const auto& apply = parameters().at(name).apply) apply(settings, value);
    }
  }
  return settings;
}

std::string parameter_value(const SessionState& session, const std::string& name) {
  const SnapshotPtr snapshot = session.lake.catalog().snapshot();
  for (const ParameterValues* level : {&session.parameters, &snapshot->account_parameters}) {
    if (level->contains(name)) return level->at(name);
  }
  return parameters().at(name).default_value;
}

bool parameter_is_true(const Command& command, const std::string& name) {
  return parameter_value(command.session, name) == "true";
}

RowSourcePtr run(Command& command, const ast::SetParameters& statement) {
  std::map<std::string, std::optional<std::string>> changes;
  for (const Option& option : statement.options) {
    const auto parameter = parameters().find(option.name);
    if (parameter == parameters().end() || (parameter->second.is_for_account_only && !statement.account)) {
      throw errors::unknown_option(option.name, statement.account ? "ACCOUNT" : "SESSION").at(option.span);
    }
    changes[option.name] = statement.unset ? std::nullopt : std::optional(read_parameter(option));
  }
  if (statement.account && !command.rights().includes(kAccountAdminId)) {
    throw plan::insufficient_privileges(*command.snapshot().get(kAccountObjectId), command.snapshot(),
                                        "the role ACCOUNTADMIN");
  }
  if (changes.contains("AUTOCOMMIT")) commit(command.session);
  if (statement.account) {
    CatalogTransaction transaction(command.catalog());
    for (const auto& [name, value] : changes) transaction.set_account_parameter(name, value);
    transaction.commit();
    return executed();
  }
  for (const auto& [name, value] : changes) {
    command.session.parameters.erase(name);
    if (value) command.session.parameters[name] = *value;
  }
  return executed();
}

RowSourcePtr run(Command& command, const ast::ShowParameters& statement) {
  using Scope = ast::ShowFilter::Scope;
  const ast::ShowFilter& filter = statement.filter;
  if (filter.scope == Scope::Database || filter.scope == Scope::Schema || filter.scope == Scope::Table)
    return show_inherited_parameters(command, filter);
  const ParameterValues& account = command.snapshot().account_parameters;
  const ParameterValues& session = command.session.parameters;
  std::vector<Row> rows;
  for (const auto& [name, parameter] : parameters()) {
    if (filter.like && !matches_like(name, ascii_upper(*filter.like))) continue;
    const bool in_session = filter.scope != Scope::Account && session.contains(name);
    const bool in_account = account.contains(name);
    rows.push_back({text(name),
                    text(in_session   ? session.at(name)
                         : in_account ? account.at(name)
                                      : parameter.default_value),
                    text(parameter.default_value),
                    text(in_session   ? "SESSION"
                         : in_account ? "ACCOUNT"
                                      : ""),
                    text(parameter.description), text(parameter.type)});
  }
  return fixed_rows(text_columns({"key", "value", "default", "level", "description", "type"}), std::move(rows));
}

}  // namespace tarn
