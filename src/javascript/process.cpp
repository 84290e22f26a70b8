#include "javascript/process.h"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <bit>

#include "base/plugin.h"
#include "javascript/limits.h"

namespace tarn::javascript {
namespace {

// It gets none of Tarn's environment.
sandbox::Launch worker_launch(const Settings& settings) {
  return {.arguments = {program_folder() / "tarn-js"},
          .environment = {"TZ=" + settings.zone->name(), "TZDIR=" + (program_folder() / "zoneinfo").native()},
          .socket_number = STDIN_FILENO};
}

}  // namespace

Process::Process(const Settings& settings, const Activity& activity)
    : time_limit_(settings.javascript_timeout_seconds), child_(worker_launch(settings), activity) {}

std::string Process::exchange(std::string_view message) try {
  if (message.size() > kMostMessageBytes) throw errors::value_too_large("A value for JavaScript", kMostMessageBytes);
  child_.allow(time_limit_);
  auto header = std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(message.size()));
  child_.send(std::string(header.begin(), header.end()).append(message));
  child_.receive(header);
  const auto size = std::bit_cast<std::uint32_t>(header);
  if (size > kMostMessageBytes) throw errors::value_too_large("A value from JavaScript", kMostMessageBytes);
  std::string reply(size, '\0');
  child_.receive(reply);
  return reply;
} catch (const sandbox::ChildLost& loss) {
  if (loss.is_overdue()) {
    throw SqlError({100175, "P0000"},
                   fmt::format("JavaScript execution time limit exceeded: JAVASCRIPT_TIMEOUT_IN_SECONDS is {}.",
                               time_limit_.count()));
  }
  throw SqlError(
      {100176, "P0000"},
      fmt::format("JavaScript ran out of memory, or its process was ended. The limit is {} MiB.", kMemoryBytes >> 20));
}

}  // namespace tarn::javascript
