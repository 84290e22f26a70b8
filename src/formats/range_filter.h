// The part of a query's filter that the ranges of a file's values can answer.
#pragma once

#include <functional>
#include <vector>

#include "base/value.h"
#include "formats/column_range.h"

namespace tarn {

struct RangeFilter {
  enum class Kind : std::uint8_t {
    All,  // with no parts, it knows nothing
    Any,
    IsNull,
    IsNotNull,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
  };

  // False only if no row can pass. `may_pass` answers for each test of one column.
  bool may_match(const std::function<bool(const RangeFilter&)>& may_pass) const;
  // For a test of one column, whose range is given in its own type.
  bool may_match(ColumnRange range, const SqlType& column_type) const;
  bool knows_nothing() const { return kind == Kind::All && parts.empty(); }

  Kind kind = Kind::All;
  std::vector<RangeFilter> parts;
  std::string column;
  SqlType type;                  // to which the column is cast first
  std::vector<Value> constants;  // it is enough to compare so with one of them
};

}  // namespace tarn
