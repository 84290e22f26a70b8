#include "commands/scripting/javascript_host.h"

#include <fmt/format.h>

#include "base/json_text.h"
#include "commands/row_counts.h"
#include "commands/scripting/child_statements.h"
#include "commands/scripting/row_cursor.h"
#include "javascript/limits.h"
#include "plan/user_functions.h"

namespace tarn::scripting {
namespace {

std::string_view javascript_type(const SqlType& type) {
  if (type.is_numeric()) return "number";
  if (type.is_semi_structured()) return "json";
  if (type.is_timestamp() || type.is(TypeId::Date)) return "date";
  return type.is(TypeId::Boolean) ? "boolean" : type.is(TypeId::Binary) ? "object" : "string";
}

class StatementHost {
 public:
  explicit StatementHost(Command& command) : command_(command) {}

  std::string answer(VariantView request) {
    const VariantView sql = request.get("execute");
    const VariantView query_id = request.get("fetch");
    try {
      if (sql.tag() == VariantTag::String) return execute(sql.text(), request.get("binds"));
      const auto open =
          query_id.tag() == VariantTag::String ? cursors_.find(std::string(query_id.text())) : cursors_.end();
      if (open == cursors_.end()) throw javascript::malformed_message();
      return "{" + next_page(open) + "}";
    } catch (const SqlError& error) {
      command_.session.activity.throw_if_cancelled();  // the procedure may not catch that
      std::string json =
          fmt::format(R"({{"error":{{"code":{},"state":"{}","message":)", error.kind().code, error.kind().state);
      append_json_string(json, error.what());
      return json + "}}";
    }
  }

 private:
  using Cursors = std::map<std::string, RowCursor>;

  std::string execute(std::string_view sql, VariantView binds) {
    std::vector<TypedValue> values;
    for (const VariantView bind : binds.elements()) {
      const Value value = javascript::untagged(bind);
      values.push_back(value.is_null() ? TypedValue() : VariantView(value.as_bytes()).unwrap());
    }
    const StatementResult result = run_child(command_, sql, by_position(std::move(values)));
    settings_ = result.settings;
    const RowCounts counts = row_counts_of(result).value_or(RowCounts());
    std::string json = fmt::format(
        R"({{"queryId":"{}","rowCount":{},"affected":{},"inserted":{},"updated":{},"deleted":{},"duplicates":{},"columns":[)",
        result.query_id, result.rows->row_count(), counts.affected(), counts.inserted, counts.updated, counts.deleted,
        counts.multi_joined);
    for (const auto& [name, type] : result.rows->columns()) {
      json += fmt::format(R"({}{{"type":"{}","jsType":"{}","scale":{},"name":)", json.ends_with('[') ? "" : ",",
                          type.name(), javascript_type(type), type.is(TypeId::Number) ? type.scale : 0);
      append_json_string(json, name);
      json += '}';
    }
    return json + "]," + next_page(cursors_.emplace(result.query_id, result.rows).first) + "}";
  }

  std::string next_page(Cursors::iterator open) {
    RowCursor& cursor = open->second;
    const std::vector<ColumnInfo>& columns = cursor.rows()->columns();
    std::string json = R"("rows":[)";
    while (cursor.has_more() && json.size() < javascript::kBatchBytes) {
      json += json.ends_with('[') ? "[" : ",[";
      const Row row = cursor.next();
      for (std::size_t i = 0; i < row.size(); ++i)
        javascript::append_tagged(json += i > 0 ? "," : "", row[i], columns[i].type, *settings_);
      json += ']';
    }
    json += fmt::format(R"(],"hasMore":{})", cursor.has_more());
    if (!cursor.has_more()) cursors_.erase(open);
    return json;
  }

  Command& command_;
  std::shared_ptr<const Settings> settings_;
  Cursors cursors_;  // by query id: those that have rows left
};

}  // namespace

Value run_javascript(Command& command, const CatalogObject& procedure, const std::vector<TypedValue>& arguments) {
  const javascript::Routine routine = plan::javascript_routine(procedure);
  StatementHost host(command);
  javascript::Instance instance(routine, command.settings(), command.session.activity,
                                std::bind_front(&StatementHost::answer, &host));
  return instance.call(1, [&](std::size_t, std::size_t parameter) { return arguments[parameter].value; }).front();
}

}  // namespace tarn::scripting
