#include "commands/delta_registration.h"

#include <fmt/format.h>

#include "catalog/delta_tables.h"
#include "plan/delta_columns.h"

namespace tarn {
namespace {

DeltaTable open_delta(const Command& command, const ExternalTableDefinition& table, const plan::StageAccess& stage) {
  return {stage.store(), table.path, command.settings().strict, *command.session.connection, command.session.activity};
}

void follow_schema(Command& command, ExternalTableDefinition& table, const delta::Metadata& metadata) {
  if (!table.delta->infers_columns) return;
  plan::InferredColumns inferred = plan::delta_columns(delta::Schema(metadata));
  table.columns = std::move(inferred.columns);
  if (!inferred.renaming.empty()) command.warnings.push_back(std::move(inferred.renaming));
}

}  // namespace

void check_delta_options(const Command& command, const ExternalTableDefinition& table, FileType format,
                         bool refresh_on_create) {
  if (format != FileType::Parquet)
    throw SqlError(errors::kInvalidOption, "TABLE_FORMAT = DELTA needs a FILE_FORMAT of TYPE = PARQUET.");
  if (table.pattern) refuse_on_delta(table, "PATTERN");
  if (table.user_specified_partitions) refuse_on_delta(table, "PARTITION_TYPE = USER_SPECIFIED");
  if (!command.settings().strict) return;
  if (!table.events.aws_sns_topic.empty()) refuse_on_delta(table, "AWS_SNS_TOPIC, under SNOWFLAKE_STRICT,");
  if (refresh_on_create || table.auto_refresh != false) {
    throw SqlError(
        errors::kInvalidOption,
        "Under SNOWFLAKE_STRICT, TABLE_FORMAT = DELTA needs REFRESH_ON_CREATE = FALSE and AUTO_REFRESH = FALSE.");
  }
}

void refuse_on_delta(const ExternalTableDefinition& table, std::string_view feature) {
  if (table.delta) throw errors::unsupported(fmt::format("{} with TABLE_FORMAT = DELTA", feature));
}

RegistryChange delta_changes(Command& command, ExternalTableDefinition& table, const plan::StageAccess& stage,
                             const FileSet& registered) {
  delta::TableState& state = table.delta->state;
  const delta::Metadata before = state.metadata;
  RegistryChange change = open_delta(command, table, stage).changes(state, registered);
  if (state.metadata != before) follow_schema(command, table, state.metadata);
  return change;
}

void infer_delta_columns(Command& command, ExternalTableDefinition& table, const plan::StageAccess& stage) {
  follow_schema(command, table, open_delta(command, table, stage).latest_metadata());
}

RegistryChange delta_file_changes(Command& command, const ExternalTableDefinition& table,
                                  const plan::StageAccess& stage, const FileSet& registered) {
  return open_delta(command, table, stage).check_files(registered);
}

}  // namespace tarn
