// One function or procedure in a process of its own. Its global variables last from call to call.
#pragma once

#include <functional>

#include "base/row_source.h"
#include "javascript/process.h"
#include "javascript/values.h"

namespace tarn::javascript {

struct Routine {
  std::string name;
  std::vector<ColumnInfo> parameters;
  SqlType result;
  std::string body;
};

// Answers a request of a procedure's `snowflake` object, as JSON text.
using Host = std::function<std::string(VariantView request)>;

// For one thread at a time, and of no use after it has thrown. The arguments must outlive it.
class Instance {
 public:
  // Only a procedure has a host.
  Instance(const Routine& routine, const Settings& settings, const Activity& activity, Host host = nullptr);

  // A result for each row. Throws SqlError.
  std::vector<Value> call(std::size_t rows,
                          const std::function<Value(std::size_t row, std::size_t parameter)>& argument);

 private:
  // Returns the results that came, which may be fewer than the calls that were asked for.
  VariantView converse(std::string message);

  const Routine& routine_;
  const Settings& settings_;
  Host host_;
  Process process_;
  VariantBuilder reply_;
};

}  // namespace tarn::javascript
