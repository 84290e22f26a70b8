// The local folders that a server may use. Immutable, so threads may share it.
#pragma once

#include <sys/types.h>

#include <cerrno>
#include <string>
#include <vector>

#include "base/error.h"

namespace tarn {

class Confinement {
 public:
  // The errno for a path that leads elsewhere, whether or not anything is there.
  static constexpr int kOutside = EXDEV;
  static constexpr ErrorKind kRefused = errors::kNotAllowed;

  // `hidden` stays out of reach even within an allowed folder. Throws SqlError if one of them is not a folder.
  Confinement(const std::vector<std::string>& allowed, const std::string& hidden);

  // As open(2), for an absolute path and without O_CREAT. It follows links itself, one name at a time from an open
  // folder, so that nothing can be swapped between the check and the use.
  int open(const std::string& path, int flags) const;
  // The path need not exist.
  bool allows(const std::string& path) const;
  static SqlError refusal(std::string_view path);

 private:
  class Walk;

  std::vector<std::string> allowed_;  // without links; each ends in a slash
  std::pair<dev_t, ino_t> hidden_;
};

}  // namespace tarn
