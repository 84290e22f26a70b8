// The steps of a proposal that depend on what the folder holds.
#pragma once

#include "iceberg/file_cache.h"
#include "plan/binder/binder.h"
#include "plan/proposal/table_proposal.h"
#include "plan/stage_access.h"

namespace tarn::plan {

struct TableDraft {
  // The stage and the folder, as LOCATION takes them.
  std::string location_sql() const;

  Binder& binder;
  const StageAccess& stage;
  ast::StageRef location;  // as the user wrote it
  std::string folder;      // empty, or ends in a slash
  ObjectName name;
  CatalogObject object;  // in no catalog; it only lets the binder scan the files
  TableProposal proposal;
  iceberg::FileCache cache;  // the lake's own trusts only what volumes have given it
};

// Each fills in the proposal, all but its rows, and returns the scan that gives them.
Sources draft_over_files(TableDraft& draft, std::vector<ObjectInfo>& files, bool is_one_file);
Sources draft_over_delta(TableDraft& draft);
Sources draft_over_iceberg(TableDraft& draft);

}  // namespace tarn::plan
