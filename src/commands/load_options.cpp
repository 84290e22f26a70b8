#include "commands/load_options.h"

#include <algorithm>
#include <charconv>
#include <set>

#include "base/binary_text.h"
#include "base/text.h"
#include "commands/ddl.h"
#include "plan/bind_changes.h"
#include "plan/table_sources.h"
#include "plan/table_stage.h"

namespace tarn {
namespace {

using Match = plan::LoadRequest::Match;

SqlError conflict(const std::string& message) { return {errors::kInvalidOption, message}; }

OnError read_on_error(const Option& option) {
  constexpr std::string_view kSkip = "SKIP_FILE_";
  const std::string word = ascii_upper(option.value.text);
  if (word == "ABORT_STATEMENT") return {};
  if (word == "CONTINUE") return {OnError::Kind::Continue};
  if (word == "SKIP_FILE") return {OnError::Kind::SkipAtCount};
  std::size_t number = 0;
  if (word.starts_with(kSkip)) {
    const std::string_view rest(std::from_chars(word.data() + kSkip.size(), word.data() + word.size(), number).ptr);
    if (number > 0 && rest.empty()) return {OnError::Kind::SkipAtCount, number};
    if (number > 0 && number <= 100 && rest == "%") return {OnError::Kind::SkipAtPercent, number};
  }
  throw option.invalid("ABORT_STATEMENT, CONTINUE, SKIP_FILE, SKIP_FILE_n or 'SKIP_FILE_n%'");
}

Validation read_validation(const Option& option) {
  constexpr std::string_view kReturn = "RETURN_";
  const std::string word = ascii_upper(option.value.text);
  if (word == "RETURN_ERRORS") return {Validation::Kind::Errors};
  if (word == "RETURN_ALL_ERRORS") return {Validation::Kind::AllErrors};
  std::size_t rows = 0;
  if (word.starts_with(kReturn)) {
    const std::string_view rest(std::from_chars(word.data() + kReturn.size(), word.data() + word.size(), rows).ptr);
    if (rows > 0 && rest == "_ROWS") return {Validation::Kind::Rows, rows};
  }
  throw option.invalid("RETURN_n_ROWS, RETURN_ERRORS or RETURN_ALL_ERRORS");
}

Match read_match(const Option& option) {
  const std::string word = option.as_choice({"NONE", "CASE_SENSITIVE", "CASE_INSENSITIVE"});
  return word == "NONE" ? Match::ByPosition : word == "CASE_SENSITIVE" ? Match::CaseSensitive : Match::CaseInsensitive;
}

void read_option(const Option& option, LoadOptions& load) {
  if (option.name == "ON_ERROR") {
    load.on_error = read_on_error(option);
  } else if (option.name == "FILES") {
    load.files = read_file_names(option);
  } else if (option.name == "PATTERN") {
    load.pattern = option.as_string();
  } else if (option.name == "SIZE_LIMIT") {
    load.size_limit = option.as_integer(0, INT64_MAX);
  } else if (option.name == "FORCE") {
    load.force = option.as_bool();
  } else if (option.name == "PURGE") {
    load.purge = option.as_bool();
  } else if (option.name == "RETURN_FAILED_ONLY") {
    load.return_failed_only = option.as_bool();
  } else if (option.name == "LOAD_UNCERTAIN_FILES") {
    option.as_bool();  // the history never expires, so no file is uncertain
  } else if (option.name == "MATCH_BY_COLUMN_NAME") {
    load.request.match = read_match(option);
  } else if (option.name == "INCLUDE_METADATA") {
    load.request.include_metadata = option.as_group();
  } else if (option.name == "TRUNCATECOLUMNS" || option.name == "ENFORCE_LENGTH") {
    load.request.truncates_text |= option.as_bool() == (option.name == "TRUNCATECOLUMNS");
  } else if (option.name == "VALIDATION_MODE") {
    load.validation = read_validation(option);
  } else if (option.name == "LOAD_MODE") {
    throw errors::unsupported(option.name).at(option.span);
  } else {
    throw errors::unknown_option(option.name, "COPY INTO a table").at(option.span);
  }
}

// ENFORCE_LENGTH and TRUNCATECOLUMNS are one option.
std::string meaning_of(const std::string& name) { return name == "ENFORCE_LENGTH" ? "TRUNCATECOLUMNS" : name; }

void add_defaults(Options& options, const StageDefinition& stage) {
  std::set<std::string> given;
  for (const Option& option : options) given.insert(meaning_of(option.name));
  for (const auto& [name, value] : stage.copy_options) {
    if (!given.contains(meaning_of(name))) options.push_back({name, {.text = value}});
  }
}

bool is_default(const FormatSpec& format) { return format.type == FileType::Csv && format.settings.empty(); }

void check_combination(const LoadOptions& load) {
  const plan::LoadRequest& request = load.request;
  const FileFormat format(request.format);
  const bool by_name = request.match != Match::ByPosition;
  if (by_name && (request.transformation || !request.columns.empty())) {
    throw conflict("MATCH_BY_COLUMN_NAME cannot be used with a transformation or a list of columns.");
  }
  if (load.validation.kind != Validation::Kind::None && (by_name || request.transformation)) {
    throw conflict("VALIDATION_MODE cannot be used with a transformation or MATCH_BY_COLUMN_NAME.");
  }
  if (format.type == FileType::Csv && by_name != format.parse_header) {
    throw conflict("For CSV, MATCH_BY_COLUMN_NAME and PARSE_HEADER = TRUE need each other.");
  }
  if (!by_name && !request.include_metadata.empty()) throw conflict("INCLUDE_METADATA needs MATCH_BY_COLUMN_NAME.");
  if (by_name && format.type != FileType::Csv && (format.trim_space || !format.null_if.empty())) {
    throw errors::unsupported("TRIM_SPACE and NULL_IF with MATCH_BY_COLUMN_NAME, other than for CSV");
  }
}

}  // namespace

std::size_t OnError::limit(std::size_t rows_parsed) const {
  if (kind == Kind::Continue) return std::max<std::size_t>(rows_parsed, 1);
  return kind == Kind::SkipAtPercent ? std::max<std::size_t>(rows_parsed * threshold / 100, 1) : threshold;
}

LoadOptions read_load_options(const Command& command, const ast::CopyToTable& statement,
                              const plan::StageAccess& stage) {
  LoadOptions load{{plan::writable_table(statement.table.name, statement.table.span, command.environment),
                    statement.columns, statement.transformation}};
  const StageDefinition of_table = plan::table_stage(command.snapshot(), load.request.table->id);
  const StageDefinition of_source =
      stage.definition() != nullptr ? *stage.definition() : plan::table_stage(command.snapshot(), stage.id());
  Options options = statement.options;
  add_defaults(options, of_source);
  add_defaults(options, of_table);
  std::optional<FormatSpec> format;
  for (const Option& option : options) {
    if (option.name == "FILE_FORMAT") {
      format = choose_format(command, *load.request.table, option).spec;
    } else {
      read_option(option, load);
    }
  }
  const bool source_has_format = !of_source.format_name.empty() || !is_default(of_source.format);
  load.request.format =
      format ? *format : plan::format_of(source_has_format ? of_source : of_table, command.environment);
  load.request.forgives_faults =
      load.on_error.kind != OnError::Kind::Abort || load.validation.kind != Validation::Kind::None;
  plan::require_readable(load.request.format, command.settings());
  check_combination(load);
  return load;
}

void set_copy_options(StageDefinition& stage, const Option& group) {
  static const std::set<std::string> switches = {"PURGE", "RETURN_FAILED_ONLY", "ENFORCE_LENGTH", "TRUNCATECOLUMNS",
                                                 "FORCE"};
  static const std::set<std::string> others = {"ON_ERROR", "SIZE_LIMIT", "MATCH_BY_COLUMN_NAME"};
  for (const Option& option : group.as_group()) {
    const bool is_switch = switches.contains(option.name);
    if (!is_switch && !others.contains(option.name))
      throw errors::unknown_option(option.name, group.name).at(option.span);
    LoadOptions checked;
    read_option(option, checked);
    stage.copy_options[option.name] = is_switch ? ascii_lower(option.value.text) : ascii_upper(option.value.text);
    if (meaning_of(option.name) != "TRUNCATECOLUMNS") continue;
    stage.copy_options["TRUNCATECOLUMNS"] = checked.request.truncates_text ? "true" : "false";
    stage.copy_options["ENFORCE_LENGTH"] = checked.request.truncates_text ? "false" : "true";
  }
}

}  // namespace tarn
