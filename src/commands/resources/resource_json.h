// From the rows of SHOW to the JSON of a resource.
#pragma once

#include <vector>

#include "commands/resources/resource_api.h"

namespace tarn {

// An object for each row, with the columns' names in lower case. NULL and empty text are left out.
std::vector<iceberg::Json> rows_as_objects(const RowSource& rows);
iceberg::Json resource_from_row(ObjectKind kind, iceberg::Json row);
// SHOW TASKS lacks most options.
void add_task_options(const std::string& ddl, iceberg::Json& task);

}  // namespace tarn
