#include "cli/lint.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/display_text.h"
#include "cli/error_report.h"
#include "cli/output.h"
#include "cli/script_reader.h"
#include "commands/lint/linter.h"

namespace tarn::cli {
namespace {

std::string whole_script(const std::string& path) {
  ScriptReader reader = path == "-" ? ScriptReader::of_standard_input() : ScriptReader::of_file(path);
  while (reader.next()) {
  }
  return std::string(reader.text());
}

}  // namespace

int lint_files(const LintCommand& command) {
  const auto scripts = command.files | std::views::transform(whole_script) | std::ranges::to<std::vector>();
  const std::vector<lint::Finding> findings = lint::check_scripts(scripts);
  for (const auto& [script, offset, kind, message] : findings) {
    std::string line = fmt::format("{}:{}: {}: {}", command.files[script], line_and_column(scripts[script], offset),
                                   kind == lint::Finding::Kind::Refused ? "refused" : "only Tarn", message);
    std::ranges::replace(line, '\n', ' ');
    print_to_stdout(printable(line) + "\n");
  }
  const auto refused = std::ranges::count(findings, lint::Finding::Kind::Refused, &lint::Finding::kind);
  print_to_stderr(fmt::format("{} refused, {} only for Tarn, in {} file{}\n", refused, std::ssize(findings) - refused,
                              scripts.size(), scripts.size() == 1 ? "" : "s"));
  return refused > 0 || (command.is_strict && !findings.empty()) ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace tarn::cli
