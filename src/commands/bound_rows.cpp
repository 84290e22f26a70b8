// A statement with an array of values for each bind variable.
#include <fmt/format.h>

#include <algorithm>

#include "base/cast.h"
#include "commands/execution.h"
#include "commands/results.h"
#include "commands/transactions.h"
#include "plan/coercion.h"
#include "sql/parser.h"

namespace tarn {
namespace {

using TypedRows = std::vector<std::vector<TypedValue>>;

// As text, a field for each bind variable.
RowSourcePtr read_staged_rows(const Command& command, const std::string& stage, std::size_t count) {
  Command reading = command;
  // So that an empty line is a row of one NULL, and no other delimiter is suspected.
  const auto settings = std::make_shared<Settings>(command.settings());
  settings->strict = true;
  reading.environment.settings = settings;
  ast::Select select{.from = std::make_shared<ast::TableRef>(ast::StagedFiles{parse_stage_ref(stage)})};
  for (std::size_t position = 1; position <= count; ++position) {
    select.items.push_back(
        {std::make_shared<ast::Expr>(ast::PositionRef{{}, position}), Identifier::quoted(std::to_string(position))});
  }
  return run(reading, ast::RunQuery{std::make_shared<ast::Query>(ast::Query{.body = std::move(select)})});
}

// Whether each value goes to its column as it is.
bool only_stores_values(const ast::Statement& statement) {
  const auto* insert = std::get_if<ast::Insert>(&statement);
  return insert != nullptr && insert->rows.size() == 1 &&
         std::ranges::all_of(insert->rows[0], [](const ast::ExprPtr& value) {
           return value && (std::holds_alternative<ast::BoundValue>(value->node) ||
                            std::holds_alternative<ast::Literal>(value->node));
         });
}

// Null if a bind variable has values that no one type keeps as they are. 1 and 2.5 are such, for 1.0 prints otherwise.
RowSourcePtr as_table(const Bindings& bindings, bool numbers_may_be_text, const Settings& settings) {
  std::vector<ComputedColumn> columns;
  for (std::size_t i = 0; i < bindings.names.size(); ++i) {
    SqlType type;
    bool scales_differ = false;
    for (const std::vector<TypedValue>& row : bindings.rows) {
      const SqlType& next = row[i].type;
      if (row[i].value.is_null() || next == type) continue;
      if (!type.is(TypeId::Null) && type.id != next.id) return nullptr;
      scales_differ |= type.is(TypeId::Number) && type.scale != next.scale;
      type = plan::common_type(type, next);
    }
    if (scales_differ && !numbers_may_be_text) return nullptr;
    if (scales_differ) type = SqlType::text();
    columns.push_back({bindings.names[i], type, [&rows = bindings.rows, i, type, settings](std::size_t row) {
                         const auto& [own_type, value] = rows[row][i];
                         return value.is_null() || own_type == type ? value
                                                                    : cast_value(value, own_type, type, settings);
                       }});
  }
  return computed_rows(bindings.rows.size(), std::move(columns));
}

// INSERT ... VALUES (?, ?) as one INSERT ... SELECT from the bound rows. Empty for any other statement.
std::optional<ast::Insert> as_one_insert(const Command& command, const ParsedStatement& parsed,
                                         const std::vector<std::string>& names) {
  const auto* written = std::get_if<ast::Insert>(&parsed.statement);
  if (written == nullptr || written->rows.size() != 1 || std::ranges::contains(written->rows[0], nullptr))
    return std::nullopt;
  if (parsed.binds.is_used_as_text) return std::nullopt;
  Binds binds{.names = names, .as_columns = true};
  auto insert =
      std::get<ast::Insert>(parse_statement(parsed.sql, {command.session.variables, binds, parsed.earlier_in_chain}));
  const Identifier table = Identifier::quoted(kBoundRows);
  ast::Select select{.from = std::make_shared<ast::TableRef>(ast::TableFunction{{{table}}}, table)};
  for (const ast::ExprPtr& value : insert.rows[0]) select.items.push_back({value, Identifier::quoted("VALUE")});
  insert.rows.clear();
  insert.query = std::make_shared<ast::Query>(ast::Query{.body = std::move(select)});
  return insert;
}

RowSourcePtr run_one_by_one(Command& command, const ParsedStatement& parsed, const std::vector<std::string>& names,
                            const TypedRows& rows) {
  std::vector<ColumnInfo> columns;
  Row totals;
  as_one_change(command.session, [&] {
    for (const std::vector<TypedValue>& row : rows) {
      Binds binds{.names = names, .values = row};
      ast::Statement statement =
          parse_statement(parsed.sql, {command.session.variables, binds, parsed.earlier_in_chain});
      if (auto* insert = std::get_if<ast::Insert>(&statement)) insert->overwrite &= totals.empty();
      const RowSourcePtr counts = run_statement(command, statement);
      const Row added = counts->rows().at(0);
      columns = counts->columns();
      totals.resize(added.size(), integer(0));
      for (std::size_t i = 0; i < added.size(); ++i)
        totals[i] = integer(totals[i].as_integer() + added[i].as_integer());
    }
  });
  return fixed_rows(std::move(columns), {totals});
}

TypedRows with_types(const RowSource& source) {
  TypedRows rows;
  for (Row& row : source.rows()) {
    std::vector<TypedValue>& typed = rows.emplace_back();
    for (Value& value : row) typed.push_back({source.columns()[typed.size()].type, std::move(value)});
  }
  return rows;
}

}  // namespace

RowSourcePtr run_for_each_row(Command& command, const ParsedStatement& parsed) {
  const StatementType type = type_of(parsed.statement);
  if (type.kind < StatementClass::Insert || type.kind > StatementClass::Merge || parsed.binds.used.empty()) {
    throw errors::unsupported(
        "an array of bound values, other than for the variables of INSERT, UPDATE, DELETE or MERGE");
  }
  const Bindings& bindings = parsed.request.bindings;
  const bool is_staged = !bindings.stage.empty();
  const RowSourcePtr table = is_staged ? read_staged_rows(command, bindings.stage, parsed.binds.used.size())
                                       : as_table(bindings, only_stores_values(parsed.statement), command.settings());
  if (table && table->row_count() == 0)
    throw SqlError(errors::kInvalidArgument, fmt::format("There are no values to bind in {}.", bindings.stage));
  std::vector<std::string> names = bindings.names;
  for (std::size_t position = 1; is_staged && position <= parsed.binds.used.size(); ++position)
    names.push_back(std::to_string(position));
  if (const std::optional<ast::Insert> insert = table ? as_one_insert(command, parsed, names) : std::nullopt) {
    command.environment.bound_rows = table;
    return run(command, *insert);
  }
  return is_staged ? run_one_by_one(command, parsed, names, with_types(*table))
                   : run_one_by_one(command, parsed, names, bindings.rows);
}

}  // namespace tarn
