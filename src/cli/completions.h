// `tarn completions`: a script that lets a shell complete the commands and their flags.
#pragma once

#include <string>
#include <vector>

namespace tarn::cli {

struct CompletionsCommand {
  struct Flag {
    std::string name;  // without its two dashes
    std::string help;
    bool takes_value = false;
  };

  struct Subcommand {
    std::string name;
    std::string help;
    std::vector<Flag> flags;
  };

  std::string shell;  // bash, zsh or fish
  std::vector<Subcommand> subcommands;
};

std::string completion_script(const CompletionsCommand& command);

}  // namespace tarn::cli
