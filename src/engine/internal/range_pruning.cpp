#include "engine/internal/range_pruning.h"

#include <duckdb/planner/expression/bound_between_expression.hpp>
#include <duckdb/planner/expression/bound_columnref_expression.hpp>
#include <duckdb/planner/expression/bound_comparison_expression.hpp>
#include <duckdb/planner/expression/bound_conjunction_expression.hpp>
#include <duckdb/planner/expression/bound_constant_expression.hpp>
#include <duckdb/planner/expression/bound_operator_expression.hpp>

#include "base/cast.h"
#include "engine/internal/delta_files.h"
#include "engine/internal/vectors.h"
#include "formats/delta/file_facts.h"

namespace tarn::engine {
namespace {

using duckdb::ExpressionClass;
using duckdb::ExpressionType;

// False only if no row of the file can pass. An empty one knows nothing.
using MayMatch = std::function<bool(const delta::FileFacts&)>;

// A table's column, as the scan gives it.
struct RangedColumn {
  const delta::Field* source = nullptr;
  SqlType type;

  // The cast keeps the order, so the bounds of the cast values are the cast bounds.
  delta::ColumnRange range_in(const delta::FileFacts& file, const Settings& settings) const {
    delta::ColumnRange range = file.range_of(*source);
    if (type.is(TypeId::Text) || type == source->type) return range;
    for (Value* bound : {&range.least, &range.most})
      *bound = try_cast(*bound, source->type, type, settings).value_or(Value());
    return range;
  }
};

// An unknown bound, like NaN, is in no order and so proves nothing.
bool may_compare(const delta::ColumnRange& range, ExpressionType comparison, const Value& constant, Physical physical) {
  if (!range.may_have_values) return false;
  const std::partial_ordering least = order_of(range.least, constant, physical);
  const std::partial_ordering most = order_of(range.most, constant, physical);
  switch (comparison) {
    case ExpressionType::COMPARE_EQUAL: return !std::is_gt(least) && !std::is_lt(most);
    case ExpressionType::COMPARE_NOTEQUAL: return !std::is_eq(least) || !std::is_eq(most);
    case ExpressionType::COMPARE_LESSTHAN: return !std::is_gteq(least);
    case ExpressionType::COMPARE_LESSTHANOREQUALTO: return !std::is_gt(least);
    case ExpressionType::COMPARE_GREATERTHAN: return !std::is_lteq(most);
    default: return !std::is_lt(most);
  }
}

MayMatch joined(std::vector<MayMatch> parts, bool needs_all) {
  const bool has_unknown = std::erase(parts, nullptr) > 0;
  if (parts.empty() || (has_unknown && !needs_all)) return nullptr;
  return [parts = std::move(parts), needs_all](const delta::FileFacts& file) {
    const auto holds = [&](const MayMatch& part) { return part(file); };
    return needs_all ? std::ranges::all_of(parts, holds) : std::ranges::any_of(parts, holds);
  };
}

class RangeTests {
 public:
  RangeTests(const FileScan& scan, const duckdb::LogicalGet& get) : scan_(scan), get_(get) {}

  MayMatch of(const duckdb::Expression& filter) const {
    const ExpressionType type = filter.GetExpressionType();
    switch (filter.GetExpressionClass()) {
      case ExpressionClass::BOUND_CONJUNCTION: {
        std::vector<MayMatch> parts;
        for (const auto& child : filter.Cast<duckdb::BoundConjunctionExpression>().children)
          parts.push_back(of(*child));
        return joined(std::move(parts), type == ExpressionType::CONJUNCTION_AND);
      }
      case ExpressionClass::BOUND_COMPARISON: {
        if (type < ExpressionType::COMPARE_EQUAL || type > ExpressionType::COMPARE_GREATERTHANOREQUALTO) return nullptr;
        const auto& both = filter.Cast<duckdb::BoundComparisonExpression>();
        return joined({compared(*both.left, type, {both.right.get()}),
                       compared(*both.right, duckdb::FlipComparisonExpression(type), {both.left.get()})},
                      true);
      }
      case ExpressionClass::BOUND_BETWEEN: {
        const auto& between = filter.Cast<duckdb::BoundBetweenExpression>();
        return joined({compared(*between.input, between.LowerComparisonType(), {between.lower.get()}),
                       compared(*between.input, between.UpperComparisonType(), {between.upper.get()})},
                      true);
      }
      case ExpressionClass::BOUND_OPERATOR: return of_operator(filter.Cast<duckdb::BoundOperatorExpression>());
      default: return nullptr;
    }
  }

 private:
  MayMatch of_operator(const duckdb::BoundOperatorExpression& filter) const {
    const ExpressionType type = filter.GetExpressionType();
    if (type == ExpressionType::COMPARE_IN) {
      std::vector<const duckdb::Expression*> items;
      for (std::size_t i = 1; i < filter.children.size(); ++i) items.push_back(filter.children[i].get());
      return compared(*filter.children[0], ExpressionType::COMPARE_EQUAL, items);
    }
    const bool is_negated = type == ExpressionType::OPERATOR_NOT;
    const duckdb::Expression& test = is_negated ? *filter.children[0] : static_cast<const duckdb::Expression&>(filter);
    const bool is_null = test.GetExpressionType() == ExpressionType::OPERATOR_IS_NULL;
    if (!is_null && test.GetExpressionType() != ExpressionType::OPERATOR_IS_NOT_NULL) return nullptr;
    const std::optional<RangedColumn> column = column_of(*test.Cast<duckdb::BoundOperatorExpression>().children[0]);
    if (!column) return nullptr;
    return [source = column->source, wants_null = is_null != is_negated](const delta::FileFacts& file) {
      const delta::ColumnRange range = file.range_of(*source);
      return wants_null ? range.may_have_nulls : range.may_have_values;
    };
  }

  // With any of `others`.
  MayMatch compared(const duckdb::Expression& subject, ExpressionType comparison,
                    const std::vector<const duckdb::Expression*>& others) const {
    const std::optional<RangedColumn> column = column_of(subject);
    if (!column) return nullptr;
    std::vector<Value> constants;
    for (const duckdb::Expression* other : others) {
      if (other->GetExpressionClass() != ExpressionClass::BOUND_CONSTANT || other->return_type != subject.return_type)
        return nullptr;
      duckdb::Vector vector(other->Cast<duckdb::BoundConstantExpression>().value);
      duckdb::UnifiedVectorFormat format;
      if (Value constant = view_of(vector, 1, format).value(0); !constant.is_null())
        constants.push_back(std::move(constant));
    }
    return [column = *column, comparison, constants, &settings = scan_.source.settings](const delta::FileFacts& file) {
      const delta::ColumnRange range = column.range_in(file, settings);
      return std::ranges::any_of(constants, [&](const Value& constant) {
        return may_compare(range, comparison, constant, column.type.physical());
      });
    };
  }

  std::optional<RangedColumn> column_of(const duckdb::Expression& expression) const {
    if (expression.GetExpressionClass() != ExpressionClass::BOUND_COLUMN_REF) return std::nullopt;
    const auto& reference = expression.Cast<duckdb::BoundColumnRefExpression>();
    if (reference.depth > 0 || reference.binding.table_index != get_.table_index) return std::nullopt;
    const ScanColumn& column = scan_.columns.at(get_.GetColumnIds()[reference.binding.column_index].GetPrimaryIndex());
    const FieldRequest& field = column.field;
    const delta::Field* source = column.kind == ScanColumn::Kind::Field ? delta_column_of(scan_, field) : nullptr;
    if (source == nullptr || field.path.size() > 1 || field.on_bad_value != FieldRequest::OnBadValue::Fail)
      return std::nullopt;
    const bool keeps_order =
        source->type.id == field.type.id || (source->type.is(TypeId::Number) && field.type.is_numeric());
    return keeps_order ? std::optional(RangedColumn{source, field.type}) : std::nullopt;
  }

  const FileScan& scan_;
  const duckdb::LogicalGet& get_;
};

}  // namespace

void prune_by_ranges(const FileScan& scan, const duckdb::LogicalGet& get, const duckdb::Expression& filter,
                     std::vector<std::uint32_t>& kept) {
  const MayMatch may_match = scan.delta_schema ? RangeTests(scan, get).of(filter) : nullptr;
  if (!may_match) return;
  std::erase_if(kept, [&](std::uint32_t file) { return !may_match(delta::FileFacts((*scan.files)[file].partition)); });
}

}  // namespace tarn::engine
