#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "plan/binder/binder.h"
#include "plan/binder/user_calls.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/functions/function.h"
#include "sql/printer.h"

namespace tarn::plan {
namespace {

const Function* find_builtin(const ObjectName& name) {
  return FunctionRegistry::builtin().find(name.parts.size() == 1 ? name.last().text() : name.sql());
}

const Function& find_function(const ObjectName& name) {
  const FunctionRegistry& registry = FunctionRegistry::builtin();
  if (const Function* function = find_builtin(name)) return *function;
  throw SqlError({2140, "42601"},
                 fmt::format("Unknown function {}{}", name.sql(), suggestion(name.last().text(), registry.names())));
}

void check_clauses(const Function& function, const ast::Call& call) {
  const auto refuse_if = [&](bool condition, std::string_view what) {
    if (condition) throw SqlError(errors::kInvalidQuery, fmt::format("Function {} {}.", call.name.sql(), what));
  };
  refuse_if(call.over && function.kind == FunctionKind::Scalar, "is not a window function, and takes no OVER");
  refuse_if(!call.over && function.kind == FunctionKind::Window, "is a window function, and needs OVER (...)");
  refuse_if(call.over && call.over->order_by.empty() && function.kind == FunctionKind::Window,
            "requires ORDER BY in its window specification");
  refuse_if(call.distinct && function.kind != FunctionKind::Aggregate, "takes no DISTINCT");
  refuse_if(!call.within_group.empty() && !function.takes_within_group, "takes no WITHIN GROUP");
  refuse_if((call.ignore_nulls || call.from_last) && !function.takes_null_treatment,
            "takes no IGNORE NULLS or FROM LAST");
  refuse_if(std::ranges::any_of(call.arguments, [](const ast::Argument& argument) { return !argument.name.empty(); }),
            "takes no named arguments");
}

Exprs bind_arguments(Binder& binder, const Function& function, const ast::Call& call, const Scope& scope) {
  if (is_count_of_rows(call)) return {boolean_constant(true)};
  Exprs args;
  for (const ast::Argument& argument : call.arguments) {
    const auto* star = std::get_if<ast::Star>(&argument.value->node);
    const auto* word = std::get_if<ast::ColumnRef>(&argument.value->node);
    if (star != nullptr && function.star != Function::Star::Refused) {
      for (const NamedColumn& column : expand_star(binder, *star, scope)) {
        if (function.star == Function::Star::NamesAndColumns) args.push_back(text_constant(column.name.text()));
        args.push_back(column.expr);
      }
    } else if (word != nullptr && args.size() < function.arguments.size() &&
               function.arguments[args.size()] == Arg::DatePart) {
      args.push_back(text_constant(word->name.sql()));
    } else if (const auto* stage = std::get_if<ast::StageRef>(&argument.value->node);
               stage != nullptr && args.size() < function.arguments.size() &&
               function.arguments[args.size()] == Arg::Stage) {
      args.push_back(text_constant(spell_stage_ref(*stage)));
    } else if (args.size() < function.arguments.size() && function.arguments[args.size()] == Arg::Lambda) {
      bind_lambda(binder, *argument.value, scope, args);
    } else {
      args.push_back(bind(binder, *argument.value, scope));
    }
  }
  return args;
}

std::vector<SortKey> bind_order(Binder& binder, const std::vector<ast::OrderItem>& items, const Scope& scope) {
  std::vector<SortKey> keys;
  keys.reserve(items.size());
  for (const ast::OrderItem& item : items) keys.push_back({bind(binder, *item.expr, scope), sort_order_of(item)});
  return keys;
}

// The distance that an INTERVAL stands for, in the physical units of `key`.
Decimal interval_offset(const ast::Interval& interval, const SqlType& key) {
  Int128 nanos = 0;
  for (const IntervalTerm& term : parse_interval(interval.text)) {
    if (term.unit <= DatePart::Month) throw errors::unsupported("a RANGE frame of months, quarters or years");
    nanos += Int128{term.amount} * nanos_in(term.unit);
  }
  if (key.is(TypeId::Date) && nanos % kNanosPerDay != 0)
    throw errors::unsupported("a RANGE of part of a day over a DATE");
  return {key.is(TypeId::Date) ? nanos / kNanosPerDay : nanos, 0};
}

FrameBound bind_bound(Binder& binder, const ast::FrameBound& bound, bool is_range, const BoundWindow& window) {
  FrameBound result{static_cast<FrameBound::Kind>(bound.kind)};
  if (!bound.offset) return result;
  const SqlType key = is_range && window.order_by.size() == 1 ? window.order_by[0].expr->type : SqlType();
  const auto* interval = std::get_if<ast::Interval>(&bound.offset->node);
  const ExprPtr offset = interval != nullptr ? nullptr : bind(binder, *bound.offset, {});
  const Value* number = offset && offset->type.is(TypeId::Number) ? constant_value(*offset) : nullptr;
  if (interval != nullptr && key.is_temporal()) {
    result.offset = interval_offset(*interval, key);
  } else if (number != nullptr && !number->is_null() && (is_range ? key.is_numeric() : offset->type.scale == 0)) {
    result.offset = {number->as_integer(), offset->type.scale};
  } else {
    result.offset = {-1, 0};
  }
  if (result.offset.unscaled < 0) {
    throw SqlError(errors::kInvalidQuery,
                   "Invalid window frame: an offset is a constant that is not negative. ROWS takes a whole number; "
                   "RANGE needs one ORDER BY key, and takes a number or an INTERVAL to suit it.",
                   bound.offset->span);
  }
  return result;
}

void check_nesting(const FunctionCall& call) {
  Exprs inner = call.args;
  for (const SortKey& key : call.within_group) inner.push_back(key.expr);
  if (call.window) {
    inner.insert(inner.end(), call.window->partition_by.begin(), call.window->partition_by.end());
    for (const SortKey& key : call.window->order_by) inner.push_back(key.expr);
  }
  for (const ExprPtr& expr : inner) {
    if (expr->has_window || (expr->has_aggregate && !call.window)) {
      throw SqlError({2079, "42601"}, fmt::format("{} functions cannot be nested in {}.",
                                                  expr->has_window ? "Window" : "Aggregate", call.name));
    }
  }
}

FunctionCall start_call(Binder& binder, const Function& function, const std::string& name, Exprs args) {
  return {name, cast_arguments(function, name, std::move(args), binder.settings()), binder.environment,
          binder.next_serial++};
}

}  // namespace

bool is_count_of_rows(const ast::Call& call) {
  const auto* star = call.arguments.size() == 1 ? std::get_if<ast::Star>(&call.arguments[0].value->node) : nullptr;
  return star != nullptr && call.name.last().text() == "COUNT" && !call.distinct && star->qualifier.empty() &&
         !star->ilike && star->exclude.empty();
}

BoundWindow bind_window(Binder& binder, const ast::Window& written, const Scope& scope) {
  BoundWindow window;
  for (const ast::ExprPtr& key : written.partition_by) window.partition_by.push_back(bind(binder, *key, scope));
  window.order_by = bind_order(binder, written.order_by, scope);
  if (const auto& frame = written.frame) {
    if (window.order_by.empty()) throw SqlError(errors::kInvalidQuery, "A window frame requires an ORDER BY clause.");
    if (frame->start.kind > frame->end.kind || frame->start.kind == ast::FrameBound::Kind::UnboundedFollowing ||
        frame->end.kind == ast::FrameBound::Kind::UnboundedPreceding) {
      throw SqlError(errors::kInvalidQuery, "Invalid window frame: it starts after it ends.");
    }
    window.frame = {frame->is_range, bind_bound(binder, frame->start, frame->is_range, window),
                    bind_bound(binder, frame->end, frame->is_range, window)};
  }
  return window;
}

ExprPtr call_function(Binder& binder, const std::string& name, Exprs args) {
  const ObjectName full_name{{Identifier::quoted(name)}};
  const Function& function = find_function(full_name);
  FunctionCall call = start_call(binder, function, name, std::move(args));
  return function.bind(call);
}

ExprPtr bind_call(Binder& binder, const ast::Call& written, const Scope& scope) {
  if (find_builtin(written.name) == nullptr) {
    if (ExprPtr body = bind_user_call(binder, written, scope)) {
      binder.unrepeatable_call = written.name.sql();
      return body;
    }
  }
  const Function& function = find_function(written.name);
  if (!function.is_repeatable) binder.unrepeatable_call = written.name.sql();
  check_clauses(function, written);
  Scope inner = scope;
  if (function.kind != FunctionKind::Scalar) inner.alias_rule = Scope::AliasRule::Never;
  FunctionCall call =
      start_call(binder, function, written.name.last().text(), bind_arguments(binder, function, written, inner));
  call.distinct = written.distinct;
  call.ignore_nulls = written.ignore_nulls;
  call.from_last = written.from_last;
  call.within_group = bind_order(binder, written.within_group, inner);
  if (written.over) call.window = bind_window(binder, *written.over, inner);
  if (function.kind != FunctionKind::Scalar) check_nesting(call);
  return function.bind(call);
}

}  // namespace tarn::plan
