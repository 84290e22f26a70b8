#include "formats/column_range.h"

#include <array>
#include <cmath>
#include <utility>

namespace tarn {
namespace {

template <class T>
Value as_bound(T value) {
  if constexpr (std::is_same_v<T, bool>) {
    return Value::of_bool(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return Value::of_double(value);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return Value::of_bytes(value);
  } else {
    return Value::of_integer(value);
  }
}

template <class T>
ColumnRange range_of_batch(const ColumnView& values, std::size_t rows) {
  ColumnRange range = kEmptyRange;
  std::size_t row = 0;
  while (row < rows && values.is_null(row)) ++row;
  bool has_nulls = row > 0;
  if (row < rows) {
    T least = values.get<T>(row);
    T most = least;
    bool is_ordered = true;
    for (; row < rows; ++row) {
      if (values.is_null(row)) {
        has_nulls = true;
        continue;
      }
      const T value = values.get<T>(row);
      if constexpr (std::is_same_v<T, double>) is_ordered &= !std::isnan(value);
      if (value < least) least = value;
      if (most < value) most = value;
    }
    range = is_ordered ? ColumnRange{as_bound(least), as_bound(most)} : ColumnRange();
  }
  range.may_have_nulls = has_nulls;
  return range;
}

}  // namespace

void extend(ColumnRange& range, const ColumnView& values, std::size_t rows) {
  constexpr std::array<std::pair<Physical, ColumnRange (*)(const ColumnView&, std::size_t)>, 6> kByForm = {{
      {Physical::Bool, range_of_batch<bool>},
      {Physical::Int32, range_of_batch<std::int32_t>},
      {Physical::Int64, range_of_batch<std::int64_t>},
      {Physical::Int128, range_of_batch<Int128>},
      {Physical::Double, range_of_batch<double>},
      {Physical::Bytes, range_of_batch<std::string_view>},
  }};
  for (const auto& [physical, range_of] : kByForm) {
    if (physical == values.physical) extend(range, range_of(values, rows), physical);
  }
}

void extend(ColumnRange& range, const ColumnRange& other, Physical physical) {
  range.may_have_nulls |= other.may_have_nulls;
  if (!other.may_have_values) return;
  const auto move_out = [&](Value& bound, const Value& candidate, std::partial_ordering outwards) {
    if (!range.may_have_values || candidate.is_null() || order_of(candidate, bound, physical) == outwards)
      bound = candidate;
  };
  move_out(range.least, other.least, std::partial_ordering::less);
  move_out(range.most, other.most, std::partial_ordering::greater);
  range.may_have_values = true;
}

}  // namespace tarn
