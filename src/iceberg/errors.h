// What can go wrong with an Iceberg table.
#pragma once

#include <fmt/format.h>

#include "base/error.h"

namespace tarn::iceberg {

inline constexpr ErrorKind kBadTable{100112, "22000"};
inline constexpr ErrorKind kBadChange{91369, "42601"};
inline constexpr ErrorKind kCatalogFailure{4139, "22000"};
inline constexpr ErrorKind kCommitFailed{4185, "22000"};
inline constexpr ErrorKind kCommitUnknown{4500, "08007"};

// Another commit came first, and nothing of this one was kept.
class Conflict : public SqlError {
 public:
  explicit Conflict(const std::string& message) : SqlError(kCommitFailed, message) {}
};

inline SqlError malformed(std::string_view what) {
  return {kBadTable, fmt::format("{} is missing or malformed.", what)};
}

inline SqlError bad_member(std::string_view key) { return malformed(fmt::format("The member '{}'", key)); }

// Runs `read`, and names the file in its errors.
template <class Read>
auto in_file(std::string_view role, std::string_view path, const Read& read) {
  try {
    return read();
  } catch (const SqlError& error) {
    if (error.kind() == errors::kCancelled || error.kind() == errors::kStorageAccess) throw;
    throw SqlError(error.kind(), fmt::format("In the Iceberg {} '{}': {}", role, path, error.what()));
  }
}

}  // namespace tarn::iceberg
