#include "commands/scripting/evaluator.h"

#include <fmt/format.h>

#include "commands/execution.h"
#include "commands/parameters.h"
#include "commands/results.h"
#include "commands/transactions.h"
#include "plan/coercion.h"
#include "plan/operators.h"

namespace tarn::scripting {
namespace {

template <class Work>
auto raising(std::string_view type, SourceSpan place, const Work& work) {
  try {
    return work();
  } catch (const Raised&) {
    throw;
  } catch (const SqlError& error) {
    if (error.kind() == errors::kCancelled) throw;
    throw Raised(error, type, place);
  }
}

TypedValue count_or_null(std::optional<std::int64_t> count) {
  return {SqlType::number(), count ? integer(*count) : Value()};
}

}  // namespace

TypedValue Evaluator::evaluate(const script::Fragment& expression, Frame& frame, const Finish& finish) {
  return raising(kExpressionError, expression.span, [&] {
    Bindings bindings = by_position({});
    add_variables(expression, frame, bindings);
    std::vector<plan::NamedValue> values;
    for (const Identifier& name : expression.names) {
      if (std::optional<TypedValue> value = variable(name, frame)) values.push_back({{}, name, std::move(*value)});
      const auto* record = std::get_if<RecordSlot>(frame.find(name));
      for (std::size_t i = 0; record != nullptr && i < record->row.size(); ++i) {
        const ColumnInfo& column = (*record->columns)[i];
        values.push_back({name, Identifier::quoted(column.name), TypedValue{column.type, record->row[i]}});
      }
    }
    Binds binds{.names = bindings.names, .values = bindings.rows[0]};
    const ast::ExprPtr written = parse_expression(expression.text, {command_.session.variables, binds});
    Command current{command_.session, environment_of(command_.session, command_.environment.query_id)};
    const auto bind = [&] {
      return plan::Exprs{finish(plan::bind_expression(*written, current.environment, values), current.settings())};
    };
    try {
      TypedValue result = compute(current, bind).front();
      after_statement(command_.session, false);
      return result;
    } catch (const SqlError&) {
      after_statement(command_.session, true);
      throw;
    }
  });
}

TypedValue Evaluator::evaluate(const script::Fragment& expression, Frame& frame) {
  return evaluate(expression, frame, [](plan::ExprPtr expr, const Settings&) { return expr; });
}

TypedValue Evaluator::evaluate(const script::Source& source, Frame& frame) {
  if (source.expression) return evaluate(*source.expression, frame);
  RowCursor rows(run(*source.statement, frame));
  return {rows.rows()->columns().at(0).type, rows.has_more() ? rows.next()[0] : Value()};
}

bool Evaluator::holds(const script::Fragment& expression, Frame& frame, const std::optional<TypedValue>& subject) {
  const auto as_condition = [&](const plan::ExprPtr& expr, const Settings& settings) {
    if (!subject) return plan::to_boolean(expr, settings);
    return plan::compare(plan::Comparison::Equal, plan::constant(subject->type, subject->value), expr, settings);
  };
  return evaluate(expression, frame, as_condition).value == Value::of_bool(true);
}

RowSourcePtr Evaluator::run(const script::Sql& sql, Frame& frame, std::vector<TypedValue> arguments) {
  for (const script::Fragment& argument : sql.arguments) arguments.push_back(evaluate(argument, frame));
  Bindings bindings = by_position(std::move(arguments));
  const Value dynamic = sql.is_dynamic ? evaluate(sql.text, frame, plan::to_text).value : Value();
  if (!sql.is_dynamic) add_variables(sql.text, frame, bindings);
  return raising(kStatementError, sql.text.span, [&] {
    counts_.reset();
    activity_count_.reset();
    if (sql.is_dynamic && dynamic.is_null())
      throw SqlError(errors::kInvalidArgument, "The text of EXECUTE IMMEDIATE is NULL.");
    const StatementResult result =
        run_child(command_, sql.is_dynamic ? dynamic.as_bytes() : sql.text.text, std::move(bindings));
    counts_ = row_counts_of(result);
    activity_count_ = counts_ ? counts_->affected() : static_cast<std::int64_t>(result.rows->row_count());
    query_id_ = result.query_id;
    if (!sql.into.empty()) select_into(sql.into, *result.rows, frame);
    return result.rows;
  });
}

void Evaluator::assign(const Identifier& variable, const TypedValue& value, Frame& frame) const {
  auto& slot = frame.require<TypedValue>(variable, "variable");
  slot.value = value.type == slot.type ? value.value : converted(value, slot.type, settings());
}

Settings Evaluator::settings() const {
  return settings_from(command_.catalog().snapshot()->account_parameters, command_.session.parameters);
}

std::optional<TypedValue> Evaluator::variable(const Identifier& name, Frame& frame) const {
  if (const Slot* slot = frame.find(name)) {
    const auto* value = std::get_if<TypedValue>(slot);
    return value != nullptr ? std::optional(*value) : std::nullopt;
  }
  const std::string& word = name.text();
  const Raised* raised = frame.being_handled();
  if (word == "SQLCODE") return count_or_null(raised != nullptr ? raised->kind().code : 0);
  if (word == "SQLERRM") return TypedValue{SqlType::text(), text(raised != nullptr ? raised->what() : "")};
  if (word == "SQLSTATE") return TypedValue{SqlType::text(), text(raised != nullptr ? raised->kind().state : "00000")};
  if (word == "SQLID") return TypedValue{SqlType::text(), text_or_null(query_id_)};
  if (word == "ACTIVITY_COUNT") return count_or_null(activity_count_);
  if (word == "SQLROWCOUNT") return count_or_null(counts_.transform(&RowCounts::affected));
  if (word != "SQLFOUND" && word != "SQLNOTFOUND") return std::nullopt;
  return TypedValue{SqlType::boolean(),
                    counts_ ? Value::of_bool((counts_->affected() > 0) == (word == "SQLFOUND")) : Value()};
}

void Evaluator::add_variables(const script::Fragment& fragment, Frame& frame, Bindings& bindings) const {
  if (!fragment.text.contains(':')) return;
  for (const Identifier& name : fragment.names) {
    std::optional<TypedValue> value = variable(name, frame);
    if (!value) continue;
    bindings.names.push_back(name.text());
    bindings.rows[0].push_back(std::move(*value));
  }
}

// As in Snowflake, no row gives NULLs.
void Evaluator::select_into(const std::vector<Identifier>& variables, const RowSource& rows, Frame& frame) const {
  const std::vector<ColumnInfo>& columns = rows.columns();
  if (rows.row_count() > 1) {
    throw SqlError({92230, "P0000"}, fmt::format("A SELECT INTO statement expects exactly 1 returned row, but got {}.",
                                                 rows.row_count()));
  }
  if (columns.size() != variables.size()) {
    throw SqlError(kScriptFault, fmt::format("INTO names {} variable(s), but there are {} column(s).", variables.size(),
                                             columns.size()));
  }
  const Row row = rows.row_count() == 1 ? rows.rows()[0] : Row(columns.size());
  for (std::size_t i = 0; i < row.size(); ++i) assign(variables[i], {columns[i].type, row[i]}, frame);
}

}  // namespace tarn::scripting
