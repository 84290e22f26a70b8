// TABLE_PARTITIONS and TABLE_VERSIONS, for external, Delta and Iceberg tables alike. They read no data file.
#pragma once

#include "plan/binder/table_arguments.h"

namespace tarn::plan {

RowSourcePtr table_partitions(const Arguments& arguments);
RowSourcePtr table_commits(const Arguments& arguments);

}  // namespace tarn::plan
