// One Python function or procedure, loaded in a confined process of its own.
#pragma once

#include <map>

#include "python/batches.h"
#include "sandbox/sandbox.h"
#include "storage/open_file.h"

namespace tarn::python {

struct Routine {
  enum class Kind : std::uint8_t { Function, Table, Procedure };

  Kind kind = Kind::Function;
  std::string name;
  std::string code;
  std::string handler;
  std::vector<std::string> packages;
  std::vector<ColumnInfo> parameters;
  std::vector<ColumnInfo> results;
  bool returns_table = false;  // of a procedure
  bool is_not_null = false;
  bool hides_tracebacks = false;
};

// What a worker may ask of Tarn. Each member may throw SqlError, which the worker is then told.
struct Host {
  // The files of IMPORTS, by their paths in the worker's folder for them.
  std::function<std::map<std::string, OpenFile>()> imports;
  std::function<OpenFile(const std::string& url, bool must_be_scoped)> open;
  // For the requests that only a procedure may make; null for a function.
  std::function<Frame(VariantView request, std::string_view body)> serve;
};

// For one thread at a time, and of no use after it has thrown SqlError. The arguments must outlive it.
class Worker {
 public:
  using TakeAnswer = std::function<void(VariantView header, std::string_view body)>;

  Worker(const Routine& routine, Host host, const sandbox::Sandbox& sandbox, const Settings& settings,
         const Activity& activity);

  bool has_end_partition() const { return has_end_partition_; }
  // As in 3.13.
  const std::string& python_version() const { return python_version_; }
  // `take` gets each frame of the answer.
  void call(const BatchWriter& arguments, bool ends_partition, const TakeAnswer& take);

 private:
  std::vector<std::string> fetch_imports() const;
  void converse(const Frame& request, const TakeAnswer& take);
  void send(const Frame& frame) const;
  void receive(VariantBuilder& header, std::string& body) const;
  Frame answer(VariantView request, std::string_view body);
  Frame answer_about_file(std::string_view verb, VariantView request);
  SqlError failure(VariantView report) const;
  SqlError loss(const sandbox::ChildLost& lost);

  const Routine& routine_;
  Host host_;
  const sandbox::Options& options_;
  const Activity& activity_;
  sandbox::Scratch scratch_;
  std::optional<sandbox::ChildProcess> process_;
  std::map<std::size_t, OpenFile> files_;
  std::size_t next_file_ = 0;
  bool has_end_partition_ = false;
  std::string python_version_;
};

// A member of a frame. Throws SqlError unless it is a string.
std::string text_in(VariantView header, std::string_view member);

}  // namespace tarn::python
