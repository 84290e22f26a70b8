#include "plan/binder/materialized_views.h"

#include "plan/split_view.h"

namespace tarn::plan {

QueryPtr read_materialized_view(Binder& binder, const CatalogObject& view) {
  const Environment& environment = binder.environment;
  const SplitView split(view, binder);
  const ViewContents* contents = view.as<ViewDefinition>().materialized->find(split.digest());
  // What this statement has refreshed will do, even if more files have come since.
  const bool was_refreshed = (*environment.materialized_views)[view.id];
  if (contents == nullptr || (!was_refreshed && split.is_behind(view, *environment.snapshot))) return split.unsplit();

  const std::string storage = contents->storage_name(view.id);
  const std::vector<ColumnInfo> columns = split.stored_columns();
  if (environment.is_in_transaction()) {
    RowsRelation copy{environment.catalog.read_committed("FROM " + storage, columns), split.stored_ids()};
    return split.second_half(std::make_shared<Relation>(std::move(copy)));
  }
  TableRelation table{.storage = storage, .row_id = id_of(binder.new_column({}, kCounterType))};
  for (std::size_t i = 0; i < columns.size(); ++i) table.columns.emplace_back(split.stored_ids()[i], columns[i].name);
  return split.second_half(std::make_shared<Relation>(std::move(table)));
}

}  // namespace tarn::plan
