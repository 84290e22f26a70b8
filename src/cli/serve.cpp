#include "cli/serve.h"

#include <fmt/format.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include "cli/error_report.h"
#include "cli/lake_care.h"
#include "cli/output.h"
#include "cli/script_reader.h"
#include "cli/signals.h"
#include "cli/statement_watch.h"
#include "commands/authentication.h"
#include "server/server.h"

namespace tarn::cli {
namespace {

using server::Level;

// Each connection and each large result holds a file, and the usual first limit is 1024.
void allow_many_open_files() {
  rlimit files{};
  if (::getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
}

void give_admin_a_password(Lake& lake) {
  const char* given = std::getenv("TARN_ADMIN_PASSWORD");
  const bool is_given = given != nullptr && *given != '\0';
  const std::string password = is_given ? given : random_password();
  if (!set_first_admin_password(lake, password) || is_given) return;
  print_to_stderr(fmt::format("tarn: the password of ADMIN is {} (it will not be shown again)\n", password));
}

bool run_init_file(Lake& lake, const std::string& path) {
  ScriptReader script = ScriptReader::of_file(path);
  Session session(lake);
  StatementWatch watch(session);
  return run_script(script, [&](std::string_view statement) { watch.execute(statement); });
}

// Null for a temporary lake, or on a file system that has no sockets.
std::unique_ptr<ControlSocket> open_control_socket(Lake& lake, const std::function<void()>& reopen) try {
  const DataDirectory& directory = lake.catalog().directory();
  if (directory.database_file().empty()) return nullptr;
  return std::make_unique<ControlSocket>(directory.root(),
                                         [&lake, reopen](const std::string& request, Activity& activity) {
                                           return answer_care_request(lake, request, activity, reopen);
                                         });
} catch (const SqlError& error) {
  server::log(Level::Warning, "no_control_socket", {{"error", error.what()}});
  return nullptr;
}

// False if the lake failed first, or a restore is to replace it.
bool serve_until_signal(Lake& lake, server::HttpServer& http, const server::Limits& limits, server::Metrics& metrics,
                        const std::function<void()>& announce) {
  const FileDescriptor fault(::eventfd(0, EFD_CLOEXEC), "an event");
  const auto reopen = [&] { ::eventfd_write(fault.number(), 1); };
  const std::unique_ptr<ControlSocket> control = open_control_socket(lake, reopen);
  announce();
  const server::Server running(lake, http, limits, metrics, reopen);
  while (wait_for_input(fault.number()) == Wakening::TerminalChange) {
  }
  return stop_signal() != 0;
}

}  // namespace

int serve(const ServeCommand& command) {
  server::set_log_level(command.log_level);
  allow_many_open_files();
  server::HttpServer http(command.http);
  LakeOptions options = command.lake;
  options.kept_result_bytes = command.limits.kept_result_bytes / 2;
  std::optional<Lake> lake(std::in_place, options);
  give_admin_a_password(*lake);
  if (command.init_file && !run_init_file(*lake, *command.init_file)) return EXIT_FAILURE;
  std::once_flag announced;
  const auto announce = [&] {
    server::log(Level::Info, "listening", {{"url", http.url()}});
    if (!command.lake.data_directory)
      server::log(Level::Warning, "temporary_lake",
                  {{"message", "Everything is forgotten at exit, unless --data is given."}});
    print_to_stdout(fmt::format("tarn: listening on {}\n", http.url()));
  };
  server::Metrics metrics;
  while (!serve_until_signal(*lake, http, command.limits, metrics, [&] { std::call_once(announced, announce); })) {
    if (!command.lake.data_directory) {
      throw errors::internal("the engine has failed, and a temporary lake cannot be opened again. --data keeps one.");
    }
    const bool restores = DataDirectory::has_unfinished_restore(*command.lake.data_directory);
    server::log(restores ? Level::Info : Level::Error, restores ? "restoring_lake" : "reopening_lake");
    lake.emplace(options);
    give_admin_a_password(*lake);
  }
  lake.reset();
  server::log(Level::Info, "stopped");
  return EXIT_SUCCESS;
}

}  // namespace tarn::cli
