// Shares a table by its own files, where those hold nothing but what it shows.
#pragma once

#include "commands/command.h"
#include "commands/sharing/shared_table.h"

namespace tarn {

// Empty for a view or an ordinary table, and if the files have deleted rows, other columns or other types.
std::optional<SharedTable> share_own_files(Command& command, const CatalogObject& table);
// Where those files are.
std::shared_ptr<const ObjectStore> store_of_own_files(const Command& command, const CatalogObject& table);

}  // namespace tarn
