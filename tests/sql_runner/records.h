// Cuts a .test file into records. Blank lines separate them, and lines between them that start with # are comments.
#pragma once

#include <istream>
#include <optional>
#include <string>
#include <vector>

namespace tarn::sql_runner {

using Lines = std::vector<std::string>;

struct Record {
  int line = 0;          // of its first line, from 1
  std::string kind;      // the first word of that line
  std::string argument;  // the rest of it
  Lines body;
};

// A body cut at its `----` line.
struct SqlAndExpectation {
  std::string sql;
  std::optional<Lines> expected;
};

std::vector<Record> read_records(std::istream& input);
SqlAndExpectation split_body(const Lines& body);
void replace_all(std::string& text, std::string_view from, std::string_view to);
// Decodes \n, \r, \t, \\ and \xHH. Throws std::runtime_error for any other escape.
std::string decode_escapes(std::string_view text);

}  // namespace tarn::sql_runner
