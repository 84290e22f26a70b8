// What both the making and the applying of updates hold to. Each check throws SqlError.
#pragma once

#include "iceberg/metadata.h"

namespace tarn::iceberg {

// As an id in an update: that of the schema, spec or sort order which the same commit added last.
inline constexpr int kLastAdded = -1;

void require_sense(bool holds, std::string_view fault);

void check_spec(const PartitionSpec& spec, const Schema& schema);
// Java's library cannot load a table that breaks these rules.
void check_layouts(const Metadata& metadata, const Schema& schema);
// Old files stay as they are, so a field's type can only widen.
void check_evolution(const Fields& before, const Fields& after);

}  // namespace tarn::iceberg
