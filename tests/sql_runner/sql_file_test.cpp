#include "sql_runner/sql_file_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <utility>

#include "base/text.h"
#include "sql/script.h"
#include "sql_runner/result_text.h"

namespace tarn::sql_runner {
namespace {

using Failure = std::runtime_error;

constexpr std::size_t kReportedLines = 30;
constexpr std::size_t kReportedLineBytes = 400;

Record with_folder(Record record, const std::string& folder) {
  for (std::string& line : record.body) replace_all(line, "{dir}", folder);
  return record;
}

std::string indented(const Lines& lines) {
  std::string text;
  for (std::size_t i = 0; i < std::min(lines.size(), kReportedLines); ++i) {
    text += fmt::format("\n    {}", lines[i].substr(0, kReportedLineBytes));
  }
  if (lines.size() > kReportedLines) text += fmt::format("\n    ... {} lines in all", lines.size());
  return text;
}

void report(const std::string& path, const Record& record, std::string_view problem) {
  const Lines sql(record.body.begin(), std::ranges::find(record.body, "----"));
  ADD_FAILURE_AT(path.c_str(), record.line) << record.kind << ' ' << record.argument << indented(sql) << '\n'
                                            << problem;
}

std::vector<ScriptStatement> statements_of(const std::string& sql) {
  std::vector<ScriptStatement> statements = split_script(sql);
  if (statements.empty()) throw Failure("the record has no statement");
  return statements;
}

void check_error(const SqlError& error, std::string_view code, const Lines& fragments) {
  const std::string actual = error.describe();
  const bool code_matches =
      code.empty() ? error.kind() != errors::kInternal : code == fmt::format("{:06}", error.kind().code);
  if (!code_matches) throw Failure(fmt::format("another error: {}", actual));
  for (const std::string& fragment : fragments) {
    if (!actual.contains(fragment)) throw Failure(fmt::format("'{}' is not in: {}", fragment, actual));
  }
}

}  // namespace

void SqlFileTest::TestBody() {
  std::ifstream input(path_);
  const std::vector<Record> records = read_records(input);
  ASSERT_FALSE(records.empty()) << path_ << " has no records";
  open_lake();
  if (!buckets_.empty()) session().execute(buckets_.integration());
  bool skips_next = false;
  for (const Record& record : records) {
    const bool is_mark = record.kind == "folders-only" && !record.argument.empty() && record.body.empty();
    if (std::exchange(skips_next, is_mark && !buckets_.empty()) || is_mark) continue;
    try {
      run(with_folder(buckets_.moved_to_buckets(record), files_.path()));
    } catch (const SqlError& error) {
      report(path_, record, error.describe());
    } catch (const std::exception& error) {
      report(path_, record, error.what());
    }
  }
}

void SqlFileTest::open_lake() {
  session_ = nullptr;
  sessions_.clear();
  lake_.reset();
  lake_.emplace(
      LakeOptions{.data_directory = data_directory_.path(), .storage = StorageOptions{.mappings = mappings_}});
  switch_session("admin");
}

void SqlFileTest::write_file(const std::string& path, std::string_view bytes) {
  files_.write(path, bytes);
  buckets_.write(path, bytes);
}

void SqlFileTest::map_bucket(const std::string& url_and_folder) {
  const std::size_t space = url_and_folder.find(' ');
  if (space == std::string::npos) throw Failure("map takes a URL and a folder");
  const std::filesystem::path folder = files_.path() / url_and_folder.substr(space + 1);
  std::filesystem::create_directories(folder);
  mappings_.push_back({url_and_folder.substr(0, space), folder});
  open_lake();
}

void SqlFileTest::switch_session(const std::string& user_and_label) {
  const Identifier name = Identifier::unquoted(user_and_label.substr(0, user_and_label.find(' ')));
  const ObjectPtr user = lake_->catalog().snapshot()->find(kAccountId, ObjectKind::User, name, std::nullopt);
  if (!user) throw Failure("there is no such user");
  session_ = &sessions_.try_emplace(user_and_label, *lake_, SessionStart{{user->id}}).first->second;
}

void SqlFileTest::run(const Record& record) {
  if (record.kind == "statement") {
    run_statements(record);
  } else if (record.kind == "query") {
    expect_rows(record);
  } else if (record.kind == "file") {
    write_file(record.argument, record.body.empty() ? "" : join(record.body, "\n") + '\n');
  } else if (record.kind == "bytes") {
    write_file(record.argument, decode_escapes(join(record.body, "")));
  } else if (record.kind == "remove" && record.body.empty()) {
    files_.remove(record.argument);
    buckets_.remove(record.argument);
  } else if (record.kind == "map" && record.body.empty()) {
    map_bucket(record.argument);
  } else if (record.kind == "session" && record.body.empty()) {
    switch_session(record.argument);
  } else if (record.kind == "restart" && record.argument.empty() && record.body.empty()) {
    open_lake();
  } else {
    throw Failure("unknown record");
  }
}

void SqlFileTest::run_statements(const Record& record) {
  constexpr std::string_view kError = "error";
  if (record.argument == "ok") {
    expect_success(split_body(record.body));
  } else if (record.argument.starts_with(kError)) {
    expect_error(trim_spaces(std::string_view(record.argument).substr(kError.size())), split_body(record.body));
  } else {
    throw Failure("unknown record");
  }
}

void SqlFileTest::expect_success(const SqlAndExpectation& test) {
  if (test.expected) throw Failure("only a query or an error has a ---- line");
  for (const ScriptStatement& statement : statements_of(test.sql)) session().execute(statement.text);
}

void SqlFileTest::expect_error(std::string_view code, const SqlAndExpectation& test) {
  const std::vector<ScriptStatement> statements = statements_of(test.sql);
  for (std::size_t i = 0; i + 1 < statements.size(); ++i) session().execute(statements[i].text);
  try {
    session().execute(statements.back().text);
  } catch (const SqlError& error) {
    check_error(error, code, test.expected.value_or(Lines()));
    return;
  }
  throw Failure("it succeeded");
}

void SqlFileTest::expect_rows(const Record& record) {
  const QueryOptions options = QueryOptions::parse(record.argument);
  const auto [sql, expected] = split_body(record.body);
  const std::vector<ScriptStatement> statements = statements_of(sql);
  if (!expected || statements.size() != 1) throw Failure("a query is one statement, then a ---- line");
  const std::vector<Cells> actual = result_cells(session().execute(statements.front().text), options);
  if (matches(*expected, actual)) return;
  Lines lines;
  std::ranges::transform(actual, std::back_inserter(lines), line_of);
  throw Failure(fmt::format("expected:{}\nactual:{}", indented(*expected), indented(lines)));
}

Session& SqlFileTest::session() {
  if (session_ == nullptr) throw Failure("the lake did not open again");
  return *session_;
}

}  // namespace tarn::sql_runner
