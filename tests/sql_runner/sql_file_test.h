// Runs the records of one .test file in a lake of its own. A record that fails is reported, and the next one runs.
//   file PATH                       writes the lines that follow into the scratch folder, which is {dir} in any record
//   bytes PATH                      the same with no line ends added, and with \n \r \t \\ \xHH decoded
//   remove PATH
//   map URL FOLDER                  restarts with that part of the scratch folder in place of a bucket, as --map does
//   folders-only REASON             the next record is left out in a run on buckets (see test_buckets.h)
//   restart                         closes the lake, opens it again and starts a new session
//   session USER [LABEL]            goes on in that user's session, which is opened at its first mention
//   statement ok                    one or more statements
//   statement error [CODE]          the last statement fails; lines after ---- must each occur in its message
//   query [sorted] [named] [typed]  one statement, ----, and its rows (see result_text.h)
#pragma once

#include <gtest/gtest.h>

#include "commands/session.h"
#include "sql_runner/records.h"
#include "sql_runner/scratch_folder.h"
#include "sql_runner/test_buckets.h"

namespace tarn::sql_runner {

class SqlFileTest : public testing::Test {
 public:
  explicit SqlFileTest(std::string path) : path_(std::move(path)) {}

 private:
  void TestBody() override;
  void open_lake();
  void write_file(const std::string& path, std::string_view bytes);
  void map_bucket(const std::string& url_and_folder);
  void switch_session(const std::string& user_and_label);
  void run(const Record& record);
  void run_statements(const Record& record);
  void expect_success(const SqlAndExpectation& test);
  void expect_error(std::string_view code, const SqlAndExpectation& test);
  void expect_rows(const Record& record);
  Session& session();

  std::string path_;
  ScratchFolder files_;
  ScratchFolder data_directory_;
  TestBuckets buckets_;
  std::vector<BucketMapping> mappings_;
  std::optional<Lake> lake_;
  std::map<std::string, Session> sessions_;
  Session* session_ = nullptr;
};

}  // namespace tarn::sql_runner
