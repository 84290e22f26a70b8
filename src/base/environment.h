// The process's environment. The plugins use this, so it has no code to link.
#pragma once

#include <cstdlib>
#include <string>

namespace tarn {

// Empty if it is not set.
inline std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace tarn
