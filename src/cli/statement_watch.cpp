#include "cli/statement_watch.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "base/finally.h"
#include "cli/display_text.h"
#include "cli/output.h"
#include "cli/progress_line.h"
#include "cli/signals.h"

namespace tarn::cli {
namespace {

constexpr std::chrono::milliseconds kLookInterval{100};
constexpr std::chrono::milliseconds kQuietTime{500};
constexpr std::string_view kEraseToLineEnd = "\x1b[K";

bool can_redraw_stderr() {
  const char* terminal = std::getenv("TERM");
  return is_terminal(STDERR_FILENO) && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

}  // namespace

StatementWatch::StatementWatch(Session& session)
    : session_(session),
      can_draw_(can_redraw_stderr()),
      thread_([this](const std::stop_token& stop) { watch(stop); }) {}

StatementResult StatementWatch::execute(std::string_view sql) {
  throw_if_stopped();
  const std::stop_token cancel = begin();
  const Finally ending([this] { end(); });
  return session_.execute(sql, cancel);
}

std::stop_token StatementWatch::begin() {
  const std::scoped_lock lock(mutex_);
  started_ = Clock::now();
  cancel_ = {};
  wakening_.notify_one();
  return cancel_.get_token();
}

void StatementWatch::end() {
  const std::scoped_lock lock(mutex_);
  const bool has_echoed_ctrl_c = can_draw_ && stop_signal() != 0;
  if (has_drawn_ || has_echoed_ctrl_c) print_to_stderr(fmt::format("\r{}", kEraseToLineEnd));
  has_drawn_ = false;
  started_.reset();
}

void StatementWatch::watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wakening_.wait(lock, stop, [this] { return started_.has_value(); })) {
    if (stop_signal() != 0) cancel_.request_stop();
    if (can_draw_) draw_progress();
    wakening_.wait_for(lock, stop, kLookInterval, [] { return false; });
  }
}

void StatementWatch::draw_progress() {
  const Clock::duration elapsed = Clock::now() - *started_;
  const std::size_t width = terminal_width(STDERR_FILENO).value_or(0);
  if (elapsed < kQuietTime || width < 2) return;
  // A line that reached the last cell could wrap, and then not be erased.
  const std::string line = cut_to_width(progress_line(session_.progress(), elapsed), width - 1);
  print_to_stderr(fmt::format("\r{}{}", line, kEraseToLineEnd));
  has_drawn_ = true;
}

}  // namespace tarn::cli
