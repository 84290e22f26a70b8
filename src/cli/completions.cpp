#include "cli/completions.h"

#include <fmt/format.h>

namespace tarn::cli {
namespace {

using Subcommands = std::vector<CompletionsCommand::Subcommand>;

// All three shells read this alike.
std::string shell_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

std::string bash_script(const Subcommands& subcommands) {
  std::string names;
  std::string cases;
  for (const auto& subcommand : subcommands) {
    names += subcommand.name + " ";
    cases += fmt::format("      {}) words='", subcommand.name);
    for (const auto& flag : subcommand.flags) cases += fmt::format("--{} ", flag.name);
    cases += "' ;;\n";
  }
  return fmt::format(R"(_tarn() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _tarn tarn
)",
                     names, cases);
}

std::string zsh_script(const Subcommands& subcommands) {
  std::string names;
  std::string cases;
  for (const auto& subcommand : subcommands) {
    names += fmt::format("\n      {}", shell_quoted(subcommand.name + ":" + subcommand.help));
    cases += fmt::format("    {}) _arguments", subcommand.name);
    for (const auto& flag : subcommand.flags)
      cases += " \\\n      " +
               shell_quoted(fmt::format("*--{}[{}]{}", flag.name, flag.help, flag.takes_value ? ":value:_files" : ""));
    cases += " '*:file:_files' ;;\n";
  }
  return fmt::format(R"(#compdef tarn
_tarn() {{
  if ((CURRENT == 2)); then
    local -a subcommands=({})
    _describe command subcommands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _tarn ]]; then _tarn "$@"; else compdef _tarn tarn; fi
)",
                     names, cases);
}

std::string fish_script(const Subcommands& subcommands) {
  std::string script;
  for (const auto& subcommand : subcommands) {
    script += fmt::format("complete -c tarn -f -n __fish_use_subcommand -a {} -d {}\n", subcommand.name,
                          shell_quoted(subcommand.help));
    for (const auto& flag : subcommand.flags)
      script += fmt::format("complete -c tarn -n '__fish_seen_subcommand_from {}' -l {}{} -d {}\n", subcommand.name,
                            flag.name, flag.takes_value ? " -r" : "", shell_quoted(flag.help));
  }
  return script;
}

}  // namespace

std::string completion_script(const CompletionsCommand& command) {
  if (command.shell == "bash") return bash_script(command.subcommands);
  return command.shell == "zsh" ? zsh_script(command.subcommands) : fish_script(command.subcommands);
}

}  // namespace tarn::cli
