#include "plan/split_view.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/binary_text.h"
#include "base/digest.h"
#include "base/overloaded.h"
#include "plan/binder/binder.h"
#include "plan/coercion.h"

namespace tarn::plan {
namespace {

SqlError not_materializable(std::string_view reason) {
  return {{2212, "42601"}, fmt::format("Invalid materialized view definition: {}.", reason)};
}

SqlError needs_one_table() {
  return not_materializable("it must select from one external table, with no join, subquery or other view");
}

// A scan, and what LATERAL FLATTEN and its kin put on top of it.
class RowsOfFiles {
 public:
  explicit RowsOfFiles(const RelationPtr& top) {
    for (RelationPtr relation = top; scan == nullptr;) {
      if (!relation) throw needs_one_table();
      relation = std::visit(Overloaded{[&](const ScanRelation& node) -> RelationPtr {
                                         scan = &node;
                                         computed.insert(node.computed.begin(), node.computed.end());
                                         return nullptr;
                                       },
                                       [&](const ComputedRelation& node) {
                                         computed.insert(node.computed.begin(), node.computed.end());
                                         return node.input;
                                       },
                                       [&](const ExpandedRelation& node) {
                                         deciding.push_back(node.array);
                                         return node.input;
                                       },
                                       [&](const FilteredRelation& node) {
                                         deciding.push_back(node.condition);
                                         return node.input;
                                       },
                                       [](const auto&) -> RelationPtr { throw needs_one_table(); }},
                            relation->node);
    }
    if (!scan->whole_table) throw needs_one_table();
  }

  // Throws unless it has the same value whenever its row is read.
  void require_repeatable(const Expr& expr, const Binder& binder) const {
    if (expr.has_window) throw not_materializable("it cannot have window functions");
    if (expr.as<Subquery>() != nullptr) throw needs_one_table();
    if (const auto* call = expr.as<KernelCall>(); call != nullptr && call->kernel->is_volatile)
      throw not_materializable("it cannot use random values, sequences or the SEQ of a table function");
    for (const ExprPtr& arg : expr.args) require_repeatable(*arg, binder);
    const auto* column = expr.as<ColumnRef>();
    if (column == nullptr) return;
    if (const auto call = binder.unrepeatable_columns.find(column->id); call != binder.unrepeatable_columns.end())
      refuse_call(call->second);
    if (const auto source = computed.find(column->id); source != computed.end())
      require_repeatable(*source->second, binder);
  }

  static void refuse_call(const std::string& name) {
    throw not_materializable(fmt::format("it cannot use {}, whose result may change while the files do not", name));
  }

  const ScanRelation* scan = nullptr;
  std::map<ColumnId, ExprPtr> computed;
  Exprs deciding;  // which rows there are
};

RelationPtr over_files(const Relation& relation, const FileSetPtr& files) {
  Relation copy = relation;
  std::visit(
      [&](auto& node) {
        if constexpr (requires { node.scan; }) node.scan.files = files;
        if constexpr (requires { node.input; }) node.input = over_files(*node.input, files);
      },
      copy.node);
  return std::make_shared<Relation>(std::move(copy));
}

const Select& plain_select_of(const Query& query) {
  const auto* select = std::get_if<Select>(&query.body);
  if (select == nullptr || !query.with.empty()) throw needs_one_table();
  for (const auto& [is_there, clause] : {std::pair{select->having != nullptr, "HAVING"},
                                         {select->qualify != nullptr, "QUALIFY"},
                                         {!select->order_by.empty(), "ORDER BY"},
                                         {select->limit.has_value() || select->offset > 0, "LIMIT"},
                                         {!select->grouping_sets.empty(), "ROLLUP, CUBE or GROUPING SETS"}}) {
    if (is_there) throw not_materializable(fmt::format("it cannot have {}", clause));
  }
  return *select;
}

// The aggregate that makes a total of each file's. Empty if there is none.
std::string merging_function(const Aggregate& aggregate) {
  const std::string& function = aggregate.function;
  if (aggregate.distinct || !aggregate.order.empty() || aggregate.gives_list) return "";
  if (function == "count" || function == "count_if" || function == "avg") return "sum";
  constexpr std::array<std::string_view, 6> kOwn = {"sum", "min", "max", "bool_and", "bool_or", "any_value"};
  return std::ranges::contains(kOwn, function) ? function : "";
}

bool has_only_mergeable_aggregates(const ExprPtr& expr) {
  if (const auto* aggregate = expr->as<Aggregate>()) return !merging_function(*aggregate).empty();
  return std::ranges::all_of(expr->args, has_only_mergeable_aggregates);
}

std::string digest_of_view(const ViewDefinition& view, const CatalogObject& table, const FileScan& scan) {
  const auto& definition = table.as<ExternalTableDefinition>();
  std::vector<std::string> parts = {view.query, fmt::to_string(table.id), scan.way_of_reading, scan.file_name_prefix};
  for (const ExternalColumn& column : definition.columns)
    parts.insert(parts.end(), {column.name.text(), column.type.sql(), column.expression});
  if (definition.delta) parts.push_back(definition.delta->state.metadata.schema);
  return to_hex(digest_of(fmt::format("{}", parts), DigestKind::Sha256).substr(0, 16));
}

}  // namespace

SplitView::SplitView(const CatalogObject& view, const Environment& environment) {
  Binder binder(environment);
  const Inside within(binder.environment, view);
  binder.open_views.push_back(view.id);
  split(view, binder);
}

void SplitView::split(const CatalogObject& view, Binder& binder) {
  const std::string outer_call = std::exchange(binder.unrepeatable_call, {});
  query_ = bind_view_query(binder, view);
  if (const std::string call = std::exchange(binder.unrepeatable_call, outer_call); !call.empty())
    RowsOfFiles::refuse_call(call);
  const Select& select = plain_select_of(*query_);
  const RowsOfFiles rows(select.from);
  for (const Exprs& exprs :
       {select.outputs, select.groups, rows.deciding, select.where ? Exprs{select.where} : Exprs()}) {
    for (const ExprPtr& expr : exprs) rows.require_repeatable(*expr, binder);
  }
  table_ = *rows.scan->whole_table;
  digest_ = digest_of_view(view.as<ViewDefinition>(), *binder.environment.snapshot->get(table_), rows.scan->scan);
  file_name_prefix_ = rows.scan->scan.file_name_prefix;

  const auto file = std::ranges::find(rows.scan->columns, ScanColumn::Kind::FileName,
                                      [](const auto& column) { return column.second.kind; });
  // Other aggregates, such as MEDIAN, need every row, so their arguments are stored.
  const bool merges = select.is_aggregate && std::ranges::all_of(select.outputs, has_only_mergeable_aggregates);
  first_ = {.from = select.from, .where = select.where, .is_aggregate = merges};
  if (select.distinct_on && !select.is_aggregate) first_.distinct_on.emplace();
  store(binder, column_ref(file->first, file->second.field.type));
  second_ = {.is_aggregate = select.is_aggregate, .distinct_on = select.distinct_on};
  for (const ExprPtr& group : select.groups) second_.groups.push_back(store(binder, group));
  if (merges) first_.groups = first_.outputs;
  for (const ExprPtr& output : select.outputs) second_.outputs.push_back(from_stored(binder, output));
  if (!second_.distinct_on) return;
  for (ExprPtr& key : *second_.distinct_on) key = from_stored(binder, key);
}

// Returns the column that holds it.
ExprPtr SplitView::store(Binder& binder, const ExprPtr& expr) {
  const std::size_t position = place_among(first_.outputs, expr);
  if (position == stored_ids_.size()) stored_ids_.push_back(id_of(binder.new_column({}, expr->type)));
  return column_ref(stored_ids_[position], expr->type);
}

ExprPtr SplitView::from_stored(Binder& binder, const ExprPtr& expr) {
  if (expr->as<GroupKey>() != nullptr) return store(binder, expr->args[0]);
  if (!second_.is_aggregate) return expr->has_column ? store(binder, expr) : expr;
  const bool is_aggregate = expr->as<Aggregate>() != nullptr;
  if (is_aggregate && first_.is_aggregate) return merged(binder, expr);
  Exprs args = expr->args;
  for (ExprPtr& arg : args) arg = !is_aggregate ? from_stored(binder, arg) : arg->has_column ? store(binder, arg) : arg;
  return make_expr(expr->type, expr->op, std::move(args));
}

ExprPtr SplitView::merged(Binder& binder, const ExprPtr& aggregate) {
  const Aggregate& whole = *aggregate->as<Aggregate>();
  const auto total_of = [&](const std::string& function, const SqlType& type) {
    Aggregate part = whole;
    part.function = function;
    return make_expr(type, Aggregate{merging_function(whole), "{0}", 1},
                     {store(binder, make_expr(type, part, aggregate->args))});
  };
  const SqlType& type = aggregate->type;
  if (whole.function == "avg") return native(type, "({0} / {1})", {total_of("sum", type), total_of("count", type)});
  ExprPtr total = total_of(whole.function, type);
  if (whole.function != "count") return total;
  return native(type, "coalesce({0}, {1})", {total, constant(type, Value::of_integer(0))});
}

bool SplitView::is_behind(const CatalogObject& view, const CatalogSnapshot& snapshot) const {
  const ViewContents* stored = view.as<ViewDefinition>().materialized->find(digest_);
  return stored == nullptr || stored->version < snapshot.registry_version(table_).last_change;
}

std::vector<ColumnInfo> SplitView::stored_columns() const {
  std::vector<ColumnInfo> columns;
  for (const ExprPtr& output : first_.outputs)
    columns.push_back({fmt::format("f{}", columns.size()), concrete(output->type)});
  return columns;
}

Query SplitView::first_half(const FileSetPtr& files) const {
  Select select = first_;
  select.from = over_files(*select.from, files);
  Query query{.body = std::move(select)};
  for (const ExprPtr& output : first_.outputs) query.columns.push_back({{}, output->type});
  return query;
}

QueryPtr SplitView::second_half(RelationPtr stored) const {
  Select select = second_;
  select.from = std::move(stored);
  return std::make_shared<Query>(Query{.body = std::move(select), .columns = query_->columns});
}

}  // namespace tarn::plan
