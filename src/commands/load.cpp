// COPY INTO a table.
#include "commands/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "commands/iceberg/fields.h"
#include "commands/iceberg/table_write.h"
#include "commands/load_history.h"
#include "commands/load_options.h"
#include "commands/results.h"
#include "commands/stored_rows.h"
#include "commands/tables.h"
#include "commands/transactions.h"
#include "iceberg/values.h"
#include "plan/bind_changes.h"
#include "plan/duckdb_emitter.h"
#include "plan/information_schema/validate.h"

namespace tarn {
namespace {

using plan::LoadColumns;

// Beyond this, only the first error of each file is listed.
constexpr std::size_t kMostListedErrors = 100'000;

// Never a version other than the one that was loaded. Returns a warning for each file that stays.
std::vector<std::string> purge(const ObjectStore& store, const std::vector<ObjectInfo>& files) {
  std::vector<std::string> warnings;
  for (const ObjectInfo& file : files) {
    try {
      const std::optional<ObjectInfo> current = store.find(file.key);
      if (current && current->etag == file.etag) store.remove(file.key);
    } catch (const SqlError& error) {
      warnings.emplace_back(error.what());
      if (error.kind() != errors::kStorageAccess) continue;
      warnings.back() += " PURGE was given up.";  // each further file would take as long to fail
      break;
    }
  }
  return warnings;
}

class Load {
 public:
  Load(Command& command, const ast::CopyToTable& statement, const PipeLoad* pipe = nullptr)
      : command_(command),
        pipe_(pipe),
        stage_(plan::StageAccess::of(statement.source, plan::StageUse::Read, command.environment)),
        path_(statement.source.path),
        options_(read_load_options(command, statement, stage_)),
        table_(*options_.request.table),
        columns_(table_.as<TableDefinition>().columns) {
    command.rights().require(Privilege::Insert, table_);
    if (pipe != nullptr) {  // its stage's copy options may have set these
      options_.purge = options_.force = false;
      options_.size_limit.reset();
    }
    if (options_.purge) plan::StageAccess::of(statement.source, plan::StageUse::Write, command.environment);
    options_.request.session_settings = command.environment.settings;
    command.environment.settings =
        std::make_shared<Settings>(FileFormat(options_.request.format).for_casts(command.settings()));
    for (const TableColumn& column : columns_) narrow_fields_.push_back(narrower_field(column));
  }

  void check() const { plan::bind_load(options_.request, stage_, {}, plan::OnFailure::Throw, command_.environment); }

  RowSourcePtr run() {
    if (options_.validation.kind != Validation::Kind::None) return validate();
    lock_table(command_.session, table_);
    change_rows(command_.session, options_.request.table, [&] { compute(); }, [&] { apply(); });
    if (options_.purge) purge_once_committed();
    return report();
  }

 private:
  std::string location() const { return load_location(stage_); }
  ObjectId loader() const { return pipe_ != nullptr ? pipe_->pipe : table_.id; }

  std::vector<ObjectInfo> candidates() {
    const auto is_skipped = [&](const std::string& key) {
      return is_left_out_as_marker(key, path_, command_.settings());
    };
    if (pipe_ != nullptr) {
      std::vector<std::string> keys = pipe_->keys;
      const std::set<std::string> seen = recently_tried(command_.session, loader(), location(), keys);
      std::erase_if(keys, [&](const std::string& key) { return seen.contains(key) || is_skipped(key); });
      return stage_.store()->find_all(keys, command_.session.activity);
    }
    if (!options_.files) {
      std::vector<ObjectInfo> listed = stage_.list(path_, options_.pattern, command_.session.activity);
      std::erase_if(listed, [&](const ObjectInfo& file) { return is_skipped(file.key); });
      return listed;
    }
    std::vector<std::string> keys;
    for (const std::string& name : std::set(options_.files->begin(), options_.files->end()))
      keys.push_back(path_ + name);
    std::vector<ObjectInfo> found = stage_.store()->find_all(keys, command_.session.activity);
    for (const std::string& key : keys) {
      if (std::ranges::binary_search(found, key, {}, &ObjectInfo::key)) continue;
      const SqlError missing({91016, "22000"},
                             fmt::format("Remote file '{}{}' was not found.", stage_.list_prefix(), key));
      if (!options_.request.forgives_faults) throw SqlError(missing);
      unread_.push_back({.object = ObjectInfo{key}, .status = kLoadFailed, .errors_seen = 1, .errors = {{missing}}});
    }
    return found;
  }

  // The ETag settles most files without reading them; the digest knows one that was only uploaded again.
  void choose_files() {
    const auto loaded =
        loaded_versions(command_.session, loader(), location(), options_.validation.kind != Validation::Kind::AllErrors,
                        pipe_ != nullptr ? &pipe_->keys : nullptr);
    std::uint64_t bytes = 0;
    for (ObjectInfo& file : candidates()) {
      if (options_.size_limit && bytes > *options_.size_limit) break;
      const auto was_loaded = [&](const std::string& version) {
        return !options_.force && loaded.contains({file.key, version});
      };
      std::optional<std::string> md5;
      if (!was_loaded(file.etag)) {
        md5 = content_md5(*stage_.store(), file, command_.session.activity);
        if (!md5) throw StaleObject(file.key, false);
      }
      if (md5 && !was_loaded(*md5)) {
        bytes += file.size;
        files_.push_back({std::move(file), *md5});
        if (pipe_ != nullptr) files_.back().received_nanos = pipe_->received_nanos.at(files_.back().object.key);
      } else if (options_.files) {
        unread_.push_back({.object = file,
                           .status = kLoadSkipped,
                           .errors_seen = 1,
                           .errors = {LoadError{{errors::kStorage, "File was loaded before."}}}});
      }
    }
  }

  RowSourcePtr read(const std::vector<ObjectInfo>& files, plan::OnFailure on_failure, plan::FieldErrors field_errors,
                    ScanLog& log) {
    const plan::QueryPtr query = plan::bind_load(options_.request, stage_, files, on_failure, command_.environment);
    command_.session.activity.restart_progress();
    return command_.session.connection->run(plan::emit_for_duckdb(*query, command_.settings(), field_errors), log,
                                            command_.session.activity);
  }

  // Most loads have no bad value, so the fast way comes first.
  std::unique_ptr<ScanLog> read_all() {
    std::vector<ObjectInfo> objects;
    objects.reserve(files_.size());
    for (const LoadedFile& file : files_) objects.push_back(file.object);
    const bool forgives = options_.request.forgives_faults;
    auto log = std::make_unique<ScanLog>();
    try {
      rows_ = read(objects, plan::OnFailure::Throw, plan::FieldErrors::Eager, *log);
      return log;
    } catch (const SqlError& error) {
      if (error.kind() == errors::kCancelled || error.kind() == errors::kStorageAccess ||
          (!forgives && !log->met_bad_value))
        throw;
    }
    log = std::make_unique<ScanLog>();
    rows_ = read(objects, forgives ? plan::OnFailure::Null : plan::OnFailure::Throw, plan::FieldErrors::Deferred, *log);
    return log;
  }

  // The first column that the row has no fit value for, or the number of columns.
  std::size_t bad_column(std::span<const ColumnView> values, std::size_t row) const {
    const ColumnView& failed = values[LoadColumns::kBadColumn];
    if (!failed.is_null(row)) return static_cast<std::size_t>(failed.integer(row));
    std::size_t column = 0;
    while (column < columns_.size() && !misfit(values, row, column)) ++column;
    return column;
  }

  // Why the table cannot store a value that has the column's type.
  std::optional<SqlError> misfit(std::span<const ColumnView> values, std::size_t row, std::size_t column) const {
    const ColumnView& value = values[LoadColumns::kFirstValue + column];
    if (columns_[column].not_null && value.is_null(row)) return null_in_column(columns_[column]);
    try {
      if (narrow_fields_[column] && !value.is_null(row)) iceberg::to_stored(value.value(row), *narrow_fields_[column]);
    } catch (const SqlError& error) {
      return error;
    }
    return std::nullopt;
  }

  // Counts each file's rows and bad rows, and returns those of the latter that are to be listed.
  std::vector<FileProblems> count_rows() {
    std::vector<FileProblems> problems(files_.size());
    std::size_t kept = 0;
    rows_->for_each_batch([&](std::span<const ColumnView> values, std::size_t count) {
      for (std::size_t row = 0; row < count; ++row) {
        const auto number = [&](std::size_t column) { return static_cast<std::uint64_t>(values[column].integer(row)); };
        const std::size_t file = number(LoadColumns::kFile);
        ++files_[file].rows_parsed;
        const std::size_t column = bad_column(values, row);
        if (column == columns_.size()) continue;
        if (++files_[file].errors_seen > 1 && kept >= kMostListedErrors) continue;
        const ColumnView& reason = values[LoadColumns::kReason];
        const SqlError error = values[LoadColumns::kBadColumn].is_null(row) ? *misfit(values, row, column)
                               : reason.is_null(row)
                                   ? SqlError(errors::kInvalidArgument, "The value cannot be computed.")
                                   : unpack_error(reason.get<std::string_view>(row));
        const std::uint64_t place = number(LoadColumns::kPlace);
        if (!options_.request.forgives_faults) throw ScanFault{error, {}, files_[file].object.key, place}.located();
        problems[file].bad_rows.push_back({error, place, number(LoadColumns::kRecord), column});
        ++kept;
      }
    });
    return problems;
  }

  void judge(LoadedFile& file) const {
    file.error_limit = options_.on_error.limit(file.rows_parsed);
    // Unless it is to go on at any cost, a file that could not be read to its end is left for another try.
    const bool gave_up = file.is_incomplete && options_.on_error.kind != OnError::Kind::Continue;
    const bool is_dropped = gave_up || file.errors_seen >= file.error_limit;
    file.rows_loaded = is_dropped ? 0 : file.rows_parsed - file.errors_seen;
    file.status = is_dropped ? kLoadFailed : file.errors_seen > 0 ? kPartiallyLoaded : kLoaded;
  }

  // Reads `files_`, and fills in what was found in each.
  void examine() {
    const std::unique_ptr<ScanLog> log = read_all();
    command_.catalog().store_sequences();
    std::vector<FileProblems> problems = count_rows();
    const std::map<std::string, ScanLog::FileFaults> totals = log->by_file();
    std::map<std::string, std::vector<ScanFault>> faults;
    for (const ScanFault& fault : log->faults()) faults[fault.file].push_back(fault);
    std::size_t room = kMostListedErrors;
    for (std::size_t i = 0; i < files_.size(); ++i) {
      LoadedFile& file = files_[i];
      const auto total = totals.find(file.object.key);
      if (total != totals.end()) {
        file.rows_parsed += total->second.count;
        file.errors_seen += total->second.count;
        problems[i].faults = std::move(faults[file.object.key]);
        if (problems[i].faults.empty()) problems[i].faults.push_back(total->second.first);
      }
      file.is_incomplete = total != totals.end() && total->second.is_incomplete;
      std::ranges::sort(problems[i].bad_rows, {}, &BadRow::record);
      const std::size_t most = std::min(file.errors_seen, std::max<std::size_t>(room, 1));
      file.errors = list_errors(file.object, problems[i], most, options_.request, stage_, command_.environment);
      room -= std::min(room, file.errors.size());
    }
  }

  void compute() {
    choose_files();
    examine();
    for (LoadedFile& file : files_) {
      judge(file);
      if (file.is_incomplete && file.status == kPartiallyLoaded) {
        command_.warnings.push_back(fmt::format(
            "File '{}' could not be read to its end. Only the rows before the damage were loaded.", file.object.key));
      }
    }
    if (table_.iceberg() != nullptr) write_iceberg_files();
  }

  void write_iceberg_files() {
    iceberg_write_.emplace(command_, table_);
    iceberg_write_->add(*rows_, LoadColumns::kFirstValue, [&](std::span<const ColumnView> values, std::size_t row) {
      const LoadedFile& file = files_[static_cast<std::size_t>(values[LoadColumns::kFile].integer(row))];
      return file.status != kLoadFailed && bad_column(values, row) == columns_.size();
    });
  }

  RowSourcePtr listed_errors() {
    std::vector<Row> rows;
    std::size_t seen = 0;
    for (const std::vector<LoadedFile>* group : {&files_, &unread_}) {
      for (const LoadedFile& file : *group) {
        if (file.status == kLoadSkipped) continue;
        seen += file.errors_seen;
        for (const LoadError& error : file.errors) rows.push_back(error.as_row(stage_.list_prefix() + file.object.key));
      }
    }
    if (rows.size() < seen) {
      command_.warnings.push_back(
          fmt::format("Only {} of the {} errors are listed for validation.", rows.size(), seen));
    }
    return fixed_rows(plan::load_error_columns(), std::move(rows));
  }

  RowSourcePtr validate() {
    choose_files();
    if (options_.validation.kind == Validation::Kind::Rows) return first_rows(options_.validation.rows);
    examine();
    return listed_errors();
  }

  // Adds the first rows of the one file in `files_`, unless it has an error before the last of them.
  void take_rows(std::size_t wanted, std::vector<Row>& rows) const {
    const std::size_t before = rows.size();
    std::uint64_t last_place = 0;
    std::uint64_t last_record = 0;
    rows_->for_each_batch([&](std::span<const ColumnView> values, std::size_t count) {
      for (std::size_t row = 0; row < count && rows.size() < wanted; ++row) {
        Row& taken = rows.emplace_back();
        for (const ColumnView& column : values.subspan(LoadColumns::kFirstValue)) taken.push_back(column.value(row));
        last_place = static_cast<std::uint64_t>(values[LoadColumns::kPlace].integer(row));
        last_record = static_cast<std::uint64_t>(values[LoadColumns::kRecord].integer(row));
      }
    });
    if (files_[0].errors.empty()) return;
    const LoadError& first = files_[0].errors.front();
    const std::size_t taken = rows.size() - before;
    const bool skipped_a_record = last_record > taken;
    const bool is_among_them = first.row > 0 ? first.row <= taken : first.line > 0 && first.line <= last_place;
    if (rows.size() < wanted || skipped_a_record || is_among_them) {
      throw ScanFault{first.error, {}, files_[0].object.key, first.line}.located();
    }
  }

  RowSourcePtr first_rows(std::size_t wanted) {
    for (const LoadedFile& file : unread_) {
      if (file.status == kLoadFailed) throw SqlError(file.errors.front().error);
    }
    std::vector<Row> rows;
    for (const LoadedFile& file : std::exchange(files_, {})) {
      if (rows.size() == wanted) break;
      files_ = {file};
      examine();
      take_rows(wanted, rows);
    }
    std::vector<ColumnInfo> columns;
    columns.reserve(columns_.size());
    for (const TableColumn& column : columns_) columns.push_back({column.name.text(), column.type});
    return fixed_rows(std::move(columns), std::move(rows));
  }

  void insert_good_rows() {
    const std::vector<std::string> values = row_fields(table_, LoadColumns::kFirstValue);
    std::string good = fmt::format("f{} IS NULL", LoadColumns::kBadColumn);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].not_null) good += fmt::format(" AND {} IS NOT NULL", values[i]);
    }
    std::vector<std::string> dropped;
    for (std::size_t i = 0; i < files_.size(); ++i) {
      if (files_[i].status == kLoadFailed) dropped.push_back(std::to_string(i));
    }
    if (!dropped.empty()) good += fmt::format(" AND f{} NOT IN ({})", LoadColumns::kFile, join(dropped, ", "));
    insert_rows(command_.session, table_, values, "tarn_rows(0) WHERE " + good, rows_);
  }

  void apply() {
    iceberg_write_ ? iceberg_write_->stage() : insert_good_rows();
    record_loads(command_.session, loader(), location(), files_);
    record_job(command_, options_.request, listed_errors());
  }

  void purge_once_committed() {
    std::vector<ObjectInfo> loaded;
    for (const LoadedFile& file : files_) {
      if (file.status == kLoaded) loaded.push_back(file.object);
    }
    if (command_.session.transaction == SessionState::Transaction::None) {
      std::ranges::move(purge(*stage_.store(), loaded), std::back_inserter(command_.warnings));
    } else {
      command_.session.after_commit.emplace_back([store = stage_.store(), loaded] { purge(*store, loaded); });
    }
  }

  RowSourcePtr report() {
    files_.insert(files_.end(), unread_.begin(), unread_.end());
    if (files_.empty()) return status("Copy executed with 0 files processed.");
    std::vector<Row> rows;
    for (const LoadedFile& file : files_) {
      if (options_.return_failed_only && file.errors_seen == 0) continue;
      rows.push_back({text(stage_.list_prefix() + file.object.key), text(file.status), integer(file.rows_parsed),
                      integer(file.rows_loaded), integer(file.error_limit), integer(file.errors_seen)});
      std::ranges::move(file.first_error(), std::back_inserter(rows.back()));
    }
    std::vector<ColumnInfo> columns =
        text_columns({"file", "status", "rows_parsed", "rows_loaded", "error_limit", "errors_seen", "first_error",
                      "first_error_line", "first_error_character", "first_error_column_name"});
    for (const std::size_t number : {2, 3, 4, 5, 7, 8}) columns[number].type = SqlType::number();
    return fixed_rows(std::move(columns), std::move(rows));
  }

  Command& command_;
  const PipeLoad* pipe_;
  plan::StageAccess stage_;
  std::string path_;
  LoadOptions options_;
  const CatalogObject& table_;
  const std::vector<TableColumn>& columns_;
  std::vector<LoadedFile> files_;
  std::vector<LoadedFile> unread_;  // named in FILES, but missing or loaded before
  RowSourcePtr rows_;
  std::vector<std::optional<iceberg::Field>> narrow_fields_;  // by column
  std::optional<TableWrite> iceberg_write_;
};

RowSourcePtr load_files(Command& command, const ast::CopyToTable& statement, const PipeLoad* pipe) {
  const auto find_table = [&] {
    return plan::writable_table(statement.table.name, statement.table.span, command.environment);
  };
  const bool validates = std::ranges::contains(statement.options, "VALIDATION_MODE", &Option::name);
  if (validates || find_table()->iceberg() == nullptr) return Load(command, statement, pipe).run();
  command.rights().require(Privilege::Insert, *find_table());
  RowSourcePtr report;
  const auto settings = command.environment.settings;
  write_iceberg_table(command, find_table, true, [&] {
    command.environment.settings = settings;
    report = Load(command, statement, pipe).run();
  });
  return report;
}

}  // namespace

void check_load(Command& command, const ast::CopyToTable& statement) { Load(command, statement).check(); }

void load_for_pipe(Command& command, const ast::CopyToTable& statement, const PipeLoad& load) {
  load_files(command, statement, &load);
}

RowSourcePtr run(Command& command, const ast::CopyToTable& statement) {
  return load_files(command, statement, nullptr);
}

}  // namespace tarn
