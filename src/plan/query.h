// Bound queries. A query's columns are known by position; a relation gives each an id when it reads them.
#pragma once

#include "base/identifier.h"
#include "base/row_source.h"
#include "engine/file_scan.h"
#include "plan/expr.h"

namespace tarn::plan {

struct Relation;
using RelationPtr = std::shared_ptr<const Relation>;

// `scan.columns` is empty: the emitter asks for what the query turns out to use.
struct ScanRelation {
  FileScan scan;
  std::vector<std::pair<ColumnId, ScanColumn>> columns;
  std::vector<std::pair<ColumnId, ExprPtr>> computed;  // from `columns`
  std::optional<std::int64_t> whole_table;             // the external table whose registered files these are
  std::optional<std::int64_t> file_table;              // likewise, or an Iceberg table over Delta files
  std::vector<ColumnId> table_columns;                 // those that the table declares, in their order
};

struct RowsRelation {
  RowSourcePtr rows;
  std::vector<ColumnId> columns;
};

struct QueryRelation {
  QueryPtr query;
  std::vector<ColumnId> columns;
};

struct CommonTableRelation {
  std::uint32_t table = 0;
  std::vector<ColumnId> columns;
};

struct JoinRelation {
  // AsOf is Left with only the nearest match. Its `on` is one inequality and any number of equalities.
  enum class Kind : std::uint8_t { Inner, Left, Right, Full, AsOf };
  Kind kind = Kind::Inner;
  RelationPtr left;
  RelationPtr right;  // may refer to the columns of `left`
  ExprPtr on;         // null: every pair
};

// An ordinary table. `columns` pairs each id with the name that the engine stores it under.
struct TableRelation {
  std::string storage;
  std::vector<std::pair<ColumnId, std::string>> columns;
  ColumnId row_id = 0;         // the same for a row throughout one transaction
  std::vector<SqlType> types;  // of `columns`; empty unless it is a user's table as it stands
};

// The columns of `input`, which may be null, and some more.
struct ComputedRelation {
  RelationPtr input;
  std::vector<std::pair<ColumnId, ExprPtr>> computed;
};

// Each row of `input`, which may be null, once for each element of an ARRAY and in their order.
struct ExpandedRelation {
  RelationPtr input;
  ExprPtr array;
  ColumnId element = 0;
};

struct FilteredRelation {
  RelationPtr input;
  ExprPtr condition;
};

struct SampledRelation {
  RelationPtr input;
  std::optional<std::int64_t> rows;  // empty: each row has a chance of `percent`
  double percent = 100;
  std::optional<std::int64_t> seed;
};

struct Relation {
  std::variant<ScanRelation, RowsRelation, QueryRelation, CommonTableRelation, JoinRelation, ComputedRelation,
               TableRelation, ExpandedRelation, FilteredRelation, SampledRelation>
      node;
};

struct SortKey {
  ExprPtr expr;
  SortOrder order;
};

struct Select {
  RelationPtr from;
  ExprPtr where;
  bool is_aggregate = false;
  Exprs groups;
  std::vector<std::vector<std::size_t>> grouping_sets;  // of positions in `groups`; empty: one set of them all
  ExprPtr having;
  ExprPtr qualify;
  Exprs outputs;
  std::optional<Exprs> distinct_on;  // empty: on all the outputs
  std::vector<SortKey> order_by;
  std::optional<std::int64_t> limit;
  std::int64_t offset = 0;
};

struct Values {
  std::vector<Exprs> rows;
};

// The operands have the same physical types.
struct SetOperation {
  enum class Op : std::uint8_t { Union, UnionAll, Intersect, Except };
  Op op = Op::UnionAll;
  std::vector<QueryPtr> operands;
};

struct CommonTable {
  std::uint32_t id = 0;
  QueryPtr query;
  bool is_recursive = false;  // then `query` is a UNION ALL of its start and its step
};

struct OutputColumn {
  Identifier name;
  SqlType type;
  Identifier alias;  // see NamedColumn
};

struct Query {
  std::vector<CommonTable> with;
  std::variant<Select, Values, SetOperation> body;
  std::vector<OutputColumn> columns;
};

}  // namespace tarn::plan
