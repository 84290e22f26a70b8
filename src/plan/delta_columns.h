// The columns that an external table takes from its Delta log.
#pragma once

#include "catalog/objects.h"

namespace tarn::plan {

struct InferredColumns {
  std::vector<ExternalColumn> columns;  // one for each field, in order
  std::string renaming;                 // a sentence about each that could not keep its name, or nothing
};

// A name that needs no quotes but for its case is put in upper case: Delta's names ignore case.
InferredColumns delta_columns(const delta::Schema& schema);

}  // namespace tarn::plan
