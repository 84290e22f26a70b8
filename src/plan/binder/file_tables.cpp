// External tables and queries of staged files.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "plan/binder/staged_scan.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/names.h"
#include "plan/operators.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"
#include "plan/way_of_reading.h"
#include "sql/parser.h"

namespace tarn::plan {
namespace {

using ColumnKind = ScanColumn::Kind;

constexpr std::string_view kValue = "VALUE";
constexpr std::string_view kFileName = "METADATA$FILENAME";
constexpr std::string_view kPartition = "METADATA$EXTERNAL_TABLE_PARTITION";

// A scan, and the columns that it gives.
class ScanBuilder {
 public:
  explicit ScanBuilder(Binder& binder) : binder_(binder) {}

  NamedColumn column(std::string_view name, ColumnKind kind, const SqlType& type, std::size_t partition_index = 0) {
    NamedColumn column = binder_.new_column(Identifier::quoted(name), type);
    relation.columns.emplace_back(id_of(column), ScanColumn{kind, {.type = type}, partition_index});
    return column;
  }

  std::vector<NamedColumn> metadata() {
    const Int128 now = truncate_nanos(binder_.environment.now_nanos, 3);
    std::vector<NamedColumn> columns = {
        column(kFileName, ColumnKind::FileName, SqlType::text()),
        column("METADATA$FILE_ROW_NUMBER", ColumnKind::RowNumber, SqlType::number(18, 0)),
        column("METADATA$FILE_CONTENT_KEY", ColumnKind::ContentKey, SqlType::text()),
        column("METADATA$FILE_LAST_MODIFIED", ColumnKind::LastModified, SqlType::timestamp_ntz(3)),
        computed(Identifier::quoted("METADATA$START_SCAN_TIME"),
                 constant(SqlType::timestamp_ltz(), Value::of_integer(now))),
    };
    for (NamedColumn& column : columns) column.hidden = true;
    binder_.unrepeatable_columns[id_of(columns.back())] = columns.back().name.text();
    return columns;
  }

  // VALUE and the pseudocolumns: what an external table's expressions can read.
  ScopeTable record_of(const ExternalTableDefinition& table) {
    ScopeTable record{.columns = metadata()};
    record.columns.insert(record.columns.begin(), column(kValue, ColumnKind::Field, SqlType::variant()));
    if (table.user_specified_partitions) {
      record.columns.push_back(
          column(kPartition, ColumnKind::Partition, SqlType::text(), table.partition_column_count()));
      record.columns.back().hidden = true;
    }
    return record;
  }

  // Computed beside the scan, so that an outer join makes it NULL like any other column.
  NamedColumn computed(const Identifier& name, ExprPtr expr) {
    NamedColumn column = binder_.new_column(name, expr->type);
    relation.computed.emplace_back(id_of(column), std::move(expr));
    return column;
  }

  ScanRelation relation;

 private:
  Binder& binder_;
};

ExprPtr as_declared(const ExprPtr& expr, const ExternalColumn& column, const Settings& settings) {
  const SqlType& type = expr->type;
  const bool agrees = type.id == column.type.id || type.is(TypeId::Null) ||
                      (type.is_semi_structured() && column.type.is_semi_structured());
  if (!agrees) {
    throw SqlError({1482, "42601"}, fmt::format("Data type of virtual column does not match the data type of its "
                                                "expression for column '{}'. Expected {}, found {}; add a cast.",
                                                column.name.sql(), column.type.sql(), type.sql()));
  }
  // One cast, straight to the declared length, can be done by the scanner.
  const Cast* written = expr->as<Cast>();
  if (written != nullptr && !written->is_try && type.is(TypeId::Text) && column.type.length <= type.length) {
    return cast(expr->args[0], column.type, settings);
  }
  return cast(expr, column.type, settings);
}

ExprPtr bind_column(Binder& binder, const ast::Expr& expression, const ExternalColumn& column, const Sources& record) {
  const ExprPtr expr = bind_plain(binder, expression, {&record}, "a column's expression");
  return at(expression.span, [&] { return as_declared(expr, column, binder.settings()); });
}

ExprPtr bind_stored_column(Binder& binder, const ExternalColumn& column, const Sources& record) {
  try {
    return bind_column(binder, *parse_expression(column.expression), column, record);
  } catch (const SqlError& error) {
    throw SqlError(error.kind(), fmt::format("In column '{}': {}", column.name.sql(), error.what()));
  }
}

// The highest CSV position that the expression reads from `record`.
std::size_t fields_read(const Expr& expr, const ExprPtr& record) {
  std::size_t highest = 0;
  any_node(expr, [&](const Expr& node) {
    const Path* path = node.as<Path>();
    const auto* key = path != nullptr && node.args[0] == record ? std::get_if<std::string>(&path->step) : nullptr;
    if (key != nullptr) highest = std::max(highest, csv_position(*key).value_or(0) + 1);
    return false;
  });
  return highest;
}

// In quotes, a column that was put in upper case also answers to its name in the log.
void add_names_in_log(std::vector<NamedColumn>& columns, const delta::Schema& schema) {
  const std::vector<NamedColumn> inferred(columns.end() - std::ssize(schema.fields), columns.end());
  std::set<Identifier> taken;
  for (const NamedColumn& column : columns) taken.insert(column.name);
  for (std::size_t i = 0; i < inferred.size(); ++i) {
    const Identifier name = Identifier::quoted(schema.fields[i].name);
    if (taken.insert(name).second) columns.push_back({name, inferred[i].expr, true});
  }
}

}  // namespace

Sources bind_external_table(Binder& binder, const CatalogObject& table) {
  const Environment& environment = binder.environment;
  const auto& definition = table.as<ExternalTableDefinition>();
  require_valid(table, *environment.snapshot);
  if (definition.auto_refresh == true) environment.auto_refreshed->insert(table.id);
  const FileSetPtr files = environment.catalog.files(*environment.snapshot, table.id);
  Sources sources = scan_external_table(binder, table, definition, files);
  ScanRelation relation = std::get<ScanRelation>(sources.relation->node);
  relation.whole_table = relation.file_table = table.id;
  // A Delta log has ranges of its own. In strict mode, a scan must meet each fault to list it.
  if (binder.settings().uses_file_statistics && !binder.settings().strict && !definition.delta)
    relation.scan.statistics = environment.catalog.statistics(table.id, *files);
  sources.relation = std::make_shared<Relation>(std::move(relation));
  return sources;
}

Sources scan_external_table(Binder& binder, const CatalogObject& object, const ExternalTableDefinition& table,
                            FileSetPtr files) {
  const Environment& environment = binder.environment;
  const CatalogSnapshot& snapshot = *environment.snapshot;
  const StageAccess stage = stage_of(object, snapshot, environment.catalog.stores());

  ScanBuilder builder(binder);
  FileScan& scan = builder.relation.scan;
  scan.name = snapshot.full_name(object).sql();
  scan.source = {stage.store(), FileFormat(format_of(object, snapshot)), binder.settings()};
  scan.source.refresh_statement = fmt::format("ALTER EXTERNAL TABLE {} {}", scan.name,
                                              table.user_specified_partitions ? "ADD PARTITION again" : "REFRESH");
  if (table.delta) scan.source.refresh_statement += ", until it finds no new commit";
  scan.source.skips_markers = !table.delta && !binder.settings().strict;
  scan.files = std::move(files);
  scan.file_name_prefix = stage.file_name_prefix();
  if (table.delta && table.delta->state.version >= 0)
    scan.delta_schema = std::make_shared<delta::Schema>(table.delta->state.metadata);
  // It keeps timestamps, bytes and maps as what they are.
  const bool infers_columns = table.delta && table.delta->infers_columns;
  scan.source.format.use_vectorized_scanner |= infers_columns;

  ScopeTable columns = builder.record_of(table);
  const Sources record = Sources::of(nullptr, columns);
  const Inside within(binder.environment, object);
  for (const ExternalColumn& column : table.columns) {
    if (column.partition_index && !table.delta) {
      columns.columns.push_back(
          builder.column(column.name.text(), ColumnKind::Partition, column.type, *column.partition_index));
      continue;
    }
    const std::string outer_call = std::exchange(binder.unrepeatable_call, {});
    const ExprPtr expr = bind_stored_column(binder, column, record);
    const std::size_t fields = fields_read(*expr, record.columns[0].expr);
    scan.source.fields_expected = std::max(scan.source.fields_expected, fields);
    scan.source.has_required_field |= column.not_null && fields > 0;
    columns.columns.push_back(builder.computed(column.name, expr));
    if (std::string call = std::exchange(binder.unrepeatable_call, outer_call); !call.empty())
      binder.unrepeatable_columns[id_of(columns.columns.back())] = std::move(call);
  }
  for (const NamedColumn& column : columns.columns | std::views::drop(record.columns.size()))
    builder.relation.table_columns.push_back(id_of(column));
  scan.way_of_reading = way_of_reading(format_of(object, snapshot), scan.source);
  if (infers_columns && scan.delta_schema) add_names_in_log(columns.columns, *scan.delta_schema);
  return Sources::of(std::make_shared<Relation>(std::move(builder.relation)), std::move(columns));
}

Sources bind_staged_files(Binder& binder, const ast::StagedFiles& files) {
  const Environment& environment = binder.environment;
  const StageAccess stage = StageAccess::of(files.stage, StageUse::Read, environment);
  std::optional<FormatSpec> format;
  std::optional<std::string> pattern;
  for (const Option& option : files.options) {
    if (option.name == "FILE_FORMAT") {
      format = at(option.span, [&] { return Names(environment).format(name_in(option)); });
    } else if (option.name == "PATTERN") {
      pattern = option.as_string();
    } else {
      throw errors::unknown_option(option.name, "a query of staged files").at(option.span);
    }
  }
  if (!format) format = stage.format(environment);
  require_readable(*format, binder.settings());

  FileList listed;
  for (ObjectInfo& file : stage.list(files.stage.path, pattern, environment.activity)) {
    if (!is_left_out_as_marker(file.key, files.stage.path, binder.settings())) listed.push_back({std::move(file)});
  }
  return scan_staged_files(binder, stage, *format, std::move(listed));
}

Sources scan_staged_files(Binder& binder, const StageAccess& stage, const FormatSpec& format, FileList listed) {
  ScanBuilder builder(binder);
  builder.relation.scan = {.name = stage.name(),
                           .source = ScanSource{stage.store(), FileFormat(format), binder.settings()},
                           .files = std::make_shared<FileSet>(std::move(listed)),
                           .file_name_prefix = stage.file_name_prefix()};
  builder.relation.scan.source.is_live_listing = true;
  ScopeTable table{.columns = builder.metadata()};
  const NamedColumn record = builder.column("$1", ColumnKind::Field, SqlType::variant());
  if (format.type == FileType::Csv) {
    table.csv_record = record.expr;
  } else {
    table.columns.push_back(record);
  }
  return Sources::of(std::make_shared<Relation>(std::move(builder.relation)), std::move(table));
}

void check_external_column(const ast::Expr& expression, const ExternalColumn& column,
                           const ExternalTableDefinition& table, const Environment& environment) {
  Binder binder(environment);
  const Sources record = Sources::of(nullptr, ScanBuilder(binder).record_of(table));
  const ExprPtr expr = bind_column(binder, expression, column, record);
  if (has_subquery(expr)) {
    throw errors::misplaced("subquery", "a column's expression").at(expression.span);
  }
  if (!column.partition_index || (table.delta && !binder.settings().strict)) return;
  const std::string_view source = table.user_specified_partitions ? kPartition : kFileName;
  const auto is_other_input = [&](const Expr& node) {
    const auto* reference = node.as<ColumnRef>();
    const auto* call = node.as<KernelCall>();
    if (reference == nullptr) return call != nullptr && call->kernel->is_volatile;
    const std::string& name = binder.column_names[reference->id].text();
    return name != kFileName && name != kPartition;
  };
  if (!expr->has_column || any_node(*expr, is_other_input)) {
    throw SqlError({91089, "42601"},
                   fmt::format("Invalid partition column expression for '{}': it must be computed from {} alone.",
                               column.name.sql(), source),
                   expression.span);
  }
}

QueryPtr bind_partition_values(const ExternalTableDefinition& table, RowSourcePtr files, OnFailure on_failure,
                               const Environment& environment) {
  Binder binder(environment);
  const Sources names = read_rows(binder, std::move(files));
  Exprs values(table.partition_column_count());
  for (const ExternalColumn& column : table.columns) {
    if (column.partition_index) values[*column.partition_index] = bind_stored_column(binder, column, names);
  }
  if (table.user_specified_partitions) values.push_back(names.columns[1].expr);
  ExprPtr stored = array_of(std::move(values), binder.settings());
  if (on_failure == OnFailure::Null) stored = attempt(stored);
  return std::make_shared<Query>(select_of(names.relation, {{{}, stored}}));
}

}  // namespace tarn::plan
