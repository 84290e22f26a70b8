#include "javascript/instance.h"

#include <fmt/format.h>

#include "base/cast.h"
#include "base/json_text.h"
#include "base/text.h"
#include "javascript/limits.h"

namespace tarn::javascript {
namespace {

constexpr std::size_t kMostMessageCharacters = 4000;

std::string definition_of(const Routine& routine, bool is_procedure) {
  std::string json =
      fmt::format(R"({{"isProcedure":{},"result":"{}","parameters":[)", is_procedure, routine.result.name());
  for (const ColumnInfo& parameter : routine.parameters)
    append_json_string(json += json.ends_with('[') ? "" : ",", parameter.name);
  append_json_string(json += R"(],"name":)", routine.name);
  append_json_string(json += R"(,"body":)", routine.body);
  return json + "}";
}

SqlError uncaught(VariantView failure, const Routine& routine, bool is_procedure) {
  const VariantView written = failure.get("message");
  std::string_view message = written.tag() == VariantTag::String ? written.text() : "";
  message = message.substr(0, character_offset(message, kMostMessageCharacters));
  const VariantView line = failure.get("line");
  const std::string place =
      line.tag() == VariantTag::Integer ? fmt::format(" on line {}", line.decimal().unscaled) : "";
  if (is_procedure)
    return {{100183, "P0000"},
            fmt::format("Execution error in stored procedure {}{}: {}", routine.name, place, message)};
  return {{100132, "P0000"}, fmt::format("JavaScript execution error in {}{}: {}", routine.name, place, message)};
}

}  // namespace

Instance::Instance(const Routine& routine, const Settings& settings, const Activity& activity, Host host)
    : routine_(routine), settings_(settings), host_(std::move(host)), process_(settings, activity) {
  converse(definition_of(routine, host_ != nullptr));
}

std::vector<Value> Instance::call(std::size_t rows, const std::function<Value(std::size_t, std::size_t)>& argument) {
  std::vector<Value> results;
  while (results.size() < rows) {
    std::string calls = "[";
    std::size_t end = results.size();
    for (; end < rows && calls.size() < kBatchBytes; ++end) {
      calls += end > results.size() ? ",[" : "[";
      for (std::size_t i = 0; i < routine_.parameters.size(); ++i)
        append_tagged(calls += i > 0 ? "," : "", argument(end, i), routine_.parameters[i].type, settings_);
      calls += ']';
    }
    // An empty list asks for more of the results.
    for (calls += ']'; results.size() < end; calls = "[]") {
      const std::vector<VariantView> given = converse(calls).elements();
      if (given.empty() || given.size() > end - results.size()) throw malformed_message();
      for (const VariantView result : given)
        results.push_back(cast_value(untagged(result), SqlType::variant(), routine_.result, settings_));
    }
  }
  return results;
}

VariantView Instance::converse(std::string message) {
  while (true) {
    message = process_.exchange(message);
    if (find_invalid_utf8(message)) throw malformed_message();
    if (const std::optional<JsonFault> fault = parse_json(message, {}, reply_))
      throw fault->error.kind() == errors::kBadJson ? malformed_message() : fault->error;
    const VariantView reply = reply_.view();
    if (!reply.get("results").is_sql_null()) return reply.get("results");
    if (!reply.get("failure").is_sql_null()) throw uncaught(reply.get("failure"), routine_, host_ != nullptr);
    if (!host_) throw malformed_message();
    message = host_(reply);
  }
}

}  // namespace tarn::javascript
