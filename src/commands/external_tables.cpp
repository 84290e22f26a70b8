// CREATE EXTERNAL TABLE, and changes to its columns.
#include <fmt/format.h>

#include <algorithm>

#include "base/path_pattern.h"
#include "base/text.h"
#include "commands/column_template.h"
#include "commands/ddl.h"
#include "commands/delta_registration.h"
#include "commands/event_channel.h"
#include "commands/registration.h"
#include "commands/results.h"
#include "commands/tables.h"
#include "plan/bind.h"
#include "plan/errors.h"
#include "plan/table_sources.h"
#include "sql/parser.h"

namespace tarn {
namespace {

auto find_column(ExternalTableDefinition& table, const Identifier& name) {
  return std::ranges::find(table.columns, name, &ExternalColumn::name);
}

void check_column_name_is_free(ExternalTableDefinition& table, const Identifier& name,
                               std::optional<SourceSpan> span = {}) {
  if (name.text() == "VALUE" || name.text().starts_with("METADATA$")) {
    throw SqlError({91311, "42601"},
                   fmt::format("'{}' cannot be used as a column name in an external table.", name.text()), span);
  }
  if (find_column(table, name) != table.columns.end()) throw errors::duplicate_column(name, span);
}

void add_external_column(const Command& command, ExternalTableDefinition& table, const ast::ColumnDefinition& written,
                         std::optional<std::size_t> partition_index) {
  check_column_name_is_free(table, written.name, written.span);
  if (!written.expression) {
    throw SqlError({91064, "42601"},
                   fmt::format("External table column {} must have a defining expression, such as AS (value:c1::{}).",
                               written.name.sql(), written.type.type.name()),
                   written.span);
  }
  table.columns.push_back({written.name, plan::bind_type(written.type, command.settings()), written.expression_source,
                           written.not_null, written.primary_key, written.unique, written.comment, partition_index});
  plan::check_external_column(*written.expression, table.columns.back(), table, command.environment);
  try {
    parse_expression(written.expression_source);  // as queries will, with no session variables
  } catch (const SqlError& error) {
    throw SqlError(error.kind(), error.what(), written.span);
  }
}

// Unlike plan::format_of, it does not need the table to have its stage yet.
FormatSpec format_of_draft(const ExternalTableDefinition& table, const CatalogSnapshot& snapshot) {
  return table.named_format ? snapshot.get(*table.named_format)->as<FileFormatDefinition>().spec : table.format;
}

void add_columns(Command& command, ExternalTableDefinition& table, const ast::CreateExternalTable& statement) {
  const FormatSpec format = format_of_draft(table, command.snapshot());
  const std::vector<ast::ColumnDefinition> columns =
      statement.template_query ? columns_from_template(command, statement.template_query, format) : statement.columns;
  const std::vector<Identifier>& partition_by = statement.partition_by;
  for (const Identifier& name : partition_by) {
    if (!std::ranges::contains(columns, name, &ast::ColumnDefinition::name)) {
      throw errors::invalid_identifier(name.sql(), " in PARTITION BY");
    }
    if (std::ranges::count(partition_by, name) > 1) {
      throw SqlError(errors::kInvalidQuery, fmt::format("PARTITION BY names {} twice.", name.sql()));
    }
  }
  for (const ast::ColumnDefinition& column : columns) {
    const auto index = static_cast<std::size_t>(std::ranges::find(partition_by, column.name) - partition_by.begin());
    add_external_column(command, table, column, index < partition_by.size() ? std::optional(index) : std::nullopt);
  }
}

void apply_format(const Command& command, CatalogObject& object, const Option& option) {
  auto& table = object.as<ExternalTableDefinition>();
  const FormatChoice choice = choose_format(command, object, option);
  plan::require_readable(choice.spec, command.settings());
  if (command.settings().strict && FileFormat(choice.spec).parse_header) {
    throw errors::unsupported("PARSE_HEADER on an external table, under SNOWFLAKE_STRICT").at(option.span);
  }
  if (choice.named) {
    table.named_format = choice.named->id;
  } else {
    table.format = choice.spec;
  }
}

// Returns REFRESH_ON_CREATE.
bool apply_table_options(const Command& command, CatalogObject& object, const Options& options) {
  auto& table = object.as<ExternalTableDefinition>();
  bool refresh_on_create = true;
  if (!std::ranges::contains(options, "FILE_FORMAT", &Option::name)) {
    if (command.settings().strict || !std::ranges::contains(options, "TABLE_FORMAT", &Option::name))
      throw missing_option("file_format. SYSTEM$PROPOSE_TABLE and `tarn infer` propose one");
    table.format.type = FileType::Parquet;
  }
  for (const Option& option : options) {
    if (option.name == "FILE_FORMAT") {
      apply_format(command, object, option);
    } else if (option.name == "PATTERN") {
      table.pattern = option.as_string();
      const PathPattern checked(*table.pattern);
    } else if (option.name == "REFRESH_ON_CREATE") {
      refresh_on_create = option.as_bool();
    } else if (option.name == "AUTO_REFRESH") {
      table.auto_refresh = option.as_bool();
    } else if (option.name == "PARTITION_TYPE") {
      table.user_specified_partitions = option.as_choice({"USER_SPECIFIED"}) == "USER_SPECIFIED";
    } else if (option.name == "INTEGRATION" || option.name == "AWS_SNS_TOPIC") {
      set_event_option(command, table.events, option);
    } else if (option.name == "TABLE_FORMAT") {
      if (option.as_choice({"DELTA"}) == "DELTA") table.delta = ExternalTableDefinition::Delta();
    } else {
      throw errors::unknown_option(option.name, "EXTERNAL TABLE").at(option.span);
    }
  }
  if (table.delta)
    check_delta_options(command, table, format_of_draft(table, command.snapshot()).type, refresh_on_create);
  if (table.auto_refresh == true && table.user_specified_partitions) {
    throw errors::unsupported("AUTO_REFRESH with user-specified partitions");
  }
  return refresh_on_create && !table.user_specified_partitions;
}

plan::StageAccess apply_location(const Command& command, ExternalTableDefinition& table,
                                 const ast::StageRef& location) {
  plan::StageAccess stage = plan::StageAccess::of(location, plan::StageUse::Read, command.environment);
  if (stage.is_internal() && command.settings().strict) {
    throw SqlError({91080, "55000"},
                   fmt::format("Cannot use internal stage {} as the location for an external table.", stage.name()),
                   location.span);
  }
  table.stage = stage.id();
  if (stage.definition() != nullptr) table.stage_url = stage.definition()->url;
  table.path = as_folder(location.path);
  return stage;
}

RowSourcePtr alter_columns(Command& command, const ast::Target& target,
                           const std::function<void(ExternalTableDefinition&)>& change) {
  return alter(command, target, [&](CatalogObject& object, CatalogTransaction&) {
    auto& table = object.as<ExternalTableDefinition>();
    if (table.delta && table.delta->infers_columns) {
      throw SqlError(
          errors::kInvalidQuery,
          "The table's columns follow its Delta log. Create it with a list of columns, or put a view on it.");
    }
    change(table);
  });
}

RowSourcePtr create_delta_table(Command& command, const ast::CreateExternalTable& statement, CatalogObject draft,
                                const plan::StageAccess& stage, bool refresh_on_create) {
  auto& table = draft.as<ExternalTableDefinition>();
  table.delta->infers_columns = table.columns.empty() && !command.settings().strict;
  const std::size_t earlier_warnings = command.warnings.size();
  std::optional<RegistryChange> change;
  if (refresh_on_create) {
    change = delta_changes(command, table, stage, {});
  } else if (table.delta->infers_columns) {
    infer_delta_columns(command, table, stage);
  }
  bool is_created = false;
  RowSourcePtr result = create(command, statement.head, std::move(draft),
                               [&](CatalogTransaction& transaction, const CatalogObject& created) {
                                 if (change) transaction.register_files(created.id, *change);
                                 is_created = true;
                               });
  if (!is_created || command.warnings.size() == earlier_warnings) return result;
  // Drivers show no warnings, and a renamed column must not go unnoticed.
  result = status(result->rows()[0][0].as_bytes() + " " + command.warnings.back());
  command.warnings.pop_back();
  return result;
}

auto require_external_column(ExternalTableDefinition& table, const Identifier& name) {
  const auto column = find_column(table, name);
  if (column != table.columns.end()) return column;
  if (name.text() == "VALUE") throw SqlError(errors::kInvalidQuery, "The column VALUE cannot be dropped or renamed.");
  throw errors::invalid_identifier(name.sql());
}

}  // namespace

RowSourcePtr run(Command& command, const ast::CreateExternalTable& statement) {
  if (!statement.location) throw missing_option("location");
  CatalogObject draft = draft_of(command, statement.head, ExternalTableDefinition());
  auto& table = draft.as<ExternalTableDefinition>();
  const bool refresh_on_create = apply_table_options(command, draft, take_comment(draft, statement.options));
  if (table.user_specified_partitions && statement.partition_by.empty()) throw missing_option("PARTITION BY");
  const plan::StageAccess stage = apply_location(command, table, *statement.location);
  check_event_channel(table.events, table.stage_url, command.snapshot());
  add_columns(command, table, statement);
  if (RowSourcePtr skipped = skip_creation(command.snapshot(), statement.head, draft)) return skipped;
  if (table.delta) return create_delta_table(command, statement, std::move(draft), stage, refresh_on_create);

  std::optional<RegistryChange> change;
  if (refresh_on_create && !folder_is_missing(command, table.stage_url)) {
    change = table_changes(command, table, stage, {}, "");
    if (change->empty()) {
      command.warnings.push_back(fmt::format("No files were found in the folder {}/{}{}.", stage.name(), table.path,
                                             table.pattern ? " that match PATTERN" : ""));
    }
    if (!change->failed.empty()) {
      command.warnings.push_back(fmt::format("{} file(s) could not be registered, such as '{}': {}",
                                             change->failed.size(), change->failed[0].object.key,
                                             change->failed[0].reason));
    }
  }
  return create(command, statement.head, draft, [&](CatalogTransaction& transaction, const CatalogObject& created) {
    if (change) transaction.register_files(created.id, *change);
  });
}

RowSourcePtr run(Command& command, const ast::AddColumns& statement) {
  if (RowSourcePtr result = add_table_columns(command, statement)) return result;
  return alter_columns(command, statement.target, [&](ExternalTableDefinition& table) {
    for (const ast::ColumnDefinition& column : statement.columns) {
      if (statement.if_not_exists && find_column(table, column.name) != table.columns.end()) continue;
      add_external_column(command, table, column, std::nullopt);
    }
  });
}

RowSourcePtr run(Command& command, const ast::RenameColumn& statement) {
  if (RowSourcePtr result = rename_table_column(command, statement)) return result;
  return alter_columns(command, statement.target, [&](ExternalTableDefinition& table) {
    const auto column = require_external_column(table, statement.from);
    check_column_name_is_free(table, statement.to);
    if (column->partition_index && table.user_specified_partitions) {
      throw errors::unsupported("renaming a user-specified partition column");
    }
    column->name = statement.to;
  });
}

RowSourcePtr run(Command& command, const ast::DropColumns& statement) {
  if (RowSourcePtr result = drop_table_columns(command, statement)) return result;
  return alter_columns(command, statement.target, [&](ExternalTableDefinition& table) {
    for (const Identifier& name : statement.columns) {
      if (statement.if_exists && name.text() != "VALUE" && find_column(table, name) == table.columns.end()) continue;
      const auto column = require_external_column(table, name);
      if (column->partition_index) {
        throw SqlError(errors::kInvalidQuery, fmt::format("The partition column {} cannot be dropped.", name.sql()));
      }
      table.columns.erase(column);
    }
  });
}

}  // namespace tarn
