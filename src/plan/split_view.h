// A materialized view's query in two halves: one computes rows from each file by itself, and those are stored; the
// other makes the view of them. So a change of some files needs no other file to be read.
#pragma once

#include "plan/bind.h"

namespace tarn::plan {

struct Binder;

class SplitView {
 public:
  // Each throws SqlError if the query cannot be split so.
  SplitView(const CatalogObject& view, const Environment& environment);
  // With the names and rights that the binder has now.
  SplitView(const CatalogObject& view, Binder& binder) { split(view, binder); }

  ObjectId table() const { return table_; }
  // See ViewContents.
  const std::string& digest() const { return digest_; }
  const std::vector<OutputColumn>& columns() const { return query_->columns; }
  const QueryPtr& unsplit() const { return query_; }
  // Whether the view has stored no rows for this way of reading, or its table has changed since.
  bool is_behind(const CatalogObject& view, const CatalogSnapshot& snapshot) const;

  // The stored columns. The first is the file's key with `file_name_prefix` in front.
  std::vector<ColumnInfo> stored_columns() const;
  const std::string& file_name_prefix() const { return file_name_prefix_; }
  // Gives the rows to store for these files.
  Query first_half(const FileSetPtr& files) const;
  // `stored` has the stored columns, under `stored_ids`.
  QueryPtr second_half(RelationPtr stored) const;
  const std::vector<ColumnId>& stored_ids() const { return stored_ids_; }

 private:
  void split(const CatalogObject& view, Binder& binder);
  ExprPtr store(Binder& binder, const ExprPtr& expr);
  ExprPtr from_stored(Binder& binder, const ExprPtr& expr);
  ExprPtr merged(Binder& binder, const ExprPtr& aggregate);

  QueryPtr query_;
  ObjectId table_ = 0;
  std::string digest_;
  std::string file_name_prefix_;
  Select first_;
  Select second_;
  std::vector<ColumnId> stored_ids_;
};

}  // namespace tarn::plan
