// What Tarn and tarn-js agree on. A message is its size in four bytes, and then JSON text.
#pragma once

#include <cstddef>

namespace tarn::javascript {

inline constexpr std::size_t kMemoryBytes = std::size_t{512} << 20;
inline constexpr std::size_t kMostMessageBytes = std::size_t{256} << 20;
// A message of many rows ends once it is this long.
inline constexpr std::size_t kBatchBytes = std::size_t{1} << 20;

}  // namespace tarn::javascript
