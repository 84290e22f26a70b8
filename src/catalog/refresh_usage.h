// What automatic refreshes have done: the table refresh_usage has a row for each commit. Rows outlive their objects.
#pragma once

#include "catalog/catalog.h"

namespace tarn::refresh_usage {

inline constexpr int kDaysKept = 15;
inline constexpr std::string_view kRateParameter = "AUTO_REFRESH_CREDITS_PER_1000_FILES";
inline constexpr std::string_view kDefaultRate = "0.06";  // Snowflake's, for 1,000 event notifications
inline constexpr int kRateScale = 6;
inline constexpr std::string_view kDirectoryTable = "DIRECTORY_TABLE";
inline constexpr std::string_view kExternalTable = "EXTERNAL_TABLE";

// Unscaled. Empty if it is no rate.
std::optional<Int128> parse_rate(std::string_view text);

void create_table_if_missing(CatalogTables& tables);
void record(CatalogTransaction& transaction, const CatalogObject& owner, const RegistryChange& change);

}  // namespace tarn::refresh_usage
