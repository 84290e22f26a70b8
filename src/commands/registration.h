// Works out what a refresh changes, and commits it.
#pragma once

#include <functional>

#include "commands/command.h"
#include "plan/stage_access.h"

namespace tarn {

// Each lists the files under `subpath`, and holds no lock.
RegistryChange directory_changes(Command& command, const plan::StageAccess& stage, const FileSet& registered,
                                 const std::string& subpath);
RegistryChange table_changes(Command& command, const ExternalTableDefinition& table, const plan::StageAccess& stage,
                             const FileSet& registered, const std::string& subpath);

// Gives the added files their digests, and takes out those that are being written or were only touched.
void compute_digests(Command& command, const plan::StageAccess& stage, const FileSet& registered,
                     RegistryChange& change);
// Gives the added files their partition values. One whose expression fails moves to `failed`.
void compute_partitions(Command& command, const ExternalTableDefinition& table, const plan::StageAccess& stage,
                        RegistryChange& change);
// The stored values of a user-specified partition, from its JSON text.
std::string partition_from_json(Command& command, const ExternalTableDefinition& table, const std::string& json);

// Decides what to change, given the owner and its files. It may also change the owner's definition. Empty: nothing.
using PlanChange = std::function<std::optional<RegistryChange>(CatalogObject& owner, const FileSet& registered)>;
// Only what is automatic is metered.
enum class RefreshKind : std::uint8_t { Manual, Automatic };
// Waits for earlier changes of the owner's files, plans without the catalog's lock, and commits once. If another
// statement changed the owner's definition meanwhile, it plans again.
std::optional<RegistryChange> change_registry(Command& command, ObjectId owner, const PlanChange& plan,
                                              RefreshKind kind = RefreshKind::Manual);

// For a Delta table, these also bring `owner` up to date.
RegistryChange refresh_changes(Command& command, CatalogObject& owner, const FileSet& registered,
                               const std::string& subpath);
std::optional<RegistryChange> changes_if_any(Command& command, CatalogObject& owner, const FileSet& registered);
// Before a query reads an object with AUTO_REFRESH = TRUE. It lists the files, unless a server follows their events.
void refresh_automatically(Command& command, ObjectId owner);

// CREATE does not need the folder to exist yet, and only warns.
bool folder_is_missing(Command& command, const std::string& stage_url);

}  // namespace tarn
