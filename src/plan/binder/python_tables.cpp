#include "plan/binder/python_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "plan/coercion.h"
#include "plan/operators.h"
#include "plan/user_functions.h"

namespace tarn::plan {
namespace {

// The expressions of `left` that go through a partition and are unpacked again. Most pseudocolumns cost too much.
std::vector<ExprPtr*> carried_columns(Sources& left) {
  std::vector<ExprPtr*> carried;
  const auto add_all = [&](std::vector<NamedColumn>& columns) {
    std::erase_if(columns, [](const NamedColumn& column) {
      return column.hidden && column.name.text() != "METADATA$FILENAME" &&
             column.name.text() != "METADATA$FILE_ROW_NUMBER";
    });
    for (NamedColumn& column : columns) carried.push_back(&column.expr);
  };
  add_all(left.columns);
  for (ScopeTable& table : left.tables) {
    add_all(table.columns);
    if (table.csv_record) carried.push_back(&table.csv_record);
  }
  return carried;
}

// A row for each partition: its rows as an ARRAY, and then its keys.
QueryPtr partitions_of(Binder& binder, const PythonTableCall& call, const RelationPtr& left, const Exprs& keys,
                       const Exprs& carried) {
  Exprs parts = call.args;
  parts.insert(parts.begin(), array_of(carried, binder.settings()));
  Aggregate list{.function = "list", .arguments_sql = "{0}", .argument_count = 1, .gives_list = true};
  Exprs list_args = {array_of(std::move(parts), binder.settings())};
  for (const SortKey& key : call.partitions->order_by) {
    list.order.push_back(key.order);
    list_args.push_back(sort_key(key.expr));
  }
  std::vector<NamedColumn> outputs = {{{}, make_expr(SqlType::array(), std::move(list), std::move(list_args))}};
  for (const ExprPtr& key : keys)
    outputs.push_back({{}, make_expr(key->type, Aggregate{"any_value", "{0}", 1}, {key})});
  Query query = select_of(left, outputs);
  auto& select = std::get<Select>(query.body);
  select.is_aggregate = true;
  for (const ExprPtr& key : keys) select.groups.push_back(sort_key(key));
  if (call.skips_row) select.where = logic(Logic::Op::Not, {call.skips_row});
  return std::make_shared<Query>(std::move(query));
}

}  // namespace

Sources apply_python_table(Binder& binder, const PythonTableCall& call, Sources& left) {
  const Settings& settings = binder.settings();
  const NamedColumn element = binder.new_column({}, SqlType::variant());
  const auto part = [&](const ExprPtr& array, std::size_t index) {
    return subscript(array, number_constant({index}), settings);
  };
  ComputedRelation outputs;
  const auto computed = [&](const Identifier& name, const ExprPtr& expr) {
    NamedColumn column = binder.new_column(name, expr->type);
    outputs.computed.emplace_back(id_of(column), expr);
    return column;
  };
  const auto yielded = [&](Exprs args) {
    const KernelCall kernel{fmt::format("python table {}", binder.next_serial++),
                            std::make_shared<const Kernel>(call.kernel)};
    return make_expr(SqlType::array(), kernel, std::move(args));
  };

  ExpandedRelation expanded{.element = id_of(element)};
  if (call.partitions) {
    Exprs keys = call.partitions->partition_by;
    std::erase_if(keys, [](const ExprPtr& key) { return !key->has_column; });
    const std::vector<ExprPtr*> columns = carried_columns(left);
    Exprs carried;
    for (const ExprPtr* column : columns) place_among(carried, *column);
    const Sources partitions = read_query(binder, partitions_of(binder, call, left.relation, keys, carried));
    Exprs unpacked;
    for (const ExprPtr& column : carried) {
      const std::size_t key = position_among(keys, *column);
      unpacked.push_back(key < keys.size() ? partitions.columns[key + 1].expr
                                           : computed({}, cast(part(part(element.expr, 0), unpacked.size()),
                                                               concrete(column->type), settings))
                                                 .expr);
    }
    for (ExprPtr* column : columns) *column = unpacked[place_among(carried, *column)];
    expanded.input = partitions.relation;
    expanded.array = yielded({partitions.columns[0].expr});
  } else {
    expanded.input = left.relation;
    expanded.array = yielded(call.args);
    if (call.skips_row) expanded.array = case_of({call.skips_row, null_of(SqlType::array()), expanded.array});
  }

  ScopeTable table;
  for (const auto& column : call.function->as<FunctionDefinition>().columns) {
    const SqlType type = as_returned(column.type);
    table.columns.push_back(computed(column.name, cast(part(element.expr, table.columns.size() + 1), type, settings)));
  }
  outputs.input = std::make_shared<Relation>(std::move(expanded));
  return Sources::of(std::make_shared<Relation>(std::move(outputs)), std::move(table));
}

}  // namespace tarn::plan
