// What a table over a stage's folder could be, judged by a sample of its files. Nothing is created.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/environment.h"
#include "sql/ast_query.h"

namespace tarn::plan {

struct ProposedColumn {
  std::string name;
  SqlType type;
  std::string expression;  // before its cast; empty if the table's own metadata names the column
  bool is_partition = false;
};

struct TableProposal {
  std::string kind;    // the type of the files, DELTA or ICEBERG
  std::string format;  // as CREATE FILE FORMAT takes it
  std::vector<std::string> doubts;
  std::vector<ProposedColumn> columns;
  std::vector<std::vector<std::optional<std::string>>> rows;  // the first few
  std::vector<std::string> statements;
};

// `location` is a folder or one file. An empty `name` is made of the folder's. Throws SqlError.
TableProposal propose_table(const ast::StageRef& location, ObjectName name, const Environment& environment);

// Of letters, digits and underscores, in upper case, and no reserved word.
std::string plain_name_for(std::string_view text);
// After the last part of a path.
std::string table_name_for(std::string_view path);

}  // namespace tarn::plan
