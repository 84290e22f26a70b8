// A stage that a statement may use: where its files are, and how their names are shown.
#pragma once

#include "plan/environment.h"
#include "sql/ast_query.h"

namespace tarn::plan {

// An internal stage takes READ or WRITE. On an external one USAGE does for either, and is needed for the last two.
enum class StageUse : std::uint8_t {
  Read,
  Write,
  ShareFiles,   // file URLs, and the source of COPY FILES
  AcceptFiles,  // the target of COPY FILES
};

// `stage` is a named stage, a table (for its owner) or a user (for that user). Throws SqlError.
void require_stage_use(const CatalogObject& stage, StageUse use, ObjectId user, const Rights& rights);
// Throws SqlError unless the roles, or the stage's owner, have USAGE on its storage integration.
void require_integration_use(const CatalogObject& stage, const Rights& rights, const SnapshotPtr& snapshot);
// Both of those, with the statement's user and rights.
void require_right_to_use(const CatalogObject& stage, StageUse use, const Environment& environment);

class StageAccess {
 public:
  // Throws SqlError if there is no such stage, or the roles may not use it so.
  static StageAccess of(const ast::StageRef& reference, StageUse use, const Environment& environment);
  // For a use that has been authorised otherwise. `id` is that of a named stage, a table or a user, and exists.
  static StageAccess unchecked(ObjectId id, const CatalogSnapshot& snapshot, const StageStores& stores);
  // The same for a stage that need not be in the catalog yet.
  static StageAccess unchecked(ObjectPtr object, const CatalogSnapshot& snapshot, const StageStores& stores);

  ObjectId id() const { return id_; }
  // Null unless it is a named stage.
  const StageDefinition* definition() const;
  bool is_internal() const { return definition() == nullptr || definition()->url.empty(); }
  const std::shared_ptr<const ObjectStore>& store() const { return store_; }
  // @DB.SCHEMA.NAME
  const std::string& name() const { return name_; }

  // What goes before a file's key in LIST, in METADATA$FILENAME, and in the result of a directory refresh.
  std::string list_prefix() const;
  std::string file_name_prefix() const;
  std::string refresh_prefix() const;
  // The stage's folder from the root of its bucket. Empty if it is on none.
  const std::string& bucket_folder() const { return bucket_folder_; }

  // A live listing. `pattern` must match the whole stored path.
  std::vector<ObjectInfo> list(std::string_view prefix, const std::optional<std::string>& pattern,
                               Activity& activity) const;
  bool matches(const std::string& key, const std::string& pattern) const;
  FormatSpec format(const Environment& environment) const;

 private:
  StageAccess() = default;

  ObjectId id_ = 0;
  ObjectPtr object_;
  std::string name_;
  std::string bucket_folder_;
  std::shared_ptr<const ObjectStore> store_;
};

// As in @DB.SCHEMA.NAME, for a named stage, a table or a user.
std::string stage_name(const CatalogObject& stage, const CatalogSnapshot& snapshot);

// Throws SqlError unless the stage has a directory table.
void require_directory(const CatalogObject& stage);

}  // namespace tarn::plan
