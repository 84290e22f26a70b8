#include "cli/infer.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "cli/display_text.h"
#include "cli/statement_watch.h"
#include "iceberg/json.h"
#include "plan/proposal/table_proposal.h"
#include "sql/parser.h"
#include "sql/printer.h"
#include "storage/bucket_url.h"
#include "storage/local_store.h"

namespace tarn::cli {
namespace {

struct InferredPlace {
  std::string url;   // of a folder
  std::string file;  // within it, or empty for all
  std::optional<BucketUrl> bucket;
};

InferredPlace place_of(const std::string& path) {
  if (std::optional<BucketUrl> bucket = BucketUrl::parse(path)) return {bucket->text(), "", std::move(bucket)};
  const std::filesystem::path local =
      std::filesystem::path(absolute_local_path(path.substr(path.starts_with(kFileScheme) ? kFileScheme.size() : 0)))
          .lexically_normal();
  std::error_code ignored;
  if (!std::filesystem::exists(local, ignored))
    throw SqlError(errors::kStorage, fmt::format("'{}' is no folder, file or URL of a bucket.", path));
  const bool is_folder = std::filesystem::is_directory(local, ignored);
  return {fmt::format("{}{}", kFileScheme, ((is_folder ? local : local.parent_path()) / "").string()),
          is_folder ? "" : local.filename().string()};
}

std::string integration_for(const BucketUrl& bucket, const std::string& name) {
  const std::string url = bucket.text();
  const std::string_view provider = url.starts_with("azure") ? "AZURE" : url.starts_with("gcs") ? "GCS" : "S3";
  return fmt::format(
      "CREATE STORAGE INTEGRATION {} TYPE = EXTERNAL_STAGE STORAGE_PROVIDER = '{}' ENABLED = TRUE\n"
      "STORAGE_ALLOWED_LOCATIONS = ({})",
      name, provider, print_string_literal(url));
}

std::vector<std::string> stage_statements(const InferCommand& command, const InferredPlace& place,
                                          const std::string& stage) {
  std::vector<std::string> statements;
  std::string options = command.stage_options.value_or("");
  if (place.bucket && !command.stage_options) {
    statements.push_back(integration_for(*place.bucket, stage + "_ACCESS"));
    options = fmt::format("STORAGE_INTEGRATION = {}_ACCESS", stage);
  }
  statements.push_back(fmt::format("CREATE STAGE {} URL = {}{}{}", stage, print_string_literal(place.url),
                                   options.empty() ? "" : " ", options));
  return statements;
}

}  // namespace

std::string inferred_script(const InferCommand& command) {
  const InferredPlace place = place_of(command.path);
  const ObjectName table = command.name.empty()
                               ? ObjectName{{Identifier::quoted(plan::table_name_for(place.url + place.file))}}
                               : parse_object_name(command.name);
  const std::string stage = plan::plain_name_for(table.last().text() + "_FILES");
  std::vector<std::string> statements = stage_statements(command, place, stage);

  Lake lake(command.lake);
  Session session(lake);
  StatementWatch watch(session);
  for (const std::string& statement : statements) watch.execute(statement);
  const std::string call =
      fmt::format("SELECT SYSTEM$PROPOSE_TABLE({}, {})", print_string_literal(fmt::format("@{}/{}", stage, place.file)),
                  print_string_literal(table.sql()));
  const iceberg::Json proposal = iceberg::parse_document(watch.execute(call).rows->rows()[0][0].as_bytes());

  if (proposal["kind"] == "ICEBERG") statements.clear();  // it is reached through a volume
  std::ranges::copy(iceberg::texts_in(proposal, "statements"), std::back_inserter(statements));
  const std::string doubts = iceberg::text_in(proposal, "doubts");
  return (doubts.empty() ? "" : "-- " + printable(doubts) + "\n") + join(statements, ";\n\n") + ";\n";
}

}  // namespace tarn::cli
