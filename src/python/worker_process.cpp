#include "python/worker_process.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/json_text.h"
#include "base/plugin.h"
#include "base/text.h"

namespace tarn::python {
namespace {

constexpr std::size_t kMostFrameBytes = std::size_t{1} << 30;
constexpr std::size_t kMostReadBytes = std::size_t{16} << 20;
constexpr std::size_t kMostOpenFiles = 256;
constexpr std::size_t kMostMessageBytes = 16'000;

struct FrameSizes {
  std::uint32_t json = 0;
  std::uint32_t body = 0;
};
using SizeBytes = std::array<char, sizeof(FrameSizes)>;

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, replace_invalid_utf8(text));
  return json;
}

std::string json_strings(std::vector<std::string> texts) {
  for (std::string& text : texts) text = json_string(text);
  return "[" + join(texts, ",") + "]";
}

}  // namespace

std::string text_in(VariantView header, std::string_view member) {
  if (header.get(member).tag() != VariantTag::String) throw malformed_frame();
  return std::string(header.get(member).text());
}

Worker::Worker(const Routine& routine, Host host, const sandbox::Sandbox& sandbox, const Settings& settings,
               const Activity& activity)
    : routine_(routine),
      host_(std::move(host)),
      options_(sandbox.options()),
      activity_(activity),
      scratch_(sandbox.scratch_parent()) {
  constexpr std::array<std::string_view, 3> kKinds = {"function", "table", "procedure"};
  const sandbox::PythonEnvironment& python = sandbox.python(activity);
  const std::vector<std::string> imports = fetch_imports();
  const std::filesystem::path code = program_folder() / "tarn-python";
  std::vector<std::string> arguments = {python.interpreter, "-I", "-B", code / "__main__.py"};
  arguments.insert(arguments.end(), python.module_path.begin(), python.module_path.end());
  sandbox::Paths readable = python.folders;
  readable.insert(readable.end(), {code, program_folder() / "zoneinfo"});
  process_.emplace(sandbox.confined(std::move(arguments), readable, scratch_), activity);
  const std::string load = fmt::format(
      R"({{"do":"load","kind":"{}","code":{},"handler":{},"packages":{},"imports_folder":{},"imports":{},)"
      R"("parameters":{},"results":{},"returns_table":{},"timezone":{}}})",
      kKinds.at(static_cast<std::size_t>(routine.kind)), json_string(routine.code), json_string(routine.handler),
      json_strings(routine.packages), json_string((scratch_.work() / "imports/").native()), json_strings(imports),
      describe_columns(routine.parameters), describe_columns(routine.results), routine.returns_table,
      json_string(settings.zone->name()));
  converse({load}, [&](VariantView loaded, std::string_view) {
    has_end_partition_ = loaded.get("end_partition").tag() == VariantTag::True;
    python_version_ = abbreviate(text_in(loaded, "version"));
  });
}

// Before the process starts, so that it cannot have put a link in their way.
std::vector<std::string> Worker::fetch_imports() const {
  std::error_code ignored;
  std::filesystem::create_directory(scratch_.work() / "imports", ignored);
  std::set<std::string> names;
  for (const auto& [path, file] : host_.imports()) {
    file.copy_to(scratch_.work() / "imports" / path, activity_);
    names.insert(path.substr(0, path.find('/')));
  }
  return {names.begin(), names.end()};
}

void Worker::call(const BatchWriter& arguments, bool ends_partition, const TakeAnswer& take) {
  converse(arguments.finish(fmt::format(R"("do":"call","ends":{})", ends_partition)), take);
}

void Worker::converse(const Frame& request, const TakeAnswer& take) try {
  // A procedure has the time of its statement.
  process_->allow(routine_.kind == Routine::Kind::Procedure ? std::chrono::weeks(1) : options_.time_limit);
  send(request);
  VariantBuilder header;
  std::string body;
  while (true) {
    receive(header, body);
    const std::string verb = text_in(header.view(), "is");
    if (verb == "error") throw failure(header.view());
    if (verb != "loaded" && verb != "rows" && verb != "table") {
      send(answer(header.view(), body));
      continue;
    }
    take(header.view(), body);
    if (header.view().get("more").tag() != VariantTag::True) return;
  }
} catch (const sandbox::ChildLost& lost) {
  throw loss(lost);
}

void Worker::send(const Frame& frame) const {
  if (std::max(frame.json.size(), frame.body.size()) > kMostFrameBytes)
    throw errors::value_too_large("A batch for Python", kMostFrameBytes);
  const auto sizes = std::bit_cast<SizeBytes>(
      FrameSizes{static_cast<std::uint32_t>(frame.json.size()), static_cast<std::uint32_t>(frame.body.size())});
  process_->send(std::string(sizes.begin(), sizes.end()).append(frame.json).append(frame.body));
}

void Worker::receive(VariantBuilder& header, std::string& body) const {
  SizeBytes bytes{};
  process_->receive(bytes);
  const auto sizes = std::bit_cast<FrameSizes>(bytes);
  if (sizes.json > errors::kMaxValueBytes || sizes.body > kMostFrameBytes)
    throw errors::value_too_large("A batch from Python", kMostFrameBytes);
  std::string json(sizes.json, '\0');
  process_->receive(json);
  body.resize(sizes.body);
  process_->receive(body);
  if (find_invalid_utf8(json) || parse_json(json, {}, header)) throw malformed_frame();
}

Frame Worker::answer(VariantView request, std::string_view body) try {
  const std::string verb = text_in(request, "is");
  if (verb == "open" || verb == "read" || verb == "close") return answer_about_file(verb, request);
  if (!host_.serve) throw errors::unsupported("a statement within a function");
  Frame frame = host_.serve(request, body);
  if (frame.body.size() > kMostFrameBytes) throw errors::value_too_large("A result for Python", kMostFrameBytes);
  return frame;
} catch (const SqlError& error) {
  activity_.throw_if_cancelled();  // the handler may not catch that
  return {fmt::format(R"({{"error":{},"code":{},"state":"{}","query_id":null}})", json_string(error.what()),
                      error.kind().code, error.kind().state)};
}

Frame Worker::answer_about_file(std::string_view verb, VariantView request) {
  if (verb == "open") {
    if (files_.size() == kMostOpenFiles)
      throw SqlError(errors::kLimitExceeded,
                     fmt::format("A handler may have {} staged files open at once.", kMostOpenFiles));
    OpenFile file = host_.open(text_in(request, "url"), request.get("scoped").tag() != VariantTag::False);
    const std::uint64_t size = file.object.size;
    files_[++next_file_] = std::move(file);
    return {fmt::format(R"({{"file":{},"size":{}}})", next_file_, size)};
  }
  const auto file = files_.find(size_in(request.get("file")));
  if (file == files_.end()) throw malformed_frame();
  Frame frame{"{}"};
  if (verb == "close") {
    files_.erase(file);
    return frame;
  }
  const std::uint64_t size = file->second.object.size;
  const std::uint64_t offset = std::min<std::uint64_t>(size_in(request.get("offset")), size);
  frame.body.resize(std::min<std::uint64_t>({size_in(request.get("length")), size - offset, kMostReadBytes}));
  if (!frame.body.empty()) frame.body.resize(file->second.reader->read(offset, frame.body));
  return frame;
}

SqlError Worker::failure(VariantView report) const {
  const std::string cause = text_in(report, "cause");
  std::string message = text_in(report, "message");
  if (message.size() > kMostMessageBytes)
    message = "..." + replace_invalid_utf8(message.substr(message.size() - kMostMessageBytes));
  if (routine_.hides_tracebacks) message = "It is secure. Its owner can see the traceback.";
  if (cause == "package") return {{391525, "XX000"}, fmt::format("In the PACKAGES of {}: {}", routine_.name, message)};
  if (cause == "memory") {
    return {{100345, "P0000"},
            fmt::format("{} ran out of memory. --udf-memory gives each worker {} MB.", routine_.name,
                        options_.memory_bytes / 1'000'000)};
  }
  return {kPythonError, fmt::format("Python Interpreter Error:\n{}\n in function {} with handler {}",
                                    trim_spaces(message), routine_.name, routine_.handler)};
}

SqlError Worker::loss(const sandbox::ChildLost& lost) {
  const std::string ending = process_->end();
  if (lost.is_overdue()) {
    return {{100347, "P0000"},
            fmt::format("{} exceeded its time limit. --udf-timeout gives each batch of rows {} seconds.", routine_.name,
                        options_.time_limit.count())};
  }
  const std::string last_words = routine_.hides_tracebacks ? "" : scratch_.read(sandbox::Sandbox::kErrors, 1000);
  return {
      kPythonError,
      fmt::format(
          "The Python worker of {} crashed, with {}. It may have run out of memory: --udf-memory gives it {} MB.\n{}",
          routine_.name, ending.empty() ? "exit status 0" : ending, options_.memory_bytes / 1'000'000,
          replace_invalid_utf8(last_words))};
}

}  // namespace tarn::python
