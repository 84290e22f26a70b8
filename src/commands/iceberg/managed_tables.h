// Where a new managed table goes, and its first version. SQL and the REST catalog share this.
#pragma once

#include "commands/iceberg/commits.h"

namespace tarn {

// The one that is named, or else inherited. Empty if there is none; the name SNOWFLAKE_MANAGED is none too.
std::optional<ObjectId> choose_volume(const Command& command, const CatalogObject& draft,
                                      const std::optional<Option>& named);
// The same for another catalog's tables, which need one unless the catalog vends credentials.
std::optional<ObjectId> take_volume_for(const CatalogIntegrationDefinition& integration, const Command& command,
                                        const CatalogObject& draft, Options& options);
// Makes the draft a managed table's, in a folder of its own, and returns that folder's URL. The volume's first table
// tries it out. `suffix` is the folder's random part, if it has been drawn already.
std::string place_managed_table(Command& command, CatalogObject& draft, std::optional<ObjectId> volume,
                                const std::optional<std::string>& base_location, std::string suffix = "");
// Writes the metadata file, and stores the table. `first_rows` are the files that it names, if any.
RowSourcePtr publish_managed_table(Command& command, const ast::CreateHead& head, CatalogObject draft,
                                   const iceberg::Table& table, const iceberg::Change* first_rows,
                                   const Options& stage_options);

}  // namespace tarn
