#include "javascript/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <csignal>

#include "base/plugin.h"
#include "javascript/limits.h"

namespace tarn::javascript {
namespace {

SqlError process_ended() {
  return {
      {100176, "P0000"},
      fmt::format("JavaScript ran out of memory, or its process was ended. The limit is {} MiB.", kMemoryBytes >> 20)};
}

// It gets the socket as its standard input, and none of Tarn's environment.
pid_t spawn_worker(int socket, const Settings& settings) {
  std::string program = program_folder() / "tarn-js";
  std::string zone = "TZ=" + settings.zone->name();
  std::string zones = "TZDIR=" + (program_folder() / "zoneinfo").native();
  const std::array<char*, 2> arguments = {program.data()};
  const std::array<char*, 3> environment = {zone.data(), zones.data()};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  pid_t id = 0;
  const int failure = posix_spawn(&id, program.c_str(), &files, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&files);
  errno = failure;
  if (failure != 0) throw system_error("run JavaScript with", program);
  return id;
}

}  // namespace

Process::Process(const Settings& settings, const Activity& activity)
    : activity_(activity), time_limit_(settings.javascript_timeout_seconds) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw system_error("connect to", "tarn-js");
  socket_ = FileDescriptor(ends[0], "tarn-js");
  const FileDescriptor other_end(ends[1], "tarn-js");
  id_ = spawn_worker(other_end.number(), settings);
}

Process::~Process() {
  ::kill(id_, SIGKILL);
  while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
  }
}

std::string Process::exchange(std::string_view message) {
  if (message.size() > kMostMessageBytes) throw errors::value_too_large("A value for JavaScript");
  deadline_ = std::chrono::steady_clock::now() + time_limit_;
  auto header = std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(message.size()));
  send(std::string(header.begin(), header.end()).append(message));
  receive(header);
  const auto size = std::bit_cast<std::uint32_t>(header);
  if (size > kMostMessageBytes) throw errors::value_too_large("A value from JavaScript");
  std::string reply(size, '\0');
  receive(reply);
  return reply;
}

void Process::wait_until_ready(short event) const {
  constexpr int kGlanceMilliseconds = 20;
  pollfd watched{.fd = socket_.number(), .events = event};
  do {
    activity_.throw_if_cancelled();
    if (std::chrono::steady_clock::now() < deadline_) continue;
    throw SqlError({100175, "P0000"},
                   fmt::format("JavaScript execution time limit exceeded: JAVASCRIPT_TIMEOUT_IN_SECONDS is {}.",
                               time_limit_.count()));
  } while (::poll(&watched, 1, kGlanceMilliseconds) <= 0);
}

void Process::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    wait_until_ready(POLLOUT);
    const ssize_t count = ::send(socket_.number(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && errno != EAGAIN && errno != EINTR) throw process_ended();
    if (count > 0) bytes.remove_prefix(count);
  }
}

void Process::receive(std::span<char> out) const {
  while (!out.empty()) {
    wait_until_ready(POLLIN);
    const ssize_t count = ::recv(socket_.number(), out.data(), out.size(), MSG_DONTWAIT);
    if (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR)) throw process_ended();
    if (count > 0) out = out.subspan(count);
  }
}

}  // namespace tarn::javascript
