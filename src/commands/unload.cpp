// COPY INTO a stage.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/digest.h"
#include "base/text.h"
#include "commands/ddl.h"
#include "commands/registration.h"
#include "commands/results.h"
#include "commands/unload_sink.h"
#include "engine/parquet_layout.h"
#include "formats/text_writer.h"
#include "plan/names.h"
#include "plan/stage_access.h"

namespace tarn {
namespace {

constexpr std::int64_t kLargestFileSize = std::int64_t{5} << 30;

struct UnloadOptions {
  std::optional<FormatSpec> format;
  bool header = false;
  bool overwrite = false;
  bool single = false;
  std::optional<bool> include_query_id;
  bool detailed_output = false;
  bool returns_rows = false;
  std::uint64_t max_file_size = 16 << 20;
};

FormatSpec read_format(const Command& command, const Option& option) {
  const Option* name = format_name_in(option);
  if (name == nullptr) return make_format_spec(option.as_group());
  try {
    return plan::Names(command.environment).format(plan::name_in(*name));
  } catch (const SqlError& error) {
    throw error.at(name->span);
  }
}

void check_combination(const UnloadOptions& options, bool is_partitioned) {
  const auto refuse = [](std::string_view one, std::string_view other) {
    throw SqlError(errors::kInvalidOption, fmt::format("{} cannot be used with {}.", one, other));
  };
  if (is_partitioned && options.include_query_id == false) refuse("PARTITION BY", "INCLUDE_QUERY_ID = FALSE");
  if (!is_partitioned && options.include_query_id != true) return;
  const std::string_view cause = is_partitioned ? "PARTITION BY" : "INCLUDE_QUERY_ID = TRUE";
  if (options.single) refuse(cause, "SINGLE = TRUE");
  if (options.overwrite) refuse(cause, "OVERWRITE = TRUE");
}

UnloadOptions read_unload_options(const Command& command, const ast::CopyToStage& statement) {
  UnloadOptions result;
  for (const Option& option : statement.options) {
    if (option.name == "FILE_FORMAT") {
      result.format = read_format(command, option);
    } else if (option.name == "HEADER") {
      result.header = option.as_bool();
    } else if (option.name == "OVERWRITE") {
      result.overwrite = option.as_bool();
    } else if (option.name == "SINGLE") {
      result.single = option.as_bool();
    } else if (option.name == "INCLUDE_QUERY_ID") {
      result.include_query_id = option.as_bool();
    } else if (option.name == "DETAILED_OUTPUT") {
      result.detailed_output = option.as_bool();
    } else if (option.name == "MAX_FILE_SIZE") {
      result.max_file_size = option.as_integer(1, kLargestFileSize);
    } else if (option.name == "VALIDATION_MODE") {
      option.as_choice({"RETURN_ROWS"});
      result.returns_rows = true;
    } else {
      throw errors::unknown_option(option.name, "COPY INTO a stage").at(option.span);
    }
  }
  check_combination(result, statement.partition_by != nullptr);
  if (statement.partition_by) result.include_query_id = true;
  return result;
}

// SELECT *, partition_by::VARCHAR FROM (query)
ast::QueryPtr with_partition_column(const ast::CopyToStage& statement) {
  const SourceSpan span = statement.partition_by->span;
  const auto item = [&](ast::Expr::Node node) {
    return ast::SelectItem{std::make_shared<ast::Expr>(std::move(node), span), {}, "PARTITION BY"};
  };
  ast::Select select{
      .items = {item(ast::Star()), item(ast::Cast{statement.partition_by, {SqlType::text()}})},
      .from = std::make_shared<ast::TableRef>(ast::TableRef{.node = ast::DerivedTable{statement.query}, .span = span})};
  return std::make_shared<ast::Query>(ast::Query{.body = std::move(select), .span = span});
}

bool compresses_parquet(const FormatSpec& spec) {
  const std::vector<FormatProperty> properties = format_properties(spec);
  const auto setting = [&](std::string_view name) {
    return std::ranges::find(properties, name, &FormatProperty::name)->value;
  };
  const std::string codec = std::get<std::string>(setting("COMPRESSION"));
  if (codec == "LZO" || codec == "GZIP") throw errors::unsupported("unloading Parquet with COMPRESSION = " + codec);
  return codec == "AUTO" ? std::get<bool>(setting("SNAPPY_COMPRESSION")) : codec == "SNAPPY";
}

std::vector<ColumnInfo> parquet_columns(std::vector<ColumnInfo> columns, bool keeps_names) {
  std::set<std::string> seen;
  for (ColumnInfo& column : columns) {
    if (!keeps_names) column.name = fmt::format("_COL_{}", seen.size());
    if (seen.insert(column.name).second) continue;
    throw SqlError({2025, "42S21"}, fmt::format("Cannot unload two columns named '{}' to Parquet.", column.name));
  }
  return columns;
}

std::unique_ptr<FileWriterFactory> writers_for(const Command& command, const FormatSpec& spec,
                                               std::vector<ColumnInfo> columns, bool header) {
  if (!FileFormat(spec).numbers.is_plain())
    throw errors::unsupported("unloading with DECIMAL_SEPARATOR or THOUSANDS_SEPARATOR; use TO_VARCHAR with a format");
  switch (spec.type) {
    case FileType::Csv: return csv_writers(FileFormat(spec), std::move(columns), header, command.settings());
    case FileType::Json: return json_writers(FileFormat(spec), columns, command.settings());
    case FileType::Parquet:
      return command.session.connection->parquet_writers(
          {parquet_columns(std::move(columns), header), compresses_parquet(spec), command.settings()});
    default: throw errors::unsupported(fmt::format("unloading to {} files", file_type_name(spec.type)));
  }
}

UnloadNames names_for(const ast::CopyToStage& statement, const UnloadOptions& options, std::string extension) {
  const std::string path = statement.partition_by ? as_folder(statement.stage.path) : statement.stage.path;
  const std::size_t name_start = path.rfind('/') + 1;
  std::string stem = name_start == path.size() ? "data" : path.substr(name_start);
  if (options.include_query_id == true) stem += "_" + random_uuid();
  return {path.substr(0, name_start), std::move(stem), std::move(extension), options.single};
}

void require_unused(const plan::StageAccess& stage, const UnloadNames& names, Activity& activity) {
  const std::string prefix = names.folder + names.stem;
  if (names.is_single ? stage.store()->find(prefix).has_value() : !stage.store()->list(prefix, activity).empty()) {
    throw files_already_exist(fmt::format("{}/{}", stage.name(), prefix));
  }
}

RowSourcePtr list_files(const std::vector<UnloadedFile>& files) {
  std::vector<Row> rows;
  rows.reserve(files.size());
  for (const UnloadedFile& file : files) rows.push_back({text(file.name), integer(file.size), integer(file.rows)});
  return fixed_rows(
      {{"FILE_NAME", SqlType::text()}, {"FILE_SIZE", SqlType::number()}, {"ROW_COUNT", SqlType::number()}},
      std::move(rows));
}

RowSourcePtr sum_up(const std::vector<UnloadedFile>& files) {
  UnloadedFile total;
  for (const UnloadedFile& file : files) {
    total.rows += file.rows;
    total.input_bytes += file.input_bytes;
    total.size += file.size;
  }
  const SqlType count = SqlType::number();
  return fixed_rows({{"rows_unloaded", count}, {"input_bytes", count}, {"output_bytes", count}},
                    {{integer(total.rows), integer(total.input_bytes), integer(total.size)}});
}

}  // namespace

RowSourcePtr run(Command& command, const ast::CopyToStage& statement) {
  const UnloadOptions options = read_unload_options(command, statement);
  const plan::StageAccess stage = plan::StageAccess::of(statement.stage, plan::StageUse::Write, command.environment);

  const bool is_partitioned = statement.partition_by != nullptr;
  const plan::QueryPtr query =
      bind_current(command, *(is_partitioned ? with_partition_column(statement) : statement.query));
  std::vector<ColumnInfo> columns = result_columns_of(*query);
  if (is_partitioned) columns.pop_back();
  const FormatSpec format = options.format ? *options.format : stage.format(command.environment);
  const std::unique_ptr<FileWriterFactory> writers = writers_for(command, format, std::move(columns), options.header);
  if (options.returns_rows) {
    RowSourcePtr rows = run_query(command, *(is_partitioned ? bind_current(command, *statement.query) : query));
    command.session.reading.clear();  // a trial consumes no stream
    return rows;
  }

  Activity& activity = command.session.activity;
  const UnloadNames names = names_for(statement, options, writers->extension());
  if (!options.overwrite && options.include_query_id != true) require_unused(stage, names, activity);
  std::optional<UnloadedFiles> files;
  run_program(command, *query, [&](const Program& program, ScanLog& log) {
    // This discards the files of an earlier attempt.
    files.emplace(*stage.store(), names, options.overwrite ? IfExists::Replace : IfExists::Keep, activity);
    const std::unique_ptr<RowSink> sink =
        make_unload_sink({*writers, *files, activity, options.max_file_size, options.single, is_partitioned});
    command.session.connection->run_into(*sink, program, log, activity);
  });
  if (options.single && command.settings().strict && files->total_size() > options.max_file_size) {
    throw SqlError(errors::kLimitExceeded,
                   fmt::format("MAX_FILE_SIZE ({}) exceeded for unload single file mode.", options.max_file_size));
  }
  const std::vector<UnloadedFile> published = files->publish();
  if (const std::optional<std::string> warning = writers->warning()) command.warnings.push_back(*warning);
  return options.detailed_output ? list_files(published) : sum_up(published);
}

}  // namespace tarn
