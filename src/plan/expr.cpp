#include "plan/expr.h"

#include <algorithm>

#include "base/column_buffer.h"
#include "base/error.h"
#include "base/text.h"

namespace tarn::plan {
namespace {

constexpr std::size_t kMaxNodes = 2'000'000;

std::size_t hash_of(const Expr::Op& op) {
  if (const auto* column = std::get_if<ColumnRef>(&op)) return column->id;
  if (const auto* call = std::get_if<KernelCall>(&op)) return std::hash<std::string>()(call->identity);
  if (const auto* path = std::get_if<Path>(&op)) return std::hash<PathStep>()(path->step);
  return op.index();
}

std::optional<Value> fold(const SqlType& type, const Kernel& kernel, const Exprs& args) {
  if (kernel.is_volatile || !std::ranges::all_of(args, [](const ExprPtr& arg) { return arg->as<Constant>(); })) {
    return std::nullopt;
  }
  try {
    std::vector<ColumnBuffer> buffers;
    std::vector<ColumnView> views;
    buffers.reserve(args.size());
    for (const ExprPtr& arg : args) {
      buffers.emplace_back(arg->type.physical(), 1).writer().set_value(0, *constant_value(*arg));
      views.push_back(buffers.back().view());
    }
    ColumnBuffer result(type.physical(), 1);
    kernel.body(views, 1, result.writer());
    return result.view().value(0);
  } catch (const SqlError&) {
    return std::nullopt;  // it may stand in a branch that is never taken
  }
}

}  // namespace

ExprPtr make_expr(const SqlType& type, Expr::Op op, Exprs args) {
  Expr expr{type, std::move(op), std::move(args)};
  expr.hash = hash_of(expr.op);
  expr.has_column = expr.as<ColumnRef>() != nullptr || expr.as<Subquery>() != nullptr;
  if (const auto* aggregate = expr.as<Aggregate>()) (aggregate->window ? expr.has_window : expr.has_aggregate) = true;
  for (const ExprPtr& arg : expr.args) {
    expr.hash = expr.hash * 1'000'003 + arg->hash;
    expr.size += arg->size;
    expr.has_aggregate |= arg->has_aggregate;
    expr.has_window |= arg->has_window;
    expr.has_column |= arg->has_column;
  }
  if (expr.size > kMaxNodes) {
    throw SqlError(errors::kLimitExceeded,
                   "An expression is too large: the limit is 2,000,000 terms, aliases expanded.");
  }
  return std::make_shared<const Expr>(std::move(expr));
}

bool same(const Expr& left, const Expr& right) {
  return &left == &right ||
         (left.hash == right.hash && left.type == right.type && left.op == right.op &&
          std::ranges::equal(left.args, right.args, [](const ExprPtr& a, const ExprPtr& b) { return same(*a, *b); }));
}

bool any_node(const Expr& expr, const std::function<bool(const Expr&)>& test) {
  return test(expr) || std::ranges::any_of(expr.args, [&](const ExprPtr& arg) { return any_node(*arg, test); });
}

bool has_subquery(const ExprPtr& expr) {
  return expr->as<Subquery>() != nullptr || (expr->has_column && std::ranges::any_of(expr->args, has_subquery));
}

bool is_volatile(const ExprPtr& expr) {
  return any_node(*expr, [](const Expr& node) {
    const auto* call = node.as<KernelCall>();
    return call != nullptr && call->kernel->is_volatile;
  });
}

std::size_t position_among(const Exprs& exprs, const Expr& expr) {
  const auto found = std::ranges::find_if(exprs, [&](const ExprPtr& other) { return same(*other, expr); });
  return static_cast<std::size_t>(found - exprs.begin());
}

std::size_t place_among(Exprs& exprs, const ExprPtr& expr) {
  const std::size_t position = position_among(exprs, *expr);
  if (position == exprs.size()) exprs.push_back(expr);
  return position;
}

ExprPtr constant(const SqlType& type, Value value) { return make_expr(type, Constant{std::move(value)}); }
ExprPtr null_of(const SqlType& type) { return constant(type, {}); }
ExprPtr boolean_constant(bool value) { return constant(SqlType::boolean(), Value::of_bool(value)); }

ExprPtr number_constant(Decimal value) {
  const int precision = std::min(std::max(count_digits(value.unscaled), value.scale + 1), SqlType::kMaxPrecision);
  return constant(SqlType::number(precision, value.scale), Value::of_integer(value.unscaled));
}

ExprPtr integer_constant(Int128 value) { return constant(SqlType::number(18, 0), Value::of_integer(value)); }

ExprPtr text_constant(std::string_view text) {
  const auto length = static_cast<std::uint32_t>(std::max<std::size_t>(count_characters(text), 1));
  return constant(SqlType::text(length), Value::of_bytes(text));
}

const Value* constant_value(const Expr& expr) {
  const auto* found = expr.as<Constant>();
  return found != nullptr ? &found->value : nullptr;
}

ExprPtr column_ref(ColumnId id, const SqlType& type) { return make_expr(type, ColumnRef{id}); }

ExprPtr native(const SqlType& type, std::string sql, Exprs args) {
  return make_expr(type, Native{std::move(sql)}, std::move(args));
}

ExprPtr logic(Logic::Op op, Exprs args) {
  if ((op == Logic::Op::And || op == Logic::Op::Or) && args.size() == 1) return args[0];
  return make_expr(SqlType::boolean(), Logic{op}, std::move(args));
}

ExprPtr case_of(Exprs args) {
  const SqlType type = args.back()->type;
  return make_expr(type, Logic{Logic::Op::Case}, std::move(args));
}

ExprPtr attempt(const ExprPtr& expr) { return make_expr(expr->type, Try{}, {expr}); }

ExprPtr fails(const ExprPtr& expr) { return logic(Logic::Op::IsNull, {attempt(logic(Logic::Op::IsNull, {expr}))}); }

ExprPtr failure_of(const ExprPtr& expr) { return native(SqlType::text(), std::string(kFailureOf), {expr}); }

ExprPtr kernel_call(const SqlType& type, KernelCall call, Exprs args) {
  if (std::optional<Value> value = fold(type, *call.kernel, args)) return constant(type, std::move(*value));
  return make_expr(type, std::move(call), std::move(args));
}

ExprPtr kernel_call(const SqlType& type, std::string identity, Kernel kernel, Exprs args) {
  KernelCall call{identity, std::make_shared<const Kernel>(std::move(kernel)), std::move(identity)};
  return kernel_call(type, std::move(call), std::move(args));
}

}  // namespace tarn::plan
