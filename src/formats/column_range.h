// The least and the greatest of a column's values, and how more values widen them.
#pragma once

#include "base/column.h"
#include "base/value.h"

namespace tarn {

// Of the values of one column in one file. A bound is NULL if it is not known.
struct ColumnRange {
  Value least;
  Value most;
  bool may_have_nulls = true;
  bool may_have_values = true;
};

// The range of no rows, for `extend` to start from.
inline const ColumnRange kEmptyRange{.may_have_nulls = false, .may_have_values = false};
void extend(ColumnRange& range, const ColumnView& values, std::size_t rows);
void extend(ColumnRange& range, const ColumnRange& other, Physical physical);

}  // namespace tarn
