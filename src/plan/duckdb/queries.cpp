#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/overloaded.h"
#include "base/text.h"
#include "plan/coercion.h"
#include "plan/duckdb/emitter.h"

namespace tarn::plan {

Program emit_for_duckdb(const Query& query, const Settings& settings, FieldErrors field_errors) {
  return Emitter(settings, field_errors).finish(query);
}

Program Emitter::finish(const Query& query) {
  program_.sql = sql(query);
  for (const OutputColumn& column : query.columns)
    program_.columns.push_back({column.name.text(), concrete(column.type)});
  for (FileScan& scan : program_.scans) {
    if (scan.columns.empty()) scan.columns.push_back({ScanColumn::Kind::FileName, {.type = SqlType::text()}});
  }
  return std::move(program_);
}

std::string Emitter::sql(const Query& query) {
  std::vector<std::string> tables;
  tables.reserve(query.with.size());
  for (const CommonTable& table : query.with) tables.push_back(fmt::format("w{} AS ({})", table.id, sql(*table.query)));
  std::string body = std::visit([&](const auto& node) { return sql(node); }, query.body);
  if (tables.empty()) return body;
  const bool is_recursive = std::ranges::any_of(query.with, &CommonTable::is_recursive);
  return fmt::format("WITH {}{} {}", is_recursive ? "RECURSIVE " : "", join(tables, ", "), body);
}

std::string Emitter::sql(const Select& select) {
  // First, since it introduces the columns of scans.
  std::string clauses = select.from ? " FROM " + sql(*select.from) : "";
  if (select.where) clauses += " WHERE " + sql(*select.where);
  if (select.is_aggregate) clauses += group_by_sql(each_sql(select.groups), select.grouping_sets);
  if (select.having) clauses += " HAVING " + sql(*select.having);
  if (select.qualify) clauses += " QUALIFY " + sql(*select.qualify);
  clauses += order_by(select);
  if (select.limit) clauses += fmt::format(" LIMIT {}", *select.limit);
  if (select.offset > 0) clauses += fmt::format(" OFFSET {}", select.offset);

  std::string head = select.distinct_on ? "SELECT DISTINCT " : "SELECT ";
  if (select.distinct_on && !select.distinct_on->empty()) head += fmt::format("ON ({}) ", list(*select.distinct_on));
  // Without names of their own, DuckDB would print each expression to name it.
  for (std::size_t i = 0; i < select.outputs.size(); ++i) {
    head += fmt::format("{}{} AS o{}", i > 0 ? ", " : "", sql(*select.outputs[i]), i);
  }
  return head + clauses;
}

std::string Emitter::order_by(const Select& select) {
  std::vector<std::string> keys;
  for (const SortKey& key : select.order_by) {
    const ExprPtr expr = sort_key(key.expr);
    // By position where it can, so that a volatile output is not computed a second time.
    const std::size_t output = position_among(select.outputs, *expr);
    keys.push_back(output < select.outputs.size() ? fmt::to_string(output + 1) : sql(*expr));
    keys.back() += order_sql(key.order);
  }
  return keys.empty() ? "" : " ORDER BY " + join(keys, ", ");
}

std::string Emitter::sql(const Values& values) {
  const auto is_constant = [](const ExprPtr& expr) { return expr->as<Constant>() != nullptr; };
  if (!std::ranges::all_of(values.rows, [&](const Exprs& row) { return std::ranges::all_of(row, is_constant); })) {
    std::vector<std::string> rows;
    rows.reserve(values.rows.size());
    for (const Exprs& row : values.rows) rows.push_back(fmt::format("({})", list(row)));
    return "VALUES " + join(rows, ", ");
  }
  std::vector<ComputedColumn> columns;
  const auto rows = std::make_shared<const std::vector<Exprs>>(values.rows);
  columns.reserve(values.rows[0].size());
  for (std::size_t i = 0; i < values.rows[0].size(); ++i) {
    columns.push_back(
        {"", values.rows[0][i]->type, [rows, i](std::size_t row) { return *constant_value(*(*rows)[row][i]); }});
  }
  program_.row_sources.push_back(computed_rows(values.rows.size(), std::move(columns)));
  return fmt::format("SELECT * FROM tarn_rows({})", program_.row_sources.size() - 1);
}

std::string Emitter::sql(const SetOperation& operation) {
  std::vector<std::string> operands;
  operands.reserve(operation.operands.size());
  for (const QueryPtr& operand : operation.operands) operands.push_back(sql(*operand));
  return set_operation_sql(operation.op, operands);
}

std::string Emitter::alias(const std::vector<ColumnId>& columns) {
  return fmt::format(" AS t{}(c{})", next_alias_++, fmt::join(columns, ", c"));
}

std::string Emitter::sql(const Relation& relation) {
  return std::visit(
      Overloaded{
          [&](const ScanRelation& scan) { return sql(scan); },
          [&](const JoinRelation& join) { return sql(join); },
          [&](const TableRelation& table) { return sql(table); },
          [&](const ComputedRelation& computed) { return sql(computed); },
          [&](const ExpandedRelation& expanded) { return sql(expanded); },
          [&](const FilteredRelation& filtered) { return sql(filtered); },
          [&](const SampledRelation& sampled) { return sql(sampled); },
          [&](const QueryRelation& inner) { return "(" + sql(*inner.query) + ")" + alias(inner.columns); },
          [&](const CommonTableRelation& table) { return fmt::format("w{}{}", table.table, alias(table.columns)); },
          [&](const RowsRelation& rows) {
            program_.row_sources.push_back(rows.rows);
            return fmt::format("tarn_rows({}){}", program_.row_sources.size() - 1, alias(rows.columns));
          },
      },
      relation.node);
}

std::string Emitter::sql(const ScanRelation& relation) {
  const std::size_t number = program_.scans.size();
  program_.scans.push_back(relation.scan);
  for (const auto& [id, column] : relation.columns) scan_slots_[id] = {number, column};
  std::string outputs = "*";
  for (const auto& [id, expr] : relation.computed) {
    // A plain field is checked where it is used, so that a join or a CASE can guard a bad value too.
    if (std::optional<std::string> field = field_sql(*expr)) {
      field_columns_[id] = std::move(*field);
    } else {
      outputs += fmt::format(", {} AS c{}", sql(*expr), id);
    }
  }
  return fmt::format("(SELECT {} FROM tarn_scan({})) AS t{}", outputs, number, next_alias_++);
}

std::string Emitter::sql(const TableRelation& table) {
  std::string outputs = fmt::format("CAST(rowid AS DECIMAL(18)) AS c{}", table.row_id);
  // Qualified, or a column that a transaction cannot see yet would be taken for an earlier output of that name.
  for (const auto& [id, name] : table.columns) outputs += fmt::format(", {}.{} AS c{}", table.storage, name, id);
  return fmt::format("(SELECT {} FROM {}) AS t{}", outputs, table.storage, next_alias_++);
}

std::string Emitter::sql(const ComputedRelation& relation) {
  const std::string from = relation.input ? " FROM " + sql(*relation.input) : "";
  std::vector<std::string> outputs;
  if (relation.input) outputs.emplace_back("*");
  for (const auto& [id, expr] : relation.computed) outputs.push_back(fmt::format("{} AS c{}", sql(*expr), id));
  return fmt::format("(SELECT {}{}) AS t{}", join(outputs, ", "), from, next_alias_++);
}

// In the select list, unnest keeps the order of the rows and needs no dependent join.
std::string Emitter::sql(const ExpandedRelation& relation) {
  const std::string from = relation.input ? " FROM " + sql(*relation.input) : "";
  const std::string array = sql(*relation.array);
  return fmt::format("(SELECT {}unnest(tarn_unpack({})) AS c{}{}) AS t{}", relation.input ? "*, " : "", array,
                     relation.element, from, next_alias_++);
}

std::string Emitter::sql(const FilteredRelation& relation) {
  const std::string input = sql(*relation.input);
  const std::string condition = sql(*relation.condition);
  return fmt::format("(SELECT * FROM {} WHERE {}) AS t{}", input, condition, next_alias_++);
}

// Not a filter on random(), which the optimiser would be free to move above a join.
std::string Emitter::sql(const SampledRelation& relation) {
  const std::string input = sql(*relation.input);
  const std::string seed = relation.seed ? fmt::format(", {}", *relation.seed) : "";
  const std::string sample =
      relation.rows
          ? fmt::format("SELECT * FROM {} ORDER BY random() LIMIT {}", input, *relation.rows)
          : fmt::format("SELECT * FROM {} USING SAMPLE {:e} PERCENT (bernoulli{})", input, relation.percent, seed);
  return fmt::format("({}) AS t{}", sample, next_alias_++);
}

std::string Emitter::sql(const JoinRelation& join) {
  constexpr std::array<std::string_view, 5> kKinds = {"INNER", "LEFT", "RIGHT", "FULL", "ASOF LEFT"};
  const std::string left = sql(*join.left);
  std::string right = sql(*join.right);
  // If the optimiser sees that this side is empty, it drops the rows of the other too. It cannot see through OFFSET.
  if (join.kind == JoinRelation::Kind::AsOf)
    right = fmt::format("(SELECT * FROM {} OFFSET 0) AS t{}", right, next_alias_++);
  if (join.kind == JoinRelation::Kind::Inner && !join.on) return fmt::format("({} CROSS JOIN {})", left, right);
  return fmt::format("({} {} JOIN {} ON {})", left, kKinds[static_cast<std::size_t>(join.kind)], right,
                     join.on ? sql(*join.on) : "true");
}

}  // namespace tarn::plan
