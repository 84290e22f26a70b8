#include "plan/binder/infer_schema.h"

#include "base/text.h"
#include "catalog/delta_tables.h"
#include "formats/avro/reader.h"
#include "formats/inference/merging.h"
#include "formats/inference/proposal.h"
#include "formats/inference/sampling.h"
#include "formats/orc/reader.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"
#include "sql/keywords.h"
#include "sql/lexer.h"
#include "sql/printer.h"

namespace tarn::plan {
namespace {

using inference::MergedColumn;

constexpr std::size_t kMostNamedFiles = 1000;

SqlError bad_argument(const std::string& name, const ast::Expr& written, std::string_view expected) {
  return errors::invalid_option_value(name, abbreviate(print_expression(written)), expected).at(written.span);
}

std::string text_of(Binder& binder, const std::string& name, const ast::Expr& written) {
  const ExprPtr expr = bind_plain(binder, written, {}, "an argument of a table function");
  const Value text = binder.environment.evaluate(expr);
  if (!expr->type.is(TypeId::Text) || text.is_null()) throw bad_argument(name, written, "text in single quotes");
  return text.as_bytes();
}

bool flag(const Arguments& arguments, const std::string& name) {
  if (!arguments.has(name)) return false;
  const auto [type, given] = arguments.value(name);
  const std::optional<Value> truth = can_cast(type, SqlType::boolean())
                                         ? try_cast(given, type, SqlType::boolean(), arguments.binder.settings())
                                         : std::nullopt;
  if (!truth || truth->is_null()) throw bad_argument(name, arguments.written(name), "TRUE or FALSE");
  return truth->as_bool();
}

std::uint64_t limit(const Arguments& arguments, const std::string& name) {
  constexpr std::uint64_t kNone = std::numeric_limits<std::uint64_t>::max();
  if (!arguments.has(name)) return kNone;
  const auto [type, given] = arguments.value(name);
  if (!type.is(TypeId::Number) || type.scale != 0 || given.is_null() || given.as_integer() < 1) {
    throw bad_argument(name, arguments.written(name), "a whole number above 0");
  }
  return static_cast<std::uint64_t>(std::min<Int128>(given.as_integer(), kNone));
}

void refuse_other_kinds(const Arguments& arguments) {
  if (flag(arguments, "INFER_NESTED_TYPES")) {
    throw errors::unsupported("INFER_NESTED_TYPES => TRUE").at(arguments.written("INFER_NESTED_TYPES").span);
  }
  if (!arguments.has("KIND")) return;
  const ast::Expr& written = arguments.written("KIND");
  const std::string kind = ascii_upper(text_of(arguments.binder, "KIND", written));
  if (kind == "ICEBERG") throw errors::unsupported("KIND => 'ICEBERG'").at(written.span);
  if (kind != "STANDARD") throw bad_argument("KIND", written, "'STANDARD' or 'ICEBERG'");
}

ast::StageRef location(const Arguments& arguments) {
  const ast::Expr& written = arguments.written("LOCATION");
  if (const auto* bare = std::get_if<ast::StageRef>(&written.node)) return *bare;
  const std::string text = text_of(arguments.binder, "LOCATION", written);
  try {
    ast::StageRef reference = parse_stage_ref(text);
    reference.span = written.span;
    return reference;
  } catch (const SqlError&) {
    throw bad_argument("LOCATION", written, "a stage, such as '@name/path/'");
  }
}

std::vector<ObjectInfo> named_files(const Arguments& arguments, const StageAccess& stage, const std::string& path) {
  const ast::Expr& written = arguments.written("FILES");
  std::vector<ObjectInfo> files;
  const auto add = [&](const ast::Expr& item) {
    const std::string name = text_of(arguments.binder, "FILES", item);
    std::optional<ObjectInfo> file = stage.store()->find(path + name);
    if (!file && !path.empty() && !path.ends_with('/')) file = stage.store()->find(fmt::format("{}/{}", path, name));
    if (!file) {
      throw SqlError(errors::kStorage, fmt::format("Remote file '{}/{}{}' was not found.", stage.name(), path, name),
                     item.span);
    }
    if (!std::ranges::contains(files, file->key, &ObjectInfo::key)) files.push_back(std::move(*file));
  };
  const auto* list = std::get_if<ast::Tuple>(&written.node);
  if (list == nullptr) {
    add(written);
  } else if (list->items.size() > kMostNamedFiles) {
    throw bad_argument("FILES", written, fmt::format("at most {} names", kMostNamedFiles));
  } else {
    for (const ast::ExprPtr& item : list->items) add(*item);
  }
  return files;
}

std::vector<ObjectInfo> chosen_files(const Arguments& arguments, const StageAccess& stage, const std::string& path) {
  const std::uint64_t most_files = limit(arguments, "MAX_FILE_COUNT");
  std::vector<ObjectInfo> files = arguments.has("FILES")
                                      ? named_files(arguments, stage, path)
                                      : stage.list(path, std::nullopt, arguments.binder.environment.activity);
  std::erase_if(files, [&](const ObjectInfo& file) {
    return file.size == 0 ||
           (!arguments.has("FILES") && is_left_out_as_marker(file.key, path, arguments.binder.settings()));
  });
  if (files.size() > most_files) files.resize(most_files);
  return files;
}

std::vector<SchemaField> parquet_fields(Connection& connection, const ScanSource& source, const ObjectInfo& file) {
  std::vector<SchemaField> fields;
  for (FileColumn& column : connection.parquet_columns(source, file)) {
    fields.push_back({std::move(column.name), column.type, column.nullable});
  }
  return fields;
}

std::vector<SchemaField> fields_of(const ObjectInfo& file, const ScanContext& context,
                                   const inference::Sampling& sampling, Connection& connection) {
  switch (context.source.format.type) {
    case FileType::Csv: return inference::sample_csv(context, file, sampling);
    case FileType::Json: return inference::sample_json(context, file, sampling);
    case FileType::Parquet: return parquet_fields(connection, context.source, file);
    case FileType::Avro: return avro::read_schema(context, file);
    case FileType::Orc: return orc::read_schema(context, file);
    case FileType::Xml: break;
  }
  throw errors::unsupported("inferring the columns of XML files");
}

std::string spell_type(const SqlType& type) {
  if (type.is(TypeId::Number)) return fmt::format("NUMBER({}, {})", type.precision, type.scale);
  if (type.is(TypeId::Text)) return "TEXT";
  return type.is(TypeId::Float) ? "REAL" : type.name();
}

std::string spell_source(const MergedColumn& column, const ScanSource& source, bool ignore_case) {
  const bool is_csv = source.format.type == FileType::Csv;
  // Snowflake gives the position even where it would read another column.
  if (is_csv && (!column.is_displaced || source.settings.strict)) return fmt::format("${}", column.position + 1);
  const std::string record = is_csv ? "VALUE" : "$1";
  return ignore_case ? fmt::format("GET_IGNORE_CASE({}, {})", record, print_string_literal(column.name))
                     : record + spell_step(column.name);
}

RowSourcePtr describe(const std::vector<MergedColumn>& columns, const ScanSource& source, bool ignore_case) {
  std::vector<Row> rows;
  for (const MergedColumn& column : columns) {
    const std::string type = spell_type(column.type);
    rows.push_back({Value::of_bytes(column.name), Value::of_bytes(type), Value::of_bool(column.nullable),
                    Value::of_bytes(fmt::format("{}::{}", spell_source(column, source, ignore_case), type)),
                    Value::of_bytes(join(column.files, ", ")), Value::of_integer(column.position)});
  }
  return fixed_rows({{"COLUMN_NAME", SqlType::text()},
                     {"TYPE", SqlType::text()},
                     {"NULLABLE", SqlType::boolean()},
                     {"EXPRESSION", SqlType::text()},
                     {"FILENAMES", SqlType::text()},
                     {"ORDER_ID", SqlType::number()}},
                    std::move(rows));
}

RowSourcePtr with_proposal(const RowSourcePtr& described, const inference::Proposal& proposal) {
  std::vector<ColumnInfo> columns = described->columns();
  columns.insert(columns.end(), {{"FILE_FORMAT", SqlType::text()}, {"FORMAT_DOUBTS", SqlType::text()}});
  std::vector<Row> rows = described->rows();
  for (Row& row : rows) {
    row.push_back(Value::of_bytes(proposal.options));
    row.push_back(proposal.doubts.empty() ? Value() : Value::of_bytes(join(proposal.doubts, " ")));
  }
  return fixed_rows(std::move(columns), std::move(rows));
}

RowSourcePtr describe_delta_table(const Arguments& arguments, const StageAccess& stage, std::string path) {
  const Environment& environment = arguments.binder.environment;
  const ast::Expr& written = arguments.written("TABLE_FORMAT");
  if (environment.settings->strict)
    throw errors::unsupported("TABLE_FORMAT in INFER_SCHEMA, under SNOWFLAKE_STRICT").at(written.span);
  if (ascii_upper(text_of(arguments.binder, "TABLE_FORMAT", written)) != "DELTA")
    throw bad_argument("TABLE_FORMAT", written, "'DELTA'");
  for (const std::string name : {"FILES", "MAX_FILE_COUNT", "MAX_RECORDS_PER_FILE"}) {
    if (arguments.has(name)) throw errors::unsupported(name + " with TABLE_FORMAT").at(arguments.written(name).span);
  }
  if (arguments.has("FILE_FORMAT") &&
      arguments.object("FILE_FORMAT", ObjectKind::FileFormat)->as<FileFormatDefinition>().spec.type !=
          FileType::Parquet)
    throw bad_argument("FILE_FORMAT", arguments.written("FILE_FORMAT"), "a format of TYPE = PARQUET");
  path = as_folder(path);
  const bool ignore_case = flag(arguments, "IGNORE_CASE");
  const delta::Schema schema(
      DeltaTable(stage.store(), path, false, environment.connection, environment.activity).latest_metadata());
  std::vector<MergedColumn> columns;
  for (const delta::Field& field : schema.fields) {
    MergedColumn& column = columns.emplace_back();
    column.name = ignore_case ? ascii_upper(field.name) : field.name;
    column.type = field.type;
    column.nullable = field.is_nullable;
    column.files = {stage.bucket_folder() + path + std::string(delta::kLogFolder)};
    column.position = columns.size() - 1;
  }
  return describe(columns, {.format = FileFormat({FileType::Parquet})}, ignore_case);
}

}  // namespace

std::string spell_step(const std::string& key) {
  if (key.empty()) return "['']";
  const bool is_word = syntax::first_token(key).kind == syntax::TokenKind::Word &&
                       syntax::name_length(key) == key.size() &&
                       syntax::reservation_of(key) == syntax::Reservation::None;
  return ":" + (is_word ? key : enclose(key, '"'));
}

std::vector<MergedColumn> sample_columns(const StageAccess& stage, const FormatSpec& format,
                                         const std::vector<ObjectInfo>& files, const inference::Sampling& sampling,
                                         const Environment& environment) {
  const ScanSource source{
      .store = stage.store(), .format = FileFormat(format), .settings = *environment.settings, .is_live_listing = true};
  ScanLog log;
  const ScanContext context(source, {FieldRequest()}, log, environment.activity);
  std::vector<inference::FileSchema> schemas;
  for (const ObjectInfo& file : files) {
    environment.activity.throw_if_cancelled();
    auto fields = fields_of(file, context, sampling, environment.connection);
    schemas.push_back({stage.bucket_folder() + file.key, std::move(fields)});
  }
  return inference::merge_schemas(schemas, format.type, sampling.ignore_case);
}

std::vector<std::string> infer_schema_parameters() {
  return {"LOCATION", "FILE_FORMAT",        "FILES",       "IGNORE_CASE", "MAX_FILE_COUNT", "MAX_RECORDS_PER_FILE",
          "KIND",     "INFER_NESTED_TYPES", "TABLE_FORMAT"};
}

RowSourcePtr infer_schema(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  refuse_other_kinds(arguments);
  const ast::StageRef reference = location(arguments);
  const StageAccess stage = StageAccess::of(reference, StageUse::Read, environment);
  if (arguments.has("TABLE_FORMAT")) return describe_delta_table(arguments, stage, reference.path);
  const bool proposes = !arguments.has("FILE_FORMAT") && !environment.settings->strict;
  inference::Proposal proposal;
  FormatSpec& format = proposal.spec;
  if (!proposes) format = arguments.object("FILE_FORMAT", ObjectKind::FileFormat)->as<FileFormatDefinition>().spec;
  require_readable(format, *environment.settings);
  const std::vector<ObjectInfo> files = chosen_files(arguments, stage, reference.path);
  if (proposes && !files.empty()) proposal = inference::propose_format(stage.store(), files[0], environment.activity);
  const inference::Sampling sampling{limit(arguments, "MAX_RECORDS_PER_FILE"), flag(arguments, "IGNORE_CASE")};

  const RowSourcePtr rows =
      describe(sample_columns(stage, format, files, sampling, environment),
               {.format = FileFormat(format), .settings = *environment.settings}, sampling.ignore_case);
  return proposes ? with_proposal(rows, proposal) : rows;
}

}  // namespace tarn::plan
