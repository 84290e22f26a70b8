#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/overloaded.h"
#include "base/text.h"
#include "plan/trino/emitter.h"

namespace tarn::plan {

TrinoQuery emit_for_trino(const Query& query, const Settings& settings, TrinoTables& tables,
                          const iceberg::Fields* target) {
  return trino::Emitter(settings, tables).finish(query, target);
}

namespace trino {
namespace {

// For a list that may have nothing else in it.
const std::string kNoColumn = "TRUE";

std::vector<std::string> numbered(std::string_view prefix, std::size_t count) {
  std::vector<std::string> names;
  names.reserve(count);
  for (std::size_t i = 0; i < count; ++i) names.push_back(fmt::format("{}{}", prefix, i));
  return names;
}

std::string list_of(const std::vector<std::string>& items) { return items.empty() ? kNoColumn : join(items, ", "); }

// The lease has the types of the files, which may be narrower than the table's.
std::string as_table_column(const iceberg::Field& field, const SqlType& type, const Settings& settings) {
  if (type.is_timestamp() && field.sql_type.id != type.id) require_utc(SqlType::timestamp_ltz(), settings);
  const bool is_ready = field.sql_type.id == type.id &&
                        (!type.is(TypeId::Number) || field.sql_type.scale == type.scale) &&
                        field.kind != iceberg::Kind::Float && field.kind != iceberg::Kind::Uuid;
  return is_ready ? field.name : cast_to(field.name, type);
}

}  // namespace

TrinoQuery Emitter::finish(const Query& query, const iceberg::Fields* target) {
  std::string text = sql(query);
  if (target != nullptr) {
    const std::vector<std::string> names = numbered("o", target->size());
    std::vector<std::string> values = names;
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = fmt::format("CAST({} AS {})", names[i], type_sql((*target)[i]));
    text = fmt::format("SELECT {} FROM ({}) AS t({})", list_of(values), text, list_of(names));
  }
  require_short(text);
  return {std::move(text), std::move(failures_)};
}

std::string Emitter::sql(const Query& query) {
  Rows all = rows(query);
  if (!all.refusals.empty()) throw SqlError(all.refusals.begin()->second);
  return std::move(all.sql);
}

Emitter::Column Emitter::try_sql(const Expr& expr) {
  try {
    return sql(expr);
  } catch (const SqlError& error) {
    if (error.kind() != kNotForTrino) throw;
    return std::unexpected(error);
  }
}

Emitter::Rows Emitter::rows(const Query& query) {
  std::vector<std::string> tables;
  for (const CommonTable& table : query.with) {
    if (table.is_recursive) throw not_for_trino("a recursive CTE");
    Rows content = rows(*table.query);
    tables.push_back(fmt::format("w{} AS ({})", table.id, content.sql));
    common_tables_[table.id] = std::move(content.refusals);
  }
  Rows body = std::visit([&](const auto& node) { return rows(node); }, query.body);
  if (!tables.empty()) body.sql = fmt::format("WITH {} {}", join(tables, ", "), body.sql);
  return body;
}

// Trino has no QUALIFY, so what follows the windows stands in layers around them.
Emitter::Rows Emitter::rows(const Select& select) {
  std::string clauses = select.from ? " FROM " + sql(*select.from) : "";
  if (select.where) clauses += " WHERE " + sql(*select.where);
  if (select.is_aggregate) clauses += group_by_sql(each_sql(select.groups), select.grouping_sets);
  if (select.having) clauses += " HAVING " + sql(*select.having);

  Rows result;
  std::vector<std::string> items;
  for (const ExprPtr& output : select.outputs) {
    const Column column = select.distinct_on ? Column(sql(*output)) : try_sql(*output);
    if (!column) result.refusals.emplace(items.size(), column.error());
    items.push_back(column.value_or("NULL"));
  }
  if (select.distinct_on && !select.distinct_on->empty()) throw not_for_trino("this DISTINCT");
  std::vector<std::string> keys;
  for (const SortKey& key : select.order_by) {
    keys.push_back(sort_keys(fmt::format("o{}", items.size()), key.expr->type, key.order));
    items.push_back(sql(*key.expr));
  }
  const std::vector<std::string> names = numbered("o", items.size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] += " AS " + names[i];

  const std::string_view head = select.distinct_on ? "SELECT DISTINCT" : "SELECT";
  if (select.qualify) {
    items.push_back(sql(*select.qualify) + " AS qualifies");
    clauses = fmt::format(" FROM {} WHERE qualifies", wrapped("SELECT " + list_of(items) + clauses));
    items = names;
  }
  result.sql = fmt::format("{} {}{}", head, list_of(items), clauses);
  if (!keys.empty()) {
    result.sql = fmt::format("SELECT {} FROM {} ORDER BY {}", list_of(numbered("o", select.outputs.size())),
                             wrapped(result.sql), join(keys, ", "));
  }
  if (select.offset > 0) result.sql += fmt::format(" OFFSET {}", select.offset);
  if (select.limit) result.sql += fmt::format(" LIMIT {}", *select.limit);
  return result;
}

Emitter::Rows Emitter::rows(const Values& values) {
  Rows result;
  std::vector<std::string> lines;
  for (const Exprs& row : values.rows) {
    std::vector<std::string> cells;
    for (const ExprPtr& expr : row) {
      const Column cell = try_sql(*expr);
      if (!cell) result.refusals.emplace(cells.size(), cell.error());
      cells.push_back(cell.value_or("NULL"));
    }
    lines.push_back("ROW(" + list_of(cells) + ")");
  }
  result.sql = "VALUES " + join(lines, ", ");
  return result;
}

Emitter::Rows Emitter::rows(const SetOperation& operation) {
  Rows result;
  std::vector<std::string> operands;
  for (const QueryPtr& operand : operation.operands) {
    Rows part = operation.op == SetOperation::Op::UnionAll ? rows(*operand) : Rows{sql(*operand)};
    result.refusals.merge(part.refusals);
    operands.push_back(std::move(part.sql));
  }
  result.sql = set_operation_sql(operation.op, operands);
  return result;
}

std::string Emitter::wrapped(const std::string& select) { return fmt::format("({}) AS t{}", select, next_alias_++); }

std::string Emitter::named(const Rows& rows, const std::vector<ColumnId>& columns) {
  defined_.insert(defined_.end(), columns.begin(), columns.end());
  for (const auto& [position, refusal] : rows.refusals) refused_columns_.emplace(columns[position], refusal);
  return wrapped(rows.sql) + (columns.empty() ? "" : fmt::format("(c{})", fmt::join(columns, ", c")));
}

std::string Emitter::sent_along(const RowSource& source, const std::vector<ColumnId>& columns, std::string_view what) {
  if (source.row_count() > kMostRowsSentToTrino)
    throw not_for_trino(fmt::format("{} of over {} rows, which only Tarn holds", what, kMostRowsSentToTrino));
  std::vector<Row> content = source.rows();
  const bool is_empty = content.empty();
  if (is_empty) content.emplace_back(columns.size());
  Values values;
  for (Row& row : content) {
    Exprs& cells = values.rows.emplace_back();
    for (Value& value : row) cells.push_back(constant(source.columns()[cells.size()].type, std::move(value)));
  }
  Rows written = rows(values);
  if (is_empty) written.sql += " LIMIT 0";
  return named(written, columns);
}

std::string Emitter::sql(const Relation& relation) {
  const Overloaded write{
      [&](const ScanRelation& scan) { return sql(scan); },
      [&](const JoinRelation& join) { return sql(join); },
      [&](const TableRelation& table) { return sql(table); },
      [&](const ComputedRelation& computed) { return sql(computed); },
      [&](const SampledRelation& sampled) { return sql(sampled); },
      [&](const ExpandedRelation&) -> std::string {
        throw not_for_trino("FLATTEN or another table function that expands rows");
      },
      [&](const FilteredRelation& filtered) {
        const std::string input = sql(*filtered.input);
        return wrapped(fmt::format("SELECT * FROM {} WHERE {}", input, sql(*filtered.condition)));
      },
      [&](const QueryRelation& inner) { return named(rows(*inner.query), inner.columns); },
      [&](const CommonTableRelation& table) {
        return named({fmt::format("SELECT * FROM w{}", table.table), common_tables_.at(table.table)}, table.columns);
      },
      [&](const RowsRelation& listing) { return sent_along(*listing.rows, listing.columns, "a listing"); },
  };
  return std::visit(write, relation.node);
}

std::string Emitter::sql(const ScanRelation& relation) {
  const TrinoTables::Table table = tables_.offer(relation);
  std::map<ColumnId, SqlType> others;
  for (const auto& [id, column] : relation.columns) others[id] = column.field.type;
  for (const auto& [id, expr] : relation.computed) others[id] = expr->type;

  Rows selected;
  std::vector<std::string> items;
  for (const ColumnId id : relation.table_columns) {
    const SqlType type = others.extract(id).mapped();
    if (!has_type(type))
      selected.refusals.emplace(
          items.size(), not_for_trino(fmt::format("a column of the type {} in {}", type.name(), relation.scan.name)));
    items.push_back(has_type(type) ? as_table_column(table.fields.at(items.size()), type, settings_) : "NULL");
  }
  for (const auto& [id, type] : others)
    refused_columns_.emplace(id, not_for_trino("VALUE or a METADATA$ column of " + relation.scan.name));
  selected.sql = fmt::format("SELECT {} FROM {}", list_of(items), table.name);
  return named(selected, relation.table_columns);
}

std::string Emitter::sql(const TableRelation& table) {
  Select select{.from = std::make_shared<const Relation>(table), .limit = kMostRowsSentToTrino + 1};
  std::vector<OutputColumn> outputs;
  std::vector<ColumnId> columns;
  if (table.types.empty()) throw not_for_trino("a stream or a materialized view");
  for (const auto& [id, name] : table.columns) {
    outputs.push_back({{}, table.types[columns.size()]});
    select.outputs.push_back(column_ref(columns.emplace_back(id), outputs.back().type));
  }
  refused_columns_.emplace(table.row_id, not_for_trino("the identity of a table's rows"));
  return sent_along(*tables_.rows_of({.body = std::move(select), .columns = std::move(outputs)}), columns,
                    "an ordinary table");
}

std::string Emitter::sql(const ComputedRelation& relation) {
  const std::string from = relation.input ? " FROM " + sql(*relation.input) : "";
  std::vector<std::string> outputs;
  if (relation.input) outputs.emplace_back("*");
  for (const auto& [id, expr] : relation.computed) {
    const Column column = try_sql(*expr);
    if (!column) refused_columns_.emplace(id, column.error());
    outputs.push_back(fmt::format("{} AS c{}", column.value_or("NULL"), defined_.emplace_back(id)));
  }
  return wrapped("SELECT " + list_of(outputs) + from);
}

std::string Emitter::sql(const SampledRelation& relation) {
  if (relation.seed) throw not_for_trino("SAMPLE with a seed");
  const std::string input = "SELECT * FROM " + sql(*relation.input);
  return wrapped(relation.rows
                     ? fmt::format("{} ORDER BY random() LIMIT {}", input, *relation.rows)
                     : fmt::format("SELECT * FROM {} TABLESAMPLE BERNOULLI ({:e})", wrapped(input), relation.percent));
}

std::string Emitter::sql(const JoinRelation& join) {
  constexpr std::array<std::string_view, 4> kKinds = {"INNER", "LEFT", "RIGHT", "FULL"};
  if (join.kind == JoinRelation::Kind::AsOf) throw not_for_trino("ASOF JOIN");
  const std::size_t first_defined = defined_.size();
  const std::string left = sql(*join.left);
  const std::set<ColumnId> on_left(defined_.begin() + static_cast<std::ptrdiff_t>(first_defined), defined_.end());
  const std::size_t first_used = used_.size();
  std::string right = sql(*join.right);
  if (std::ranges::any_of(used_ | std::views::drop(first_used), [&](ColumnId id) { return on_left.contains(id); }))
    right = "LATERAL " + wrapped("SELECT * FROM " + right);
  if (join.kind == JoinRelation::Kind::Inner && !join.on) return fmt::format("({} CROSS JOIN {})", left, right);
  return fmt::format("({} {} JOIN {} ON {})", left, kKinds[static_cast<std::size_t>(join.kind)], right,
                     join.on ? sql(*join.on) : "TRUE");
}

}  // namespace trino
}  // namespace tarn::plan
