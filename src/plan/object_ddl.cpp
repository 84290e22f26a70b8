#include "plan/object_ddl.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "base/text.h"
#include "catalog/iceberg/parameters.h"
#include "catalog/integrations.h"
#include "catalog/sharing/provider_client.h"
#include "catalog/tasks.h"
#include "plan/catalog_contents.h"
#include "plan/names.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"
#include "plan/user_functions.h"
#include "sql/function_text.h"
#include "sql/parser.h"
#include "sql/printer.h"

namespace tarn::plan {
namespace {

using Strings = std::vector<std::string>;

// The printer knows which words need quotes in a query. One more does in a list of columns.
std::string spell(const Identifier& name) {
  const std::string quoted = enclose(name.text(), '"');
  return name.text() == "CONSTRAINT" ? quoted : print_expression(*parse_expression(quoted));
}

std::string spell(const ObjectName& name) {
  Strings parts;
  for (const Identifier& part : name.parts) parts.push_back(spell(part));
  return join(parts, ".");
}

std::string comment_clause(std::string_view keyword, const std::string& comment) {
  return comment.empty() ? "" : fmt::format("{}{}", keyword, print_string_literal(comment));
}

std::string comment_option(const CatalogObject& object) { return comment_clause(" COMMENT=", object.comment); }

std::string retention_options(const Properties& properties) {
  std::string options;
  for (const auto& [name, value] : properties) {
    const InheritedParameter* parameter = find_inherited_parameter(name);
    const bool is_text = parameter != nullptr && parameter->form != InheritedParameter::Form::Switch;
    if (name != "CLUSTER_BY") options += fmt::format(" {}={}", name, is_text ? print_string_literal(value) : value);
  }
  return options;
}

std::string one_per_line(const Strings& items) { return items.empty() ? "" : "(\n\t" + join(items, ",\n\t") + "\n)"; }

template <class Column>
void add_constraints(const std::vector<Column>& columns, Strings& items) {
  Strings key;
  for (const Column& column : columns) {
    if (column.unique) items.push_back(fmt::format("unique ({})", spell(column.name)));
    if (column.primary_key) key.push_back(spell(column.name));
  }
  if (!key.empty()) items.push_back(fmt::format("primary key ({})", join(key, ", ")));
}

std::string string_list(Strings values) {
  for (std::string& value : values) value = print_string_literal(value);
  return "(" + join(values, ", ") + ")";
}

Strings format_options(const FormatSpec& format) {
  const Overloaded spell_setting{
      [](bool value) { return std::string(value ? "TRUE" : "FALSE"); },
      [](std::int64_t value) { return fmt::to_string(value); },
      [](const std::string& value) { return print_string_literal(value); },
      [](const Strings& values) { return string_list(values); },
  };
  Strings options = {fmt::format("TYPE = {}", file_type_name(format.type))};
  for (const auto& [name, setting] : format.settings) {
    options.push_back(fmt::format("{} = {}", name, std::visit(spell_setting, setting)));
  }
  return options;
}

std::string declared(const FunctionParameters& parameters) {
  Strings items;
  for (const auto& [name, type, default_expression] : parameters) {
    items.push_back(spell(name) + " " + type.sql() +
                    (default_expression.empty() ? "" : " DEFAULT " + default_expression));
  }
  return "(" + join(items, ", ") + ")";
}

class DdlWriter {
 public:
  DdlWriter(const Environment& environment, bool qualify_names)
      : environment_(environment), snapshot_(*environment.snapshot), qualify_names_(qualify_names) {}

  std::string write(const CatalogObject& object) const {
    return std::visit([&](const auto& definition) { return write(object, definition); }, object.definition);
  }

 private:
  std::string name_of(const CatalogObject& object) const {
    return qualify_names_ ? spell(snapshot_.full_name(object)) : spell(object.name);
  }

  std::string head(const CatalogObject& object, std::string_view kind, bool transient = false) const {
    const std::string_view lifetime = object.session ? "TEMPORARY " : transient ? "TRANSIENT " : "";
    return fmt::format("create or replace {}{} {}", lifetime, kind, name_of(object));
  }

  std::vector<ObjectPtr> permanent_children(const CatalogObject& parent, ObjectKind kind) const {
    std::vector<ObjectPtr> children = visible_children(parent.id, kind, environment_);
    std::erase_if(children, [](const ObjectPtr& child) { return child->session.has_value(); });
    std::erase_if(children,
                  [&](const ObjectPtr& child) { return hides_its_text(*child, *environment_.session_rights); });
    return children;
  }

  // Each after what it uses, found by adding them to a catalog that lacks them. Broken ones come last.
  std::vector<ObjectPtr> contents_in_order(const CatalogObject& schema) const {
    using enum ObjectKind;
    const auto partial = std::make_shared<CatalogSnapshot>(snapshot_);
    const auto take_out = [&](std::initializer_list<ObjectKind> kinds) {
      std::vector<ObjectPtr> taken;
      for (const ObjectKind kind : kinds)
        std::ranges::move(permanent_children(schema, kind), std::back_inserter(taken));
      for (const ObjectPtr& object : taken) partial->erase(object->id);
      return taken;
    };
    const std::vector<ObjectPtr> independent = take_out({Sequence, FileFormat});
    const std::vector<ObjectPtr> tables = take_out({Table, IcebergTable, ExternalTable});
    std::vector<ObjectPtr> waiting = take_out({Function});
    const std::vector<ObjectPtr> views = take_out({MaterializedView, View});
    Environment in_partial = environment_;
    in_partial.snapshot = partial;
    std::vector<ObjectPtr> ordered;
    const auto add = [&](const ObjectPtr& object) { partial->put(ordered.emplace_back(object)); };
    const auto add_if_it_binds = [&](const ObjectPtr& object) {
      const bool binds =
          is_view(object->kind()) ? !view_columns(*object, in_partial).empty() : function_binds(*object, in_partial);
      if (binds) add(object);
      return binds;
    };
    const auto add_all_that_bind = [&] {
      while (std::erase_if(waiting, add_if_it_binds) > 0) {
      }
    };
    std::ranges::for_each(independent, add);
    add_all_that_bind();  // a table's columns may call these
    std::ranges::for_each(tables, add);
    std::ranges::for_each(take_out({Stream}), add);
    waiting.insert(waiting.end(), views.begin(), views.end());
    add_all_that_bind();
    ordered.insert(ordered.end(), waiting.begin(), waiting.end());
    for (const ObjectKind kind : {Procedure, Pipe})
      std::ranges::move(permanent_children(schema, kind), std::back_inserter(ordered));
    for (const ObjectPtr& root : permanent_children(schema, Task)) {
      if (!is_root(*root, snapshot_)) continue;
      std::vector<ObjectPtr> graph = dependents_of(root, snapshot_);
      graph.push_back(finalizer_of(*root, snapshot_));
      for (const ObjectPtr& task : graph) {
        if (task && is_listed(*task, environment_) && !std::ranges::contains(ordered, task)) ordered.push_back(task);
      }
    }
    return ordered;
  }

  std::string write(const CatalogObject& object, const DatabaseDefinition& database) const {
    Strings statements = {head(object, "database", database.transient) + retention_options(database.properties) +
                          comment_option(object) + ";"};
    // A schema is more likely to read an older one than a newer one.
    std::vector<ObjectPtr> schemas = permanent_children(object, ObjectKind::Schema);
    std::ranges::sort(schemas, {}, &CatalogObject::id);
    for (const ObjectPtr& schema : schemas) statements.push_back(write(*schema));
    return join(statements, "\n\n");
  }

  std::string write(const CatalogObject& object, const SchemaDefinition& schema) const {
    Strings statements = {head(object, "schema", schema.transient) +
                          (schema.managed_access ? " with managed access" : "") + retention_options(schema.properties) +
                          comment_option(object) + ";"};
    for (const ObjectPtr& child : contents_in_order(object)) statements.push_back(write(*child));
    return join(statements, "\n\n");
  }

  std::string default_clause(const TableColumn& column) const {
    if (!column.identity) return column.default_expression.empty() ? "" : " DEFAULT " + column.default_expression;
    const auto sequence = snapshot_.get(*column.identity)->as<SequenceDefinition>();
    return fmt::format(" autoincrement start {} increment {} noorder", sequence.start, sequence.step);
  }

  std::string iceberg_clauses(const IcebergLink& link) const {
    using enum IcebergLink::Source;
    std::string clauses;
    const auto add = [&](std::string_view name, const std::string& value) {
      clauses += fmt::format("\n {} = {}", name, print_string_literal(value));
    };
    if (link.source == Managed && !link.partition_by.empty())
      clauses += fmt::format("\n PARTITION BY ({})", link.partition_by);
    if (link.volume || link.source == Managed)
      add("EXTERNAL_VOLUME", link.volume ? snapshot_.get(*link.volume)->name.sql() : "SNOWFLAKE_MANAGED");
    add("CATALOG", link.integration ? snapshot_.get(*link.integration)->name.sql() : "SNOWFLAKE");
    if (link.source == Managed) {
      const std::size_t suffix = link.folder.rfind('.');  // the random part, which a new table gets anew
      add("BASE_LOCATION", suffix != std::string::npos ? link.folder.substr(0, suffix) : "");
      clauses += fmt::format("\n ICEBERG_VERSION = {}", link.format_version);
    }
    if (link.source == Delta) add("BASE_LOCATION", link.folder);
    if (link.source == Files) add("METADATA_FILE_PATH", link.metadata_location);
    if (link.source == Rest) add("CATALOG_NAMESPACE", join(link.remote_namespace, "."));
    if (link.source == Rest) add("CATALOG_TABLE_NAME", link.remote_name);
    return clauses + (link.auto_refresh ? "\n AUTO_REFRESH = TRUE" : "");
  }

  std::string write(const CatalogObject& object, const TableDefinition& table) const {
    Strings items;
    for (const TableColumn& column : table.columns) {
      items.push_back(fmt::format(
          "{} {}{}{}{}", spell(column.name), column.iceberg_type.empty() ? column.type.sql() : column.iceberg_type,
          column.not_null ? " NOT NULL" : "", default_clause(column), comment_clause(" COMMENT ", column.comment)));
    }
    add_constraints(table.columns, items);
    const auto keys = table.properties.find("CLUSTER_BY");
    const bool has_own_columns = !table.iceberg || table.iceberg->source == IcebergLink::Source::Managed;
    return fmt::format("{}{} {}{}{}{};", head(object, table.iceberg ? "ICEBERG TABLE" : "TABLE", table.transient),
                       keys == table.properties.end() ? "" : fmt::format(" cluster by ({})", keys->second),
                       has_own_columns ? one_per_line(items) : "", table.iceberg ? iceberg_clauses(*table.iceberg) : "",
                       retention_options(table.properties), comment_option(object));
  }

  std::string write(const CatalogObject& object, const ViewDefinition& view) const {
    Strings columns;
    for (const ViewDefinition::Column& column : view.columns) {
      columns.push_back(spell(column.name) + comment_clause(" COMMENT ", column.comment));
    }
    if (columns.empty()) {
      for (const OutputColumn& column : view_columns(object, environment_)) columns.push_back(spell(column.name));
    }
    const std::string kind = (view.secure ? "secure " : "") + ascii_lower(kind_name(object.kind()));
    const std::string keys = view.materialized ? view.materialized->cluster_by : "";
    return fmt::format("{}{}{}{} as {};", head(object, kind), one_per_line(columns), comment_option(object),
                       keys.empty() ? "" : fmt::format(" cluster by ({})", keys), view.query);
  }

  std::string location_of(const CatalogObject& table) const {
    require_valid(table, snapshot_);
    const auto& definition = table.as<ExternalTableDefinition>();
    ast::StageRef location = parse_stage_ref(stage_name(*snapshot_.get(definition.stage), snapshot_));
    location.path = definition.path;
    return print_stage_ref(location);
  }

  std::string write(const CatalogObject& object, const ExternalTableDefinition& table) const {
    Strings items;
    Strings partition_by(table.partition_column_count());
    for (const ExternalColumn& column : table.columns) {
      items.push_back(fmt::format("{} {} AS {}{}{}", spell(column.name), column.type.sql(), column.expression,
                                  column.not_null ? " NOT NULL" : "", comment_clause(" COMMENT ", column.comment)));
      if (column.partition_index) partition_by[*column.partition_index] = spell(column.name);
    }
    add_constraints(table.columns, items);
    if (table.delta && table.delta->infers_columns) items.clear();
    Strings lines = {head(object, "external table") + one_per_line(items)};
    if (table.delta) lines.emplace_back("table_format=delta");
    if (table.delta && environment_.settings->strict) lines.emplace_back("refresh_on_create=false");
    if (!partition_by.empty()) lines.push_back(fmt::format("partition by ({})", join(partition_by, ", ")));
    if (table.user_specified_partitions) lines.emplace_back("partition_type=user_specified");
    lines.push_back("location=" + location_of(object));
    // Over a bucket, leaving it out is neither TRUE nor FALSE.
    if (table.auto_refresh || !BucketUrl::parse(table.stage_url))
      lines.push_back(fmt::format("auto_refresh={}", table.auto_refresh.value_or(false)));
    if (const ObjectPtr queue = table.events.integration ? snapshot_.get(*table.events.integration) : nullptr)
      lines.push_back("integration=" + print_string_literal(spell(queue->name)));
    if (!table.events.aws_sns_topic.empty())
      lines.push_back("aws_sns_topic=" + print_string_literal(table.events.aws_sns_topic));
    if (table.pattern) lines.push_back("pattern=" + print_string_literal(*table.pattern));
    const std::string format = table.named_format
                                   ? "FORMAT_NAME = " + spell(snapshot_.full_name(*snapshot_.get(*table.named_format)))
                                   : join(format_options(table.format), " ");
    lines.push_back(fmt::format("file_format=({}){};", format, comment_option(object)));
    return join(lines, "\n");
  }

  std::string write(const CatalogObject& object, const FileFormatDefinition& format) const {
    return fmt::format("{}\n\t{}{};", head(object, "file format"), join(format_options(format.spec), "\n\t"),
                       comment_option(object));
  }

  // It starts where this one has got to, so that no value is given twice.
  std::string write(const CatalogObject& object, const SequenceDefinition& sequence) const {
    return fmt::format("{} start with {} increment by {} {}{};", head(object, "sequence"), next_value_of(sequence),
                       sequence.step, sequence.ordered ? "order" : "noorder", comment_option(object));
  }

  std::string write(const CatalogObject& object, const FunctionDefinition& function) const {
    Strings lines = {
        head(object, std::string(function.secure ? "secure " : "") + (function.remote ? "external " : "") +
                         ascii_lower(kind_name(object.kind()))) +
            declared(function.parameters),
        "returns " + (function.columns.empty() && !function.returns_table ? function.result.sql()
                                                                          : "table " + declared(function.columns))};
    if (function.properties.contains("NOT_NULL")) lines.back() += " not null";
    if (!function.remote) lines.push_back("language " + ascii_lower(language_of(function)));
    if (function.null_on_null_input) lines.emplace_back("strict");
    if (function.properties.contains("IMMUTABLE")) lines.emplace_back("immutable");
    if (function.properties.contains("MEMOIZABLE")) lines.emplace_back("memoizable");
    if (function.python) add_clauses(*function.python, lines);
    if (function.remote) add_clauses(*function.remote, lines);
    if (!object.comment.empty()) lines.push_back(comment_clause("COMMENT=", object.comment));
    if (function.is_procedure) lines.emplace_back(function.runs_as_caller ? "execute as caller" : "execute as owner");
    if (!function.python || !function.body.empty()) lines.push_back("as " + print_string_literal(function.body));
    return join(lines, "\n") + ";";
  }

  static void add_clauses(const PythonHandler& python, Strings& lines) {
    lines.push_back("RUNTIME_VERSION = " + print_string_literal(python.runtime_version));
    if (!python.packages.empty()) lines.push_back("PACKAGES = " + string_list(python.packages));
    if (!python.imports.empty()) lines.push_back("IMPORTS = " + string_list(python.imports));
    lines.push_back("HANDLER = " + print_string_literal(python.name));
  }

  void add_clauses(const RemoteService& remote, Strings& lines) const {
    lines.push_back("API_INTEGRATION = " + full_name_of(remote.integration));
    Strings headers;
    for (const auto& [name, value] : remote.headers)
      headers.push_back(print_string_literal(name) + " = " + print_string_literal(value));
    if (!headers.empty()) lines.push_back(fmt::format("HEADERS = ({})", join(headers, ", ")));
    if (!remote.context_headers.empty())
      lines.push_back(fmt::format("CONTEXT_HEADERS = ({})", join(remote.context_headers, ", ")));
    if (remote.max_batch_rows) lines.push_back(fmt::format("MAX_BATCH_ROWS = {}", *remote.max_batch_rows));
    lines.push_back("COMPRESSION = " + remote.compression);
  }

  std::string full_name_of(ObjectId id) const {
    const ObjectPtr object = snapshot_.get(id);
    return object && object->kind() != ObjectKind::DroppedTable ? spell(snapshot_.full_name(*object)) : "<dropped>";
  }

  std::string write(const CatalogObject& object, const StreamDefinition& stream) const {
    constexpr std::array<std::string_view, 3> kModes = {"", " append_only = true", " insert_only = true"};
    return fmt::format("{} on {} {}{}{};", head(object, "stream"),
                       holds_rows(stream.source_kind) ? "table" : ascii_lower(kind_name(stream.source_kind)),
                       full_name_of(stream.source), kModes.at(static_cast<std::size_t>(stream.mode)),
                       comment_option(object));
  }

  std::string write(const CatalogObject& object, const TaskDefinition& task) const {
    Strings lines = {head(object, "task")};
    for (const Properties* options : {&task.options, &task.parameters}) {
      for (const auto& [name, value] : *options) {
        const bool is_bare = name == "WAREHOUSE" || value == "true" || value == "false" ||
                             (!value.empty() && name != "QUERY_TAG" && std::ranges::all_of(value, is_digit));
        lines.push_back(fmt::format("{}={}", name, is_bare ? value : print_string_literal(value)));
      }
    }
    if (!object.comment.empty()) lines.push_back(comment_clause("COMMENT=", object.comment));
    if (task.finalizes && snapshot_.get(*task.finalizes)) lines.push_back("finalize=" + full_name_of(*task.finalizes));
    Strings after;
    for (const ObjectPtr& predecessor : predecessors_of(object, snapshot_))
      after.push_back(full_name_of(predecessor->id));
    if (!after.empty()) lines.push_back("after " + join(after, ", "));
    if (!task.condition.empty()) lines.push_back("when " + task.condition);
    lines.push_back(fmt::format("as {};", task.body));
    return join(lines, "\n\t");
  }

  std::string write(const CatalogObject& object, const PipeDefinition& pipe) const {
    std::string options = fmt::format(" auto_ingest={}", pipe.auto_ingest);
    if (pipe.events.integration)
      options += " integration=" + print_string_literal(full_name_of(*pipe.events.integration));
    if (!pipe.events.aws_sns_topic.empty())
      options += " aws_sns_topic=" + print_string_literal(pipe.events.aws_sns_topic);
    return fmt::format("{}{}{} as {};", head(object, "pipe"), options, comment_option(object), pipe.copy);
  }

  Strings first_lines(const CatalogObject& object, const ApiIntegration& api) const {
    Strings lines = {head(object, "api integration"), "API_PROVIDER = " + api.provider,
                     "API_ALLOWED_PREFIXES = " + string_list(api.allowed_prefixes)};
    if (!api.blocked_prefixes.empty()) lines.push_back("API_BLOCKED_PREFIXES = " + string_list(api.blocked_prefixes));
    return lines;
  }

  Strings first_lines(const CatalogObject& object, const StorageIntegration& storage) const {
    Strings lines = {head(object, "storage integration"), "TYPE = EXTERNAL_STAGE",
                     "STORAGE_PROVIDER = " + print_string_literal(storage.provider),
                     "STORAGE_ALLOWED_LOCATIONS = " + string_list(storage.allowed_locations)};
    if (!storage.blocked_locations.empty())
      lines.push_back("STORAGE_BLOCKED_LOCATIONS = " + string_list(storage.blocked_locations));
    return lines;
  }

  Strings first_lines(const CatalogObject& object, const NotificationIntegration& notification) const {
    return {head(object, "notification integration"), "TYPE = QUEUE",
            "NOTIFICATION_PROVIDER = " + notification.provider};
  }

  std::string write(const CatalogObject& object, const IntegrationDefinition& integration) const {
    environment_.rights->require(Privilege::Usage, object);
    const auto own_lines = [&](const auto& purpose) {
      Strings lines = first_lines(object, purpose);
      for (const auto& setting : settings_of(purpose)) {
        const std::string& value = purpose.*setting.member;
        if (!value.empty()) lines.push_back(fmt::format("{} = {}", setting.name, print_string_literal(value)));
      }
      return lines;
    };
    Strings lines = std::visit(own_lines, integration.purpose);
    for (const auto& [name, value] : integration.properties) lines.push_back(fmt::format("{} = {}", name, value));
    lines.push_back(fmt::format("ENABLED = {}{};", integration.enabled, comment_option(object)));
    return join(lines, "\n\t");
  }

  // find_object gives no other kind.
  static std::string write(const CatalogObject&, const auto&) { std::unreachable(); }

  const Environment& environment_;
  const CatalogSnapshot& snapshot_;
  bool qualify_names_;
};

ObjectKind kind_named(const std::string& type) {
  using enum ObjectKind;
  std::string words(trim_spaces(type));
  std::ranges::replace(words, '_', ' ');
  for (const ObjectKind kind : {Database, Schema, Table, IcebergTable, View, MaterializedView, ExternalTable,
                                FileFormat, Sequence, Function, Procedure, Integration, Stream, Task, Pipe}) {
    if (equals_ignoring_case(words, kind_name(kind))) return kind;
  }
  throw errors::unsupported(fmt::format("GET_DDL for the object type '{}'", abbreviate(type)));
}

ast::Target parse_target(ObjectKind kind, const std::string& text) {
  try {
    return is_routine(kind) ? parse_function_target(text, kind) : ast::Target{kind, parse_object_name(text)};
  } catch (const SqlError& error) {
    throw error.without_span();
  }
}

ObjectPtr find_object(const ast::Target& target, const Environment& environment) {
  const ObjectKind kind = target.kind;
  if (is_routine(kind)) return find_function(target, environment, *environment.snapshot);
  const Names names(environment);
  // TABLE and VIEW each find the other kind too.
  const ObjectPtr relation =
      kind == ObjectKind::Table || kind == ObjectKind::View ? names.find(kind, target.name) : nullptr;
  return relation ? relation : names.require(kind, target.name);
}

}  // namespace

std::string object_ddl(const std::string& type, const std::string& name, bool qualify_names,
                       const Environment& environment) {
  if (only_types_are_wanted()) return "";
  const ObjectPtr object = find_object(parse_target(kind_named(type), name), environment);
  if (object->kind() == ObjectKind::CatalogIntegration ||
      (object->kind() != ObjectKind::IcebergTable && linked_database_of(object->id, *environment.snapshot)))
    throw errors::unsupported("GET_DDL of a catalog integration or a linked database");
  if (mounted_database_of(object->id, *environment.snapshot))
    throw errors::unsupported("GET_DDL of what a share brings");
  if (hides_its_text(*object, *environment.session_rights))
    environment.session_rights->require(Privilege::Ownership, *object);
  return DdlWriter(environment, qualify_names).write(*object);
}

}  // namespace tarn::plan
