// The state of writing one program. Every name in its SQL is generated, and every constant is passed beside it.
#pragma once

#include <unordered_map>

#include "plan/duckdb_emitter.h"
#include "plan/sql_text.h"

namespace tarn::plan {

class Emitter {
 public:
  Emitter(const Settings& settings, FieldErrors field_errors) : settings_(settings), field_errors_(field_errors) {}

  Program finish(const Query& query);

 private:
  struct ScanSlot {
    std::size_t scan = 0;
    ScanColumn column;
  };

  // queries.cpp
  std::string sql(const Query& query);
  std::string sql(const Select& select);
  std::string sql(const Values& values);
  std::string sql(const SetOperation& operation);
  std::string sql(const Relation& relation);
  std::string sql(const ScanRelation& relation);
  std::string sql(const TableRelation& table);
  std::string sql(const JoinRelation& join);
  std::string sql(const ComputedRelation& relation);
  std::string sql(const ExpandedRelation& relation);
  std::string sql(const FilteredRelation& relation);
  std::string sql(const SampledRelation& relation);
  std::string alias(const std::vector<ColumnId>& columns);
  std::string order_by(const Select& select);

  // expressions.cpp
  std::string sql(const Expr& expr);
  std::vector<std::string> each_sql(std::span<const ExprPtr> exprs);
  std::string list(std::span<const ExprPtr> exprs);
  std::string constant_sql(const SqlType& type, const Value& value);
  std::string kernel_sql(const std::string& identity, const Kernel& kernel, const SqlType& type,
                         const std::vector<std::string>& args);
  std::string cast_sql(const Expr& expr, const Cast& cast);
  std::string path_sql(const Expr& expr);
  std::string subquery_sql(const Expr& expr, const Subquery& subquery);
  std::string aggregate_sql(const Expr& expr, const Aggregate& aggregate);
  std::string sort_list(std::span<const ExprPtr> keys, const std::vector<SortOrder>& orders);
  // Empty unless the expression is a part of a file's record, which the scan can give directly.
  std::optional<ScanSlot> field_of(const Expr& expr) const;
  std::optional<std::string> field_sql(const Expr& expr);
  // Likewise, for what `attempt` and `failure_of` make of such a part.
  std::optional<std::string> attempted_field_sql(const Expr& expr);
  std::string field_column(ScanSlot field, FieldRequest::OnBadValue on_bad_value);
  std::string scan_column(const ScanSlot& slot);

  const Settings& settings_;
  FieldErrors field_errors_;
  Program program_;
  std::unordered_map<ColumnId, ScanSlot> scan_slots_;
  std::unordered_map<ColumnId, std::string> field_columns_;
  std::unordered_map<std::string, std::size_t> constant_numbers_;
  std::unordered_map<std::string, std::size_t> kernel_numbers_;
  std::size_t next_alias_ = 0;
};

}  // namespace tarn::plan
