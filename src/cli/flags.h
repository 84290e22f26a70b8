// The command line, as typed values.
#pragma once

#include <variant>

#include "cli/completions.h"
#include "cli/infer.h"
#include "cli/lake_care.h"
#include "cli/lint.h"
#include "cli/serve.h"
#include "cli/statement_runner.h"
#include "cli/trino_config.h"

namespace tarn::cli {

struct SqlCommand {
  LakeOptions lake;
  DisplayOptions display;
  std::optional<std::string> query;
  std::optional<std::string> file;
};

struct DemoCommand {};

// Nothing is left to do: help, the version or a complaint has been printed.
struct Exit {
  int status = 0;
};

using Command = std::variant<SqlCommand, ServeCommand, InferCommand, LintCommand, CompletionsCommand, CareCommand,
                             TrinoConfigCommand, DemoCommand, Exit>;

Command parse_flags(int argc, const char* const* argv);
// In bytes, from 512MB, 1.5GiB and the like. KB is 1000 bytes; KiB and K are 1024.
std::optional<std::uint64_t> parse_size(std::string_view text);

}  // namespace tarn::cli
