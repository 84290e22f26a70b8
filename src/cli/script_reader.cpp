#include "cli/script_reader.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "cli/error_report.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "sql/script.h"

namespace tarn::cli {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{64} << 10;
constexpr std::size_t kBytesScannedPerMillisecond = std::size_t{1} << 20;

bool has_input_within(int descriptor, std::size_t milliseconds) {
  pollfd input{.fd = descriptor, .events = POLLIN};
  return ::poll(&input, 1, static_cast<int>(milliseconds)) > 0;
}

}  // namespace

ScriptReader ScriptReader::of_file(const std::string& path) { return {FileDescriptor::open(path, O_RDONLY), path}; }

ScriptReader ScriptReader::of_standard_input() {
  const int copy = ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  if (copy < 0) throw system_error("read", "stdin");
  return {FileDescriptor(copy, "stdin"), "stdin"};
}

std::optional<std::string_view> ScriptReader::next() {
  while (queue_.empty() && !is_finished_) {
    if (input_.is_open()) read_more();
    queue_complete_statements();
    is_finished_ = !input_.is_open();
  }
  if (queue_.empty()) return std::nullopt;
  const std::string_view statement = queue_.front();
  queue_.pop_front();
  return statement;
}

// An unfinished statement is scanned again from its start. To keep that linear, let it double first if its text keeps
// coming, but never wait for longer than the scan would take.
void ScriptReader::read_more() {
  const std::size_t unfinished = text_.size() - queued_end_;
  const std::size_t doubled = text_.size() + unfinished;
  do {
    read_piece();
  } while (input_.is_open() && text_.size() < doubled &&
           has_input_within(input_.number(), unfinished / kBytesScannedPerMillisecond));
}

void ScriptReader::read_piece() {
  while (wait_for_input(input_.number()) != Wakening::Input) throw_if_stopped();
  std::array<char, kPieceBytes> piece;
  const ssize_t count = ::read(input_.number(), piece.data(), piece.size());
  if (count < 0 && errno != EINTR && errno != EAGAIN) throw system_error("read", name_);
  if (count > 0) text_.append(piece.data(), count);
  if (count == 0) input_ = FileDescriptor();
}

void ScriptReader::queue_complete_statements() {
  for (const ScriptStatement& statement : split_script(text().substr(queued_end_))) {
    if (!statement.terminated && input_.is_open()) break;
    queue_.push_back(statement.text);
    queued_end_ = statement.text.data() + statement.text.size() - text_.data();
  }
}

bool run_script(ScriptReader& script, const std::function<void(std::string_view)>& run) {
  while (const std::optional<std::string_view> statement = script.next()) {
    try {
      run(*statement);
    } catch (const SqlError& error) {
      print_to_stderr(error_message(error) + error_excerpt(error, *statement, script.text()));
      return false;
    }
  }
  return true;
}

}  // namespace tarn::cli
