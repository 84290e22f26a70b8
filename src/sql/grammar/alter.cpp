// ALTER, COMMENT and DROP.
#include "sql/grammar/functions.h"
#include "sql/grammar/iceberg.h"
#include "sql/grammar/pipelines.h"
#include "sql/grammar/shares.h"
#include "sql/grammar/statements.h"
#include "sql/grammar/users.h"

namespace tarn::syntax {
namespace {

using ast::Statement;
using ast::Target;

bool accept_if_exists(TokenCursor& in) { return in.accept("IF EXISTS"); }

Options read_secure(TokenCursor& in) {
  const SourceSpan span = in.span();
  in.expect("SECURE");
  return {boolean_option("SECURE", true, span)};
}

Statement read_set(TokenCursor& in, Target target) {
  const bool may_be_secure = is_view(target.kind) || is_routine(target.kind);
  const bool secure = may_be_secure && in.at("SECURE") && !in.at("SECURE =");
  return ast::SetOptions{std::move(target), secure ? read_secure(in) : read_some_options(in)};
}

// SET is optional before INCREMENT.
Statement read_sequence_change(TokenCursor& in, Target target) {
  if (!in.accept("SET") && !in.at("INCREMENT")) in.fail("INCREMENT, RENAME TO, SET or UNSET");
  Options options = read_sequence_options(in);
  if (options.empty()) in.fail("INCREMENT, ORDER, NOORDER or COMMENT");
  return ast::SetOptions{std::move(target), std::move(options)};
}

Statement read_switch(TokenCursor& in, Target target) {
  const bool resume = in.accept("RESUME");
  if (!resume) in.expect("SUSPEND");
  return ast::SwitchWarehouse{std::move(target), resume, resume && in.accept("IF SUSPENDED")};
}

// The warehouse could be called SUSPEND or RESUME, but then more would follow.
bool at_switch_of_current_warehouse(const TokenCursor& in) {
  return in.at("RESUME IF") || (in.at_any({"SUSPEND", "RESUME"}) && in.ahead().at_statement_end());
}

Statement read_stage_refresh(TokenCursor& in, Target target) {
  if (!in.accept("SUBPATH")) return ast::Refresh{std::move(target)};
  in.expect("=");
  return ast::Refresh{std::move(target), read_string(in)};
}

std::pair<Identifier, std::string> read_partition_value(TokenCursor& in) {
  Identifier column = read_identifier(in);
  in.expect("=");
  return {std::move(column), read_string(in)};
}

std::string read_partition_location(TokenCursor& in) {
  in.expect("LOCATION");
  return read_string(in);
}

ast::ColumnDefinition read_added_column(TokenCursor& in) {
  if (at_table_constraint(in)) in.refuse("ALTER TABLE ADD CONSTRAINT");
  in.accept("COLUMN");
  return read_column_definition(in);
}

Statement read_add(TokenCursor& in, Target target) {
  if (in.at("FILES (") && in.accept("FILES")) {
    return ast::ChangeFiles{std::move(target), true, read_enclosed_list(in, read_string)};
  }
  if (in.at("PARTITION (") && in.accept("PARTITION")) {
    return ast::AddPartition{std::move(target), read_enclosed_list(in, read_partition_value),
                             read_partition_location(in)};
  }
  in.accept("COLUMN");
  const bool if_not_exists = in.accept("IF NOT EXISTS");
  return ast::AddColumns{std::move(target), if_not_exists, read_maybe_enclosed_list(in, read_added_column)};
}

Identifier read_dropped_column(TokenCursor& in) {
  if (at_table_constraint(in)) in.refuse("ALTER TABLE DROP CONSTRAINT");
  in.accept("COLUMN");
  return read_identifier(in);
}

Statement read_drop_from_table(TokenCursor& in, Target target) {
  if (in.accept("PARTITION LOCATION")) return ast::DropPartition{std::move(target), read_string(in)};
  in.accept("COLUMN");
  const bool if_exists = accept_if_exists(in);
  return ast::DropColumns{std::move(target), if_exists, read_maybe_enclosed_list(in, read_dropped_column)};
}

Statement read_rename_column(TokenCursor& in, Target target) {
  Identifier from = read_identifier(in);
  in.expect("TO");
  return ast::RenameColumn{std::move(target), std::move(from), read_identifier(in)};
}

Statement read_table_action(TokenCursor& in, Target target) {
  if (in.accept("REFRESH")) return ast::Refresh{std::move(target), in.at_statement_end() ? "" : read_string(in)};
  if (in.accept("ADD")) return read_add(in, std::move(target));
  if (in.accept("DROP")) return read_drop_from_table(in, std::move(target));
  if (in.accept("RENAME COLUMN")) return read_rename_column(in, std::move(target));
  if (!in.accept("REMOVE"))
    in.fail("ADD, ALTER, DROP, RENAME, SWAP WITH, CLUSTER BY, REFRESH, REMOVE FILES, SET or UNSET");
  in.expect("FILES");
  return ast::ChangeFiles{std::move(target), false, read_enclosed_list(in, read_string)};
}

std::optional<Statement> accept_clustering(TokenCursor& in, const Target& target) {
  const std::uint32_t begin = in.position();
  if (in.at("CLUSTER")) return ast::SetOptions{target, {read_cluster_by(in)}};
  if (!in.accept("DROP CLUSTERING KEY")) return std::nullopt;
  return ast::UnsetOptions{target, {{.name = "CLUSTER_BY", .span = in.span_from(begin)}}};
}

// The actions that external tables lack.
std::optional<Statement> accept_stored_table_action(TokenCursor& in, const Target& target) {
  if (in.accept_any({"ALTER", "MODIFY"})) return read_alter_columns(in, target);
  if (in.accept("SWAP WITH")) return ast::SwapTables{target, read_target(in, ObjectKind::Table)};
  return accept_clustering(in, target);
}

std::optional<Statement> accept_materialized_view_action(TokenCursor& in, const Target& target) {
  if (!in.at_any({"SUSPEND", "RESUME"}) || !in.ahead().at_statement_end()) return accept_clustering(in, target);
  const Option suspended = boolean_option("SUSPENDED", in.at("SUSPEND"), in.span());
  in.accept_any({"SUSPEND", "RESUME"});
  return ast::SetOptions{target, {suspended}};
}

void refuse_missing_actions(const TokenCursor& in) {
  in.refuse_any({"SWAP WITH", "CLUSTER BY", "DROP CLUSTERING KEY", "RECLUSTER", "SUSPEND RECLUSTER", "RESUME RECLUSTER",
                 "ADD SEARCH OPTIMIZATION", "DROP SEARCH OPTIMIZATION", "RENAME CONSTRAINT", "ABORT ALL QUERIES",
                 "DROP ALL ROW ACCESS POLICIES", "ENABLE REPLICATION", "DISABLE REPLICATION", "ENABLE FAILOVER",
                 "DISABLE FAILOVER"});
  if (in.at_any({"ALTER", "MODIFY"})) in.refuse("ALTER COLUMN");
  // TAG and CONTACT are set rather than added, so after ADD and DROP they are columns.
  if (in.at_any({"ADD", "DROP"}) && !in.ahead().at_any({"TAG", "CONTACT"})) refuse_governance(in.ahead());
}

Statement read_action(TokenCursor& in, Target target) {
  if (target.kind == ObjectKind::User) {
    if (std::optional<Statement> statement = accept_user_action(in, target)) return std::move(*statement);
  }
  if (std::optional<Statement> statement = accept_pipeline_action(in, target)) return std::move(*statement);
  if (std::optional<Statement> statement = accept_iceberg_action(in, target)) return std::move(*statement);
  if (std::optional<Statement> statement = accept_sharing_action(in, target)) return std::move(*statement);
  if (holds_rows(target.kind)) {
    if (std::optional<Statement> statement = accept_stored_table_action(in, target)) return std::move(*statement);
  }
  if (target.kind == ObjectKind::MaterializedView) {
    if (std::optional<Statement> statement = accept_materialized_view_action(in, target)) return std::move(*statement);
  }
  if (const SourceSpan span = in.span();
      target.kind == ObjectKind::Schema && in.at_any({"ENABLE MANAGED ACCESS", "DISABLE MANAGED ACCESS"})) {
    const bool enable = in.accept("ENABLE MANAGED ACCESS");
    in.accept("DISABLE MANAGED ACCESS");
    return ast::SetOptions{std::move(target), {boolean_option("MANAGED_ACCESS", enable, span)}};
  }
  if (target.kind == ObjectKind::Procedure && in.at("EXECUTE AS"))
    return ast::SetOptions{std::move(target), {read_execute_as(in)}};
  refuse_missing_actions(in);
  if (in.accept("RENAME TO")) return ast::Rename{target, read_name_of(in, target.kind)};
  if (in.accept("UNSET")) return ast::UnsetOptions{std::move(target), read_option_names(in)};
  if (target.kind == ObjectKind::Sequence) return read_sequence_change(in, std::move(target));
  if (in.accept("SET")) return read_set(in, std::move(target));
  switch (target.kind) {
    case ObjectKind::Table:
    case ObjectKind::IcebergTable:
    case ObjectKind::ExternalTable: return read_table_action(in, std::move(target));
    case ObjectKind::Stage:
      if (!in.accept("REFRESH")) in.fail("REFRESH, RENAME TO, SET or UNSET");
      return read_stage_refresh(in, std::move(target));
    case ObjectKind::Warehouse:
      if (!in.at_any({"SUSPEND", "RESUME"})) in.fail("SUSPEND, RESUME, RENAME TO, SET or UNSET");
      return read_switch(in, std::move(target));
    default: in.fail("RENAME TO, SET or UNSET");
  }
}

}  // namespace

Statement read_alter(TokenCursor& in) {
  const ast::IntegrationCategory category = accept_integration_category(in);
  const ObjectKind kind = read_object_kind(in, "ALTER");
  const bool if_exists = accept_if_exists(in);
  if (kind == ObjectKind::Warehouse && at_switch_of_current_warehouse(in)) {
    return read_switch(in, {.kind = kind, .if_exists = if_exists, .span = in.span()});
  }
  if (kind == ObjectKind::User && at_action_on_current_user(in)) {
    return read_action(in, {.kind = kind, .span = in.span()});
  }
  Target target = read_target(in, kind, if_exists, category);
  // Snowflake's syntax for partitions has IF EXISTS after the name.
  if (kind == ObjectKind::ExternalTable && accept_if_exists(in)) target.if_exists = true;
  if (kind == ObjectKind::IcebergTable) in.expect_iceberg_types();
  return read_action(in, std::move(target));
}

Statement read_comment(TokenCursor& in) {
  const bool if_exists = accept_if_exists(in);
  in.expect("ON");
  if (in.accept("COLUMN")) return read_column_comment(in, if_exists);
  const ast::IntegrationCategory category = accept_integration_category(in);
  const ObjectKind kind = read_object_kind(in, "COMMENT ON");
  Target target = read_target(in, kind, if_exists, category);
  in.expect("IS");
  const SourceSpan span = in.span();
  return ast::SetOptions{std::move(target), {{"COMMENT", {.text = read_string(in)}, span}}};
}

Statement read_drop(TokenCursor& in) {
  const ast::IntegrationCategory category = accept_integration_category(in);
  const ObjectKind kind = read_object_kind(in, "DROP");
  const bool if_exists = accept_if_exists(in);
  Target target = read_target(in, kind, if_exists, category);
  bool purge = holds_rows(kind) && in.accept("PURGE");
  const bool restrict = !in.accept("CASCADE") && in.accept("RESTRICT");
  purge |= holds_rows(kind) && in.accept("PURGE");
  return ast::Drop{std::move(target), restrict, purge};
}

}  // namespace tarn::syntax
