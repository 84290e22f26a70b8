#include "cli/program.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "cli/demo.h"
#include "cli/display_text.h"
#include "cli/error_report.h"
#include "cli/flags.h"
#include "cli/script_reader.h"
#include "cli/shell.h"
#include "cli/signals.h"

namespace tarn::cli {
namespace {

constexpr int kSignalStatusBase = 128;

// Otherwise a file of the lake could get the number of a closed stream, and results would be written into it.
void occupy_closed_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

void give_new_threads_large_stacks() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, Session::kStackBytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

ScriptReader open_script(const SqlCommand& command) {
  if (command.query) return ScriptReader(*command.query);
  if (command.file && *command.file != "-") return ScriptReader::of_file(*command.file);
  return ScriptReader::of_standard_input();
}

int run(const SqlCommand& command) {
  const bool is_interactive = !command.query && !command.file && is_terminal(STDIN_FILENO);
  ScriptReader script = open_script(command);
  Lake lake(command.lake);
  StatementRunner runner(lake, command.display);
  if (!is_interactive)
    return run_script(script, std::bind_front(&StatementRunner::run, &runner)) ? EXIT_SUCCESS : EXIT_FAILURE;
  run_shell(runner, command.lake);
  return EXIT_SUCCESS;
}

int run(const ServeCommand& command) { return serve(command); }

int run(const CareCommand& command) { return care_for_lake(command); }

int run(const TrinoConfigCommand& command) {
  print_to_stdout(trino_catalog_file(command));
  return EXIT_SUCCESS;
}

int run(const InferCommand& command) {
  print_to_stdout(inferred_script(command));
  return EXIT_SUCCESS;
}

int run(const LintCommand& command) { return lint_files(command); }

int run(const CompletionsCommand& command) {
  print_to_stdout(completion_script(command));
  return EXIT_SUCCESS;
}

int run(DemoCommand) {
  run_demo();
  return EXIT_SUCCESS;
}

int run(Exit exit) { return exit.status; }

int run_and_report(const Command& command) {
  try {
    return std::visit([](const auto& chosen) { return run(chosen); }, command);
  } catch (const OutputClosed&) {
    return kSignalStatusBase + SIGPIPE;
  } catch (const SqlError& error) {
    print_to_stderr(error_message(error));
  } catch (const std::exception& error) {
    print_to_stderr(error_message(errors::internal(error.what())));
  }
  return EXIT_FAILURE;
}

int run_until_stopped(const Command& command) {
  const SignalCatcher signals;
  const int status = run_and_report(command);
  // A signal is how a server is meant to end.
  if (std::holds_alternative<ServeCommand>(command)) return status;
  return stop_signal() != 0 ? kSignalStatusBase + stop_signal() : status;
}

}  // namespace

int run_program(int argc, const char* const* argv) {
  occupy_closed_standard_streams();
  use_utf8_locale();
  const Command command = parse_flags(argc, argv);
  give_new_threads_large_stacks();
  return std::async(std::launch::async, run_until_stopped, command).get();
}

}  // namespace tarn::cli
