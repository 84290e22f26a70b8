#include "plan/information_schema/view_layouts.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "plan/catalog_contents.h"
#include "plan/stage_access.h"
#include "plan/table_sources.h"
#include "plan/user_functions.h"

namespace tarn::plan::information_schema {
namespace {

using Columns = std::vector<ViewColumn>;

constexpr SqlType kNumber = SqlType::number();
constexpr SqlType kInstant = SqlType::timestamp_ltz(3);

Value text(std::string_view text) { return Value::of_bytes(text); }
Value yes_or_no(bool yes) { return text(yes ? "YES" : "NO"); }
Value integer_if(bool applies, Int128 number) { return applies ? Value::of_integer(number) : Value(); }

ViewColumn fixed(std::string name, const Value& value, SqlType type = SqlType::text()) {
  return {std::move(name), [value](const Subject&) { return value; }, type};
}

ViewColumn null(std::string name, SqlType type = SqlType::text()) { return fixed(std::move(name), {}, type); }

template <class Definition>
ViewColumn from(std::string name, Value (*value)(const Definition&), SqlType type = SqlType::text()) {
  return {std::move(name), [value](const Subject& subject) { return value(subject.object->as<Definition>()); }, type};
}

ViewColumn name_part(std::string name, std::size_t part) {
  return {std::move(name), [part](const Subject& subject) { return text(subject.full_name.parts[part].text()); }};
}

ViewColumn owner(std::string name) {
  return {std::move(name), [](const Subject& subject) {
            return subject.object->owner ? text(subject.snapshot->get(*subject.object->owner)->name.text()) : Value();
          }};
}

ViewColumn comment() {
  return {"COMMENT", [](const Subject& subject) { return text_or_null(subject.object->comment); }};
}

ViewColumn created() {
  const auto value = [](const Subject& subject) {
    return integer_if(!subject.is_builtin, truncate_nanos(subject.object->created_nanos, 3));
  };
  return {"CREATED", value, kInstant};
}

// The catalog does not keep these.
ViewColumn last_altered() { return null("LAST_ALTERED", kInstant); }
ViewColumn last_ddl() { return null("LAST_DDL", kInstant); }
ViewColumn last_ddl_by() { return null("LAST_DDL_BY"); }
ViewColumn auto_clustering() { return fixed("AUTO_CLUSTERING_ON", text("NO")); }

ViewColumn is_transient() {
  const auto value = [](const Subject& subject) {
    return std::visit(
        [](const auto& definition) {
          if constexpr (requires { definition.transient; }) return yes_or_no(definition.transient);
          return Value();
        },
        subject.object->definition);
  };
  return {"IS_TRANSIENT", value};
}

// What an object does not set, it takes from its schema or database.
Value retention_days(const CatalogObject& object, const CatalogSnapshot& snapshot) {
  const Properties* properties = std::visit(
      [](const auto& definition) -> const Properties* {
        if constexpr (requires { definition.transient; }) return &definition.properties;
        return nullptr;
      },
      object.definition);
  if (properties == nullptr) return {};
  const auto set = properties->find("DATA_RETENTION_TIME_IN_DAYS");
  if (set != properties->end()) return Value::of_integer(std::stoll(set->second));
  const ObjectPtr parent = snapshot.get(object.parent);
  return parent ? retention_days(*parent, snapshot) : Value::of_integer(1);
}

ViewColumn retention_time() {
  return {"RETENTION_TIME", [](const Subject& subject) { return retention_days(*subject.object, *subject.snapshot); },
          kNumber};
}

// Puts the three parts of the name first: TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME.
Columns named(const std::string& prefix, Columns rest) {
  rest.insert(rest.begin(),
              {name_part(prefix + "_CATALOG", 0), name_part(prefix + "_SCHEMA", 1), name_part(prefix + "_NAME", 2)});
  return rest;
}

Columns databases() {
  return {name_part("DATABASE_NAME", 0),
          owner("DATABASE_OWNER"),
          is_transient(),
          comment(),
          created(),
          last_altered(),
          retention_time(),
          fixed("TYPE", text("STANDARD")),
          fixed("OWNER_ROLE_TYPE", text("ROLE"))};
}

Columns schemata() {
  return {name_part("CATALOG_NAME", 0),
          name_part("SCHEMA_NAME", 1),
          owner("SCHEMA_OWNER"),
          is_transient(),
          from<SchemaDefinition>("IS_MANAGED_ACCESS",
                                 [](const SchemaDefinition& schema) { return yes_or_no(schema.managed_access); }),
          retention_time(),
          null("DEFAULT_CHARACTER_SET_CATALOG"),
          null("DEFAULT_CHARACTER_SET_SCHEMA"),
          null("DEFAULT_CHARACTER_SET_NAME"),
          null("SQL_PATH"),
          created(),
          last_altered(),
          comment()};
}

Value table_type(const Subject& subject) {
  if (is_view(subject.object->kind())) return text(ascii_upper(kind_name(subject.object->kind())));
  if (subject.object->kind() == ObjectKind::ExternalTable) return text("EXTERNAL TABLE");
  return text(subject.object->session ? "TEMPORARY TABLE" : "BASE TABLE");
}

Value clustering_key(const Subject& subject) {
  const auto* table = std::get_if<TableDefinition>(&subject.object->definition);
  if (table == nullptr || !table->properties.contains("CLUSTER_BY")) return {};
  return text(fmt::format("LINEAR({})", table->properties.at("CLUSTER_BY")));
}

Columns tables() {
  const Value no = text("NO");
  return named("TABLE",
               {owner("TABLE_OWNER"),
                {"TABLE_TYPE", table_type},
                is_transient(),
                {"CLUSTERING_KEY", clustering_key},
                {"ROW_COUNT", [](const Subject& subject) { return subject.row_count; }, kNumber},
                null("BYTES", kNumber),
                retention_time(),
                null("SELF_REFERENCING_COLUMN_NAME"),
                null("REFERENCE_GENERATION"),
                null("USER_DEFINED_TYPE_CATALOG"),
                null("USER_DEFINED_TYPE_SCHEMA"),
                null("USER_DEFINED_TYPE_NAME"),
                null("IS_INSERTABLE_INTO"),
                null("IS_TYPED"),
                null("COMMIT_ACTION"),
                created(),
                last_altered(),
                last_ddl(),
                last_ddl_by(),
                auto_clustering(),
                comment(),
                {"IS_TEMPORARY", [](const Subject& subject) { return yes_or_no(subject.object->session.has_value()); }},
                {"IS_ICEBERG", [](const Subject& subject) { return yes_or_no(subject.object->iceberg() != nullptr); }},
                fixed("IS_DYNAMIC", no),
                fixed("IS_IMMUTABLE", no),
                fixed("IS_HYBRID", no)});
}

ViewColumn of_column(std::string name, Value (*value)(const DescribedColumn&), SqlType type = SqlType::text()) {
  return {std::move(name), [value](const Subject& subject) { return value(subject.column); }, type};
}

ViewColumn of_type(std::string name, Value (*value)(const SqlType&), SqlType type = kNumber) {
  return {std::move(name), [value](const Subject& subject) { return value(subject.column.type); }, type};
}

ViewColumn of_identity(std::string name, std::string (*value)(const SequenceDefinition&)) {
  return {std::move(name), [value](const Subject& subject) {
            return subject.column.identity ? text(value(*subject.column.identity)) : Value();
          }};
}

// A character takes up to four bytes, but no value may outgrow the limit on its type.
Value octet_length(const SqlType& type) {
  return integer_if(type.is(TypeId::Text), std::min<Int128>(Int128{type.length} * 4, SqlType::kMaxTextLength));
}

Columns columns() {
  using Column = const DescribedColumn&;
  using Type = const SqlType&;
  using Sequence = const SequenceDefinition&;
  return named(
      "TABLE",
      {of_column("COLUMN_NAME", [](Column column) { return text(column.name.text()); }),
       of_column(
           "ORDINAL_POSITION", [](Column column) { return Value::of_integer(column.position); }, kNumber),
       of_column("COLUMN_DEFAULT", [](Column column) { return text_or_null(column.default_expression); }),
       of_column("IS_NULLABLE", [](Column column) { return yes_or_no(!column.not_null); }),
       of_type(
           "DATA_TYPE", [](Type type) { return text(type.is(TypeId::Text) ? "TEXT" : type.name()); }, SqlType::text()),
       of_type("CHARACTER_MAXIMUM_LENGTH", [](Type type) { return integer_if(type.is(TypeId::Text), type.length); }),
       of_type("CHARACTER_OCTET_LENGTH", octet_length),
       of_type("NUMERIC_PRECISION", [](Type type) { return integer_if(type.is(TypeId::Number), type.precision); }),
       of_type("NUMERIC_PRECISION_RADIX", [](Type type) { return integer_if(type.is(TypeId::Number), 10); }),
       of_type("NUMERIC_SCALE", [](Type type) { return integer_if(type.is(TypeId::Number), type.scale); }),
       of_type("DATETIME_PRECISION",
               [](Type type) { return integer_if(type.is(TypeId::Time) || type.is_timestamp(), type.scale); }),
       null("INTERVAL_TYPE"),
       null("INTERVAL_PRECISION", kNumber),
       null("CHARACTER_SET_CATALOG"),
       null("CHARACTER_SET_SCHEMA"),
       null("CHARACTER_SET_NAME"),
       null("COLLATION_CATALOG"),
       null("COLLATION_SCHEMA"),
       null("COLLATION_NAME"),
       null("DOMAIN_CATALOG"),
       null("DOMAIN_SCHEMA"),
       null("DOMAIN_NAME"),
       null("UDT_CATALOG"),
       null("UDT_SCHEMA"),
       null("UDT_NAME"),
       null("SCOPE_CATALOG"),
       null("SCOPE_SCHEMA"),
       null("SCOPE_NAME"),
       null("MAXIMUM_CARDINALITY", kNumber),
       null("DTD_IDENTIFIER"),
       null("IS_SELF_REFERENCING"),
       of_column("IS_IDENTITY", [](Column column) { return yes_or_no(column.identity.has_value()); }),
       of_identity("IDENTITY_GENERATION", [](Sequence) { return std::string("BY DEFAULT"); }),
       of_identity("IDENTITY_START", [](Sequence sequence) { return fmt::to_string(sequence.start); }),
       of_identity("IDENTITY_INCREMENT", [](Sequence sequence) { return fmt::to_string(sequence.step); }),
       null("IDENTITY_MAXIMUM"),
       null("IDENTITY_MINIMUM"),
       of_identity("IDENTITY_CYCLE", [](Sequence) { return std::string("NO"); }),
       of_identity("IDENTITY_ORDERED", [](Sequence sequence) { return std::string(sequence.ordered ? "YES" : "NO"); }),
       null("SCHEMA_EVOLUTION_RECORD"),
       of_column("COMMENT", [](Column column) { return text_or_null(column.comment); }),
       null("DATA_TYPE_ALIAS"),
       of_column("EXPRESSION", [](Column column) { return text_or_null(column.expression); }),
       of_column("KIND", [](Column column) { return text(column.kind); })});
}

Columns views() {
  using View = ViewDefinition;
  return named("TABLE", {owner("TABLE_OWNER"),
                         from<View>("VIEW_DEFINITION", [](const View& view) { return text_or_null(view.statement); }),
                         null("CHECK_OPTION"), null("IS_UPDATABLE"), null("INSERTABLE_INTO"),
                         from<View>("IS_SECURE", [](const View& view) { return yes_or_no(view.secure); }), created(),
                         last_altered(), last_ddl(), last_ddl_by(), comment()});
}

Columns external_tables() {
  using Table = ExternalTableDefinition;
  const auto location = [](const Subject& subject) {
    const auto& table = subject.object->as<Table>();
    const ObjectPtr stage = subject.snapshot->get(table.stage);
    if (stage && stage->kind() == ObjectKind::User) return text("@~/" + table.path);
    return stage ? text(fmt::format("{}/{}", stage_name(*stage, *subject.snapshot), table.path)) : Value();
  };
  const auto format_name = [](const Subject& subject) {
    const std::optional<ObjectId> id = subject.object->as<Table>().named_format;
    const ObjectPtr format = id ? subject.snapshot->get(*id) : nullptr;
    return format ? text(format->name.text()) : Value();
  };
  const auto format_type = [](const Subject& subject) {
    if (invalid_reason(subject.object->as<Table>(), *subject.snapshot)) return Value();
    return text(file_type_name(format_of(*subject.object, *subject.snapshot).type));
  };
  return named("TABLE", {owner("TABLE_OWNER"),
                         created(),
                         last_altered(),
                         last_ddl(),
                         last_ddl_by(),
                         auto_clustering(),
                         comment(),
                         {"LOCATION", location},
                         {"FILE_FORMAT_NAME", format_name},
                         {"FILE_FORMAT_TYPE", format_type}});
}

Columns stages() {
  using Stage = StageDefinition;
  const auto type = [](const Stage& stage) { return text(stage.url.empty() ? "Internal Named" : "External Named"); };
  return named("STAGE", {from<Stage>("STAGE_URL", [](const Stage& stage) { return text_or_null(stage.url); }),
                         null("STAGE_REGION"), from<Stage>("STAGE_TYPE", type), owner("STAGE_OWNER"), comment(),
                         created(), last_altered()});
}

// NULL for a type of format that has no such option.
ViewColumn format_option(const std::string& name, SqlType type = SqlType::text()) {
  const auto value = [name](const Subject& subject) {
    const std::vector<FormatProperty> properties = format_properties(subject.object->as<FileFormatDefinition>().spec);
    const auto found = std::ranges::find(properties, name, &FormatProperty::name);
    if (found == properties.end()) return Value();
    return std::visit(Overloaded{
                          [](bool setting) { return text(setting ? "true" : "false"); },
                          [](std::int64_t setting) { return Value::of_integer(setting); },
                          [](const std::string& setting) { return text(setting); },
                          [](const std::vector<std::string>& list) { return text("[" + join(list, ", ") + "]"); },
                      },
                      found->value);
  };
  return {name, value, type};
}

Columns file_formats() {
  using Format = FileFormatDefinition;
  return named(
      "FILE_FORMAT",
      {owner("FILE_FORMAT_OWNER"),
       from<Format>("FILE_FORMAT_TYPE", [](const Format& format) { return text(file_type_name(format.spec.type)); }),
       format_option("RECORD_DELIMITER"), format_option("FIELD_DELIMITER"), format_option("SKIP_HEADER", kNumber),
       format_option("DATE_FORMAT"), format_option("TIME_FORMAT"), format_option("TIMESTAMP_FORMAT"),
       format_option("BINARY_FORMAT"), format_option("ESCAPE"), format_option("ESCAPE_UNENCLOSED_FIELD"),
       format_option("TRIM_SPACE"), format_option("FIELD_OPTIONALLY_ENCLOSED_BY"), format_option("NULL_IF"),
       format_option("COMPRESSION"), format_option("ERROR_ON_COLUMN_COUNT_MISMATCH"), created(), last_altered(),
       comment()});
}

Columns sequences() {
  using Sequence = SequenceDefinition;
  return named(
      "SEQUENCE",
      {owner("SEQUENCE_OWNER"), fixed("DATA_TYPE", text("NUMBER")),
       fixed("NUMERIC_PRECISION", Value::of_integer(kNumber.precision), kNumber),
       fixed("NUMERIC_PRECISION_RADIX", Value::of_integer(10), kNumber),
       fixed("NUMERIC_SCALE", Value::of_integer(0), kNumber),
       from<Sequence>("START_VALUE", [](const Sequence& sequence) { return text(fmt::to_string(sequence.start)); }),
       null("MINIMUM_VALUE"), null("MAXIMUM_VALUE"),
       from<Sequence>("NEXT_VALUE",
                      [](const Sequence& sequence) { return text(fmt::format("{}", next_value_of(sequence))); }),
       from<Sequence>("INCREMENT", [](const Sequence& sequence) { return text(fmt::to_string(sequence.step)); }),
       null("CYCLE_OPTION"), created(), last_altered(),
       from<Sequence>("ORDERED", [](const Sequence& sequence) { return yes_or_no(sequence.ordered); }), comment()});
}

ViewColumn of_result(std::string name, Value (*value)(const SqlType&)) {
  return {std::move(name),
          [value](const Subject& subject) { return value(subject.object->as<FunctionDefinition>().result); }, kNumber};
}

// What FUNCTIONS and PROCEDURES start with, and then `rest`.
Columns routines(const std::string& kind, const Columns& rest) {
  using Function = FunctionDefinition;
  using Type = const SqlType&;
  Columns columns = named(
      kind,
      {owner(kind + "_OWNER"),
       from<Function>("ARGUMENT_SIGNATURE",
                      [](const Function& function) { return text(parameter_list(function.parameters)); }),
       from<Function>("DATA_TYPE", [](const Function& function) { return text(result_text(function)); }),
       of_result("CHARACTER_MAXIMUM_LENGTH", [](Type type) { return integer_if(type.is(TypeId::Text), type.length); }),
       of_result("CHARACTER_OCTET_LENGTH", octet_length),
       of_result("NUMERIC_PRECISION", [](Type type) { return integer_if(type.is(TypeId::Number), type.precision); }),
       of_result("NUMERIC_PRECISION_RADIX", [](Type type) { return integer_if(type.is(TypeId::Number), 10); }),
       of_result("NUMERIC_SCALE", [](Type type) { return integer_if(type.is(TypeId::Number), type.scale); }),
       from<Function>(kind + "_LANGUAGE", [](const Function& function) { return text(language_of(function)); }),
       from<Function>(kind + "_DEFINITION", [](const Function& function) { return text(function.body); })});
  columns.insert(columns.end(), rest.begin(), rest.end());
  return columns;
}

ViewColumn of_python(std::string name, std::string (*value)(const PythonHandler&)) {
  return {std::move(name), [value](const Subject& subject) {
            return text_or_null(subject.object->as<FunctionDefinition>().python.transform(value).value_or(""));
          }};
}

ViewColumn runtime_version() {
  return of_python("RUNTIME_VERSION", [](const PythonHandler& python) { return python.runtime_version; });
}

ViewColumn packages() {
  return of_python("PACKAGES", [](const PythonHandler& python) { return package_list(python); });
}

Columns pipes() {
  using Pipe = PipeDefinition;
  return named("PIPE",
               {owner("PIPE_OWNER"), from<Pipe>("DEFINITION", [](const Pipe& pipe) { return text(pipe.copy); }),
                from<Pipe>("IS_AUTOINGEST_ENABLED", [](const Pipe& pipe) { return yes_or_no(pipe.auto_ingest); }),
                null("NOTIFICATION_CHANNEL_NAME"), created(), last_altered(), comment(),
                from<Pipe>("PATTERN", [](const Pipe& pipe) { return text_or_null(pipe.pattern.value_or("")); })});
}

Columns procedures() {
  return routines("PROCEDURE",
                  {created(), last_altered(), comment(), null("EXTERNAL_ACCESS_INTEGRATIONS"), null("SECRETS"),
                   runtime_version(), packages(), null("INSTALLED_PACKAGES"), null("ARTIFACT_REPOSITORY")});
}

Columns functions() {
  using Function = FunctionDefinition;
  const Value no = text("NO");
  return routines(
      "FUNCTION",
      {from<Function>("VOLATILITY", [](const Function& function) { return text(volatility_of(function)); }),
       from<Function>("IS_NULL_CALL", [](const Function& function) { return yes_or_no(!function.null_on_null_input); }),
       from<Function>("IS_SECURE", [](const Function& function) { return yes_or_no(function.secure); }),
       created(),
       last_altered(),
       comment(),
       from<Function>("IS_EXTERNAL", [](const Function& function) { return yes_or_no(function.remote.has_value()); }),
       null("API_INTEGRATION"),
       null("CONTEXT_HEADERS"),
       null("MAX_BATCH_ROWS", kNumber),
       null("REQUEST_TRANSLATOR"),
       null("RESPONSE_TRANSLATOR"),
       null("COMPRESSION"),
       of_python("IMPORTS", [](const PythonHandler& python) { return "[" + join(python.imports, ",") + "]"; }),
       of_python("HANDLER", [](const PythonHandler& python) { return python.name; }),
       null("TARGET_PATH"),
       runtime_version(),
       packages(),
       null("INSTALLED_PACKAGES"),
       from<Function>("IS_MEMOIZABLE",
                      [](const Function& function) { return yes_or_no(function.properties.contains("MEMOIZABLE")); }),
       null("EXTERNAL_ACCESS_INTEGRATIONS"),
       null("SECRETS"),
       fixed("IS_DATA_METRIC", no),
       fixed("IS_AGGREGATE", no),
       null("ARTIFACT_REPOSITORY")});
}

}  // namespace

const std::map<std::string, ViewLayout>& view_layouts() {
  using enum ObjectKind;
  static const std::map<std::string, ViewLayout> layouts = {
      {"COLUMNS", {{Table, IcebergTable, ExternalTable, View, MaterializedView}, columns()}},
      {"DATABASES", {{Database}, databases()}},
      {"EXTERNAL_TABLES", {{ExternalTable}, external_tables()}},
      {"FILE_FORMATS", {{FileFormat}, file_formats()}},
      {"FUNCTIONS", {{Function}, functions()}},
      {"PIPES", {{Pipe}, pipes()}},
      {"PROCEDURES", {{Procedure}, procedures()}},
      {"SCHEMATA", {{Schema}, schemata()}},
      {"SEQUENCES", {{Sequence}, sequences()}},
      {"STAGES", {{Stage}, stages()}},
      {"TABLES", {{Table, IcebergTable, ExternalTable, View, MaterializedView}, tables()}},
      {"VIEWS", {{View}, views()}},
  };
  return layouts;
}

}  // namespace tarn::plan::information_schema
