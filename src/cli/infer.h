// `tarn infer`: the statements that make a table of a folder's files.
#pragma once

#include <optional>
#include <string>

#include "commands/lake.h"

namespace tarn::cli {

struct InferCommand {
  LakeOptions lake;
  std::string path;                          // a folder, a file, or a bucket's URL
  std::string name;                          // empty: after the folder
  std::optional<std::string> stage_options;  // in place of a storage integration
};

// Throws SqlError.
std::string inferred_script(const InferCommand& command);

}  // namespace tarn::cli
