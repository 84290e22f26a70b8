// The state of writing one query for Trino. Every name in its SQL is generated.
#pragma once

#include <expected>
#include <unordered_map>

#include "plan/trino/calls.h"

namespace tarn::plan::trino {

class Emitter {
 public:
  Emitter(const Settings& settings, TrinoTables& tables) : settings_(settings), tables_(tables) {}

  TrinoQuery finish(const Query& query, const iceberg::Fields* target);

 private:
  // A column that Trino cannot compute is NULL there, and is refused only where it is used. Otherwise a view with one
  // such column could not be read at all.
  using Column = std::expected<std::string, SqlError>;
  using Refusals = std::map<std::size_t, SqlError>;  // by the position of the column
  struct Rows {
    std::string sql;
    Refusals refusals;
  };

  // queries.cpp
  Rows rows(const Query& query);
  Rows rows(const Select& select);
  Rows rows(const Values& values);
  Rows rows(const SetOperation& operation);
  // With every column.
  std::string sql(const Query& query);
  std::string sql(const Relation& relation);
  std::string sql(const ScanRelation& relation);
  std::string sql(const TableRelation& table);
  std::string sql(const JoinRelation& join);
  std::string sql(const ComputedRelation& relation);
  std::string sql(const SampledRelation& relation);
  std::string sent_along(const RowSource& rows, const std::vector<ColumnId>& columns, std::string_view what);
  std::string named(const Rows& rows, const std::vector<ColumnId>& columns);
  std::string wrapped(const std::string& select);
  Column try_sql(const Expr& expr);

  // expressions.cpp
  std::string sql(const Expr& expr);
  std::vector<std::string> each_sql(std::span<const ExprPtr> exprs);
  Call call_of(const Expr& expr);
  std::string column_sql(ColumnId id);
  std::string native_sql(const Expr& expr, const Native& native);
  std::string kernel_sql(const Expr& expr, const KernelCall& kernel);
  std::string among_sql(const Expr& expr);
  std::string subquery_sql(const Expr& expr, const Subquery& subquery);

  // aggregates.cpp
  std::string aggregate_sql(const Expr& expr, const Aggregate& aggregate);
  std::string order_by_sql(std::span<const ExprPtr> keys, const std::vector<SortOrder>& orders);
  std::string window_sql(std::span<const ExprPtr> keys, const Aggregate::Window& window);

  const Settings& settings_;
  TrinoTables& tables_;
  std::vector<SqlError> failures_;
  std::unordered_map<ColumnId, SqlError> refused_columns_;
  std::unordered_map<std::uint32_t, Refusals> common_tables_;
  // In the order of writing, to tell which sides of joins are lateral.
  std::vector<ColumnId> defined_;
  std::vector<ColumnId> used_;
  std::size_t next_alias_ = 0;
};

// One or two keys, since Trino puts NaN where it puts NULL.
std::string sort_keys(const std::string& sql, const SqlType& type, SortOrder order);
// Trino's default query.max-length.
void require_short(const std::string& sql);

}  // namespace tarn::plan::trino
