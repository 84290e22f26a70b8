// `tarn lint`: what Tarn would refuse in some files of SQL, and what only Tarn accepts.
#pragma once

#include <string>
#include <vector>

namespace tarn::cli {

struct LintCommand {
  std::vector<std::string> files;
  bool is_strict = false;  // what only Tarn accepts fails too
};

// Returns the exit status. Throws SqlError or OutputClosed.
int lint_files(const LintCommand& command);

}  // namespace tarn::cli
