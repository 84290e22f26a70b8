// UPDATE, DELETE and MERGE. The first two are bound as a MERGE with one clause.
#include <algorithm>

#include "plan/binder/iceberg_tables.h"
#include "plan/binder/stored_tables.h"
#include "plan/binder/table_clauses.h"
#include "plan/coercion.h"
#include "plan/errors.h"
#include "plan/iceberg_access.h"
#include "plan/operators.h"

namespace tarn::plan {
namespace {

using Action = ast::MergeClause::Action;

constexpr SqlType kNumber = SqlType::number(18, 0);

ExprPtr action_constant(Action action) { return integer_constant(static_cast<std::size_t>(action)); }
ExprPtr is_null(const ExprPtr& value) { return logic(Logic::Op::IsNull, {value}); }
ExprPtr is_not_null(const ExprPtr& value) { return logic(Logic::Op::Not, {is_null(value)}); }

void check_reachable(const std::vector<ast::MergeClause>& clauses) {
  for (auto clause = clauses.begin(); clause != clauses.end(); ++clause) {
    const auto takes_all_its_rows = [&](const ast::MergeClause& earlier) {
      return !earlier.condition && (earlier.action == Action::Insert) == (clause->action == Action::Insert);
    };
    if (std::none_of(clauses.begin(), clause, takes_all_its_rows)) continue;
    throw SqlError({2098, "42601"}, "Unreachable merge case: an earlier WHEN has no condition.", clause->span);
  }
}

class ChangeBinder {
 public:
  ChangeBinder(const ast::Merge& merge, const Environment& environment)
      : binder_(environment), merge_(merge), table_(writable_table(*merge.table, environment)) {}

  BoundChange bind() {
    check_reachable(merge_.clauses);
    for (const ast::MergeClause& clause : merge_.clauses) {
      const Privilege needed = clause.action == Action::Insert   ? Privilege::Insert
                               : clause.action == Action::Update ? Privilege::Update
                                                                 : Privilege::Delete;
      binder_.environment.rights->require(needed, *table_);
    }
    BoundChange change;
    if (table_->iceberg() != nullptr) change.scan = current_scan(*table_, binder_.environment, true);
    target_ = change.scan ? scan_iceberg_table(binder_, *table_, change.scan) : bind_stored_table(binder_, *table_);
    target_.tables[0].name = binder_.environment.snapshot->full_name(*table_);
    target_ = aliased(std::move(target_), *merge_.table);
    row_id_ = target_.columns.back().expr;
    if (merge_.source) source_ = plan::bind(binder_, *merge_.source, nullptr);
    both_ = target_;
    both_.tables.insert(both_.tables.end(), source_.tables.begin(), source_.tables.end());
    both_.columns.insert(both_.columns.end(), source_.columns.begin(), source_.columns.end());

    const NamedColumn clause = binder_.new_column({}, kNumber);
    clause_ = clause.expr;
    const ComputedRelation chosen{joined_rows(), {{id_of(clause), chosen_clause()}}};
    Query query = select_of(std::make_shared<Relation>(chosen), outputs(change.is_updated));
    auto& select = std::get<Select>(query.body);
    select.where = is_not_null(clause_);
    if (merge_.source) {
      const ExprPtr is_first = equal(over_row("row_number", ""), integer_constant(1));
      select.qualify = logic(Logic::Op::Or, {is_null(row_id_), is_first});
    }
    change.query = std::make_shared<Query>(std::move(query));
    return change;
  }

 private:
  const std::vector<TableColumn>& columns() const { return table_->as<TableDefinition>().columns; }
  bool inserts() const { return std::ranges::contains(merge_.clauses, Action::Insert, &ast::MergeClause::action); }
  // A row that is not matched has no target to read.
  Scope scope_of(const ast::MergeClause& clause) const { return {clause.action == Action::Insert ? &source_ : &both_}; }
  ExprPtr equal(const ExprPtr& a, const ExprPtr& b) const {
    return compare(Comparison::Equal, a, b, binder_.settings());
  }

  ExprPtr condition(const ast::ExprPtr& written, const Scope& scope) {
    if (!written) return boolean_constant(true);
    const ExprPtr bound = bind_plain(binder_, *written, scope, "this condition");
    return at(written->span, [&] { return to_boolean(bound, binder_.settings()); });
  }

  RelationPtr joined_rows() {
    if (!merge_.source) return target_.relation;
    const auto kind = inserts() ? JoinRelation::Kind::Left : JoinRelation::Kind::Inner;
    return std::make_shared<Relation>(JoinRelation{
        .kind = kind, .left = source_.relation, .right = target_.relation, .on = condition(merge_.on, {&both_})});
  }

  // NULL for a row that no clause takes.
  ExprPtr chosen_clause() {
    Exprs cases;
    for (const ast::MergeClause& clause : merge_.clauses) {
      const ExprPtr taken = condition(clause.condition, scope_of(clause));
      const ExprPtr applies = clause.action == Action::Insert ? is_null(row_id_) : is_not_null(row_id_);
      cases.push_back(case_of({applies, taken, boolean_constant(false)}));
      cases.push_back(integer_constant(cases.size() / 2));
    }
    cases.push_back(null_of(kNumber));
    return case_of(std::move(cases));
  }

  // `values` has one for each clause.
  ExprPtr by_clause(const Exprs& values) const {
    Exprs cases;
    for (std::size_t i = 0; i + 1 < values.size(); ++i)
      cases.insert(cases.end(), {equal(clause_, integer_constant(i)), values[i]});
    cases.push_back(values.back());
    return case_of(std::move(cases));
  }

  // Over the source rows that met one row of the table.
  ExprPtr over_row(const std::string& function, const std::string& arguments_sql, Exprs args = {}) const {
    const Aggregate op{function, arguments_sql, args.size(), false, false, false, {}, Aggregate::Window{1}};
    args.push_back(row_id_);
    return make_expr(kNumber, op, std::move(args));
  }

  // Null for the columns that an UPDATE leaves as they are.
  Exprs new_values(const ast::MergeClause& clause) {
    Exprs values(columns().size());
    if (clause.action == Action::Delete) return values;
    std::vector<ast::ColumnName> names = clause.columns;
    ast::Exprs written = clause.values;
    for (const ast::Assignment& assignment : clause.assignments) {
      names.push_back(assignment.column);
      written.push_back(assignment.value);
    }
    const std::vector<std::size_t> positions = positions_of(*table_, names);
    at(clause.span, [&] { check_value_count(positions.size(), written.size()); });
    for (std::size_t i = 0; i < positions.size(); ++i) {
      values[positions[i]] = bind_value(binder_, *table_, columns()[positions[i]], written[i], scope_of(clause));
    }
    for (std::size_t i = 0; clause.action == Action::Insert && i < values.size(); ++i) {
      if (!values[i]) values[i] = bind_default(binder_, *table_, columns()[i]);
    }
    return values;
  }

  ExprPtr is_ambiguous(const ExprPtr& action) const {
    if (!merge_.source) return boolean_constant(false);
    const Settings& settings = binder_.settings();
    const ExprPtr updates =
        over_row("count", "CASE WHEN {0} THEN 1 END", {equal(action, action_constant(Action::Update))});
    return logic(Logic::Op::And, {compare(Comparison::Greater, over_row("count", "*"), integer_constant(1), settings),
                                  compare(Comparison::Greater, updates, integer_constant(0), settings)});
  }

  std::vector<NamedColumn> outputs(std::vector<bool>& is_updated) {
    is_updated.assign(columns().size(), false);
    Exprs actions;
    std::vector<Exprs> values;
    for (const ast::MergeClause& clause : merge_.clauses) {
      actions.push_back(action_constant(clause.action));
      values.push_back(new_values(clause));
      for (std::size_t i = 0; clause.action == Action::Update && i < is_updated.size(); ++i) {
        if (values.back()[i] || table_->iceberg() != nullptr) is_updated[i] = true;  // its rows are written whole
      }
    }
    const ExprPtr action = by_clause(actions);
    std::vector<NamedColumn> result = {{{}, action}, {{}, row_id_}, {{}, is_ambiguous(action)}};
    for (std::size_t i = 0; i < columns().size(); ++i) {
      const ExprPtr unchanged = is_updated[i] ? target_.columns[i].expr : null_of(columns()[i].type);
      Exprs choices;
      for (const Exprs& of_clause : values) choices.push_back(of_clause[i] ? of_clause[i] : unchanged);
      result.push_back({columns()[i].name, by_clause(choices)});
    }
    if (has_row_lineage(*table_)) {
      const ExprPtr lasting_id = target_.columns.end()[-3].expr;
      result.insert(result.end(), {{{}, lasting_id}, {{}, null_of(lasting_id->type)}});
    }
    return result;
  }

  Binder binder_;
  const ast::Merge& merge_;
  ObjectPtr table_;
  Sources target_;
  Sources source_;
  Sources both_;
  ExprPtr row_id_;
  ExprPtr clause_;
};

// With other tables, the WHERE is what joins them.
BoundChange bind_one_clause(const ast::TableRefPtr& table, const ast::TableRefPtr& others, const ast::ExprPtr& where,
                            ast::MergeClause clause, const Environment& environment) {
  if (!others) clause.condition = where;
  return bind_change(ast::Merge{table, others, others ? where : nullptr, {std::move(clause)}}, environment);
}

}  // namespace

BoundChange bind_change(const ast::Merge& merge, const Environment& environment) {
  return ChangeBinder(merge, environment).bind();
}

BoundChange bind_change(const ast::Update& update, const Environment& environment) {
  return bind_one_clause(update.table, update.from, update.where,
                         {.action = Action::Update, .assignments = update.assignments}, environment);
}

BoundChange bind_change(const ast::Delete& removal, const Environment& environment) {
  return bind_one_clause(removal.table, removal.using_tables, removal.where, {.action = Action::Delete}, environment);
}

}  // namespace tarn::plan
