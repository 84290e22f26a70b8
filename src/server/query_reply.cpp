#include "server/query_reply.h"

#include <fmt/format.h>

#include <utility>

#include "base/binary_text.h"
#include "base/text.h"
#include "server/column_types.h"
#include "server/encoding.h"
#include "server/envelope.h"
#include "server/row_counts.h"
#include "server/statements.h"
#include "server/transfer_reply.h"

namespace tarn::server {
namespace {

constexpr std::string_view kStillRunning = "333333";
constexpr std::string_view kRunningAsynchronously = "333334";
constexpr int kMultiStatementType = 0xA000;

int type_id(const StatementType& type) {
  using enum StatementClass;
  switch (type.kind) {
    case Unknown: return 0;
    case Query: return 0x1000;
    case Insert: return 0x3100;
    case Update: return 0x3200;
    case Delete: return 0x3300;
    case Merge: return 0x3400;
    case Load: return 0x3600;
    case Unload: return 0x3700;
    case Session: return type.name == "ALTER_SESSION" ? 0x4100 : 0x4000;
    case Use: return 0x4300;
    case Show: return 0x4400;
    case Describe: return 0x4500;
    case List: return 0x4701;
    case Transaction: return 0x5000;
    case Truncate:
    case Definition:
    case Registration: return 0x6000;
    case Get: return 0x7101;
    case Put: return 0x7102;
    case Remove: return 0x7103;
    case Call: return 0x9000;
  }
  std::unreachable();
}

HttpResponse running_reply(const Statement& statement, std::string_view code) {
  const auto write = [&](JsonWriter& json) {
    json.member("queryId", statement.id).member("getResultUrl", fmt::format("/queries/{}/result", statement.id));
  };
  return succeed(write, code);
}

// Drivers show values by the parameters that come with them.
SessionFacts facts_for(const Statement& statement, const Client& reader) {
  SessionFacts facts = reader.session.facts();
  for (auto& [name, parameter] : facts.parameters) {
    const auto own = statement.parameters.find(name);
    if (own != statement.parameters.end() && parameter.type == "STRING") parameter.value = own->second;
  }
  return facts;
}

// Drivers read the results of other statements, such as counts of rows, only as JSON.
bool goes_as_arrow(const StatementResult& result, const Client& reader, const SessionFacts& facts) {
  const auto format = facts.parameters.find(reader.format_parameter);
  return (result.type.kind == StatementClass::Query || result.type.kind == StatementClass::Call) &&
         format != facts.parameters.end() && !equals_ignoring_case(format->second.value, "JSON");
}

void write_context(JsonWriter& json, const SessionFacts& facts) {
  write_parameters(json, facts);
  json.name_or_null("finalDatabaseName", facts.database).name_or_null("finalSchemaName", facts.schema);
  json.name_or_null("finalWarehouseName", facts.warehouse).name_or_null("finalRoleName", facts.role);
}

void write_children(JsonWriter& json, const std::vector<Answer::Child>& children) {
  std::vector<std::string> ids;
  std::vector<std::string> types;
  for (const Answer::Child& child : children) {
    ids.push_back(child.id);
    types.push_back(std::to_string(type_id(child.type)));
  }
  json.member("resultIds", join(ids, ",")).member("resultTypes", join(types, ","));
}

void write_binds(JsonWriter& json, const StatementResult& result) {
  json.member("numberOfBinds", result.bind_count);
  json.member("arrayBindSupported", result.type.kind == StatementClass::Insert && result.bind_count > 0);
  // A variable takes the type of whatever is bound to it; Snowflake too calls them all text.
  write_row_type(json.key("metaDataOfBinds"), std::vector<ColumnInfo>(result.bind_count, {"", SqlType::text()}));
}

void write_first_chunk(JsonWriter& json, const Answer& answer, bool as_arrow) {
  const RowSource& rows = *answer.result.rows;
  const Settings& settings = *answer.result.settings;
  const Chunk& first = answer.layout.chunks.front();
  if (!as_arrow) {
    json.key("rowset").array([&] { json.raw(encode_json(rows, settings, first)); });
  } else if (first.rows == 0) {
    json.member("rowsetBase64", "");
  } else {
    json.key("rowsetBase64").raw('"' + to_base64(encode_arrow(rows, settings, answer.layout, first)) + '"');
  }
}

void write_other_chunks(JsonWriter& json, const Statement& statement, const ResultLayout& layout,
                        std::string_view folder_url) {
  json.key("chunkHeaders").object([&] { json.member(kChunkKeyHeader, statement.chunk_key); });
  json.key("chunks").array([&] {
    for (std::size_t i = 1; i < layout.chunks.size(); ++i) {
      json.object([&] {
        const Chunk& chunk = layout.chunks[i];
        json.member("url", fmt::format("{}/{}", folder_url, i)).member("rowCount", chunk.rows);
        json.member("uncompressedSize", chunk.bytes).member("compressedSize", chunk.bytes);
      });
    }
  });
}

void write_rows(JsonWriter& json, const Statement& statement, const Answer& answer, bool as_arrow,
                const HttpRequest& request) {
  const RowSource& rows = *answer.result.rows;
  const std::string_view format = as_arrow ? "arrow" : "json";
  json.member("queryResultFormat", format).member("total", rows.row_count()).member("returned", rows.row_count());
  write_row_type(json.key("rowtype"), rows.columns());
  write_first_chunk(json, answer, as_arrow);
  if (answer.layout.chunks.size() == 1) return;
  write_other_chunks(json, statement, answer.layout,
                     fmt::format("{}/results/{}/{}", request.server_url(), statement.id, format));
}

}  // namespace

HttpResponse await_reply(const Statement& statement, const Client& reader, const HttpRequest& request) {
  const Outcome* outcome = statement.wait(kLongestWait);
  if (outcome == nullptr) return running_reply(statement, kStillRunning);
  if (!outcome->has_value()) return fail(outcome->error(), statement.id);
  const Answer& answer = outcome->value();
  const StatementResult& result = answer.result;
  if (result.is_secret && statement.session != reader.session.id()) throw result_not_kept(statement.id);
  const SessionFacts facts = facts_for(statement, reader);
  return succeed([&](JsonWriter& json) {
    json.member("queryId", statement.id).member("version", 1);
    json.member("statementTypeId", answer.children.empty() ? type_id(result.type) : kMultiStatementType);
    write_context(json, facts);
    write_binds(json, result);
    if (result.transfer) return write_transfer(json, *result.transfer, request);
    if (!answer.children.empty()) write_children(json, answer.children);
    write_row_counts(json, result);
    write_rows(json, statement, answer, goes_as_arrow(result, reader, facts), request);
  });
}

HttpResponse accepted_reply(const Statement& statement) { return running_reply(statement, kRunningAsynchronously); }

}  // namespace tarn::server
