
#include <algorithm>

#include "commands/ddl.h"
#include "commands/materialized_views.h"
#include "plan/bind.h"
#include "plan/errors.h"
#include "plan/names.h"

namespace tarn {
namespace {

void check_column_names(const std::vector<plan::OutputColumn>& columns) {
  for (const plan::OutputColumn& column : columns) {
    if (std::ranges::count(columns, column.name, &plan::OutputColumn::name) == 1) continue;
    throw errors::duplicate_column(column.name);
  }
}

}  // namespace

RowSourcePtr run(Command& command, const ast::CreateView& statement) {
  ViewDefinition view{
      .statement = std::string(command.sql), .query = statement.query_source, .secure = statement.secure};
  for (const ast::ViewColumn& column : statement.columns) view.columns.push_back({column.name, column.comment});
  Options options = statement.options;
  if (statement.head.kind == ObjectKind::MaterializedView) {
    if (statement.head.on_conflict == ast::CreateHead::OnConflict::Alter)
      throw errors::unsupported("CREATE OR ALTER MATERIALIZED VIEW");
    options = take_materialized_options(view.materialized.emplace(), options);
  }
  CatalogObject draft = draft_of(command, statement.head, view);
  for (const Option& option : take_comment(draft, options)) {
    throw errors::unknown_option(option.name, "VIEW").at(option.span);
  }
  if (RowSourcePtr skipped = skip_creation(command.snapshot(), statement.head, draft)) return skipped;

  // First from the statement's own text, for the positions of errors; then as stored, which also finds a cycle.
  bind_current(command, [&] {
    plan::Environment environment = command.environment;
    const plan::Inside within(environment, draft);
    return plan::bind_query(*statement.query, environment);
  });
  if (view.materialized) {
    const plan::SplitView split(draft, command.environment);
    check_column_names(split.columns());
    return create_materialized_view(command, statement.head, std::move(draft), split);
  }
  const plan::Environment in_schema = with_draft(command.environment, draft);
  check_column_names(plan::bind_view(draft, in_schema)->columns);
  return create(command, statement.head, std::move(draft));
}

}  // namespace tarn
