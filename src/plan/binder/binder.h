// The state of binding one statement, and the steps of it. Each group of steps has its own file.
#pragma once

#include <list>

#include "plan/bind.h"
#include "plan/binder/scope.h"

namespace tarn::plan {

struct BoundWindow;

struct CommonTableBinding {
  Identifier name;
  std::uint32_t id = 0;
  std::vector<OutputColumn> columns;
  bool is_read = false;
  CommonTable definition;  // its query is null until it is bound
};

struct Binder {
  explicit Binder(const Environment& environment) : environment(environment) {}

  const Settings& settings() const { return *environment.settings; }
  // A reference to a new column.
  NamedColumn new_column(const Identifier& name, const SqlType& type);
  // The id that the next one gets.
  ColumnId next_column() const { return static_cast<ColumnId>(column_names.size()); }
  // One for each of a query's; their ids are added to `ids`.
  std::vector<NamedColumn> new_columns(const std::vector<OutputColumn>& outputs, std::vector<ColumnId>& ids);

  Environment environment;                      // its location changes inside a view
  std::vector<Identifier> column_names;         // by ColumnId
  std::list<CommonTableBinding> common_tables;  // those in sight, innermost first
  std::vector<ObjectId> open_views;             // and functions, whose text is being bound
  std::uint32_t next_serial = 1;
  std::size_t lambda_parameters = 0;  // in sight
  // For materialized views: the last function whose result depends on more than its arguments and the settings, and
  // the columns that are computed with one.
  std::string unrepeatable_call;
  std::map<ColumnId, std::string> unrepeatable_columns;
};

inline ColumnId id_of(const NamedColumn& column) { return column.expr->as<ColumnRef>()->id; }

// Runs `step`, giving its errors this position unless they have one.
template <class Step>
auto at(SourceSpan span, const Step& step) {
  try {
    return step();
  } catch (const SqlError& error) {
    throw error.at(span);
  }
}

// expressions.cpp
ExprPtr bind(Binder& binder, const ast::Expr& expr, const Scope& scope);
// For a clause that allows neither aggregates nor window functions.
ExprPtr bind_plain(Binder& binder, const ast::Expr& expr, const Scope& scope, std::string_view clause);
SortOrder sort_order_of(const ast::OrderItem& item);

// calls.cpp
ExprPtr bind_call(Binder& binder, const ast::Call& call, const Scope& scope);
BoundWindow bind_window(Binder& binder, const ast::Window& written, const Scope& scope);
ExprPtr call_function(Binder& binder, const std::string& name, Exprs args);
// COUNT(*), with nothing that narrows the star.
bool is_count_of_rows(const ast::Call& call);

// lambdas.cpp
// Adds two arguments after `args`, whose first is an array: the lambda's parameter, and its body.
void bind_lambda(Binder& binder, const ast::Expr& written, const Scope& scope, Exprs& args);

// select.cpp
// The position (from 0) in the select list that a whole number in `clause` stands for.
std::optional<std::size_t> ordinal_in(const ast::Expr& written, std::size_t count, std::string_view clause);
void make_distinct(Select& select);
std::vector<NamedColumn> expand_star(Binder& binder, const ast::Star& star, const Scope& scope);
// `query` has the ORDER BY and LIMIT.
Query bind_select(Binder& binder, const ast::Select& select, const ast::Query& query, const Scope* outer);
// Applies the ORDER BY and LIMIT of `query` to the rows of `rows`.
Query bind_ordered(Binder& binder, const QueryPtr& rows, const ast::Query& query, const Scope* outer);

// grouping.cpp
void bind_groups(Binder& binder, const ast::Select& select, const Scope& scope, Select& bound);
// Checks that what is computed after grouping uses only groups and aggregates. Its own columns have ids from `first`.
void apply_groups(const Binder& binder, ColumnId first, Select& bound);

// volatile_calls.cpp
// An alias, or the subject of BETWEEN or CASE, is repeated where it is used. A RANDOM() in it must be drawn once.
void draw_volatile_calls_once(Binder& binder, Select& select);

// set_operations.cpp
Query combine(Binder& binder, SetOperation::Op op, std::vector<QueryPtr> operands, bool by_name);

// common_tables.cpp
// Leaves the table in sight.
CommonTable bind_common_table(Binder& binder, const ast::CommonTable& written, bool says_recursive, const Scope* outer);

// queries.cpp
QueryPtr bind(Binder& binder, const ast::Query& query, const Scope* outer);
Sources read_query(Binder& binder, const QueryPtr& query);
// Selects from `query` what `project` makes of its columns.
QueryPtr project(Binder& binder, const QueryPtr& query,
                 const std::function<std::vector<NamedColumn>(std::vector<NamedColumn>)>& project);
Query select_of(RelationPtr from, const std::vector<NamedColumn>& outputs);

// from.cpp
Sources bind(Binder& binder, const ast::TableRef& table, const Scope* outer);
// It checks no right to read it.
Sources bind_table_or_view(Binder& binder, const CatalogObject& object);
Sources read_rows(Binder& binder, RowSourcePtr rows);
QueryPtr bind_view(Binder& binder, const CatalogObject& view);
// Only its text, with the names and rights that the binder has now.
QueryPtr bind_view_query(Binder& binder, const CatalogObject& view);

// file_tables.cpp
Sources bind_external_table(Binder& binder, const CatalogObject& table);
// `table` and `files` stand in for the object's own.
Sources scan_external_table(Binder& binder, const CatalogObject& object, const ExternalTableDefinition& table,
                            FileSetPtr files);
Sources bind_staged_files(Binder& binder, const ast::StagedFiles& files);

// streams.cpp
Sources bind_stream(Binder& binder, const ObjectPtr& stream);

// time_travel.cpp
Sources bind_table_at(Binder& binder, const CatalogObject& object, const ast::NamedTable& named);

// stored_tables.cpp
// Its row id is a hidden column with an empty name.
Sources bind_stored_table(Binder& binder, const CatalogObject& table);

// sequences.cpp
ExprPtr next_value(Binder& binder, const CatalogObject& sequence);
// Null unless `name` is <sequence>.NEXTVAL.
ExprPtr bind_next_value(Binder& binder, const ObjectName& name);

// received_tables.cpp
Sources bind_received_table(Binder& binder, const CatalogObject& table);

// table_functions.cpp
Sources bind_table_function(Binder& binder, const ast::TableFunction& function, const Scope* outer);

}  // namespace tarn::plan
