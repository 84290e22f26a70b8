#include "plan/stage_access.h"

#include <fmt/format.h>

#include "base/path_pattern.h"
#include "base/text.h"
#include "catalog/stage_stores.h"
#include "plan/names.h"
#include "plan/table_sources.h"
#include "plan/table_stage.h"

namespace tarn::plan {

void require_stage_use(const CatalogObject& stage, StageUse use, ObjectId user, const Rights& rights) {
  if (stage.kind() == ObjectKind::User) {
    if (stage.id != user) throw errors::does_not_exist("Stage", "~");
    return;
  }
  if (stage.kind() != ObjectKind::Stage) return rights.require(Privilege::Ownership, stage);
  const Privilege direction = use == StageUse::Read || use == StageUse::ShareFiles ? Privilege::Read : Privilege::Write;
  if (stage.as<StageDefinition>().url.empty()) return rights.require(direction, stage);
  if (use == StageUse::ShareFiles || use == StageUse::AcceptFiles) return rights.require(Privilege::Usage, stage);
  rights.require({Privilege::Usage, direction}, stage);
}

void require_integration_use(const CatalogObject& stage, const Rights& rights, const SnapshotPtr& snapshot) {
  const auto* definition = std::get_if<StageDefinition>(&stage.definition);
  if (definition == nullptr || !definition->bucket.integration) return;
  const ObjectPtr integration = snapshot->get(*definition->bucket.integration);
  if (integration && !Rights::of_role(*stage.owner, snapshot).has(Privilege::Usage, *integration))
    rights.require(Privilege::Usage, *integration);
}

void require_right_to_use(const CatalogObject& stage, StageUse use, const Environment& environment) {
  require_stage_use(stage, use, environment.principal.user, *environment.rights);
  require_integration_use(stage, *environment.rights, environment.snapshot);
}

StageAccess StageAccess::of(const ast::StageRef& reference, StageUse use, const Environment& environment) {
  using Kind = ast::StageRef::Kind;
  try {
    if (reference.kind == Kind::User && environment.rights != environment.session_rights)
      throw SqlError(errors::kNotAllowed, "The user's stage is out of reach in a view or a function.");
    const ObjectPtr stage =
        reference.kind == Kind::User
            ? environment.snapshot->get(own_user(environment.principal, "The user's stage"))
            : Names(environment)
                  .require(reference.kind == Kind::Named ? ObjectKind::Stage : ObjectKind::Table, reference.name);
    require_right_to_use(*stage, use, environment);
    return unchecked(stage, *environment.snapshot, environment.catalog.stores());
  } catch (const SqlError& error) {
    throw error.at(reference.span);
  }
}

std::string stage_name(const CatalogObject& stage, const CatalogSnapshot& snapshot) {
  if (stage.kind() == ObjectKind::User) return "@~";
  if (stage.kind() == ObjectKind::Stage) return "@" + snapshot.full_name(stage).sql();
  return fmt::format("@{}.%{}", snapshot.full_name(*snapshot.get(stage.parent)).sql(), stage.name.sql());
}

StageAccess StageAccess::unchecked(ObjectId id, const CatalogSnapshot& snapshot, const StageStores& stores) {
  return unchecked(snapshot.get(id), snapshot, stores);
}

StageAccess StageAccess::unchecked(ObjectPtr object, const CatalogSnapshot& snapshot, const StageStores& stores) {
  StageAccess stage;
  stage.id_ = object->id;
  stage.object_ = std::move(object);
  stage.name_ = stage_name(*stage.object_, snapshot);
  stage.store_ = stage.is_internal() ? stores.internal(stage.id_) : stores.external(*stage.definition(), snapshot);
  if (!stage.is_internal()) stage.bucket_folder_ = bucket_folder_of(stage.definition()->url);
  return stage;
}

const StageDefinition* StageAccess::definition() const { return std::get_if<StageDefinition>(&object_->definition); }

std::string StageAccess::list_prefix() const {
  if (!is_internal()) return store_->url("");
  return definition() != nullptr ? ascii_lower(object_->name.text()) + "/" : "";
}

std::string StageAccess::file_name_prefix() const {
  return object_->kind() != ObjectKind::User && definition() == nullptr ? "@" + object_->name.text() + "/"
                                                                        : bucket_folder_;
}

std::string StageAccess::refresh_prefix() const {
  return is_internal() ? fmt::format("stages/{}/", id_) : bucket_folder_;
}

std::vector<ObjectInfo> StageAccess::list(std::string_view prefix, const std::optional<std::string>& pattern,
                                          Activity& activity) const {
  if (!pattern) return store_->list(prefix, activity);
  const PathPattern matcher(*pattern);
  const std::string hidden_part = refresh_prefix();
  std::vector<ObjectInfo> files = store_->list(prefix, activity);
  std::erase_if(files, [&](const ObjectInfo& file) {
    activity.throw_if_cancelled();
    return !matcher.matches(hidden_part + file.key);
  });
  return files;
}

bool StageAccess::matches(const std::string& key, const std::string& pattern) const {
  return PathPattern(pattern).matches(refresh_prefix() + key);
}

FormatSpec StageAccess::format(const Environment& environment) const {
  return format_of(definition() != nullptr ? *definition() : table_stage(*environment.snapshot, id_), environment);
}

void require_directory(const CatalogObject& stage) {
  if (stage.as<StageDefinition>().directory_enabled) return;
  throw SqlError(
      {393901, "55000"},
      fmt::format("DIRECTORY not enabled for the stage {0}. Run ALTER STAGE {0} SET DIRECTORY = (ENABLE = TRUE).",
                  stage.name.sql()));
}

}  // namespace tarn::plan
