// What `tarn lint` has to say about a place in a script.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace tarn::lint {

struct Finding {
  enum class Kind : std::uint8_t { Refused, OnlyTarn };

  std::size_t script = 0;  // by its place among those that were checked
  std::size_t offset = 0;
  Kind kind = Kind::Refused;
  std::string message;

  auto operator<=>(const Finding&) const = default;
};

}  // namespace tarn::lint
