// CREATE.
#include "base/text.h"
#include "sql/grammar/functions.h"
#include "sql/grammar/pipelines.h"
#include "sql/grammar/shares.h"
#include "sql/grammar/statements.h"

namespace tarn::syntax {
namespace {

using OnConflict = ast::CreateHead::OnConflict;

constexpr ErrorKind kIncompatibleOptions{1004, "0A000"};

// Where each of the words before the kind of object stands, if it does.
struct Modifiers {
  std::optional<SourceSpan> secure;
  std::optional<SourceSpan> temporary;
  std::optional<SourceSpan> transient;
};

OnConflict read_or_clause(TokenCursor& in) {
  if (!in.accept("OR")) return OnConflict::Fail;
  if (in.accept("REPLACE")) return OnConflict::Replace;
  if (in.accept("ALTER")) return OnConflict::Alter;
  in.fail("REPLACE or ALTER");
}

Modifiers read_modifiers(TokenCursor& in) {
  Modifiers modifiers;
  while (true) {
    const std::uint32_t begin = in.position();
    if (in.accept("SECURE")) {
      modifiers.secure = in.span_from(begin);
    } else if (in.accept("TRANSIENT")) {
      modifiers.transient = in.span_from(begin);
    } else if (in.accept_any({"TEMP", "TEMPORARY", "VOLATILE", "LOCAL TEMP", "LOCAL TEMPORARY", "GLOBAL TEMP",
                              "GLOBAL TEMPORARY", "SCOPED TEMP", "SCOPED TEMPORARY"})) {
      modifiers.temporary = in.span_from(begin);
    } else {
      return modifiers;
    }
  }
}

void check_modifiers(const TokenCursor& in, const Modifiers& modifiers, ObjectKind kind) {
  const auto check = [&](const std::optional<SourceSpan>& word, bool allowed) {
    if (!word || allowed) return;
    const std::string object = ascii_upper(kind_name(kind));
    throw syntax_error("CREATE " + object + " does not take " + ascii_upper(in.text_of(*word)), *word);
  };
  check(modifiers.secure, is_routine(kind) || is_view(kind));
  check(modifiers.temporary, kind == ObjectKind::Table || kind == ObjectKind::View || kind == ObjectKind::Stage ||
                                 kind == ObjectKind::FileFormat || is_routine(kind));
  check(modifiers.transient, kind == ObjectKind::Database || kind == ObjectKind::Schema || holds_rows(kind));
  if (modifiers.temporary && modifiers.transient) {
    throw syntax_error("a table is either TEMPORARY or TRANSIENT", *modifiers.transient);
  }
}

void accept_if_not_exists(TokenCursor& in, ast::CreateHead& head) {
  const std::uint32_t begin = in.position();
  if (!in.accept("IF NOT")) return;
  in.expect("EXISTS");
  if (head.on_conflict != OnConflict::Fail) {
    const std::string other = head.on_conflict == OnConflict::Replace ? "OR REPLACE" : "OR ALTER";
    throw SqlError(kIncompatibleOptions, "options IF NOT EXISTS and " + other + " are incompatible.",
                   in.span_from(begin));
  }
  head.on_conflict = OnConflict::Keep;
}

ast::ViewColumn read_view_column(TokenCursor& in) {
  ast::ViewColumn column{.name = read_identifier(in)};
  refuse_governance(in);
  if (in.accept("COMMENT")) column.comment = read_string(in);
  refuse_governance(in);
  return column;
}

ast::CreateView read_view(TokenCursor& in, ast::CreateHead head, bool secure) {
  ast::CreateView view{.head = std::move(head), .secure = secure};
  in.accept("COPY GRANTS");
  if (in.at("(")) view.columns = read_enclosed_list(in, read_view_column);
  if (at_query(in) && !in.at("WITH")) in.fail("AS");
  OptionList options;
  while (!in.at_statement_end() && !in.at("AS")) {
    const bool is_clustered = view.head.kind == ObjectKind::MaterializedView && in.at("CLUSTER BY");
    is_clustered ? options.add(read_cluster_by(in)) : options.read_next(in);
  }
  view.options = options.take();
  in.expect("AS");
  const std::uint32_t begin = in.position();
  view.query = read_query(in);
  view.query_source = in.text_of(in.span_from(begin));
  return view;
}

void read_partition_by(TokenCursor& in, ast::CreateExternalTable& table) {
  const std::uint32_t begin = in.position();
  in.expect("PARTITION BY");
  std::vector<Identifier> columns = read_enclosed_list(in, read_identifier);
  if (!table.partition_by.empty() && table.partition_by != columns) {
    throw conflicting_option("PARTITION BY", in.span_from(begin));
  }
  table.partition_by = std::move(columns);
}

void read_location(TokenCursor& in, ast::CreateExternalTable& table) {
  in.expect("LOCATION =");
  ast::StageRef stage = read_stage_ref(in);
  const std::optional<ast::StageRef>& earlier = table.location;
  if (earlier && (earlier->kind != stage.kind || earlier->name != stage.name || earlier->path != stage.path)) {
    throw conflicting_option("LOCATION", stage.span);
  }
  table.location = std::move(stage);
}

void refuse_defaults(const std::vector<ast::ColumnDefinition>& columns) {
  for (const ast::ColumnDefinition& column : columns) {
    if (!column.default_value && !column.identity) continue;
    throw errors::unsupported("DEFAULT or AUTOINCREMENT in an external table").at(column.span);
  }
}

ast::CreateExternalTable read_external_table(TokenCursor& in, ast::CreateHead head) {
  ast::CreateExternalTable table{.head = std::move(head)};
  in.accept("COPY GRANTS");
  if (in.at("(")) table.columns = read_column_definitions(in);
  refuse_defaults(table.columns);
  OptionList options;
  while (!in.at_statement_end()) {
    in.refuse_any({"CLUSTER BY"});
    if (in.at("USING") && table.columns.empty() && !table.template_query) {
      table.template_query = read_template(in);
    } else if (in.at("PARTITION")) {
      read_partition_by(in, table);
      in.accept(",");
    } else if (in.at("LOCATION")) {
      read_location(in, table);
      in.accept(",");
    } else {
      options.read_next(in);
    }
  }
  table.options = options.take();
  return table;
}

// It may stand among the clauses of any kind, and those rules step over it.
bool copy_grants_lies_ahead(TokenCursor in) {
  while (!in.at_statement_end() && !in.at_any({"COPY GRANTS", "AS BEGIN", "AS DECLARE"})) in = in.ahead();
  return in.at("COPY GRANTS");
}

ast::CreateObject read_managed_schema(TokenCursor& in, ast::CreateHead head) {
  const std::uint32_t begin = in.position();
  in.expect("WITH MANAGED ACCESS");
  Options options = {boolean_option("MANAGED_ACCESS", true, in.span_from(begin))};
  for (Option& option : read_options(in)) options.push_back(std::move(option));
  return {std::move(head), std::move(options)};
}

}  // namespace

ast::Statement read_create(TokenCursor& in) {
  ast::CreateHead head{.on_conflict = read_or_clause(in)};
  const Modifiers modifiers = read_modifiers(in);
  in.refuse_any({"PROCEDURE SCOPED TEMP", "PROCEDURE SCOPED TEMPORARY"}, "CREATE");
  head.category = accept_integration_category(in);
  const bool is_external_function = in.at("EXTERNAL FUNCTION");
  head.kind = read_object_kind(in, "CREATE");
  check_modifiers(in, modifiers, head.kind);
  head.temporary = modifiers.temporary.has_value();
  head.transient = modifiers.transient.has_value();
  accept_if_not_exists(in, head);
  const std::uint32_t begin = in.position();
  head.name = read_name_of(in, head.kind);
  head.span = in.span_from(begin);
  if (holds_rows(head.kind)) accept_if_not_exists(in, head);  // where Snowpark puts it
  head.copy_grants = copy_grants_lies_ahead(in);
  if (holds_rows(head.kind)) return read_create_table(in, std::move(head));
  if (head.kind == ObjectKind::Schema && in.at("WITH MANAGED ACCESS")) return read_managed_schema(in, std::move(head));
  if (head.kind == ObjectKind::Stream) return read_create_stream(in, std::move(head));
  if (head.kind == ObjectKind::Database && in.at("FROM SHARE")) return read_mount(in, std::move(head));
  in.refuse_any({"CLONE", "FROM LISTING", "AS REPLICA OF"});

  if (is_view(head.kind)) return read_view(in, std::move(head), modifiers.secure.has_value());
  if (is_routine(head.kind)) {
    ast::CreateFunction function = read_create_function(in, std::move(head), modifiers.secure.has_value());
    function.is_external = is_external_function;
    return function;
  }
  if (head.kind == ObjectKind::Task) return read_create_task(in, std::move(head));
  if (head.kind == ObjectKind::Pipe) return read_create_pipe(in, std::move(head));
  if (head.kind == ObjectKind::ExternalTable) return read_external_table(in, std::move(head));
  if (head.kind == ObjectKind::Sequence) return ast::CreateObject{std::move(head), read_sequence_options(in)};
  return ast::CreateObject{std::move(head), read_options(in)};
}

}  // namespace tarn::syntax
