#include "plan/binder/table_validation.h"

#include "formats/csv/dialect.h"
#include "plan/duckdb_emitter.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"

namespace tarn::plan {
namespace {

constexpr std::size_t kMostProblems = 1'000'000;

struct Problem {
  std::string file;
  std::uint64_t line = 0;  // 0 if unknown, as are the next two
  std::uint64_t row = 0;
  std::uint64_t field = 0;
  const ExternalColumn* column = nullptr;
  std::string_view kind;
  std::string error;
};

// The one CSV field, from 1, that an expression is a cast of. Otherwise 0.
std::uint64_t cast_field(const Expr& expr) {
  if (expr.as<Cast>() != nullptr) return cast_field(*expr.args[0]);
  const auto* key = expr.as<Path>() != nullptr ? std::get_if<std::string>(&expr.as<Path>()->step) : nullptr;
  return key != nullptr ? csv_position(*key).transform([](std::size_t position) { return position + 1; }).value_or(0)
                        : 0;
}

class TableValidation {
 public:
  TableValidation(const Environment& environment, const ObjectPtr& object)
      : binder_(environment), object_(object), table_(object->as<ExternalTableDefinition>()) {
    // A file that is not registered has no stored partition values, so they are computed like other columns.
    std::erase_if(table_.columns,
                  [&](const auto& column) { return table_.user_specified_partitions && column.partition_index; });
  }

  void run(const std::string& path) {
    const Environment& environment = binder_.environment;
    ScanLog log(kMostProblems);
    const Program program = emit_for_duckdb(bind_checks(files_under(path)), binder_.settings(), FieldErrors::Deferred);
    environment.connection.stream(program, log, environment.activity, [&](auto columns, std::size_t rows) {
      for (std::size_t row = 0; row < rows; ++row) check_row(columns, row);
    });
    std::size_t faults = 0;
    for (const auto& [file, of_file] : log.by_file()) faults += of_file.count;
    unlisted_ += faults - std::min(faults, kMostProblems);
    for (const ScanFault& fault : log.faults()) {
      const std::string_view kind = fault.skipped != ScanFault::Skipped::Record   ? "UNREADABLE_FILE"
                                    : fault.error.kind() == csv::kWrongFieldCount ? "FIELD_COUNT"
                                                                                  : "MALFORMED_RECORD";
      add({name_prefix_ + fault.file, fault.line, 0, fault.column, nullptr, kind, fault.error.what()});
    }
    std::ranges::stable_sort(problems_, {}, [](const Problem& at) { return std::tie(at.file, at.line, at.row); });
    if (unlisted_ > 0)
      problems_.push_back({.kind = "TOO_MANY", .error = fmt::format("{} more are not listed.", unlisted_)});
  }

  const std::vector<Problem>& problems() const { return problems_; }

 private:
  // The query has these columns, then two for each of the table's: its error, and whether it is a forbidden NULL.
  static constexpr std::size_t kFile = 0;
  static constexpr std::size_t kLine = 1;
  static constexpr std::size_t kRow = 2;
  static constexpr std::size_t kFirstCheck = 3;

  FileSetPtr files_under(const std::string& path) const {
    const Environment& environment = binder_.environment;
    const StageAccess stage = stage_of(*object_, *environment.snapshot, environment.catalog.stores());
    const std::string prefix = table_.path + path.substr(std::min(path.find_first_not_of('/'), path.size()));
    FileList files;
    if (table_.delta) {
      const FileSetPtr registered = environment.catalog.files(*environment.snapshot, object_->id);
      std::ranges::copy(registered->under(prefix), std::back_inserter(files));
    } else {
      for (ObjectInfo& file : stage.list(prefix, table_.pattern, environment.activity))
        files.push_back({std::move(file)});
    }
    // Or a misspelt path would look like a clean feed.
    if (files.empty() && !path.empty())
      throw SqlError(errors::kStorage, fmt::format("The table has no files under '{}'.", abbreviate(path)));
    return std::make_shared<FileSet>(std::move(files));
  }

  Query bind_checks(FileSetPtr files) {
    ExternalTableDefinition unpartitioned = table_;
    for (ExternalColumn& column : unpartitioned.columns) column.partition_index.reset();
    ScanRelation scan =
        std::get<ScanRelation>(scan_external_table(binder_, *object_, unpartitioned, std::move(files)).relation->node);
    ScanSource& source = scan.scan.source;
    source.forgives_faults = source.checks_field_count = true;
    source.is_live_listing = !table_.delta;
    name_prefix_ = scan.scan.file_name_prefix;
    has_lines_ = source.format.type == FileType::Csv || source.format.type == FileType::Json;

    std::vector<NamedColumn> outputs;
    const auto add_output = [&](ScanColumn::Kind kind, const SqlType& type, bool is_line) {
      outputs.push_back(binder_.new_column({}, type));
      scan.columns.emplace_back(id_of(outputs.back()), ScanColumn{kind, {.type = type, .is_line_number = is_line}});
    };
    add_output(ScanColumn::Kind::FileName, SqlType::text(), false);
    add_output(has_lines_ ? ScanColumn::Kind::Field : ScanColumn::Kind::RowNumber, kCounterType, has_lines_);
    add_output(ScanColumn::Kind::RowNumber, kCounterType, false);
    // The table's columns come last. Left in the scan, they would be computed unguarded.
    const std::size_t first = scan.computed.size() - table_.columns.size();
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      const ExprPtr& value = scan.computed[first + i].second;
      outputs.push_back({{}, case_of({fails(value), failure_of(value), null_of(SqlType::text())})});
      outputs.push_back(
          {{}, table_.columns[i].not_null ? logic(Logic::Op::IsNull, {attempt(value)}) : boolean_constant(false)});
      fields_.push_back(source.format.type == FileType::Csv ? cast_field(*value) : 0);
    }
    scan.computed.resize(first);
    return select_of(std::make_shared<Relation>(std::move(scan)), outputs);
  }

  void check_row(std::span<const ColumnView> values, std::size_t row) {
    const auto number = [&](std::size_t column) { return static_cast<std::uint64_t>(values[column].integer(row)); };
    for (std::size_t i = 0; i < table_.columns.size(); ++i) {
      const ColumnView& error = values[kFirstCheck + 2 * i];
      if (error.is_null(row) && !values[kFirstCheck + 2 * i + 1].get<bool>(row)) continue;
      const ExternalColumn& column = table_.columns[i];
      const bool is_of_file = column.partition_index && !table_.delta;
      if (is_of_file && number(kRow) > 1) continue;
      Problem problem{std::string(values[kFile].get<std::string_view>(row)),
                      has_lines_ && !is_of_file ? number(kLine) : 0,
                      is_of_file ? 0 : number(kRow),
                      fields_[i],
                      &column,
                      "NULL_VALUE",
                      "NULL in a NOT NULL column."};
      if (!error.is_null(row)) {
        problem.kind = "BAD_VALUE";
        problem.error =
            without_place(unpack_error(error.get<std::string_view>(row)), problem.file.substr(name_prefix_.size()))
                .what();
      }
      add(std::move(problem));
    }
  }

  void add(Problem problem) {
    if (problems_.size() < kMostProblems) return problems_.push_back(std::move(problem));
    ++unlisted_;
  }

  Binder binder_;
  ObjectPtr object_;
  ExternalTableDefinition table_;
  std::vector<std::uint64_t> fields_;  // by column
  std::string name_prefix_;
  bool has_lines_ = false;
  std::vector<Problem> problems_;
  std::size_t unlisted_ = 0;
};

}  // namespace

RowSourcePtr validate_external_table(const Arguments& arguments) {
  const Environment& environment = arguments.binder.environment;
  const ObjectPtr table = arguments.object("TABLE_NAME", ObjectKind::ExternalTable);
  environment.rights->require(Privilege::Select, *table);
  require_valid(*table, *environment.snapshot);
  // It shows values from files that the table's readers may not see.
  if (!environment.rights->owns(*table)) {
    const ObjectPtr stage = environment.snapshot->get(table->as<ExternalTableDefinition>().stage);
    require_right_to_use(*stage, StageUse::Read, environment);
  }
  const auto validation = std::make_shared<TableValidation>(environment, table);
  validation->run(arguments.text("PATH").value_or(""));

  const auto text = [validation](std::string name, auto part) {
    return ComputedColumn{std::move(name), SqlType::text(), [validation, part](std::size_t row) {
                            const std::string_view found = std::invoke(part, validation->problems()[row]);
                            return found.empty() ? Value() : Value::of_bytes(replace_invalid_utf8(found));
                          }};
  };
  const auto number = [validation](std::string name, std::uint64_t Problem::* part) {
    return ComputedColumn{std::move(name), SqlType::number(), [validation, part](std::size_t row) {
                            const std::uint64_t found = validation->problems()[row].*part;
                            return found == 0 ? Value() : Value::of_integer(found);
                          }};
  };
  const auto column_name = [](const Problem& problem) {
    return problem.column != nullptr ? std::string_view(problem.column->name.text()) : std::string_view();
  };
  return computed_rows(
      validation->problems().size(),
      {text("FILE_NAME", &Problem::file), number("LINE", &Problem::line), number("ROW_NUMBER", &Problem::row),
       number("COLUMN_NUMBER", &Problem::field), text("COLUMN_NAME", column_name), text("PROBLEM", &Problem::kind),
       text("ERROR", &Problem::error)});
}

}  // namespace tarn::plan
