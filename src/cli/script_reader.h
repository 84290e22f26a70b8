// Hands out the statements of a script, each as soon as its semicolon has arrived.
#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "base/file_descriptor.h"

namespace tarn::cli {

class ScriptReader {
 public:
  explicit ScriptReader(std::string text) : text_(std::move(text)) {}
  ScriptReader(FileDescriptor input, std::string name) : input_(std::move(input)), name_(std::move(name)) {}
  static ScriptReader of_file(const std::string& path);
  static ScriptReader of_standard_input();

  // A view into `text`, valid until the next call. Empty at the end.
  // Throws SqlError if the input cannot be read, or a signal asks to stop.
  std::optional<std::string_view> next();
  // All that has been read.
  std::string_view text() const { return text_; }

 private:
  void read_more();
  void read_piece();
  void queue_complete_statements();

  std::string text_;
  FileDescriptor input_;  // closed at its end
  std::string name_;
  std::size_t queued_end_ = 0;  // where in `text_` the last queued statement ends
  std::deque<std::string_view> queue_;
  bool is_finished_ = false;
};

// Stops at the first statement that throws SqlError, shows it on stderr, and returns false.
bool run_script(ScriptReader& script, const std::function<void(std::string_view)>& run);

}  // namespace tarn::cli
