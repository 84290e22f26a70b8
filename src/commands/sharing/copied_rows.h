// Shares the rows of a query, through Parquet files that lie in the spill folder for as long as their URLs work.
#pragma once

#include "commands/command.h"
#include "commands/sharing/shared_table.h"

namespace tarn {

// With no files yet.
SharedTable copy_layout(const plan::Query& query);
// Equal rows in the same order share their files.
void copy_rows(Command& command, const plan::Query& query, std::int64_t needed_until_nanos, SharedTable& table);
std::shared_ptr<const ObjectStore> store_of_copies(const Catalog& catalog);
void remove_expired_copies(const Catalog& catalog);

}  // namespace tarn
