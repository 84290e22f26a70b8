// Every row of a batch, for the writers that take a choice of rows.
#pragma once

#include <array>
#include <numeric>

#include "formats/file_writer.h"

namespace tarn {

// `count` is at most kBatchRows.
inline RowNumbers first_rows(std::size_t count) {
  static constexpr auto kAll = [] {
    std::array<std::uint32_t, kBatchRows> numbers{};
    std::ranges::iota(numbers, 0U);
    return numbers;
  }();
  return RowNumbers(kAll).first(count);
}

}  // namespace tarn
