// Runs the SQL within a block, with its variables. Failures throw Raised, but a cancel throws its own SqlError.
#pragma once

#include "commands/row_counts.h"
#include "commands/scripting/child_statements.h"
#include "commands/scripting/frame.h"

namespace tarn::scripting {

class Evaluator {
 public:
  explicit Evaluator(Command& command) : command_(command) {}

  TypedValue evaluate(const script::Fragment& expression, Frame& frame);
  // A statement gives its first value.
  TypedValue evaluate(const script::Source& source, Frame& frame);
  // The condition, or whether the expression equals `subject`. NULL is false.
  bool holds(const script::Fragment& expression, Frame& frame, const std::optional<TypedValue>& subject = {});
  // It also sets the variables of INTO. `arguments` are for its question marks.
  RowSourcePtr run(const script::Sql& sql, Frame& frame, std::vector<TypedValue> arguments = {});
  // Throws SqlError.
  void assign(const Identifier& variable, const TypedValue& value, Frame& frame) const;
  // As they are now, which a step may have changed.
  Settings settings() const;

 private:
  using Finish = std::function<plan::ExprPtr(plan::ExprPtr, const Settings&)>;

  TypedValue evaluate(const script::Fragment& expression, Frame& frame, const Finish& finish);
  std::optional<TypedValue> variable(const Identifier& name, Frame& frame) const;
  void add_variables(const script::Fragment& fragment, Frame& frame, Bindings& bindings) const;
  void select_into(const std::vector<Identifier>& variables, const RowSource& rows, Frame& frame) const;

  Command& command_;
  // Of the last statement.
  std::optional<RowCounts> counts_;
  std::optional<std::int64_t> activity_count_;
  std::string query_id_;
};

}  // namespace tarn::scripting
