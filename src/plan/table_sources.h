// The stage and the format that a table or a statement reads its files by.
#pragma once

#include "plan/stage_access.h"

namespace tarn::plan {

// Why an external table cannot be used, if its stage or file format has changed under it.
std::optional<std::string> invalid_reason(const ExternalTableDefinition& table, const CatalogSnapshot& snapshot);
// Each of these throws SqlError if the table is invalid.
void require_valid(const CatalogObject& table, const CatalogSnapshot& snapshot);
StageAccess stage_of(const CatalogObject& table, const CatalogSnapshot& snapshot, const StageStores& stores);
const FormatSpec& format_of(const CatalogObject& table, const CatalogSnapshot& snapshot);

// Throws SqlError for a format that Tarn cannot read or, in strict mode, that Snowflake would refuse.
void require_readable(const FormatSpec& format, const Settings& settings);
// Only the latter.
void require_snowflakes_options(const FormatSpec& format, const Settings& settings);

}  // namespace tarn::plan
