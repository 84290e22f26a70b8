// Which objects a SHOW statement is about.
#pragma once

#include "commands/command.h"

namespace tarn {

// In order of their full names.
std::vector<ObjectPtr> listed_objects(const Command& command, const std::vector<ObjectKind>& kinds,
                                      const ast::ShowFilter& filter);
// If another server has the say over its database, the command moves on to what that has now.
void follow_database_of(Command& command, ObjectId object);
bool name_passes(const ast::ShowFilter& filter, const std::string& name);

// Its row of SHOW, which is what DESCRIBE gives for some kinds.
RowSourcePtr show_one(const Command& command, const ObjectPtr& object);

// The default of an AUTOINCREMENT column. In show_columns.cpp.
std::string identity_text(const SequenceDefinition& identity);

inline const std::vector<ObjectKind> kRelationKinds = {ObjectKind::Table, ObjectKind::IcebergTable,
                                                       ObjectKind::ExternalTable, ObjectKind::View,
                                                       ObjectKind::MaterializedView};

}  // namespace tarn
