// DESCRIBE for each kind of object, and for a result.
#include <fmt/format.h>

#include <algorithm>

#include "base/cast.h"
#include "base/json_text.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "catalog/integrations.h"
#include "catalog/sharing/provider_client.h"
#include "commands/ddl.h"
#include "commands/functions.h"
#include "commands/iceberg/catalog_integrations.h"
#include "commands/iceberg/volumes.h"
#include "commands/integrations.h"
#include "commands/results.h"
#include "commands/sharing/show_shares.h"
#include "commands/show.h"
#include "commands/users.h"
#include "plan/bind.h"
#include "plan/coercion.h"
#include "plan/names.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"
#include "plan/table_stage.h"

namespace tarn {
namespace {

// `kind` is COLUMN or VIRTUAL.
Row column_row(const ExternalColumn& column, std::string_view kind = "COLUMN") {
  return {text(column.name.text()),
          text(column.type.sql()),
          text(kind),
          yes_or_no(!column.not_null),
          {},
          yes_or_no(column.primary_key),
          yes_or_no(column.unique),
          {},
          text_or_null(column.expression),
          text_or_null(column.comment),
          {},
          {}};
}

RowSourcePtr column_list(std::vector<Row> rows) {
  return fixed_rows(text_columns({"name", "type", "kind", "null?", "default", "primary key", "unique key", "check",
                                  "expression", "comment", "policy name", "privacy domain"}),
                    std::move(rows));
}

RowSourcePtr describe_table(const ExternalTableDefinition& table) {
  std::vector<Row> rows = {column_row(
      {.name = Identifier::quoted("VALUE"), .type = SqlType::variant(), .comment = "The value of this row"})};
  for (const ExternalColumn& column : table.columns) rows.push_back(column_row(column, "VIRTUAL"));
  return column_list(std::move(rows));
}

std::string shown_default(const TableColumn& column, const CatalogSnapshot& snapshot) {
  if (!column.identity) return column.default_expression;
  return identity_text(snapshot.get(*column.identity)->as<SequenceDefinition>());
}

RowSourcePtr describe_table(const TableDefinition& table, const CatalogSnapshot& snapshot) {
  constexpr std::size_t kDefaultColumn = 4;
  std::vector<Row> rows;
  for (const TableColumn& column : table.columns) {
    rows.push_back(
        column_row({column.name, column.type, "", column.not_null, column.primary_key, column.unique, column.comment}));
    rows.back()[kDefaultColumn] = text_or_null(shown_default(column, snapshot));
    if (table.iceberg) rows.back().push_back(text_or_null(column.source_type));
  }
  if (!table.iceberg) return column_list(std::move(rows));
  std::vector<ColumnInfo> columns = column_list({})->columns();
  columns.push_back({"source iceberg type", SqlType::text()});
  return fixed_rows(std::move(columns), std::move(rows));
}

RowSourcePtr describe_view(const Command& command, const CatalogObject& view) {
  const std::vector<ViewDefinition::Column>& declared = view.as<ViewDefinition>().columns;
  const plan::QueryPtr query = plan::bind_view(view, command.environment);
  std::vector<Row> rows;
  for (const plan::OutputColumn& column : query->columns) {
    rows.push_back(column_row({.name = column.name,
                               .type = plan::concrete(column.type),
                               .comment = declared.empty() ? "" : declared[rows.size()].comment}));
  }
  return column_list(std::move(rows));
}

// As SQL would write it, without the quotes.
std::string escaped(std::string_view value) {
  std::string json;
  append_json_string(json, value);
  return json.substr(1, json.size() - 2);
}

Value shown_setting(const FormatSetting& setting) {
  return std::visit(Overloaded{
                        [](bool value) { return true_or_false(value); },
                        [](std::int64_t value) { return text(std::to_string(value)); },
                        [](const std::string& value) { return text(escaped(value)); },
                        [](std::vector<std::string> values) {
                          for (std::string& value : values) value = escaped(value);
                          return text("[" + join(values, ", ") + "]");
                        },
                    },
                    setting);
}

std::vector<Row> format_rows(const FormatSpec& format) {
  constexpr std::array<std::string_view, 4> kTypes = {"Boolean", "Integer", "String", "List"};
  std::vector<Row> rows;
  for (const FormatProperty& property : format_properties(format)) {
    rows.push_back({text(property.name), text(kTypes[property.value.index()]), shown_setting(property.value),
                    shown_setting(property.default_value)});
  }
  return rows;
}

RowSourcePtr describe_stage(const Command& command, const StageDefinition& stage, ObjectId id) {
  std::vector<Row> rows;
  const auto add = [&](std::string_view group, std::string_view name, std::string_view type, const Value& value,
                       std::string_view default_value) {
    rows.push_back({text(group), text(name), text(type), value, text(default_value)});
  };
  if (stage.format_name.empty()) {
    rows = format_rows(stage.format);
    for (Row& row : rows) row.insert(row.begin(), text("STAGE_FILE_FORMAT"));
  } else {
    add("STAGE_FILE_FORMAT", "FORMAT_NAME", "String", text(stage.format_name.sql()), "");
  }
  constexpr std::array<std::array<std::string_view, 3>, 7> kCopyOptions = {{{"ON_ERROR", "String", "ABORT_STATEMENT"},
                                                                            {"SIZE_LIMIT", "Long", ""},
                                                                            {"PURGE", "Boolean", "false"},
                                                                            {"RETURN_FAILED_ONLY", "Boolean", "false"},
                                                                            {"ENFORCE_LENGTH", "Boolean", "true"},
                                                                            {"TRUNCATECOLUMNS", "Boolean", "false"},
                                                                            {"FORCE", "Boolean", "false"}}};
  for (const auto& [name, type, default_value] : kCopyOptions) {
    const auto set = stage.copy_options.find(std::string(name));
    add("STAGE_COPY_OPTIONS", name, type, text(set != stage.copy_options.end() ? set->second : default_value),
        default_value);
  }
  if (const auto match = stage.copy_options.find("MATCH_BY_COLUMN_NAME"); match != stage.copy_options.end()) {
    add("STAGE_COPY_OPTIONS", match->first, "String", text(match->second), "NONE");
  }
  add("STAGE_LOCATION", "URL", "String", text(stage.url.empty() ? "" : fmt::format("[\"{}\"]", escaped(stage.url))),
      "");
  const auto add_if_set = [&](std::string_view group, std::string_view name, const std::string& value) {
    if (!value.empty()) add(group, name, "String", text(value), "");
  };
  const auto property = [&](const std::string& name) {
    return stage.properties.contains(name) ? stage.properties.at(name) : "";
  };
  const BucketOptions& bucket = stage.bucket;
  add_if_set("STAGE_LOCATION", "ENDPOINT", bucket.endpoint);
  add_if_set("STAGE_LOCATION", "AWS_ACCESS_POINT_ARN", property("AWS_ACCESS_POINT_ARN"));
  add_if_set("STAGE_INTEGRATION", "STORAGE_INTEGRATION", command.environment.name_of(bucket.integration));
  add_if_set("STAGE_CREDENTIALS", "AWS_KEY_ID", bucket.aws_key_id);
  add_if_set("STAGE_CREDENTIALS", "AWS_ROLE", bucket.aws_role_arn);
  add_if_set("STAGE_CREDENTIALS", "AWS_EXTERNAL_ID", bucket.aws_external_id);
  add_if_set("STAGE_ENCRYPTION", "TYPE", bucket.encryption);
  add_if_set("STAGE_ENCRYPTION", "KMS_KEY_ID", bucket.kms_key);
  if (const std::string link = property("USE_PRIVATELINK_ENDPOINT"); !link.empty())
    add("PRIVATELINK", "USE_PRIVATELINK_ENDPOINT", "Boolean", text(link), "false");
  if (stage.directory_enabled) {
    const RegistryVersion version = command.snapshot().registry_version(id);
    const Value refreshed = version.number > 0 ? shown_time(version.refreshed_nanos) : Value();
    add("DIRECTORY", "LAST_REFRESHED_ON", "Timestamp",
        cast_value(refreshed, kShownTime, SqlType::text(), command.settings()), "");
  }
  add("DIRECTORY", "ENABLE", "Boolean", true_or_false(stage.directory_enabled), "false");
  add("DIRECTORY", "AUTO_REFRESH", "Boolean", true_or_false(stage.auto_refresh), "false");
  if (stage.auto_refresh) {
    add_if_set("DIRECTORY", "DIRECTORY_NOTIFICATION_CHANNEL",
               notification_channel(stage.url, stage.events, command.snapshot()));
  }
  add_if_set("DIRECTORY", "NOTIFICATION_INTEGRATION", command.environment.name_of(stage.events.integration));
  add_if_set("DIRECTORY", "AWS_SNS_TOPIC", stage.events.aws_sns_topic);
  return fixed_rows(
      text_columns({"parent_property", "property", "property_type", "property_value", "property_default"}),
      std::move(rows));
}

RowSourcePtr describe_table_stage(const Command& command, const CatalogObject& table) {
  const auto& definition = table.as<ExternalTableDefinition>();
  return describe_stage(command, {.url = definition.stage_url, .format = plan::format_of(table, command.snapshot())},
                        table.id);
}

RowSourcePtr object_list(const Command& command, const std::vector<ObjectPtr>& objects) {
  std::vector<Row> rows;
  for (const ObjectPtr& object : objects) {
    if (!plan::is_listed(*object, command.environment) || object->kind() == ObjectKind::DatabaseRole) continue;
    if (plan::parent_kind(object->kind()) == ObjectKind::Schema &&
        !std::ranges::contains(kRelationKinds, object->kind()))
      continue;
    const ObjectKind kind = is_view(object->kind()) ? object->kind() : name_space_of(object->kind());
    rows.push_back({shown_time(object->created_nanos), text(object->name.text()), text(ascii_upper(kind_name(kind)))});
  }
  return fixed_rows({{"created_on", kShownTime}, {"name", SqlType::text()}, {"kind", SqlType::text()}},
                    std::move(rows));
}

}  // namespace

RowSourcePtr run(Command& command, const ast::Describe& statement) {
  const ast::Target& target = statement.target;
  if (target.kind == ObjectKind::Share) return describe_share(command, target);
  // DESCRIBE TABLE and DESCRIBE VIEW each take the other kind too.
  const bool is_relation = target.kind == ObjectKind::Table || target.kind == ObjectKind::View;
  ObjectPtr object = is_relation ? plan::Names(command.environment).find(target.kind, target.name) : nullptr;
  if (!object) object = find_target(command, target, command.snapshot());
  if (mounted_database_of(object->id, command.snapshot())) {
    follow_database_of(command, object->id);
    object = command.snapshot().get(object->id);
    if (!object) throw errors::does_not_exist(kind_name(target.kind), target.name.sql()).at(target.span);
  }
  bool wants_stage = false;
  for (const Option& option : statement.options) {
    if (option.name != "TYPE" || (object->kind() != ObjectKind::ExternalTable && !holds_rows(object->kind()))) {
      throw errors::unknown_option(option.name, "DESCRIBE").at(option.span);
    }
    wants_stage = option.as_choice({"COLUMNS", "STAGE"}) == "STAGE";
  }
  const auto contents = [&] { return object_list(command, command.snapshot().children(object->id)); };
  return std::visit(Overloaded{
      [&](const DatabaseDefinition&) { return contents(); },
      [&](const SchemaDefinition&) { return contents(); },
      [&](const WarehouseDefinition&) { return object_list(command, {object}); },
      [&](const TableDefinition& table) {
        return wants_stage ? describe_stage(command, plan::table_stage(command.snapshot(), object->id), object->id)
                           : describe_table(table, command.snapshot());
      },
      [&](const SequenceDefinition&) { return show_one(command, object); },
      [&](const StreamDefinition&) { return show_one(command, object); },
      [&](const TaskDefinition&) { return show_one(command, object); },
      [&](const PipeDefinition&) { return show_one(command, object); },
      [&](const FunctionDefinition&) {
        return describe_function(plan::without_hidden_text(object, command.rights())->as<FunctionDefinition>());
      },
      [&](const UserDefinition&) { return describe_user(command, *object); },
      [&](const IntegrationDefinition&) {
        command.rights().require(Privilege::Usage, *object);
        return describe_integration(*object);
      },
      [&](const VolumeDefinition&) {
        command.rights().require(Privilege::Usage, *object);
        return describe_volume(*object);
      },
      [&](const CatalogIntegrationDefinition&) {
        command.rights().require(Privilege::Usage, *object);
        return describe_catalog_integration(*object);
      },
      [&](const RecipientDefinition&) { return show_one(command, object); },
      [&](const ProviderDefinition&) { return show_one(command, object); },
      [](const ShareDefinition&) { return RowSourcePtr(); },
      [](const MirrorDefinition&) { return RowSourcePtr(); },
      [](const DroppedTableDefinition&) { return RowSourcePtr(); },
      []<class Empty>(const Empty&) -> RowSourcePtr
        requires std::is_empty_v<Empty>
      { throw errors::unsupported("DESCRIBE ROLE"); },
      [&](const ViewDefinition&) { return describe_view(command, *object); },
      [&](const FileFormatDefinition& format) {
        return fixed_rows(text_columns({"property", "property_type", "property_value", "property_default"}),
                          format_rows(format.spec));
      },
      [&](const StageDefinition& stage) { return describe_stage(command, stage, object->id); },
      [&](const ExternalTableDefinition& table) {
        return wants_stage ? describe_table_stage(command, *object) : describe_table(table);
      },
      },
      object->definition);
}

RowSourcePtr run(Command& command, const ast::DescribeResult& statement) {
  const plan::ExprPtr written = plan::bind_expression(*statement.query_id, command.environment);
  const Value id = command.environment.evaluate(plan::to_text(written, command.settings()));
  const RowSourcePtr result = id.is_null() ? nullptr : command.session.history->result(id.as_bytes());
  if (!result)
    throw errors::does_not_exist("The result of statement", id.is_null() ? "NULL" : abbreviate(id.as_bytes()));
  std::vector<Row> rows;
  for (const ColumnInfo& column : result->columns())
    rows.push_back(column_row({Identifier::quoted(column.name), column.type}));
  return column_list(std::move(rows));
}

}  // namespace tarn
