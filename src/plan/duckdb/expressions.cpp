#include <fmt/format.h>

#include <algorithm>

#include "base/cast.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "plan/duckdb/emitter.h"
#include "plan/row_kernel.h"

namespace tarn::plan {
namespace {

std::string engine_cast(const std::string& sql, const SqlType& type) {
  return fmt::format("CAST({} AS {})", sql, engine_type_name(type));
}

bool cast_can_fail(const SqlType& from, const SqlType& to) {
  if (from.is(TypeId::Number) && to.is(TypeId::Number)) {
    return from.precision - from.scale + (from.scale > to.scale ? 1 : 0) > to.precision - to.scale;
  }
  const bool is_date_like = (from.is_timestamp() || from.is(TypeId::Date)) && to.is_temporal();
  return !is_date_like && !(from.is_numeric() && to.is(TypeId::Float)) && !to.is(TypeId::Variant);
}

// Walks up a chain of constant steps, and returns what they start from.
const Expr* collect_path(const Expr* expr, VariantPath& path) {
  for (; expr->as<Path>() != nullptr; expr = expr->args[0].get()) path.insert(path.begin(), expr->as<Path>()->step);
  return expr;
}

}  // namespace

std::vector<std::string> Emitter::each_sql(std::span<const ExprPtr> exprs) {
  std::vector<std::string> texts;
  texts.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) texts.push_back(sql(*expr));
  return texts;
}

std::string Emitter::list(std::span<const ExprPtr> exprs) { return join(each_sql(exprs), ", "); }

// Equal expressions give equal text, which is how DuckDB knows a GROUP BY expression again.
std::string Emitter::sql(const Expr& expr) {
  if (std::optional<std::string> field = field_sql(expr)) return std::move(*field);
  if (std::optional<std::string> attempt = attempted_field_sql(expr)) return std::move(*attempt);
  return std::visit(Overloaded{
                        [&](const Constant& constant) { return constant_sql(expr.type, constant.value); },
                        [&](const ColumnRef& column) {
                          if (const auto field = field_columns_.find(column.id); field != field_columns_.end())
                            return field->second;
                          const auto slot = scan_slots_.find(column.id);
                          return slot != scan_slots_.end() ? scan_column(slot->second) : fmt::format("c{}", column.id);
                        },
                        [&](const Cast& cast) { return cast_sql(expr, cast); },
                        [&](const Path&) { return path_sql(expr); },
                        [&](const Native& function) { return fill_template(function.sql, each_sql(expr.args)); },
                        [&](const Logic& logic) { return logic_sql(logic.op, each_sql(expr.args)); },
                        [&](const Compare& compare) {
                          const std::vector<std::string> sides = each_sql(expr.args);
                          return fmt::format("({} {} {})", sides[0], comparison_sql(compare.op), sides[1]);
                        },
                        [&](const KernelCall& call) {
                          std::string identity = call.identity;
                          for (const ExprPtr& arg : expr.args) identity += " " + arg->type.sql();
                          return kernel_sql(identity, *call.kernel, expr.type, each_sql(expr.args));
                        },
                        [&](const Subquery& subquery) { return subquery_sql(expr, subquery); },
                        [&](const Aggregate& aggregate) { return aggregate_sql(expr, aggregate); },
                        [&](const GroupKey&) { return sql(*expr.args[0]); },
                        [&](const Try&) {
                          program_.catches_errors = true;
                          return fmt::format("tarn_try({})", sql(*expr.args[0]));
                        },
                    },
                    expr.op);
}

std::string Emitter::constant_sql(const SqlType& type, const Value& value) {
  VariantBuilder encoded;
  encoded.add_value(value, type);
  const auto [entry, is_new] = constant_numbers_.try_emplace(type.sql() + encoded.bytes(), program_.constants.size());
  if (is_new) program_.constants.push_back({type, value});
  return fmt::format("tarn_constant({})", entry->second);
}

std::string Emitter::kernel_sql(const std::string& identity, const Kernel& kernel, const SqlType& type,
                                const std::vector<std::string>& args) {
  const auto [entry, is_new] = kernel_numbers_.try_emplace(type.sql() + identity, program_.kernels.size());
  if (is_new) program_.kernels.push_back({type, kernel});
  return fmt::format("tarn_call({}{}{})", entry->second, args.empty() ? "" : ", ", join(args, ", "));
}

std::string Emitter::cast_sql(const Expr& expr, const Cast& cast) {
  const SqlType from = expr.args[0]->type;
  const SqlType to = expr.type;
  std::string operand = sql(*expr.args[0]);
  if (from.is(TypeId::Null)) return engine_cast(operand, to);
  if (only_widens(from, to)) return from.physical() == to.physical() ? operand : engine_cast(operand, to);
  const auto body = [from, to, is_try = cast.is_try, settings = settings_](std::span<const ColumnView> args,
                                                                           std::size_t rows, ColumnWriter& out) {
    cast_column(args[0], rows, from, to, settings, out, [&](std::size_t row) {
      if (!is_try) throw cast_error(args[0].value(row), from, to, settings);
    });
  };
  return kernel_sql(fmt::format("cast {} {}", cast.is_try, from.sql()), {body, !cast.is_try && cast_can_fail(from, to)},
                    to, {operand});
}

std::string Emitter::path_sql(const Expr& expr) {
  VariantPath path;
  const Expr& start = *collect_path(&expr, path);
  std::string identity = "path";
  for (const PathStep& step : path) {
    identity += step.index() == 0 ? enclose(std::get<0>(step), '"') + "." : fmt::format("[{}]", std::get<1>(step));
  }
  return kernel_sql(identity, row_kernel([path](VariantView value) noexcept { return value.follow(path); }), expr.type,
                    {sql(start)});
}

std::string Emitter::subquery_sql(const Expr& expr, const Subquery& subquery) {
  const std::string query = sql(*subquery.query);
  if (subquery.kind == Subquery::Kind::Scalar) return fmt::format("({})", query);
  if (subquery.kind == Subquery::Kind::Exists) return fmt::format("(EXISTS ({}))", query);
  return fmt::format("(({}) {} {} ({}))", list(expr.args), comparison_sql(subquery.op),
                     subquery.kind == Subquery::Kind::Any ? "ANY" : "ALL", query);
}

std::string Emitter::sort_list(std::span<const ExprPtr> keys, const std::vector<SortOrder>& orders) {
  std::vector<std::string> items = each_sql(keys);
  for (std::size_t i = 0; i < items.size(); ++i) items[i] += order_sql(orders[i]);
  return items.empty() ? "" : " ORDER BY " + join(items, ", ");
}

std::string Emitter::aggregate_sql(const Expr& expr, const Aggregate& aggregate) {
  std::span<const ExprPtr> rest = expr.args;
  const auto take = [&](std::size_t count) { return std::exchange(rest, rest.subspan(count)).first(count); };
  std::string text = fmt::format("{}({}", aggregate.function, aggregate.distinct ? "DISTINCT " : "");
  text += fill_template(aggregate.arguments_sql, each_sql(take(aggregate.argument_count)));
  text += sort_list(take(aggregate.order.size()), aggregate.order);
  text += aggregate.ignore_nulls ? " IGNORE NULLS)" : ")";
  if (const auto& window = aggregate.window) {
    text += window->partition_count > 0 ? " OVER (PARTITION BY " + list(take(window->partition_count)) : " OVER (";
    text += sort_list(rest, window->order);
    if (window->frame) text += frame_sql(*window->frame, format_decimal);
    text += ")";
  }
  return aggregate.gives_list ? fmt::format("tarn_pack({})", text) : engine_cast(text, expr.type);
}

std::optional<Emitter::ScanSlot> Emitter::field_of(const Expr& expr) const {
  const Cast* cast = expr.as<Cast>();
  const Expr* operand = cast != nullptr ? expr.args[0].get() : &expr;
  FieldRequest field{.type = expr.type};
  // A cast of text that was itself just cast from a field: the scanner's fields are text already.
  const Cast* inner = cast != nullptr ? operand->as<Cast>() : nullptr;
  const bool is_via_text = inner != nullptr && expr.type.is_numeric() && !inner->is_try &&
                           operand->type == SqlType::text(SqlType::kMaxTextLength);
  if (inner != nullptr && (inner->makes_staged_field || is_via_text)) {
    if (expr.type.is_semi_structured()) return std::nullopt;
    field.from_text = true;
    operand = operand->args[0].get();
  }
  const auto* record = collect_path(operand, field.path)->as<ColumnRef>();
  const auto slot = record != nullptr && !field.path.empty() ? scan_slots_.find(record->id) : scan_slots_.end();
  if (slot == scan_slots_.end() || slot->second.column.kind != ScanColumn::Kind::Field) return std::nullopt;
  // TRY_CAST takes only text, and must not lose the format's separators for that.
  if (is_via_text && !inner->makes_staged_field && program_.scans[slot->second.scan].source.format.numbers.is_plain())
    return std::nullopt;
  return ScanSlot{slot->second.scan, {ScanColumn::Kind::Field, std::move(field)}};
}

std::string Emitter::field_column(ScanSlot field, FieldRequest::OnBadValue on_bad_value) {
  field.column.field.on_bad_value = on_bad_value;
  return scan_column(field);
}

// The scanner tells a bad value without throwing, which is a thousand times as fast as trying each row.
std::optional<std::string> Emitter::attempted_field_sql(const Expr& expr) {
  const bool wants_error = expr.as<Native>() != nullptr && expr.as<Native>()->sql == kFailureOf;
  if (!wants_error && expr.as<Try>() == nullptr) return std::nullopt;
  const Logic* logic = wants_error ? nullptr : expr.args[0]->as<Logic>();
  const bool tests_null = logic != nullptr && logic->op == Logic::Op::IsNull;
  const Expr& tried = tests_null ? *expr.args[0]->args[0] : *expr.args[0];
  const std::optional<ScanSlot> field = tried.as<Cast>() != nullptr ? field_of(tried) : std::nullopt;
  if (!field || tried.as<Cast>()->is_try) return std::nullopt;
  if (wants_error) return field_column(*field, FieldRequest::OnBadValue::Describe);
  std::string value = field_column(*field, FieldRequest::OnBadValue::Null);
  if (!tests_null) return value;
  return fmt::format("CASE WHEN {} IS NULL THEN {} IS NULL END",
                     field_column(*field, FieldRequest::OnBadValue::Describe), value);
}

std::optional<std::string> Emitter::field_sql(const Expr& expr) {
  const std::optional<ScanSlot> field = field_of(expr);
  if (!field) return std::nullopt;
  const Cast* cast = expr.as<Cast>();
  const auto column_for = [&](FieldRequest::OnBadValue on_bad_value) { return field_column(*field, on_bad_value); };
  if (cast != nullptr && cast->is_try) return column_for(FieldRequest::OnBadValue::Null);
  const bool cannot_fail = cast == nullptr || expr.type == SqlType::text(SqlType::kMaxTextLength);
  if (cannot_fail || field_errors_ == FieldErrors::Eager) return column_for(FieldRequest::OnBadValue::Fail);
  const std::string error = column_for(FieldRequest::OnBadValue::Describe);
  const Kernel raise = row_kernel([](std::string_view packed) -> Value { throw unpack_error(packed); });
  return fmt::format("CASE WHEN {} IS NULL THEN {} ELSE {} END", error, column_for(FieldRequest::OnBadValue::Null),
                     kernel_sql("raise", raise, expr.type, {error}));
}

std::string Emitter::scan_column(const ScanSlot& slot) {
  FileScan& scan = program_.scans[slot.scan];
  const auto position = static_cast<std::size_t>(std::ranges::find(scan.columns, slot.column) - scan.columns.begin());
  if (position == scan.columns.size()) scan.columns.push_back(slot.column);
  const VariantPath& path = slot.column.field.path;
  if (const auto* index = path.empty() ? nullptr : std::get_if<std::int64_t>(path.data());
      index != nullptr && *index < 0) {
    scan.source.fields_expected = std::max(scan.source.fields_expected, static_cast<std::size_t>(-*index));
  }
  if (const auto* key = path.empty() ? nullptr : std::get_if<std::string>(path.data())) {
    // Under PARSE_HEADER a second name means a second field.
    const bool has_other_key = std::ranges::any_of(scan.columns, [&](const ScanColumn& other) {
      return scan.source.format.parse_header && !other.field.path.empty() && other.field.path[0] != path[0];
    });
    scan.source.fields_expected =
        std::max(scan.source.fields_expected, csv_position(*key).value_or(has_other_key ? 1 : 0) + 1);
  }
  return fmt::format("s{}_{}", slot.scan, position);
}

}  // namespace tarn::plan
