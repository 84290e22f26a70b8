#include "iceberg/change.h"

#include "iceberg/errors.h"
#include "iceberg/new_files.h"

namespace tarn::iceberg {

void Change::rely_on(const Task& task) {
  if (task.file->sequence == kUncommitted) return;
  std::set<std::string>& deletes = relied_on[task.file->path];
  for (const DataFilePtr& file : task.deletes) {
    if (file->sequence != kUncommitted) deletes.insert(file->identity());
  }
}

void Change::remove(const DataFile& file) {
  if (file.sequence != kUncommitted) removed.insert(file.identity());
  if (file.sequence == kUncommitted) std::erase_if(added, [&](const DataFilePtr& own) { return own.get() == &file; });
}

void Change::check_still_fits(const Metadata& now) const {
  const Metadata& then = *written_for;
  if (then.uuid != now.uuid) throw Conflict("The table was replaced by another of its name.");
  if (then.format_version != now.format_version) throw Conflict("The table was upgraded meanwhile.");
  for (const Field& field : now.schema().fields) {
    const std::vector<const Field*> written = path_to(then.schema().fields, field.id);
    const bool may_be_null = written.empty() ? field.initial_default.empty() : !written[0]->required;
    if (field.required && may_be_null)
      throw Conflict(fmt::format("The column '{}' became NOT NULL meanwhile.", field.name));
  }
}

void Change::keep_files() const {
  for (const std::shared_ptr<NewFiles>& owner : owners) {
    for (const DataFilePtr& file : added) owner->keep(file->path);
  }
}

}  // namespace tarn::iceberg
