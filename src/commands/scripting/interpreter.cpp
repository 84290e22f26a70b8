#include "commands/scripting/interpreter.h"

#include <fmt/format.h>

#include <algorithm>

#include "commands/results.h"
#include "commands/scripting/evaluator.h"

namespace tarn::scripting {
namespace {

// A CONTINUE handler runs on top of the step that failed, so the parser's limit on nesting does not bound the stack.
class StepDepth {
 public:
  StepDepth() {
    constexpr int kMostOpenSteps = 5000;
    if (open_steps == kMostOpenSteps) {
      throw SqlError(errors::kLimitExceeded,
                     fmt::format("Blocks and handlers are nested too deeply: the limit is {}.", kMostOpenSteps));
    }
    ++open_steps;
  }
  StepDepth(const StepDepth&) = delete;
  StepDepth& operator=(const StepDepth&) = delete;
  ~StepDepth() { --open_steps; }

 private:
  static inline thread_local int open_steps = 0;
};

// How a step ends. All but Next pass outwards until they reach the frame that they are for.
struct Flow {
  enum class Kind : std::uint8_t { Next, Break, Continue, Return, Unwind };

  Kind kind = Kind::Next;
  const Frame* target = nullptr;  // null for RETURN, and for an exception that nothing handles
  const script::Handler* handler = nullptr;
};

// Snowflake picks a type with room to spare, and FLOAT for a literal such as 12.3.
SqlType roomy_type(const SqlType& type, const script::Source& source) {
  if (type.is(TypeId::Text)) return SqlType::text(std::max(type.length, SqlType::kDefaultTextLength));
  if (type.is(TypeId::Binary)) return SqlType::binary(std::max(type.length, SqlType::kDefaultBinaryLength));
  if (type.is_timestamp() || type.is(TypeId::Time)) return {type.id, 0, SqlType::time().scale};
  if (!type.is(TypeId::Number)) return type;
  const std::string_view text = source.expression ? std::string_view(source.expression->text) : "";
  const bool is_fraction = text.contains('.') && text.find_first_not_of("+-0123456789. ") == std::string_view::npos;
  return is_fraction ? SqlType::real() : SqlType::number(SqlType::kMaxPrecision, type.scale);
}

class Interpreter {
 public:
  explicit Interpreter(Command& command) : activity_(command.session.activity), sql_(command) {}

  Returned run_outermost(const script::Block& block, Frame& frame, std::string_view text) {
    if (run(block, frame).kind != Flow::Kind::Unwind) return std::move(returned_);
    throw SqlError(raised_->kind(),
                   fmt::format("Uncaught exception of type '{}' on {} : {}", raised_->type,
                               place_in(text, *raised_->span()), raised_->what()),
                   raised_->span());
  }

 private:
  Flow run_steps(const script::Steps& steps, Frame& frame) {
    for (const script::Step& step : steps) {
      if (const Flow flow = run_step(step, frame); flow.kind != Flow::Kind::Next) return flow;
    }
    return {};
  }

  Flow run_step(const script::Step& step, Frame& frame) {
    activity_.throw_if_cancelled();
    const StepDepth depth;
    std::optional<Raised> raised;
    try {
      if (const auto* raise = std::get_if<script::Raise>(&step.node)) throw exception_of(*raise, step.span, frame);
      return std::visit([&](const auto& node) { return run(node, frame); }, step.node);
    } catch (const Raised& error) {
      raised = error;
    } catch (const SqlError& error) {
      if (error.kind() == errors::kLimitExceeded) throw;
      raised.emplace(error, kExpressionError, step.span);
    }
    activity_.throw_if_cancelled();  // no handler may catch that
    return dispatch(*raised, frame);
  }

  static Raised exception_of(const script::Raise& raise, SourceSpan place, Frame& frame) {
    if (!raise.name.empty()) {
      const auto* declared = frame.require<const script::DeclareException*>(raise.name, "exception");
      return {SqlError({declared->code, "P0001"}, declared->message), declared->name.text(), place, declared};
    }
    if (frame.being_handled() == nullptr) throw SqlError(kScriptFault, "RAISE needs a name outside a handler.");
    return *frame.being_handled();
  }

  static bool handles(const script::Handler& handler, const Raised& raised, Frame& declarations) {
    return handler.names.empty() || std::ranges::any_of(handler.names, [&](const Identifier& name) {
             const auto* declared = std::get_if<const script::DeclareException*>(declarations.find(name));
             return declared != nullptr ? *declared == raised.declared
                                        : raised.declared == nullptr && name.text() == raised.type;
           });
  }

  Flow dispatch(const Raised& raised, Frame& origin) {
    for (Frame *frame = &origin, *inner = frame; frame != nullptr; inner = std::exchange(frame, frame->outer)) {
      // A block's handlers do not guard one another.
      if (frame->handlers == nullptr || inner->handled != nullptr) continue;
      for (const script::Handler& handler : *frame->handlers) {
        if (!handles(handler, raised, *frame->outer)) continue;
        if (handler.continues) return run_handler(handler, raised, *frame);
        raised_ = raised;
        return {Flow::Kind::Unwind, frame, &handler};
      }
    }
    raised_ = raised;
    return {Flow::Kind::Unwind};
  }

  // Only a CONTINUE handler's `scope` has what LET declared.
  Flow run_handler(const script::Handler& handler, const Raised& raised, Frame& scope) {
    Frame frame{.outer = &scope, .handled = &raised};
    return run_steps(handler.steps, frame);
  }

  Flow run(const script::Block& block, Frame& outer) {
    Frame declarations{.outer = &outer};
    if (const Flow flow = run_steps(block.declarations, declarations); flow.kind != Flow::Kind::Next) return flow;
    for (const script::Handler& handler : block.handlers) {
      for (const Identifier& name : handler.names) {
        if (name.text() != kStatementError && name.text() != kExpressionError)
          declarations.require<const script::DeclareException*>(name, "exception");
      }
    }
    Frame body{.outer = &declarations, .handlers = &block.handlers};
    const Flow flow = run_steps(block.steps, body);
    if (flow.kind != Flow::Kind::Unwind || flow.target != &body) return flow;
    return run_handler(*flow.handler, Raised(*raised_), declarations);
  }

  static Flow run(const script::Nothing& /*nothing*/, Frame& /*frame*/) { return {}; }
  static Flow run(const script::Raise& /*raise*/, Frame& /*frame*/) { std::unreachable(); }

  Flow run(const script::Sql& sql, Frame& frame) {
    sql_.run(sql, frame);
    return {};
  }

  Flow run(const script::DeclareVariable& variable, Frame& frame) {
    const Settings settings = sql_.settings();
    TypedValue slot{variable.type ? plan::bind_type(*variable.type, settings) : SqlType()};
    try {
      const TypedValue value = variable.value ? sql_.evaluate(*variable.value, frame) : TypedValue();
      if (!variable.type) slot.type = inferred_type(variable, value.type, frame, settings);
      slot.value = converted(value, slot.type, settings);
    } catch (const SqlError&) {
      if (variable.type) frame.declare(variable.name, slot);  // a CONTINUE handler may go on from here
      throw;
    }
    frame.declare(variable.name, std::move(slot));
    return {};
  }

  static SqlType inferred_type(const script::DeclareVariable& variable, const SqlType& type, Frame& frame,
                               const Settings& settings) {
    const std::optional<script::Fragment>& written = variable.value->expression;
    const auto is_record = [&](const Identifier& name) { return std::get_if<RecordSlot>(frame.find(name)) != nullptr; };
    const bool is_field =
        written && written->names.size() == 2 && is_record(written->names[0]) && !written->text.contains("::");
    if (!type.is(TypeId::Null) && !(is_field && settings.strict)) return roomy_type(type, *variable.value);
    throw SqlError(kScriptFault,
                   fmt::format("variable '{}' cannot have its type inferred from initializer", variable.name.text()));
  }

  Flow run(const script::DeclareResultSet& declared, Frame& frame) {
    frame.declare(declared.name, ResultSetSlot{declared.statement ? sql_.run(*declared.statement, frame) : nullptr});
    return {};
  }

  static Flow run(const script::DeclareCursor& declared, Frame& frame) {
    frame.declare(declared.name, CursorSlot{&declared, &frame});
    return {};
  }

  static Flow run(const script::DeclareException& declared, Frame& frame) {
    frame.declare(declared.name, &declared);
    return {};
  }

  Flow run(const script::Assign& assignment, Frame& frame) {
    auto* result_set = std::get_if<ResultSetSlot>(frame.find(assignment.name));
    if (result_set == nullptr) {
      sql_.assign(assignment.name, sql_.evaluate(assignment.value, frame), frame);
    } else if (assignment.value.statement) {
      result_set->rows = sql_.run(*assignment.value.statement, frame);
    } else {
      throw SqlError(kScriptFault, "A RESULTSET takes a statement in parentheses.");
    }
    return {};
  }

  Flow run(const script::Choice& choice, Frame& outer) {
    const std::optional<TypedValue> subject =
        choice.subject ? std::optional(sql_.evaluate(*choice.subject, outer)) : std::nullopt;
    const auto chosen = std::ranges::find_if(choice.branches, [&](const script::Choice::Branch& branch) {
      return sql_.holds(branch.condition, outer, subject);
    });
    Frame frame{.outer = &outer};
    return run_steps(chosen != choice.branches.end() ? chosen->steps : choice.otherwise, frame);
  }

  // `next` gives the frame of each round its variable, or says that there are no more.
  Flow repeat(const script::LoopBody& body, Frame& outer, const std::function<bool(Frame&)>& next) {
    while (true) {
      activity_.throw_if_cancelled();
      Frame frame{.outer = &outer, .loop = &body};
      if (!next(frame)) return {};
      const Flow flow = run_steps(body.steps, frame);
      if (flow.kind != Flow::Kind::Next && flow.target != &frame) return flow;
      if (flow.kind == Flow::Kind::Break) return {};
    }
  }

  Flow run(const script::Loop& loop, Frame& outer) {
    bool is_first = true;
    return repeat(loop.body, outer, [&](Frame&) {
      if (loop.until_condition) return std::exchange(is_first, false) || !sql_.holds(*loop.until_condition, outer);
      return !loop.while_condition || sql_.holds(*loop.while_condition, outer);
    });
  }

  Flow run(const script::CountingLoop& loop, Frame& outer) {
    const auto bound = [&](const script::Fragment& written) {
      const Value value = converted(sql_.evaluate(written, outer), SqlType::number(), sql_.settings());
      if (value.is_null()) throw SqlError(errors::kInvalidArgument, "A bound of the FOR loop is NULL.");
      return value.as_integer();
    };
    Int128 first = bound(loop.first);
    Int128 last = bound(loop.last);
    return repeat(loop.body, outer, [&](Frame& frame) {
      if (first > last) return false;
      frame.declare(loop.counter, TypedValue{SqlType::number(), integer(loop.is_reversed ? last-- : first++)});
      return true;
    });
  }

  Flow run(const script::RowLoop& loop, Frame& outer) {
    auto* cursor = std::get_if<CursorSlot>(outer.find(loop.source));
    std::optional<RowCursor> own;
    if (cursor == nullptr) own.emplace(loop.query ? sql_.run(*loop.query, outer) : rows_of(loop.source, outer));
    if (cursor != nullptr && !cursor->open) run(script::Open{loop.source}, outer);
    std::optional<RowCursor>& rows = cursor != nullptr ? cursor->open : own;
    RowSourcePtr source;  // a step may close the cursor
    const Flow flow = repeat(loop.body, outer, [&](Frame& frame) {
      if (!rows || !rows->has_more()) return false;
      source = rows->rows();
      frame.declare(loop.row, RecordSlot{&source->columns(), rows->next()});
      return true;
    });
    rows.reset();
    return flow;
  }

  static Flow run(const script::Jump& jump, Frame& origin) {
    for (const Frame* frame = &origin; frame != nullptr; frame = frame->outer) {
      if (frame->loop != nullptr && (jump.label.empty() || frame->loop->label == jump.label))
        return {jump.leaves ? Flow::Kind::Break : Flow::Kind::Continue, frame};
    }
    throw SqlError(kScriptFault, fmt::format("No loop around it has the label '{}'.", jump.label.sql()));
  }

  Flow run(const script::Return& step, Frame& frame) {
    if (step.value) returned_.value = sql_.evaluate(*step.value, frame);
    if (!step.table.empty()) returned_.table = rows_of(step.table, frame);
    return {Flow::Kind::Return};
  }

  static RowCursor& open_cursor(const Identifier& name, Frame& frame) {
    std::optional<RowCursor>& open = frame.require<CursorSlot>(name, "cursor").open;
    if (!open) throw SqlError(kScriptFault, fmt::format("The cursor '{}' is not open.", name.sql()));
    return *open;
  }

  // Of a RESULTSET or an open cursor.
  static RowSourcePtr rows_of(const Identifier& name, Frame& frame) {
    if (std::get_if<CursorSlot>(frame.find(name)) != nullptr) return open_cursor(name, frame).rows();
    RowSourcePtr rows = frame.require<ResultSetSlot>(name, "RESULTSET or cursor").rows;
    if (!rows) throw SqlError(kScriptFault, fmt::format("The RESULTSET '{}' has not been given a query.", name.sql()));
    return rows;
  }

  Flow run(const script::Open& step, Frame& frame) {
    auto& cursor = frame.require<CursorSlot>(step.cursor, "cursor");
    const script::DeclareCursor& declared = *cursor.declared;
    std::vector<TypedValue> arguments;
    arguments.reserve(step.arguments.size());
    for (const script::Fragment& argument : step.arguments) arguments.push_back(sql_.evaluate(argument, frame));
    cursor.open.emplace(declared.query ? sql_.run(*declared.query, *cursor.home, std::move(arguments))
                                       : rows_of(declared.result_set, *cursor.home));
    return {};
  }

  Flow run(const script::Fetch& step, Frame& frame) {
    RowCursor& cursor = open_cursor(step.cursor, frame);
    const std::vector<ColumnInfo>& columns = cursor.rows()->columns();
    const Row row = cursor.has_more() ? cursor.next() : Row(columns.size());
    for (std::size_t i = 0; i < std::min(row.size(), step.into.size()); ++i)
      sql_.assign(step.into[i], {columns[i].type, row[i]}, frame);
    return {};
  }

  static Flow run(const script::Close& step, Frame& frame) {
    frame.require<CursorSlot>(step.cursor, "cursor").open.reset();
    return {};
  }

  const Activity& activity_;
  Evaluator sql_;
  std::optional<Raised> raised_;  // while it unwinds
  Returned returned_;
};

}  // namespace

Returned run_block(Command& command, const script::Block& block, std::string_view text, const Variables& arguments) {
  Frame frame;
  for (const auto& [name, value] : arguments) frame.declare(name, value);
  return Interpreter(command).run_outermost(block, frame, text);
}

}  // namespace tarn::scripting
