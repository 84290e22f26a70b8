// Finds the interpreter, and asks it which folders it reads.
#include <fmt/format.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/text.h"
#include "sandbox/sandbox.h"

namespace tarn::sandbox {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPythonQuestion = R"(
import os, sys
if sys.version_info < (3, 10): sys.exit("Tarn needs Python 3.10 or later.")
home = os.path.dirname(os.path.realpath(sys.executable))
is_here_by_mistake = "" in os.environ.get("PYTHONPATH", "x").split(":")
path = [entry for entry in sys.path if entry and not (is_here_by_mistake and entry == os.getcwd())]
print(sys.executable, sys.prefix, sys.base_prefix, home, *path, sep="\0", end=""))";
constexpr std::ptrdiff_t kAnswersBeforePath = 4;
constexpr std::size_t kMostAnswerBytes = 1 << 20;

fs::path interpreter_named(std::string name) {
  if (name.empty()) name = environment_variable("TARN_PYTHON");
  if (name.empty()) name = "python3";
  std::error_code ignored;
  if (fs::is_directory(name, ignored)) return fs::absolute(name) / "bin/python3";
  if (name.contains('/')) return fs::absolute(name);
  if (const std::optional<fs::path> found = find_program(name)) return *found;
  throw SqlError(
      errors::kUnsupported,
      fmt::format("Python functions need an interpreter, and '{}' is not on PATH. Start Tarn with --python.", name));
}

// It runs none of a user's code, and so with Tarn's own rights and variables.
std::vector<std::string> ask_python(const fs::path& interpreter, const Scratch& scratch, const Activity& activity) {
  Launch launch{.arguments = {interpreter, "-c", kPythonQuestion},
                .output_file = scratch.own_file(Sandbox::kOutput),
                .error_file = scratch.own_file(Sandbox::kErrors)};
  for (char** entry = environ; *entry != nullptr; ++entry) launch.environment.emplace_back(*entry);
  ChildProcess process(std::move(launch), activity);
  process.allow(std::chrono::minutes(1));
  std::string failure = "no answer";
  try {
    failure = process.wait_for_end();
  } catch (const ChildLost&) {  // NOLINT(bugprone-empty-catch): `failure` says so
  }
  std::vector<std::string> answers = split_at(scratch.read(Sandbox::kOutput, kMostAnswerBytes), '\0');
  if (failure.empty() && std::ssize(answers) > kAnswersBeforePath) return answers;
  throw SqlError(errors::kUnsupported,
                 fmt::format("'{}' is no Python that Tarn can use ({}). {}", interpreter.native(), failure,
                             replace_invalid_utf8(scratch.read(Sandbox::kErrors, 1000))));
}

}  // namespace

const PythonEnvironment& Sandbox::python(const Activity& activity) const {
  const std::scoped_lock lock(mutex_);
  if (python_) return *python_;
  const std::vector<std::string> answers =
      ask_python(interpreter_named(options_.python), Scratch(scratch_parent_), activity);
  python_ = {answers[0], {answers.begin() + kAnswersBeforePath, answers.end()}, {answers.begin() + 1, answers.end()}};
  return *python_;
}

}  // namespace tarn::sandbox
